package io.github.governedpool.internal.alert;

import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

import com.google.common.util.concurrent.Uninterruptibles;
import io.github.governedpool.GovernedPools;
import io.github.governedpool.PoolAlert;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.scheduling.support.TaskUtils;

/**
 * Watches the pools from one thread, which logs each alert, and publishes from another,
 * so that a listener that hangs holds back no log line. This object's monitor guards the
 * rule.
 */
public final class Alerts implements AutoCloseable {

	private static final Logger logger = LoggerFactory.getLogger(Alerts.class);

	private static final long PERIOD_MILLIS = 200;

	private static final int BACKLOG = 1000;

	private final GovernedPools pools;

	private final RejectionRule rejections;

	private final Repeats repeats;

	private final Consumer<PoolAlert> listeners;

	private final Clock clock;

	private final ScheduledExecutorService watcher;

	private final ExecutorService publisher;

	public Alerts(GovernedPools pools, Duration quietPeriod, Consumer<PoolAlert> listeners, Clock clock,
			ThreadFactory threads) {
		this.pools = pools;
		this.rejections = new RejectionRule(quietPeriod);
		this.repeats = new Repeats(quietPeriod);
		this.listeners = listeners;
		this.clock = clock;
		this.watcher = Executors.newSingleThreadScheduledExecutor(threads);
		this.publisher = new ThreadPoolExecutor(1, 1, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(BACKLOG), threads,
				Alerts::skipped);
	}

	@SuppressWarnings("FutureReturnValueIgnored")
	public void start() {
		watcher.scheduleWithFixedDelay(TaskUtils.decorateTaskWithErrorHandler(() -> look(false), null, true),
				PERIOD_MILLIS, PERIOD_MILLIS, TimeUnit.MILLISECONDS);
	}

	/**
	 * Has an alert sent soon, or merged with others of its type and pool. Never blocks
	 * for long.
	 */
	public void raise(PoolAlert alert) {
		repeats.add(alert);
	}

	/**
	 * Raises what was being held back, and gives listeners a moment to hear it while
	 * their beans still work.
	 */
	public void flush() {
		look(true);
		publisher.shutdown();
		if (!Uninterruptibles.awaitTerminationUninterruptibly(publisher, Duration.ofMillis(500))) {
			logger.warn("A PoolAlert listener is still busy; shutdown goes on without it");
		}
	}

	@Override
	public void close() {
		watcher.shutdownNow();
		publisher.shutdownNow();
		look(true);
	}

	private synchronized void look(boolean last) {
		pools.snapshots().forEach((pool) -> rejections.check(pool, clock.instant(), last).forEach(this::send));
		repeats.due(clock.instant(), last).forEach(this::send);
	}

	private void send(PoolAlert alert) {
		logger.warn("{}", alert.message());
		publisher.execute(() -> publish(alert));
	}

	private void publish(PoolAlert alert) {
		try {
			listeners.accept(alert);
		}
		catch (RuntimeException ex) {
			logger.error("A listener failed on an alert about pool '{}'", alert.pool(), ex);
		}
	}

	private static void skipped(Runnable alert, ThreadPoolExecutor publisher) {
		if (!publisher.isShutdown()) {
			logger.warn("That alert was not published: a PoolAlert listener is stuck, and {} others are waiting",
					BACKLOG);
		}
	}

}
