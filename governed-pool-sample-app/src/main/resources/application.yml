governed:
  pools:
    orders:
      core-size: 16
      queue-capacity: 100
    order-notify:
      core-size: 2
      max-size: 4
      queue-capacity: 100
  store:
    # Under target, because the orders themselves are only in memory.
    path: target/tasks.db

sample:
  risk-latency: 50ms

spring:
  application:
    name: orders
  mvc:
    problemdetails:
      enabled: true

server:
  address: 127.0.0.1

management:
  endpoints:
    web:
      exposure:
        include: health, governedpools, governedtasks, metrics, prometheus
  endpoint:
    health:
      show-details: always

logging:
  pattern:
    correlation: "[%X{order}] "
