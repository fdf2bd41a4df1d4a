# Prometheus alert rules. Each points at its entry in the runbook; put your own copy's URL in front.
# Scrape all copies of one installation as one job, and give a test installation another. The rules keep jobs apart.
groups:
  - name: dfoimport
    rules:
      - alert: DfoimportDown
        expr: |
          absent(dfoimport_up{part="consumer"})
          or (group without (instance, part) (last_over_time(dfoimport_up[7d]))
              unless group without (instance, part) (dfoimport_up{part="consumer"}))
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No copy of the consumer can be scraped."
          runbook: runbook.md#why-is-the-daemon-not-ready
      - alert: DfoimportPartFailing
        expr: dfoimport_up == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.part }} is failing on {{ $labels.instance }}."
          runbook: runbook.md#why-is-the-daemon-not-ready
      - alert: DfoimportLossesHeld
        expr: max without (instance) (dfoimport_held) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The brake holds changes for {{ $value }} people. Leavers among them keep their access until they are released."
          runbook: runbook.md#why-is-the-brake-holding-people
      - alert: DfoimportCaseCostsAccess
        expr: max without (instance) (dfoimport_case_people_at_cost) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} people may be locked out or left in because of {{ $labels.cause }}."
          runbook: runbook.md#what-do-i-do-with-a-case
      - alert: DfoimportCasesOpen
        expr: max without (instance) (dfoimport_case_people) > 0
        for: 1d
        labels: {severity: info}
        annotations:
          summary: "{{ $value }} people are in cases of {{ $labels.cause }}."
          runbook: runbook.md#what-do-i-do-with-a-case
      - alert: DfoimportBacklog
        expr: max without (instance) (dfoimport_backlog_age_seconds) > 1800
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "A change has waited for over half an hour."
          runbook: runbook.md#why-is-there-a-backlog
      - alert: DfoimportMessagesParked
        expr: max without (instance) (dfoimport_parked) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} messages could not be read."
          runbook: runbook.md#what-do-i-do-with-a-parked-message
      - alert: DfoimportNoMessages
        expr: max without (instance) (dfoimport_last_message_age_seconds) > 4 * 86400
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "No message has come for four days."
          runbook: runbook.md#why-has-no-message-come
      - alert: DfoimportNoMessageEver
        expr: group without (instance) (dfoimport_people unless dfoimport_last_message_age_seconds)
        for: 4d
        labels: {severity: warning}
        annotations:
          summary: "The journal has no message from a producer."
          runbook: runbook.md#why-has-no-message-come
      - alert: DfoimportSyncOverdue
        expr: max without (instance) (dfoimport_last_sync_age_seconds) > 2 * 86400
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "No sync has finished for two days."
          runbook: runbook.md#why-has-the-nightly-sync-not-run
      - alert: DfoimportNoSyncEver
        expr: group without (instance) (dfoimport_people unless dfoimport_last_sync_age_seconds)
        for: 2d
        labels: {severity: warning}
        annotations:
          summary: "No sync has ever finished."
          runbook: runbook.md#why-has-the-nightly-sync-not-run
      - alert: DfoimportSyncWithoutListings
        expr: max without (instance) (dfoimport_sync_without_listings) > 0
        labels: {severity: warning}
        annotations:
          summary: "The last sync had no listings, so it could not see new hires."
          runbook: runbook.md#why-has-the-nightly-sync-not-run
      - alert: DfoimportOrgregStale
        expr: max without (instance) (dfoimport_orgreg_age_seconds) > 2 * 86400
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The list of units is over two days old."
          runbook: runbook.md#why-is-the-list-of-units-old
      - alert: DfoimportWakeUpsLate
        expr: histogram_quantile(0.9, sum without (instance, path) (rate(dfoimport_wakeup_lateness_seconds_bucket[1h]))) > 15
        for: 15m
        labels: {severity: info}
        annotations:
          summary: "Wake-ups are not coming back through the scheduler in time."
          runbook: runbook.md#why-are-wakeups-late
      - alert: DfoimportCerebrumBacklog
        expr: max without (instance) (dfoimport_cerebrum_backlog) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Records have been waiting to be written to Cerebrum for half an hour."
          runbook: runbook.md#why-is-cerebrum-behind
