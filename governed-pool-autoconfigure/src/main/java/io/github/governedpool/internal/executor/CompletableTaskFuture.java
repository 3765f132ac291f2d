package io.github.governedpool.internal.executor;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BooleanSupplier;

import io.github.governedpool.internal.context.TaskContext;
import io.github.governedpool.internal.pool.Pool;
import io.github.governedpool.internal.pool.Task;
import io.github.governedpool.internal.stats.Outcome;
import org.jspecify.annotations.Nullable;

import static java.util.Objects.requireNonNull;

/**
 * The future of {@code submitCompletable}. Unlike with a plain {@link CompletableFuture},
 * completing it from outside frees the task's place in the queue, and cancelling it can
 * interrupt the task.
 *
 * @param <T> the result's type
 */
final class CompletableTaskFuture<T extends @Nullable Object> extends WatchedFuture<T> implements PoolFuture<T> {

	private final TaskSubmitter submitter;

	/**
	 * Cleared only once this is done, or a cancel could overrule how the task was
	 * counted. A thread that still sees it when it has ended asks the pool in vain.
	 */
	private @Nullable Task task;

	CompletableTaskFuture(TaskSubmitter submitter) {
		this.submitter = submitter;
	}

	@Override
	public void attach(Task submitted) {
		task = submitted;
	}

	@Override
	public void succeed(@Nullable T value) {
		super.complete(value);
		task = null;
	}

	/**
	 * Callbacks get the failure wrapped, as they do from Spring's executor and the JDK's.
	 */
	@Override
	public void failWithThrown(Throwable thrown) {
		try {
			fail((thrown instanceof CompletionException) ? thrown : new CompletionException(thrown));
		}
		catch (RuntimeException unprintable) {
			fail(thrown);
		}
	}

	@Override
	public void fail(Throwable cause) {
		super.completeExceptionally(cause);
		task = null;
	}

	@Override
	public void markCancelled() {
		super.cancel(false);
		task = null;
	}

	@Override
	public boolean complete(@Nullable T value) {
		return fromOutside(() -> super.complete(value));
	}

	@Override
	public boolean completeExceptionally(Throwable cause) {
		requireNonNull(cause);
		return fromOutside(() -> super.completeExceptionally(cause));
	}

	@Override
	public void obtrudeValue(@Nullable T value) {
		complete(value);
		super.obtrudeValue(value);
	}

	@Override
	public void obtrudeException(Throwable cause) {
		completeExceptionally(cause);
		super.obtrudeException(cause);
	}

	private boolean fromOutside(BooleanSupplier completion) {
		Task current = task;
		boolean withdrawn = current != null && submitter.pool().withdraw(current);
		boolean completed = completion.getAsBoolean();
		if (current != null && withdrawn) {
			((FutureCompletion<?>) current.completion()).givenUp();
			current.completion().complete(Outcome.CANCELLED, null);
		}
		return completed;
	}

	/**
	 * On Spring's executor this never interrupts, so it does not on a pool in its place.
	 */
	@Override
	public boolean cancel(boolean interrupt) {
		Task current = task;
		if (current != null && !isDone()) {
			Pool pool = submitter.pool();
			FutureCompletion.cancel(pool, current,
					interrupt && !pool.settings().isDefault() && !pool.settings().adopt());
		}
		return super.cancel(false);
	}

	@Override
	TaskContext captureContext() {
		return submitter.captureContext();
	}

	@Override
	void beforeWaiting() {
		Task current = task;
		if (current != null) {
			submitter.pool().beforeWaitingFor(current, this);
		}
	}

}
