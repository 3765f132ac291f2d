package io.github.governedpool.sample;

import io.github.governedpool.Replayable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Async;
import org.springframework.stereotype.Component;

/**
 * Tells customers about their orders. Marking the order stands in for sending a message,
 * and does no harm if it is done twice.
 */
@Component
class Notifier {

	private static final Logger logger = LoggerFactory.getLogger(Notifier.class);

	private final JdbcClient database;

	Notifier(JdbcClient database) {
		this.database = database;
	}

	@Async("order-notify")
	@Replayable("notify-customer")
	void notifyCustomer(long orderId) {
		database.sql("update orders set notified = true where id = ?").param(orderId).update();
		logger.debug("Notified the customer");
	}

}
