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
    # Imports point one way; docs/architecture.md has the picture.
    depguard:
      rules:
        shell-knows-no-infiniband:
          files: ["**/shell/*.go"]
          list-mode: lax
          allow: [isrsh/shell, isrsh/internal/spelling, isrsh/internal/textfile]
          deny:
            - {pkg: isrsh/, desc: the shell knows nothing of the domain}
        managers-use-only-datagrams:
          files: ["**/sm/*.go", "**/internal/diag/*.go", "**/internal/discover/*.go", "**/internal/explain/*.go", "**/internal/pm/*.go", "**/internal/sa/*.go", "!$test"]
          deny:
            - {pkg: isrsh/internal/fabric, desc: managers reach the fabric only through MADs}
            - {pkg: isrsh/internal/emulator, desc: managers reach the fabric only through MADs}
            - {pkg: isrsh/internal/device, desc: the device composes the managers}
        hardware-knows-no-manager:
          files: ["**/internal/fabric/*.go", "!$test"]
          list-mode: lax
          allow: [isrsh/internal/arbitration, isrsh/internal/chassis, isrsh/internal/mad, isrsh/internal/topology, isrsh/internal/traffic]
          deny:
            - {pkg: isrsh/, desc: emulated hardware needs only wire formats, the graph and the traffic model}
        policy-and-routing-are-pure:
          files: ["**/internal/routing/*.go", "**/qos/*.go", "**/partition/*.go", "!$test"]
          deny:
            - {pkg: os, desc: these packages do no I/O}
            - {pkg: isrsh/internal/discover, desc: these packages take a graph and give tables}
            - {pkg: isrsh/internal/state, desc: these packages store nothing}
        leaves:
          files: ["**/internal/mad/*.go", "**/internal/event/*.go", "**/internal/textfile/*.go", "!$test"]
          list-mode: lax
          allow: [isrsh/internal/mad]
          deny:
            - {pkg: isrsh/, desc: any part may import these leaves}
        snmp-knows-only-events-and-settings:
          files: ["**/traps/*.go", "**/internal/snmp/*.go", "!$test"]
          list-mode: lax
          allow: [isrsh/internal/config, isrsh/internal/event, isrsh/internal/mad, isrsh/internal/settings, isrsh/internal/snmp, isrsh/internal/state]
          deny:
            - {pkg: isrsh/, desc: traps are made of events alone}
        traps-only-subscribe:
          files: ["$all", "!$test", "!**/cmd/**", "!**/commands/*.go", "!**/internal/device/*.go", "!**/internal/traplog/*.go"]
          deny:
            - {pkg: isrsh/traps, desc: a part adds an event and sends no trap itself}
        commands-are-on-top:
          files: ["$all", "!$test", "!**/cmd/**", "!**/commands/*.go", "!**/internal/login/*.go"]
          deny:
            - {pkg: isrsh/commands, desc: nothing below the commands imports them}
            - {pkg: isrsh/shell, desc: nothing below the commands imports the shell}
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
