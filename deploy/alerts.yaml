# Prometheus alert rules. Each points at its entry in the runbook; put your own copy's URL in front.
groups:
  - name: dfoimport
    rules:
      - alert: DfoimportDown
        expr: absent(dfoimport_up)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No copy of the daemon can be scraped."
          runbook: runbook.md#why-is-the-daemon-not-ready
      - alert: DfoimportPartFailing
        expr: dfoimport_up == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.part }} is failing on {{ $labels.instance }}."
          runbook: runbook.md#why-is-the-daemon-not-ready
      - alert: DfoimportLossesHeld
        expr: max(dfoimport_held) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The brake holds changes for {{ $value }} people. Leavers among them keep their access until they are released."
          runbook: runbook.md#why-is-the-brake-holding-people
      - alert: DfoimportBacklog
        expr: max(dfoimport_backlog_age_seconds) > 1800
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "A change has waited for over half an hour."
          runbook: runbook.md#why-is-there-a-backlog
      - alert: DfoimportMessagesParked
        expr: max(dfoimport_parked) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} messages could not be read."
          runbook: runbook.md#what-do-i-do-with-a-parked-message
      - alert: DfoimportCasesOpen
        expr: max(dfoimport_cases) > 0
        for: 1d
        labels: {severity: info}
        annotations:
          summary: "{{ $value }} cases need a person."
          runbook: runbook.md#what-do-i-do-with-a-case
      - alert: DfoimportNoMessages
        expr: min(dfoimport_last_message_age_seconds) > 4 * 86400
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "No message has come for four days."
          runbook: runbook.md#why-has-no-message-come
      - alert: DfoimportSyncOverdue
        expr: min(dfoimport_last_sync_age_seconds) > 2 * 86400
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "No sync has finished for two days."
          runbook: runbook.md#why-has-the-nightly-sync-not-run
      - alert: DfoimportOrgregStale
        expr: min(dfoimport_orgreg_age_seconds) > 2 * 86400
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The list of units is over two days old."
          runbook: runbook.md#why-is-the-list-of-units-old
      - alert: DfoimportWakeUpsLate
        expr: histogram_quantile(0.9, sum by (le) (rate(dfoimport_wakeup_lateness_seconds_bucket[1h]))) > 15
        for: 15m
        labels: {severity: info}
        annotations:
          summary: "Wake-ups are not coming back through the scheduler in time."
          runbook: runbook.md#why-are-wakeups-late
      - alert: DfoimportCerebrumBacklog
        expr: min(dfoimport_cerebrum_backlog) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Records have been waiting to be written to Cerebrum for half an hour."
          runbook: runbook.md#why-is-cerebrum-behind
