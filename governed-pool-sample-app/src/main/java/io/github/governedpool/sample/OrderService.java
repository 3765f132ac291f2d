package io.github.governedpool.sample;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

import org.slf4j.MDC;

import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;

/**
 * Seven orders in ten need only the database. The other three first wait for the risk
 * service.
 */
@Service
class OrderService {

	private final AtomicLong ids = new AtomicLong();

	private final AsyncTaskExecutor executor;

	private final RiskClient risk;

	private final JdbcClient database;

	private final Notifier notifier;

	OrderService(@Qualifier("orders") AsyncTaskExecutor executor, RiskClient risk, JdbcClient database,
			Notifier notifier) {
		this.executor = executor;
		this.risk = risk;
		this.database = database;
		this.notifier = notifier;
	}

	CompletableFuture<Order> place(String customer, long cents) {
		long id = ids.incrementAndGet();
		// The pool carries this to the task, and on to the notification's log line.
		try (MDC.MDCCloseable order = MDC.putCloseable("order", Long.toString(id))) {
			return (id % 10 < 3) ? placeChecked(id, customer, cents) : placeAtOnce(id, customer, cents);
		}
	}

	private CompletableFuture<Order> placeChecked(long id, String customer, long cents) {
		return executor.submitCompletable(() -> save(new Order(id, customer, cents, risk.check(cents))));
	}

	private CompletableFuture<Order> placeAtOnce(long id, String customer, long cents) {
		return executor.submitCompletable(() -> save(new Order(id, customer, cents, Order.Status.APPROVED)));
	}

	private Order save(Order order) {
		database.sql("insert into orders (id, customer, cents, status) values (?, ?, ?, ?)")
			.params(order.id(), order.customer(), order.cents(), order.status().name())
			.update();
		notifier.notifyCustomer(order.id());
		return order;
	}

}
