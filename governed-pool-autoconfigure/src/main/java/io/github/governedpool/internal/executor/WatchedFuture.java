package io.github.governedpool.internal.executor;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

import io.github.governedpool.internal.context.TaskContext;
import org.jspecify.annotations.Nullable;

/**
 * A future that lets the pool know when a thread is about to block on it, or on any
 * future derived from it.
 *
 * @param <T> the result's type
 */
abstract class WatchedFuture<T extends @Nullable Object> extends ContextualFuture<T> {

	abstract void beforeWaiting();

	private void check() {
		if (!isDone()) {
			beforeWaiting();
		}
	}

	@Override
	public T get() throws InterruptedException, ExecutionException {
		check();
		return super.get();
	}

	@Override
	public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
		check();
		return super.get(timeout, unit);
	}

	@Override
	public T join() {
		check();
		return super.join();
	}

	@Override
	public <U> CompletableFuture<U> newIncompleteFuture() {
		return new Derived<>(source());
	}

	/**
	 * Returns the task's own future. A long chain points only at that, and so does not
	 * keep its links alive.
	 */
	WatchedFuture<?> source() {
		return this;
	}

	private static final class Derived<U extends @Nullable Object> extends WatchedFuture<U> {

		private final WatchedFuture<?> source;

		Derived(WatchedFuture<?> source) {
			this.source = source;
		}

		@Override
		WatchedFuture<?> source() {
			return source;
		}

		@Override
		TaskContext captureContext() {
			return source.captureContext();
		}

		@Override
		void beforeWaiting() {
			source.check();
		}

	}

}
