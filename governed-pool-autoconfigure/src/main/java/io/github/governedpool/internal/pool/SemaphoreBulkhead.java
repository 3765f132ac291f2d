package io.github.governedpool.internal.pool;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.governedpool.Bulkhead;
import org.jspecify.annotations.Nullable;

import org.springframework.core.task.TaskRejectedException;

/**
 * A fair semaphore. After a resize below the calls under way its count is negative, until
 * enough of them have ended. This object's monitor orders changes of the settings.
 */
public final class SemaphoreBulkhead implements Bulkhead {

	public static final int MAX_CONCURRENCY = 1_000_000;

	private final String name;

	private final Permits permits;

	private final LongAdder admitted = new LongAdder();

	private final LongAdder rejected = new LongAdder();

	@GuardedBy("this")
	private int maxConcurrency;

	private volatile Duration maxWait;

	public SemaphoreBulkhead(BulkheadSettings settings) {
		this.name = settings.name();
		this.maxConcurrency = settings.maxConcurrency();
		this.maxWait = settings.maxWait();
		this.permits = new Permits(maxConcurrency);
	}

	@Override
	public <T extends @Nullable Object, X extends Exception> T call(Work<T, X> work) throws X {
		return call(work, () -> {
			throw new TaskRejectedException(
					"Bulkhead '" + name + "' rejected a call: all " + snapshot().maxConcurrency()
							+ " permits were in use, and it may wait " + maxWait.toMillis() + " ms");
		});
	}

	@Override
	public <T extends @Nullable Object, X extends Exception> T call(Work<T, X> work, Supplier<? extends T> fallback)
			throws X {
		if (!acquire()) {
			rejected.increment();
			return fallback.get();
		}
		try {
			admitted.increment();
			return work.call();
		}
		finally {
			permits.release();
		}
	}

	private boolean acquire() {
		try {
			return permits.tryAcquire(maxWait.toNanos(), TimeUnit.NANOSECONDS);
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
			return false;
		}
	}

	@Override
	public synchronized void resize(int changed) {
		configure(new BulkheadSettings(name, changed, maxWait));
	}

	public synchronized BulkheadSettings settings() {
		return new BulkheadSettings(name, maxConcurrency, maxWait);
	}

	public synchronized void configure(BulkheadSettings settings) {
		permits.add(settings.maxConcurrency() - maxConcurrency);
		maxConcurrency = settings.maxConcurrency();
		maxWait = settings.maxWait();
	}

	@Override
	public synchronized Snapshot snapshot() {
		return new Snapshot(name, maxConcurrency, maxWait, maxConcurrency - permits.availablePermits(),
				permits.getQueueLength(), admitted.sum(), rejected.sum());
	}

	private static final class Permits extends Semaphore {

		Permits(int count) {
			super(count, true);
		}

		void add(int count) {
			if (count >= 0) {
				release(count);
			}
			else {
				reducePermits(-count);
			}
		}

	}

}
