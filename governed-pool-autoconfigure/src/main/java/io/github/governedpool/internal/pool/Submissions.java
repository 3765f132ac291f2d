package io.github.governedpool.internal.pool;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;

import io.github.governedpool.GovernedTask;
import io.github.governedpool.ReplayableTask;
import org.jspecify.annotations.Nullable;

import org.springframework.core.task.TaskDecorator;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

/**
 * Wraps what users submit in {@link Task} envelopes, on their own thread, and hands those
 * to the pool.
 */
public final class Submissions {

	private final Pool pool;

	private final SubmissionServices services;

	private volatile @Nullable TaskDecorator decorator;

	public Submissions(Pool pool, SubmissionServices services) {
		this.pool = pool;
		this.services = services;
	}

	Pool pool() {
		return pool;
	}

	void decorateWith(TaskDecorator own) {
		decorator = own;
	}

	/** Submits a task with no future, as the given kind unless it names its own. */
	void execute(Runnable work, @Nullable String kind) {
		if (Task.bodyOf(work) instanceof ReplayableTask.Call<?> call) {
			checkArgument(termsOf(work).key() == null,
					"%s cannot be ordered by a key: it may be retried later, or run in another process", call);
			services.replay().accept(new CustodyDesk(this), call);
		}
		else {
			send(work, (kind == null || work instanceof GovernedTask) ? kindOf(work)
					: pool.kinds().of(work.getClass(), kind), null);
		}
	}

	<T extends @Nullable Object> CompletableFuture<T> submit(Runnable work, @Nullable T result) {
		checkArgument(!(Task.bodyOf(work) instanceof ReplayableTask.Call),
				"Use execute() for %s: it may run in another process, so it can have no future", work);
		TaskFuture<T> future = new TaskFuture<>(pool, result);
		send(work, kindOf(work), future);
		return future;
	}

	<T> CompletableFuture<T> submit(Callable<T> work) {
		TaskFuture<T> future = new TaskFuture<>(pool);
		CallLabels.Label label = services.labels().take();
		if (label != null) {
			send(label.around(work), pool.kinds().named(label.kind()), future);
		}
		else {
			send(work, kindOf(work), future);
		}
		return future;
	}

	private Kind kindOf(Object work) {
		if (work instanceof GovernedTask<?, ?> governed) {
			return pool.kinds().of(governed.parts().body().getClass(), governed.parts().kind());
		}
		return pool.kinds().of(requireNonNull(work, "The task must not be null").getClass());
	}

	private static Terms termsOf(Object work) {
		return (work instanceof GovernedTask<?, ?> governed) ? Terms.of(governed.parts()) : Terms.NONE;
	}

	private void send(Object work, Kind kind, @Nullable TaskFuture<?> future) {
		Task task = new Task(requireNonNull(work, "The task must not be null"), kind, termsOf(work),
				services.propagation().get().capture(), future);
		task.decorated = decorate(task);
		if (future != null) {
			future.attach(task);
		}
		Transactions.Pending transaction = pendingTransaction();
		if (transaction == null) {
			pool.submit(task);
		}
		else {
			hold(task, transaction);
		}
	}

	private void hold(Task task, Transactions.Pending transaction) {
		checkState(!task.hasForeignFuture(),
				"Pool '%s' holds tasks until commit, and on a rollback could not cancel a future that is not its own. Use submit() or submitCompletable()",
				pool.name());
		task.heldBy = Thread.currentThread();
		if (pool.submit(task)) {
			transaction.whenEnded(() -> pool.release(task), () -> {
				pool.cancel(task, false);
				task.publish();
			});
		}
	}

	Runnable decorate(Task task) {
		return services.propagation().get().decorate(task, decorator);
	}

	Transactions.@Nullable Pending pendingTransaction() {
		return pool.settings().afterCommit() ? services.transactions().current() : null;
	}

}
