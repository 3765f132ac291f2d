package io.github.governedpool.internal.pool;

import io.github.governedpool.internal.stats.Outcome;
import org.jspecify.annotations.Nullable;

/**
 * Who is told how a task ended: nobody, a future of ours, a future that came with the
 * task, or the store. The defaults are those of a plain {@link Runnable}.
 */
public sealed interface Completion
		permits Completion.Nobody, Completion.OwnFuture, Completion.ForeignFuture, DurableTask {

	/**
	 * Asked just before the task would run. If it says no, the task counts as cancelled.
	 */
	default boolean claimStart() {
		return true;
	}

	/**
	 * Runs the work, and throws what it failed with, even if the work itself caught that.
	 * @return false if the work turned out to have been cancelled
	 */
	default boolean run(Object work) throws Throwable {
		((Runnable) work).run();
		return true;
	}

	/** Runs a rejected task's fallback, and gives the result to any future. */
	default void runFallback(Object fallback) throws Exception {
		((Runnable) fallback).run();
	}

	/**
	 * Told on the task's thread when that is done with it, before the task is counted.
	 * @param ran whether {@link #run} was called
	 * @param interruption why the pool interrupted the task, if it did
	 */
	default void afterRun(boolean ran, @Nullable Throwable failure, @Nullable Throwable interruption) {
	}

	/**
	 * Told, perhaps under the pool's lock, that an accepted task will not run after all.
	 */
	default void returned() {
	}

	/**
	 * Whether {@link #complete} may run the user's code, and so must not be called under
	 * the lock.
	 */
	default boolean hasCallbacks() {
		return isPending();
	}

	/** Whether {@link #complete} has anything left to do. */
	default boolean isPending() {
		return false;
	}

	/**
	 * Completes the future, if there is one. Only the first call counts.
	 * @param cause why the task failed, timed out or was rejected
	 */
	default void complete(Outcome outcome, @Nullable Throwable cause) {
	}

	/**
	 * If not, the task is run or refused by exception, since someone might wait for ever.
	 */
	default boolean mayBeDropped() {
		return true;
	}

	/** Returns how much longer its submitter may wait for a place. */
	default long patienceNanos() {
		return Long.MAX_VALUE;
	}

	/** Whether the task waits in the store if the pool has no place for it. */
	default boolean isDurable() {
		return false;
	}

	/** Whether the work completes its future by itself, while it runs. */
	default boolean completesItself() {
		return false;
	}

	/** Whether nobody waits for the task any more, though the pool was not told. */
	default boolean isAbandoned() {
		return false;
	}

	/** Whether a thread that is parked on this object is waiting for the task to end. */
	default boolean isAwaitedWith(Object blocker) {
		return false;
	}

	/** Nobody is told. */
	enum Nobody implements Completion {

		/** A plain task. */
		PLAIN,

		/** A task that may hide a future which the pool cannot reach. */
		MAY_HIDE_WAITER;

		@Override
		public boolean mayBeDropped() {
			return this == PLAIN;
		}

	}

	/**
	 * A future that the pool handed out, and completes once the task has been counted.
	 */
	non-sealed interface OwnFuture extends Completion {

		@Override
		default boolean isPending() {
			return true;
		}

	}

	/** A future that was found inside the task, as with {@code supplyAsync}. */
	non-sealed interface ForeignFuture extends Completion {

		@Override
		boolean completesItself();

	}

}
