version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errname
    - errorlint
    - gocritic
    - gosec
    - intrange
    - misspell
    - modernize
    - nilerr
    - nilnil
    - nolintlint
    - revive
    - rowserrcheck
    - sloglint
    - sqlclosecheck
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    staticcheck:
      checks: [all, -QF1008] # Naming an embedded field can say which String is meant.
    nolintlint:
      require-explanation: true
      require-specific: true
    gosec:
      excludes:
        - G304 # Reading the files that the operator names is the job.
        - G703 # The same.
    # Imports run one way. See docs/architecture.md.
    depguard:
      rules:
        internal:
          files: ["${base-path}/internal/**", "!$test"]
          list-mode: lax
          allow: [dfoimport/internal]
          deny: [{pkg: dfoimport/, desc: plumbing knows nothing of the product}]
        foundations:
          files: ["${base-path}/intermediate/**", "${base-path}/orgreg/**", "${base-path}/consumer/**", "${base-path}/scheduler/**", "!$test"]
          list-mode: lax
          allow: [dfoimport/internal/]
          deny:
            - {pkg: dfoimport/, desc: these stand on internal alone}
            - {pkg: database/sql, desc: SQL belongs to the store}
        dfo:
          files: ["${base-path}/dfo/**", "!$test"]
          deny: [{pkg: dfoimport/hrimport, desc: hrimport stands on dfo}]
        decision:
          files: ["${base-path}/hrimport/*.go", "!$test"]
          deny:
            - {pkg: dfoimport/hrimport/, desc: the sub-packages stand on the decision}
            - {pkg: database/sql, desc: the decision is pure}
            - {pkg: net, desc: the decision is pure}
        hrimport:
          files: ["${base-path}/hrimport/**", "!$test"]
          deny:
            - {pkg: github.com/rabbitmq, desc: only the consumer and the scheduler know AMQP}
            - {pkg: dfoimport/internal/broker, desc: only the consumer and the scheduler know AMQP}
        cmd:
          files: ["${base-path}/cmd/**", "!$test"]
          deny:
            - {pkg: github.com/jmoiron/sqlx, desc: SQL belongs to the store}
            - {pkg: github.com/hibiken/asynq, desc: asynq stays inside the scheduler}
  exclusions:
    presets:
      - std-error-handling # Close after reading, and prints to a writer whose Flush is checked.
    rules:
      - {path: _test\.go, linters: [revive], text: dot-imports} # Only of testenv, so that Must and Equal read as they do.
      - {path: _test\.go, linters: [gosec]} # Tests run their own programs on their own files.

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [dfoimport]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
