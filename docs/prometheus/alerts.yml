# Alert rules for Prometheus. ../guides/monitoring.md explains them, and alerts-test.yml has their tests.
groups:
  - name: isrsh-fabric
    rules:
      - alert: IsrshLinkDown
        expr: isrsh_port_peer_info{end="first"} and on (job, instance, guid, port) isrsh_port_active == 0
        labels: {severity: warning}
        annotations:
          summary: >-
            The link from {{ $labels.node }} port {{ $labels.port }}{{ with $labels.panel }} ({{ . }}){{ end }}
            to {{ $labels.peer }} port {{ $labels.peer_port }} is down

      # A host that restarts counts a few errors.
      - alert: IsrshPortErrors
        expr: >-
          (increase(isrsh_port_all_errors_total[10m]) >= 10)
          * on (job, instance, guid, port, node, panel) group_left (peer, peer_port) isrsh_port_peer_info
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.node }} port {{ $labels.port }}{{ with $labels.panel }} ({{ . }}){{ end }}, cabled to {{ $labels.peer }}
            port {{ $labels.peer_port }}, has counted about {{ printf "%.0f" $value }} errors in 10 minutes

      - alert: IsrshHostsUnreachable
        expr: isrsh_unreachable_host_pairs > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} pairs of hosts have no route"

      # It takes the alarm's severity. Two alarms have rules of their own.
      - alert: IsrshAlarm
        expr: isrsh_alarms_by_name{name!~"link-down|history-stopped"} > 0
        for: 1m
        annotations:
          summary: "{{ $labels.name }} alarms that stand: {{ $value }}; alarms show lists them"

      - alert: IsrshCheckFailed
        expr: isrsh_check_passed == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The background check has findings; fabric check lists them

  # While one of these fires, the silence of the rules above means nothing.
  - name: isrsh-watching
    rules:
      - alert: IsrshDown
        expr: up{job="isrsh"} == 0 or absent(up{job="isrsh"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The metrics of isrsh cannot be read

      # The switch has a clock of its own, so time() would not do.
      - alert: IsrshPollsStopped
        expr: >-
          isrsh_time_seconds unless
          abs(isrsh_time_seconds - isrsh_last_poll_timestamp_seconds) < 3 * isrsh_poll_interval_seconds + 60
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The port counters are not being polled

      - alert: IsrshPortsUnread
        expr: isrsh_ports_unread > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Ports that do not answer the polls of their counters: {{ $value }}"

      # A check is due every 5 minutes.
      - alert: IsrshCheckStopped
        expr: isrsh_time_seconds unless abs(isrsh_time_seconds - isrsh_last_check_timestamp_seconds) < 900
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The background check is not running

      - alert: IsrshHistoryStopped
        expr: isrsh_history_recording == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Nothing is being added to the history; alarms show tells why
