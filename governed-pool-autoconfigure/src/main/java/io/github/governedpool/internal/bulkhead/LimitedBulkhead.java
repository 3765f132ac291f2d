package io.github.governedpool.internal.bulkhead;

import java.util.OptionalDouble;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

import com.google.common.base.Ticker;
import io.github.governedpool.Bulkhead;
import io.github.governedpool.internal.config.BulkheadSettings;
import io.github.governedpool.internal.text.Formats;
import org.jspecify.annotations.Nullable;

import org.springframework.core.task.TaskRejectedException;

/**
 * A limit on callers who bring their own threads. Callers that wait get their permits in
 * order of arrival.
 */
public final class LimitedBulkhead implements Bulkhead {

	private final Permits permits;

	private final LongAdder admitted = new LongAdder();

	private final LongAdder rejected = new LongAdder();

	private final StallWatch stalls;

	/** Changed together with the permits, under their monitor. */
	private volatile BulkheadSettings settings;

	public LimitedBulkhead(BulkheadSettings settings, Ticker ticker) {
		this.settings = settings;
		this.permits = new Permits(settings.maxConcurrency());
		this.stalls = new StallWatch(ticker, this::running);
	}

	@Override
	public <T extends @Nullable Object, X extends Exception> T call(Work<T, X> work) throws X {
		return call(work, () -> {
			throw rejection();
		});
	}

	@Override
	public <T extends @Nullable Object, X extends Exception> T call(Work<T, X> work, Supplier<? extends T> fallback)
			throws X {
		if (!acquire()) {
			rejected.increment();
			stalls.refused();
			return fallback.get();
		}
		StallWatch.Timing timing = null;
		boolean succeeded = false;
		try {
			admitted.increment();
			timing = stalls.start();
			T result = work.call();
			succeeded = true;
			return result;
		}
		finally {
			permits.release();
			if (timing != null) {
				stalls.ended(timing, succeeded);
			}
		}
	}

	/** An interrupt ends only a wait: a free permit is given all the same. */
	private boolean acquire() {
		try {
			return (!permits.hasQueuedThreads() && permits.tryAcquire())
					|| permits.tryAcquire(settings.maxWait().toNanos(), TimeUnit.NANOSECONDS);
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
			return false;
		}
	}

	private TaskRejectedException rejection() {
		BulkheadSettings current = settings;
		OptionalDouble normal = stalls.normalSecondsIfStalled();
		String stall = normal.isPresent()
				? ". Its calls have stalled: they normally take " + Formats.time(normal.getAsDouble()) : "";
		return new TaskRejectedException(current.title() + " rejected a call: all " + current.maxConcurrency()
				+ " permits were in use, and it may wait " + Formats.millis(current.maxWait()) + stall);
	}

	public BulkheadSettings settings() {
		return settings;
	}

	@Override
	public void resize(int maxConcurrency) {
		update((current) -> new BulkheadSettings(current.name(), maxConcurrency, current.maxWait()));
	}

	public void configure(BulkheadSettings changed) {
		update((current) -> changed);
	}

	private void update(UnaryOperator<BulkheadSettings> edit) {
		synchronized (permits) {
			BulkheadSettings changed = edit.apply(settings);
			permits.add(changed.maxConcurrency() - settings.maxConcurrency());
			settings = changed;
		}
	}

	private int running() {
		synchronized (permits) {
			return settings.maxConcurrency() - permits.availablePermits();
		}
	}

	/** Its figures agree with each other at rest. */
	@Override
	public Snapshot snapshot() {
		BulkheadSettings current = settings;
		return new Snapshot(current.name(), current.maxConcurrency(), current.maxWait(), running(),
				permits.getQueueLength(), admitted.sum(), rejected.sum());
	}

	/** Goes below zero when the limit is lowered below what is running. */
	private static final class Permits extends Semaphore {

		Permits(int permits) {
			super(permits, true);
		}

		void add(int change) {
			if (change < 0) {
				reducePermits(-change);
			}
			else {
				release(change);
			}
		}

	}

}
