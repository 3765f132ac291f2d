package io.github.governedpool.sample;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

import org.springframework.stereotype.Component;

/**
 * Plays the outside service that carries notifications. It can be made slow, and it
 * refuses odd addresses a few times.
 */
@Component
class MailGateway {

	/**
	 * As many as the sample's {@code max-attempts}, so that the task dies and a retry
	 * then works.
	 */
	private static final int BOUNCES = 3;

	private final AtomicInteger bounced = new AtomicInteger();

	private volatile Duration latency = Duration.ZERO;

	Duration latency() {
		return latency;
	}

	void latency(Duration changed) {
		latency = changed;
	}

	void send(String customer) {
		try {
			Thread.sleep(latency.toMillis());
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
			throw new IllegalStateException("Interrupted while sending", ex);
		}
		if (customer.contains("<") && bounced.incrementAndGet() % (BOUNCES + 1) != 0) {
			throw new IllegalStateException("The gateway bounced the message to " + customer);
		}
	}

}
