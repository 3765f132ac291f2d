governed:
  pools:
    orders:
      core-size: 6
    risk-checks:
      core-size: 10
      queue-capacity: 30
      queue-timeout: 2s
  bulkheads:
    risk:
      max-concurrency: 8
      max-wait: 500ms

spring:
  http:
    clients:
      connect-timeout: 2s
      read-timeout: 3s
