package io.github.governedpool.internal.alert.channel;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;

import io.github.governedpool.AlertChannel;
import io.github.governedpool.PoolAlert;

/**
 * Every place that alerts go to. Each has a queue and a thread of its own, so one that
 * hangs holds up no other.
 */
public final class Deliveries implements AutoCloseable {

	/** Enough for three alerts at Slack's rate. */
	private static final Duration LAST_WORDS = Duration.ofSeconds(3);

	private final List<Delivery> all = new CopyOnWriteArrayList<>();

	private final ThreadFactory threads;

	private final AtomicBoolean closed = new AtomicBoolean();

	public Deliveries(ThreadFactory threads) {
		this.threads = threads;
	}

	public void add(String name, AlertChannel channel) {
		all.add(new Delivery(name, channel, (channel instanceof ChatChannel chat) ? chat.limits() : List.of(),
				Delivery.ATTEMPTS, threads, Delivery.Time.SYSTEM));
	}

	/**
	 * Adds a channel whose failures are not retried, since part of it may have worked.
	 */
	public void addUnretried(String name, AlertChannel channel) {
		all.add(new Delivery(name, channel, List.of(), 1, threads, Delivery.Time.SYSTEM));
	}

	public List<Delivery> all() {
		return Collections.unmodifiableList(all);
	}

	public void offer(PoolAlert alert) {
		if (!closed.get()) {
			all.forEach((delivery) -> delivery.offer(alert));
		}
	}

	@Override
	public void close() {
		if (closed.compareAndSet(false, true)) {
			long deadline = System.nanoTime() + LAST_WORDS.toNanos();
			all.forEach((delivery) -> delivery.close(Duration.ofNanos(Math.max(0, deadline - System.nanoTime()))));
		}
	}

}
