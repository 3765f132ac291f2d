package io.github.governedpool.sample;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

import org.slf4j.MDC;

import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;

/**
 * Seven orders in ten need only the database. The other three first wait for the risk
 * service.
 */
@Service
class OrderService {

	/**
	 * Finished orders are cleared out after this many more.
	 */
	private static final int KEPT = 10_000;

	/**
	 * From the clock, so that a notification stored by an earlier run matches no order of
	 * this one.
	 */
	private final AtomicLong ids = new AtomicLong(System.currentTimeMillis() * 1000);

	private final AtomicLong saved = new AtomicLong();

	private final AtomicLong requests = new AtomicLong();

	private final Dispatch dispatch;

	private final JdbcClient database;

	private final Notifier notifier;

	OrderService(Dispatch dispatch, JdbcClient database, Notifier notifier) {
		this.dispatch = dispatch;
		this.database = database;
		this.notifier = notifier;
	}

	CompletableFuture<Order> place(String customer, long cents) {
		return place(dispatch, customer, cents, requests.getAndIncrement() * 3 % 10 < 3);
	}

	CompletableFuture<Order> place(Dispatch via, String customer, long cents, boolean risky) {
		long id = ids.incrementAndGet();
		Function<Order.Status, Order> save = (status) -> save(new Order(id, customer, cents, status));
		// The pool carries this to the task, and on to the notification's log line.
		try (MDC.MDCCloseable order = MDC.putCloseable("order", Long.toString(id))) {
			return risky ? via.afterRiskCheck(cents, save) : via.withoutCheck(() -> save.apply(Order.Status.APPROVED));
		}
	}

	private Order save(Order order) {
		database.sql("insert into orders (id, customer, cents, status) values (?, ?, ?, ?)")
			.params(order.id(), order.customer(), order.cents(), order.status().name())
			.update();
		if (saved.incrementAndGet() % KEPT == 0) {
			database.sql("delete from orders where notified and id < ?").param(order.id() - KEPT).update();
		}
		notifier.notifyCustomer(order.id());
		return order;
	}

	long saved() {
		return saved.get();
	}

}
