package io.github.governedpool.internal.executor;

import java.util.concurrent.Future;

import io.github.governedpool.internal.pool.Task;
import org.jspecify.annotations.Nullable;

/**
 * A future that a pool hands out, as its {@link FutureCompletion} sees it. Each
 * implementation forgets its task once it is done, so that holding the future does not
 * hold the task's context.
 *
 * @param <T> the result's type
 */
interface PoolFuture<T extends @Nullable Object> extends Future<T> {

	void attach(Task task);

	void succeed(@Nullable T value);

	/** Fails the future with what its work threw. */
	void failWithThrown(Throwable thrown);

	/** Fails the future with the pool's own reason. */
	void fail(Throwable cause);

	void markCancelled();

	/** Returns how much longer its submitter may wait for a place. */
	default long patienceNanos() {
		return Long.MAX_VALUE;
	}

}
