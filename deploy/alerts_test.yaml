# For `promtool test rules`. In each test, a healthy installation named test shares the Prometheus.
rule_files: [alerts.yaml]
evaluation_interval: 5m

tests:
  - name: the consumer dies, while a scheduler lives
    interval: 1m
    input_series:
      - {series: 'dfoimport_up{job="prod", instance="a", part="consumer"}', values: 1x10 stale}
      - {series: 'dfoimport_up{job="prod", instance="b", part="scheduler"}', values: 1x60}
      - {series: 'dfoimport_up{job="test", instance="c", part="consumer"}', values: 1x60}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 10m, exp_samples: []}
      - expr: &firing 'group by (alertname, job, cause) (ALERTS{alertstate="firing"})'
        eval_time: 30m
        exp_samples: [{labels: '{alertname="DfoimportDown", job="prod"}', value: 1}]

  - name: every copy dies
    interval: 1m
    input_series:
      - {series: 'dfoimport_up{job="prod", instance="a", part="consumer"}', values: 1x10 stale}
      - {series: 'dfoimport_up{job="test", instance="c", part="consumer"}', values: 1x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples: [{labels: '{alertname="DfoimportDown", job="prod"}', value: 1}]

  - name: one of two copies dies
    interval: 1m
    input_series:
      - {series: 'dfoimport_up{job="prod", instance="a", part="consumer"}', values: 1x10 stale}
      - {series: 'dfoimport_up{job="prod", instance="b", part="consumer"}', values: 1x60}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 30m, exp_samples: []}

  - name: nothing has ever been scraped
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples: [{labels: '{alertname="DfoimportDown"}', value: 1}]

  - name: everything is old
    interval: 1m
    input_series:
      - {series: 'dfoimport_up{job="test", instance="c", part="consumer"}', values: 1x60}
      - {series: 'dfoimport_last_message_age_seconds{job="prod", instance="a"}', values: 400000x60}
      - {series: 'dfoimport_last_message_age_seconds{job="test", instance="c"}', values: 5x60}
      - {series: 'dfoimport_last_sync_age_seconds{job="prod", instance="a"}', values: 200000x60}
      - {series: 'dfoimport_last_sync_age_seconds{job="test", instance="c"}', values: 5x60}
      - {series: 'dfoimport_orgreg_age_seconds{job="prod", instance="a"}', values: 200000x60}
      - {series: 'dfoimport_orgreg_age_seconds{job="test", instance="c"}', values: 5x60}
      - {series: 'dfoimport_cerebrum_backlog{job="prod", instance="a"}', values: 9x60}
      - {series: 'dfoimport_cerebrum_backlog{job="test", instance="c"}', values: 0x60}
      - {series: 'dfoimport_sync_without_listings{job="prod", instance="a"}', values: 1x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 45m
        exp_samples:
          - {labels: '{alertname="DfoimportNoMessages", job="prod"}', value: 1}
          - {labels: '{alertname="DfoimportSyncOverdue", job="prod"}', value: 1}
          - {labels: '{alertname="DfoimportOrgregStale", job="prod"}', value: 1}
          - {labels: '{alertname="DfoimportCerebrumBacklog", job="prod"}', value: 1}
          - {labels: '{alertname="DfoimportSyncWithoutListings", job="prod"}', value: 1}

  - name: no message and no sync has ever come
    interval: 5m
    input_series:
      - {series: 'dfoimport_up{job="prod", instance="a", part="consumer"}', values: 1x1300}
      - {series: 'dfoimport_people{job="prod", instance="a"}', values: 0x1300}
      - {series: 'dfoimport_people{job="test", instance="c"}', values: 9x1300}
      - {series: 'dfoimport_last_message_age_seconds{job="test", instance="c"}', values: 5x1300}
      - {series: 'dfoimport_last_sync_age_seconds{job="test", instance="c"}', values: 5x1300}
    promql_expr_test:
      - {expr: *firing, eval_time: 1d, exp_samples: []}
      - expr: *firing
        eval_time: 100h
        exp_samples:
          - {labels: '{alertname="DfoimportNoMessageEver", job="prod"}', value: 1}
          - {labels: '{alertname="DfoimportNoSyncEver", job="prod"}', value: 1}

  - name: only a case that costs access alerts at once
    interval: 1m
    input_series:
      - {series: 'dfoimport_up{job="prod", instance="a", part="consumer"}', values: 1x10}
      - {series: 'dfoimport_case_people{job="prod", instance="a", cause="shared-national-id"}', values: 2x10}
      - {series: 'dfoimport_case_people{job="prod", instance="a", cause="unknown-unit"}', values: 3x10}
      - {series: 'dfoimport_case_people_at_cost{job="prod", instance="a", cause="shared-national-id"}', values: 0x10}
      - {series: 'dfoimport_case_people_at_cost{job="prod", instance="a", cause="unknown-unit"}', values: 1x10}
    promql_expr_test:
      - expr: *firing
        eval_time: 0m
        exp_samples: [{labels: '{alertname="DfoimportCaseCostsAccess", job="prod", cause="unknown-unit"}', value: 1}]
