package io.github.governedpool.internal.pool;

import java.util.concurrent.Callable;

import org.jspecify.annotations.Nullable;

/**
 * A task that has a keeper outside the pool, who takes it back if the pool cannot run it.
 * Only {@link #call()} may block.
 */
public interface Custody extends Callable<Void> {

	/** Asked on the worker, just before the task would run. */
	boolean claimStart();

	/**
	 * Told on the worker when it is done with the task.
	 * @param ran whether {@link #call()} was called
	 */
	void ended(boolean ran, @Nullable Throwable failure);

	/**
	 * Told, perhaps under the pool's lock, that a task that was accepted will not be run
	 * after all.
	 */
	void returned();

}
