# For what one instance's own alerts cannot see or send. The runbook has the cure for each.
groups:
  - name: governed-pool
    rules:
      # A reason's series may begin with its first rejections, which increase() does not see.
      - alert: PoolRejecting
        expr: >-
          sum by (job, pool, reason) (increase(governed_pool_rejections_total{pool!~"requests(-[0-9]+)?", reason!="paused", action!~"store|wait|caller-runs"}[5m])) > 0
          or sum by (job, pool, reason) (governed_pool_rejections_total{pool!~"requests(-[0-9]+)?", reason!="paused", action!~"store|wait|caller-runs"} unless last_over_time(governed_pool_rejections_total[1h] offset 5m)) > 0
        labels: { severity: warning }
        annotations:
          summary: "Pool {{ $labels.pool }} is rejecting tasks ({{ $labels.reason }})"
      - alert: RouteRefusing
        expr: sum by (job, kind) (increase(governed_pool_tasks_total{pool=~"requests(-[0-9]+)?", outcome="rejected"}[5m])) > 0
        labels: { severity: critical }
        annotations:
          summary: "Route {{ $labels.kind }} has stalled, and its excess requests get 503"
      - alert: JobsHeldUp
        expr: sum by (job, instance, kind) (governed_pool_running{pool="scheduling"}) > 0 and on (job, instance) sum by (job, instance) (governed_pool_queued{pool="scheduling"}) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Scheduled jobs are waiting behind {{ $labels.kind }}"
      - alert: ThreadsExhausted
        expr: sum by (job, instance, pool) (governed_pool_running{pool!="scheduling"}) >= sum by (job, instance, pool) (governed_pool_threads_max) and sum by (job, instance, pool) (delta(governed_pool_queued[5m])) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Every thread of {{ $labels.pool }} is busy, and its queue is growing"
      - alert: PoolQueueNearlyFull
        expr: sum by (job, instance, pool) (governed_pool_queued) / sum by (job, instance, pool) (governed_pool_queue_capacity > 0) > 0.8
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "The queue of pool {{ $labels.pool }} is {{ $value | humanizePercentage }} full"
      - alert: PoolStalled
        expr: sum by (job, instance, pool) (governed_pool_queued{pool!="scheduling", kind!="uncounted"}) > 0 and sum by (job, instance, pool) (rate(governed_pool_task_run_seconds_count[2m])) == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "Tasks wait in pool {{ $labels.pool }}, and none is ending"
      - alert: PoolWaitsLong
        expr: histogram_quantile(0.99, sum by (job, pool, le) (rate(governed_pool_task_wait_histogram_total[5m]))) > 5
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "One task in a hundred waits over {{ $value | humanizeDuration }} in pool {{ $labels.pool }}"
      - alert: KindFailing
        expr: sum by (job, pool, kind) (rate(governed_pool_tasks_total{outcome=~"failed|timed-out"}[5m])) / sum by (job, pool, kind) (rate(governed_pool_tasks_total[5m])) > 0.1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value | humanizePercentage }} of {{ $labels.kind }} tasks fail in pool {{ $labels.pool }}"
      - alert: TasksStuck
        expr: governed_pool_stuck > 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "Tasks in pool {{ $labels.pool }} have ignored their timeout"
      - alert: BulkheadRejecting
        expr: sum by (job, bulkhead) (increase(governed_bulkhead_calls_total{outcome="rejected"}[5m])) > 0
        labels: { severity: warning }
        annotations:
          summary: "Bulkhead {{ $labels.bulkhead }} is rejecting calls"
      - alert: DeadTasks
        expr: max by (job) (governed_store_tasks{state="dead"}) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} replayable tasks are dead"
      - alert: StoreBacklogOld
        expr: max by (job) (governed_store_oldest_age_seconds) > 1800
        labels: { severity: warning }
        annotations:
          summary: "A stored task has waited {{ $value | humanizeDuration }}"
      - alert: StoreUnavailable
        expr: governed_store_available == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot use its task store"
      - alert: AlertsUndelivered
        expr: sum by (job, channel) (increase(governed_alerts_deliveries_total{outcome="dropped"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: "Alerts to channel {{ $labels.channel }} are being dropped"
