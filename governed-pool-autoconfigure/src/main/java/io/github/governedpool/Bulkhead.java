package io.github.governedpool;

import java.time.Duration;
import java.util.function.Supplier;

import org.jspecify.annotations.Nullable;

import org.springframework.core.task.TaskRejectedException;

/**
 * Limits how many threads, from any pool or none, may be inside one dependency at once.
 * The work runs on the calling thread. Each key under {@code governed.bulkheads} is a
 * bean of this type.
 */
public interface Bulkhead {

	/**
	 * Does the work if a permit comes within {@code max-wait}.
	 * @throws TaskRejectedException if none does, or the thread is interrupted while it
	 * waits
	 */
	<T extends @Nullable Object, X extends Exception> T call(Work<T, X> work) throws X;

	/**
	 * Does the work, or returns the fallback's value if no permit comes. What the work
	 * throws is passed on.
	 */
	<T extends @Nullable Object, X extends Exception> T call(Work<T, X> work, Supplier<? extends T> fallback) throws X;

	/** Changes the number of permits. Calls that are under way are not disturbed. */
	void resize(int maxConcurrency);

	Snapshot snapshot();

	/**
	 * What is done under a permit.
	 *
	 * @param <T> its result
	 * @param <X> what it may throw
	 */
	@FunctionalInterface
	interface Work<T extends @Nullable Object, X extends Exception> {

		T call() throws X;

	}

	/**
	 * A bulkhead's settings and figures.
	 *
	 * @param active calls that hold a permit
	 * @param waiting calls that wait for one
	 * @param admitted calls that have been given one
	 * @param rejected calls that have not
	 */
	record Snapshot(String name, int maxConcurrency, Duration maxWait, int active, int waiting, long admitted,
			long rejected) {
	}

}
