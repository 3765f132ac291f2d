package io.github.governedpool.internal.executor;

import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

import io.github.governedpool.internal.pool.Pool;
import io.github.governedpool.internal.pool.Task;
import org.jspecify.annotations.Nullable;

/**
 * The future of {@code submit}. It is a {@link FutureTask}, as Spring's is, but the pool
 * runs the work and completes it. Cancelling it frees the task's place in the queue at
 * once.
 *
 * @param <T> the result's type
 */
class TaskFuture<T extends @Nullable Object> extends FutureTask<T> implements PoolFuture<T> {

	private final Pool pool;

	/** A thread that still sees it when it has ended asks the pool in vain. */
	private @Nullable Task task;

	TaskFuture(Pool pool, Callable<T> work) {
		super(work);
		this.pool = pool;
	}

	@Override
	public void attach(Task submitted) {
		task = submitted;
	}

	@Override
	public void succeed(@Nullable T value) {
		set(value);
	}

	@Override
	public void failWithThrown(Throwable thrown) {
		setException(thrown);
	}

	@Override
	public void fail(Throwable cause) {
		setException(cause);
	}

	@Override
	public void markCancelled() {
		super.cancel(false);
	}

	@Override
	protected void done() {
		task = null;
	}

	@Override
	public boolean cancel(boolean interrupt) {
		Task current = task;
		if (current == null || isDone()) {
			return super.cancel(interrupt);
		}
		FutureCompletion.cancel(pool, current, interrupt);
		return isCancelled();
	}

	/**
	 * Takes the task out of the queue, if it is still there, and runs it on this thread.
	 */
	@Override
	public void run() {
		Task current = task;
		if (current != null && pool.withdraw(current)) {
			task = null;
			super.run();
		}
	}

	@Override
	public T get() throws InterruptedException, ExecutionException {
		beforeWaiting();
		return super.get();
	}

	@Override
	public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
		beforeWaiting();
		return super.get(timeout, unit);
	}

	final void beforeWaiting() {
		Task current = task;
		if (current != null && !isDone()) {
			pool.beforeWaitingFor(current, this);
		}
	}

}
