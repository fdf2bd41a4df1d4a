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
          allow: [dfoimport/internal/, dfoimport/orgreg/orgregsim]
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
        store:
          files: ["${base-path}/hrimport/store/**", "!$test"]
          deny:
            - {pkg: dfoimport/hrimport/, desc: the store stands on the decision alone}
            - {pkg: dfoimport/internal/metrics, desc: the store only stores}
            - {pkg: github.com/prometheus, desc: the store only stores}
            - {pkg: log, desc: the store only stores}
        jobs:
          files: ["${base-path}/hrimport/importer/*.go", "${base-path}/hrimport/cerebrum/**", "${base-path}/hrimport/compare/**", "!$test"]
          deny:
            - {pkg: dfoimport/hrimport/ops, desc: ops stands on the jobs}
            - {pkg: dfoimport/hrimport/console, desc: a front end stands on ops}
            - {pkg: dfoimport/internal/broker, desc: the jobs know nothing of the broker}
        plan:
          files: ["${base-path}/hrimport/cerebrum/plan/**", "!$test"]
          deny:
            - {pkg: dfoimport/hrimport/, desc: the plan is pure}
            - {pkg: dfoimport/internal/postgres, desc: the plan is pure}
        sql:
          files: [$all, "!${base-path}/hrimport/store/**", "!${base-path}/hrimport/cerebrum/tables/**", "!**/*test/**", "!${base-path}/internal/**", "!$test"]
          deny:
            - {pkg: database/sql, desc: SQL belongs to the store and to cerebrum/tables}
            - {pkg: github.com/jmoiron/sqlx, desc: SQL belongs to the store and to cerebrum/tables}
            - {pkg: github.com/lib/pq, desc: SQL belongs to the store and to cerebrum/tables}
        front-ends:
          files:
            - ${base-path}/cmd/**
            - ${base-path}/hrimport/console/**
            - "!${base-path}/cmd/dfoimport/{app,config,run}.go" # The wiring.
            - "!$test"
          deny: [{pkg: dfoimport/hrimport/store, desc: a front end calls ops}]
        brokers:
          files: [$all, "!${base-path}/internal/broker/**", "!${base-path}/scheduler/**", "!$test"]
          deny:
            - {pkg: github.com/rabbitmq, desc: AMQP stays inside internal/broker}
            - {pkg: github.com/hibiken/asynq, desc: asynq stays inside the scheduler}
        binary:
          files: [$all, "!**/*test/**", "!${base-path}/internal/testenv/**", "!$test"]
          deny:
            - {pkg: dfoimport/dfo/dfotest, desc: faults are injected only by tests}
            - {pkg: dfoimport/orgreg/orgregtest, desc: faults are injected only by tests}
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
