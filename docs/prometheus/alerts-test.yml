# promtool test rules alerts-test.yml
rule_files: [alerts.yml]
tests:
  - name: a pulled cable is one alert, until it is back
    interval: 1m
    input_series:
      - {series: 'isrsh_port_active{instance="a",guid="0x1",port="3",node="leaf",panel="P3",peer="host"}', values: 1 1 0 0 1}
      - {series: 'isrsh_port_active{instance="a",guid="0x2",port="1",node="host",peer="leaf"}', values: 1 1 0 0 1}
      - {series: 'isrsh_port_peer_info{instance="a",guid="0x1",port="3",node="leaf",panel="P3",peer="host",peer_port="1",end="first"}', values: 1x4}
      - {series: 'isrsh_port_peer_info{instance="a",guid="0x2",port="1",node="host",peer="leaf",peer_port="3",end="second"}', values: 1x4}
      - {series: 'isrsh_port_active{instance="b",guid="0x1",port="3",node="leaf",peer="host"}', values: 1x4}
      - {series: 'isrsh_port_peer_info{instance="b",guid="0x1",port="3",node="leaf",peer="host",peer_port="1",end="first"}', values: 1x4}
    alert_rule_test:
      - {alertname: IsrshLinkDown, eval_time: 1m}
      - alertname: IsrshLinkDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, guid: "0x1", port: 3, node: leaf, panel: P3, peer: host, peer_port: 1, end: first}
            exp_annotations: {summary: The link from leaf port 3 (P3) to host port 1 is down}
      - {alertname: IsrshLinkDown, eval_time: 4m}

  - name: a first burst of errors alerts, and a few or old ones do not
    interval: 1m
    input_series:
      - {series: 'isrsh_port_all_errors_total{guid="0x1",port="1",node="leaf"}', values: 0x14 300x20}
      - {series: 'isrsh_port_all_errors_total{guid="0x1",port="2",node="leaf"}', values: 0x14 2x20}
      - {series: 'isrsh_port_all_errors_total{guid="0x1",port="3",node="leaf"}', values: 5000x35}
      - {series: 'isrsh_port_peer_info{guid="0x1",port="1",node="leaf",peer="spine",peer_port="7"}', values: 1x35}
      - {series: 'isrsh_port_peer_info{guid="0x1",port="2",node="leaf",peer="spine",peer_port="8"}', values: 1x35}
      - {series: 'isrsh_port_peer_info{guid="0x1",port="3",node="leaf",peer="spine",peer_port="9"}', values: 1x35}
    alert_rule_test:
      - {alertname: IsrshPortErrors, eval_time: 14m}
      - alertname: IsrshPortErrors
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, guid: "0x1", port: 1, node: leaf, peer: spine, peer_port: 7}
            exp_annotations: {summary: "leaf port 1, cabled to spine port 7, has counted about 300 errors in 10 minutes"}
      - {alertname: IsrshPortErrors, eval_time: 26m}

  - name: faults alert once they last
    interval: 1m
    input_series:
      - {series: isrsh_unreachable_host_pairs, values: 0 46x20}
      - {series: isrsh_check_passed, values: 1 0x20}
      - {series: isrsh_ports_unread, values: 0 24x20}
      - {series: isrsh_history_recording, values: 1 0x20}
      - {series: 'isrsh_alarms_by_name{name="link-flapping",severity="critical"}', values: 0 2x20}
      - {series: 'isrsh_alarms_by_name{name="link-down",severity="warning"}', values: 0 1x20}
      - {series: 'isrsh_alarms_by_name{name="link-1x",severity="warning"}', values: 0x21}
    alert_rule_test:
      - {alertname: IsrshHostsUnreachable, eval_time: 1m}
      - alertname: IsrshHostsUnreachable
        eval_time: 2m
        exp_alerts: [{exp_labels: {severity: critical}, exp_annotations: {summary: 46 pairs of hosts have no route}}]
      - {alertname: IsrshAlarm, eval_time: 1m}
      - alertname: IsrshAlarm
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, name: link-flapping}
            exp_annotations: {summary: "link-flapping alarms that stand: 2; alarms show lists them"}
      - {alertname: IsrshCheckFailed, eval_time: 10m}
      - alertname: IsrshCheckFailed
        eval_time: 11m
        exp_alerts: [{exp_labels: {severity: warning}, exp_annotations: {summary: The background check has findings; fabric check lists them}}]
      - {alertname: IsrshPortsUnread, eval_time: 10m}
      - alertname: IsrshPortsUnread
        eval_time: 11m
        exp_alerts: [{exp_labels: {severity: warning}, exp_annotations: {summary: "Ports that do not answer the polls of their counters: 24"}}]
      - {alertname: IsrshHistoryStopped, eval_time: 5m}
      - alertname: IsrshHistoryStopped
        eval_time: 6m
        exp_alerts: [{exp_labels: {severity: warning}, exp_annotations: {summary: Nothing is being added to the history; alarms show tells why}}]

  - name: a daemon that stops answering
    interval: 1m
    input_series:
      - {series: 'up{job="isrsh",instance="a"}', values: 1 0x5}
      - {series: 'up{job="other",instance="b"}', values: 0x6}
    alert_rule_test:
      - {alertname: IsrshDown, eval_time: 2m}
      - alertname: IsrshDown
        eval_time: 3m
        exp_alerts: [{exp_labels: {severity: critical, job: isrsh, instance: a}, exp_annotations: {summary: The metrics of isrsh cannot be read}}]

  - name: a job with another name does not pass for a healthy one
    interval: 1m
    input_series:
      - {series: 'up{job="fabric"}', values: 1x5}
    alert_rule_test:
      - alertname: IsrshDown
        eval_time: 3m
        exp_alerts: [{exp_labels: {severity: critical, job: isrsh}, exp_annotations: {summary: The metrics of isrsh cannot be read}}]

  - name: polls and checks that stop or never begin, by a clock that is not Prometheus's
    interval: 1m
    input_series:
      - {series: 'isrsh_time_seconds{instance="well"}', values: 90000+60x30}
      - {series: 'isrsh_poll_interval_seconds{instance="well"}', values: 3600x30}
      - {series: 'isrsh_last_poll_timestamp_seconds{instance="well"}', values: 90000x30}
      - {series: 'isrsh_last_check_timestamp_seconds{instance="well"}', values: 89700+60x30}
      - {series: 'isrsh_time_seconds{instance="stopped"}', values: 90000+60x30}
      - {series: 'isrsh_poll_interval_seconds{instance="stopped"}', values: 30x30}
      - {series: 'isrsh_last_poll_timestamp_seconds{instance="stopped"}', values: 90000x30}
      - {series: 'isrsh_last_check_timestamp_seconds{instance="stopped"}', values: 90000x30}
      - {series: 'isrsh_time_seconds{instance="never"}', values: _x10 90000+60x20}
      - {series: 'isrsh_poll_interval_seconds{instance="never"}', values: _x10 30x20}
    alert_rule_test:
      - {alertname: IsrshPollsStopped, eval_time: 7m}
      - alertname: IsrshPollsStopped
        eval_time: 20m
        exp_alerts:
          - {exp_labels: {severity: critical, instance: stopped}, exp_annotations: {summary: The port counters are not being polled}}
          - {exp_labels: {severity: critical, instance: never}, exp_annotations: {summary: The port counters are not being polled}}
      - {alertname: IsrshCheckStopped, eval_time: 14m}
      - alertname: IsrshCheckStopped
        eval_time: 20m
        exp_alerts:
          - {exp_labels: {severity: warning, instance: stopped}, exp_annotations: {summary: The background check is not running}}
          - {exp_labels: {severity: warning, instance: never}, exp_annotations: {summary: The background check is not running}}
