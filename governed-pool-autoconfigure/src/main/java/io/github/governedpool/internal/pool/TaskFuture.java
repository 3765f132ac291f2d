package io.github.governedpool.internal.pool;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;

import org.jspecify.annotations.Nullable;

import static java.util.Objects.requireNonNull;

/**
 * The one kind of future that a pool hands out. Unlike a plain {@link CompletableFuture},
 * cancelling it frees the task's place in the queue, or interrupts the task.
 * <p>
 * The pool decides under its lock how the task ended, and the future is completed
 * afterwards, outside the lock, because completing it runs the user's callbacks.
 *
 * @param <T> the result's type
 */
final class TaskFuture<T extends @Nullable Object> extends WatchedFuture<T> {

	private final Pool pool;

	/**
	 * Null once the future is done, so that holding it does not hold the task's context.
	 */
	private volatile @Nullable Task task;

	private final boolean callable;

	private @Nullable T value;

	/** For a {@link Callable}. */
	TaskFuture(Pool pool) {
		this.pool = pool;
		this.callable = true;
	}

	/** For a {@link Runnable}, with the value to give once it has run. */
	TaskFuture(Pool pool, @Nullable T value) {
		this.pool = pool;
		this.callable = false;
		this.value = value;
	}

	void attach(Task task) {
		this.task = task;
	}

	@SuppressWarnings("unchecked")
	void compute(Object work) throws Exception {
		if (callable) {
			value = ((Callable<T>) work).call();
		}
		else {
			((Runnable) work).run();
		}
	}

	void completeWith(Object fallback) throws Exception {
		compute(fallback);
		complete(value);
		task = null;
	}

	/** Completes the future as its task ended. Harmless if it is already complete. */
	void publish(Task ended) {
		switch (ended.outcome()) {
			case COMPLETED -> complete(value);
			case FAILED -> fail(requireNonNull(ended.failure()));
			case TIMED_OUT -> completeExceptionally(new TimeoutException("A task of kind '" + ended.kind.name()
					+ "' overran its run-timeout in pool '" + pool.name() + "'"));
			case REJECTED -> completeExceptionally(requireNonNull(ended.refusal).exception());
			default -> super.cancel(false);
		}
		task = null;
	}

	/**
	 * Fails the future with what its work threw. Callbacks get that wrapped, as they do
	 * from Spring's executor and the JDK's.
	 */
	void fail(Throwable thrown) {
		try {
			refuse((thrown instanceof CompletionException) ? thrown : new CompletionException(thrown));
		}
		catch (RuntimeException unprintable) {
			refuse(thrown);
		}
	}

	/** Fails the future of a task that the pool has given up on. */
	void refuse(Throwable cause) {
		completeExceptionally(cause);
		task = null;
	}

	@Override
	void beforeWaiting() {
		Task current = task;
		if (current != null && current.heldBy == Thread.currentThread()) {
			throw new IllegalStateException("Pool '" + pool.name()
					+ "' holds this task until the transaction commits, so waiting for it inside that transaction would never end");
		}
		if (current != null) {
			pool.awaited(current);
		}
	}

	@Override
	public boolean cancel(boolean interrupt) {
		Task current = task;
		if (current != null && !isDone()) {
			pool.cancel(current, interrupt);
			publish(current);
		}
		return isCancelled();
	}

}
