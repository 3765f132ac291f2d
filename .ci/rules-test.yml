rule_files: [../docs/prometheus-rules.yml]
tests:
  - name: rejections alert for five minutes, whether or not their series began at zero
    interval: 1m
    input_series:
      - { series: 'governed_pool_rejections_total{job="app", pool="mail", reason="full", action="abort"}', values: 0x9 7x20 }
      - { series: 'governed_pool_rejections_total{job="app", pool="mail", reason="expired", action="abort"}', values: _x10 7x20 }
    alert_rule_test:
      - { alertname: PoolRejecting, eval_time: 9m }
      - alertname: PoolRejecting
        eval_time: 11m
        exp_alerts:
          - exp_labels: { severity: warning, job: app, pool: mail, reason: full }
            exp_annotations: { summary: Pool mail is rejecting tasks (full) }
          - exp_labels: { severity: warning, job: app, pool: mail, reason: expired }
            exp_annotations: { summary: Pool mail is rejecting tasks (expired) }
      - { alertname: PoolRejecting, eval_time: 17m }
