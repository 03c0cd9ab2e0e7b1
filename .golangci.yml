version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - gocyclo
    - intrange
    - misspell
    - nolintlint
    - revive
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    gocyclo:
      min-complexity: 25
    thelper:
      test:
        name: false
    # Imports point one way. Each group names the groups below it; the architecture page has the picture.
    depguard:
      rules:
        text:
          files: ["**/internal/text/**", "!$test"]
          list-mode: lax
          allow: [isrsh/internal/text/]
          deny:
            - {pkg: isrsh/, desc: text is plumbing}
        store:
          files: ["**/internal/store/**", "!$test"]
          list-mode: lax
          allow: [isrsh/internal/text/]
          deny:
            - {pkg: isrsh/, desc: the disk knows nothing of what it holds}
        ib:
          files: ["**/internal/ib/**", "!$test"]
          list-mode: lax
          allow: [isrsh/internal/ib/, isrsh/internal/text/]
          deny:
            - {pkg: isrsh/, desc: InfiniBand itself needs no part of the switch}
        event:
          files: ["**/internal/event/**", "!$test"]
          list-mode: lax
          allow: [isrsh/internal/ib/, isrsh/internal/text/, isrsh/internal/store/, isrsh/internal/event]
          deny:
            - {pkg: isrsh/, desc: any part may raise an event}
        history:
          files: ["**/internal/history/**", "!$test"]
          list-mode: lax
          allow: [isrsh/internal/ib/, isrsh/internal/store/, isrsh/internal/event]
          deny:
            - {pkg: isrsh/, desc: the history is told and asks nobody}
        snmp:
          files: ["**/internal/snmp/**", "!$test"]
          list-mode: lax
          allow: [isrsh/internal/ib/, isrsh/internal/text/, isrsh/internal/store/, isrsh/internal/event]
          deny:
            - {pkg: isrsh/, desc: SNMP's plumbing knows no part of the switch}
        policy:
          files: ["**/qos/*.go", "**/partition/*.go", "!$test"]
          list-mode: lax
          allow: [isrsh/internal/ib/mad, isrsh/internal/text/]
          deny:
            - {pkg: isrsh/, desc: a policy is plain values}
        shell:
          files: ["**/shell/*.go", "!$test"]
          list-mode: lax
          allow: [isrsh/internal/text/]
          deny:
            - {pkg: isrsh/, desc: the shell knows nothing of the domain}
        config:
          files: ["**/internal/config/**", "!$test"]
          list-mode: lax
          allow: [isrsh/internal/ib/, isrsh/internal/text/, isrsh/internal/store/, isrsh/internal/event, isrsh/internal/config, isrsh/internal/snmp, isrsh/qos, isrsh/partition]
          deny:
            - {pkg: isrsh/, desc: settings are read by the parts and know none of them}
        port:
          files: ["**/internal/port/**", "!$test"]
          list-mode: lax
          allow: [isrsh/internal/ib/, isrsh/internal/text/, isrsh/internal/store/, isrsh/internal/event, isrsh/internal/port/]
          deny:
            - {pkg: isrsh/, desc: a port only carries datagrams}
        format:
          files: ["**/internal/format/**", "!$test"]
          list-mode: lax
          allow: [isrsh/internal/ib/, isrsh/internal/text/, isrsh/internal/store/, isrsh/internal/event, isrsh/internal/config, isrsh/internal/format/, isrsh/qos, isrsh/partition]
          deny:
            - {pkg: isrsh/, desc: a format only reads and writes}
        account:
          files: ["**/internal/account/**", "!$test"]
          list-mode: lax
          allow: [isrsh/internal/ib/, isrsh/internal/text/, isrsh/internal/store/, isrsh/internal/event, isrsh/internal/account, isrsh/internal/config]
          deny:
            - {pkg: isrsh/, desc: accounts know no part of the switch}
        traps:
          files: ["**/traps/*.go", "!$test"]
          list-mode: lax
          allow: [isrsh/internal/ib/, isrsh/internal/text/, isrsh/internal/store/, isrsh/internal/event, isrsh/internal/config, isrsh/internal/snmp]
          deny:
            - {pkg: isrsh/, desc: traps are made of events alone}
        notify:
          files: ["**/internal/notify/**", "!$test"]
          list-mode: lax
          allow: [isrsh/internal/ib/, isrsh/internal/text/, isrsh/internal/store/, isrsh/internal/event, isrsh/internal/config, isrsh/traps]
          deny:
            - {pkg: isrsh/, desc: notifications are made of events alone}
        managers:
          files: ["**/internal/manager/**", "**/sm/*.go", "!$test"]
          list-mode: lax
          allow: [isrsh/internal/ib/, isrsh/internal/text/, isrsh/internal/store/, isrsh/internal/event, isrsh/internal/config, isrsh/internal/history, isrsh/internal/manager/, isrsh/qos, isrsh/partition]
          deny:
            - {pkg: isrsh/, desc: managers reach the fabric only through MADs}
        inspect:
          files: ["**/internal/inspect/**", "!$test"]
          list-mode: lax
          allow: [isrsh/internal/ib/, isrsh/internal/text/, isrsh/internal/store/, isrsh/internal/event, isrsh/internal/config, isrsh/internal/format/, isrsh/internal/history, isrsh/internal/inspect/, isrsh/internal/manager/, isrsh/sm, isrsh/qos, isrsh/partition]
          deny:
            - {pkg: isrsh/, desc: checks reach the fabric only through MADs}
        emulator:
          files: ["**/internal/emulator/**", "!$test"]
          list-mode: lax
          allow: [isrsh/internal/ib/, isrsh/internal/text/, isrsh/internal/store/, isrsh/internal/event, isrsh/internal/config, isrsh/internal/emulator, isrsh/internal/format/]
          deny:
            - {pkg: isrsh/, desc: the emulator knows no manager}
        hardware:
          files: ["**/internal/emulator/hardware/*.go", "!$test"]
          list-mode: lax
          allow: [isrsh/internal/ib/arbitration, isrsh/internal/ib/chassis, isrsh/internal/ib/mad, isrsh/internal/ib/topology, isrsh/internal/ib/traffic]
          deny:
            - {pkg: isrsh/, desc: hardware needs only wire formats and the graph and the traffic model}
        rdma:
          files: ["**/internal/rdma/**", "!$test"]
          list-mode: lax
          allow: [isrsh/internal/ib/, isrsh/internal/text/, isrsh/internal/store/, isrsh/internal/event, isrsh/internal/port/umad, isrsh/internal/rdma/]
          deny:
            - {pkg: isrsh/, desc: pings on real devices need no switch}
        update:
          files: ["**/internal/update/**", "!$test"]
          list-mode: lax
          allow: [isrsh/internal/ib/, isrsh/internal/text/, isrsh/internal/store/, isrsh/internal/event, isrsh/internal/config, isrsh/internal/account, isrsh/internal/emulator, isrsh/internal/update]
          deny:
            - {pkg: isrsh/, desc: updates know no manager}
        device:
          files: ["**/internal/device/**", "!$test"]
          deny:
            - {pkg: isrsh/commands, desc: the device is below the commands}
            - {pkg: isrsh/shell, desc: the device is below the commands}
            - {pkg: isrsh/internal/server, desc: the device is below the doors}
        commands:
          files: ["**/commands/*.go", "!$test"]
          deny:
            - {pkg: isrsh/internal/server, desc: the commands are below the doors}
        server:
          files: ["**/internal/server/**", "!**/internal/server/login/*.go", "!$test"]
          deny:
            - {pkg: isrsh/commands, desc: only login makes sessions}
            - {pkg: isrsh/shell, desc: only login makes sessions}
        pure:
          files: ["**/internal/ib/routing/*.go", "**/qos/*.go", "**/partition/*.go", "!$test"]
          deny:
            - {pkg: os, desc: these packages do no I/O}
            - {pkg: isrsh/internal/ib/discover, desc: these packages take a graph and give tables}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [isrsh]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
