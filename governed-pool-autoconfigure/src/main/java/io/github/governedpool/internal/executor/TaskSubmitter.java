package io.github.governedpool.internal.executor;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;

import io.github.governedpool.GovernedTask;
import io.github.governedpool.ReplayableTask;
import io.github.governedpool.internal.context.Propagation;
import io.github.governedpool.internal.context.TaskContext;
import io.github.governedpool.internal.kind.KindNames;
import io.github.governedpool.internal.kind.NamedCall;
import io.github.governedpool.internal.kind.TaskInspector;
import io.github.governedpool.internal.pool.Completion;
import io.github.governedpool.internal.pool.Kind;
import io.github.governedpool.internal.pool.Pool;
import io.github.governedpool.internal.pool.Task;
import io.github.governedpool.internal.pool.TaskOptions;
import io.github.governedpool.internal.stats.Outcome;
import io.github.governedpool.internal.transaction.Transactions;
import org.jspecify.annotations.Nullable;

import org.springframework.core.task.TaskDecorator;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

/**
 * Makes a {@link Task} of what a user submits, on the user's own thread, and hands it to
 * the pool.
 */
public final class TaskSubmitter {

	private final Pool pool;

	private final SubmissionServices services;

	private final KindResolver kinds;

	private volatile @Nullable TaskDecorator decorator;

	private volatile boolean usesDecoratorBeans = true;

	public TaskSubmitter(Pool pool, SubmissionServices services) {
		this.pool = pool;
		this.services = services;
		this.kinds = new KindResolver(pool);
	}

	Pool pool() {
		return pool;
	}

	/** For a pool that stands in for an executor which never had those decorators. */
	public void leaveOutDecoratorBeans() {
		usesDecoratorBeans = false;
	}

	void decorateWith(@Nullable TaskDecorator own) {
		decorator = own;
	}

	/**
	 * Submits a task with no future of ours, as the given kind unless it names its own.
	 */
	void execute(Runnable work, @Nullable String givenKind) {
		requireNonNull(work, "The task must not be null");
		Kind kind = (givenKind == null) ? kinds.ofPlain(work) : null;
		if (kind != null) {
			send(uninspected(work, kind, Completion.Nobody.PLAIN), work);
			return;
		}
		TaskInspector contents = TaskInspector.inspect(work);
		if (contents.code() instanceof ReplayableTask.Call<?> call) {
			sendToStore(work, contents, call);
			return;
		}
		ForeignCompletion foreign = ForeignCompletion.of(pool, contents, false);
		Completion nobody = contents.mayHideWaiter(false) ? Completion.Nobody.MAY_HIDE_WAITER : Completion.Nobody.PLAIN;
		Task task = newTask(work, contents, givenKind, requireNonNullElse(foreign, nobody));
		if (foreign == null) {
			send(task, work);
			return;
		}
		foreign.attach(task);
		try {
			send(task, work);
		}
		catch (RejectedExecutionException ex) {
			if (isCalledAfterDelay()) {
				foreign.complete(Outcome.REJECTED, ex);
			}
			throw ex;
		}
	}

	/**
	 * {@link CompletableFuture#delayedExecutor} tells nobody of a rejection. A wrapper in
	 * between may still handle it.
	 */
	private static boolean isCalledAfterDelay() {
		return StackWalker.getInstance()
			.walk((frames) -> frames.map(StackWalker.StackFrame::getClassName)
				.dropWhile((name) -> name.startsWith(TaskSubmitter.class.getPackageName()))
				.limit(1)
				.anyMatch("java.util.concurrent.CompletableFuture$TaskSubmitter"::equals));
	}

	private void sendToStore(Runnable work, TaskInspector contents, ReplayableTask.Call<?> call) {
		GovernedTask.Parts<?> governed = contents.governed();
		checkArgument(work == call || (work instanceof GovernedTask<?, ?> named && named.parts().body() == call),
				"%s was submitted inside a %s, which could not be stored with it. Pass it directly to the execute() of pool '%s'",
				call, work.getClass().getName(), pool.name());
		checkArgument(governed == null || governed.key() == null,
				"%s cannot be ordered by a key: it may be retried later, or run in another process", call);
		services.replay().accept(new DurableSubmitter(this), call);
	}

	/** Submits a task whose future is the given one. */
	<T extends @Nullable Object, F extends PoolFuture<T>> F submit(Callable<T> work, F future) {
		submit(work, new FutureCompletion<>(future));
		return future;
	}

	/** The same, with the value that the future gets once the task has run. */
	<T extends @Nullable Object, F extends PoolFuture<T>> F submit(Runnable work, @Nullable T result, F future) {
		submit(work, new FutureCompletion<>(future, result));
		return future;
	}

	private void submit(Object work, FutureCompletion<?> completion) {
		Task task = newTask(requireNonNull(work, "The task must not be null"), completion);
		completion.attach(task);
		if (hasDecorators()) {
			task.decorateCall(decorate(new FutureTask<>(() -> completion.valueAfter(task.call()))));
		}
		send(task);
	}

	private Task newTask(Object work, FutureCompletion<?> completion) {
		Kind plain = kinds.ofPlain(work);
		if (plain != null) {
			return uninspected(work, plain, completion);
		}
		NamedCall call = TaskInspector.onlyCallIn(work);
		if (call != null) {
			completion.alsoTell(ForeignCompletion.ofCall(pool, work, call));
			return uninspected(work, pool.kinds().named(call.kind()), completion);
		}
		TaskInspector contents = TaskInspector.inspect(work);
		checkArgument(!(contents.code() instanceof ReplayableTask.Call),
				"Use execute() for %s: it may run in another process, so it can have no future", contents.code());
		completion.alsoTell(ForeignCompletion.of(pool, contents, true));
		if (contents.mayHideWaiter(true)) {
			completion.neverDrop();
		}
		return newTask(work, contents, null, completion);
	}

	private Task uninspected(Object work, Kind kind, Completion completion) {
		TaskOptions options = (work instanceof GovernedTask<?, ?> named) ? TaskOptions.of(named.parts())
				: TaskOptions.NONE;
		return new Task(work, kind, options, captureContext(), completion);
	}

	TaskContext captureContext() {
		return services.propagation().get().capture();
	}

	/** A task that runs the work of others must not run it as its submitter. */
	private Task newTask(Object work, TaskInspector contents, @Nullable String givenKind, Completion completion) {
		Propagation propagation = services.propagation().get();
		Kind kind = kinds.of(work, contents, givenKind);
		if (contents.consumesMessages()) {
			kind.markConsumer();
		}
		Task task = new Task(work, kind, TaskOptions.of(contents.governed()),
				contents.runsForOthers() ? propagation.none() : propagation.capture(), completion);
		if (contents.continuesRequest()) {
			task.keepOffCaller();
		}
		return task;
	}

	/**
	 * As with Spring's executor, decorators are given the task itself, since they may
	 * look at its type. A lambda has no type to look at, so they get a stand-in, whose
	 * failure is counted even if they catch it.
	 */
	private void send(Task task, Runnable work) {
		if (hasDecorators()) {
			if (KindNames.isLambda(work.getClass()) && work.getClass().getInterfaces()[0] == Runnable.class) {
				task.decorateCall(decorate(rethrowing(task)));
			}
			else {
				task.decorateWork(decorate(work));
			}
		}
		send(task);
	}

	/** Returns what runs a task's work, and throws what that throws. */
	static Runnable rethrowing(Task task) {
		return () -> {
			Throwable failure = task.call();
			if (failure != null) {
				TaskSubmitter.<RuntimeException>throwAsItIs(failure);
			}
		};
	}

	/** Kotlin's code and Lombok's throw checked exceptions from a {@link Runnable}. */
	@SuppressWarnings("unchecked")
	private static <X extends Throwable> void throwAsItIs(Throwable failure) throws X {
		throw (X) failure;
	}

	private void send(Task task) {
		Transactions.Pending transaction = pendingTransaction();
		if (transaction != null) {
			sendAfterCommit(task, transaction);
		}
		else {
			pool.submit(task);
		}
	}

	private void sendAfterCommit(Task task, Transactions.Pending transaction) {
		checkState(task.completion().mayBeDropped() || !(task.work() instanceof Future),
				"Pool '%s' holds tasks until commit, and on a rollback could not cancel this task's future. Use submit() or submitCompletable()",
				pool.name());
		task.holdForCommit();
		if (pool.submit(task)) {
			transaction.whenEnded(() -> pool.release(task), () -> pool.cancel(task, false));
		}
	}

	/** A replayable call that finds no room waits in the store. */
	boolean hasRoomFor(Runnable work, @Nullable String givenKind) {
		TaskInspector contents = TaskInspector.inspect(work);
		return contents.code() instanceof ReplayableTask.Call
				|| pool.room(kinds.of(work, contents, givenKind), TaskOptions.of(contents.governed()), 1) > 0;
	}

	private boolean hasDecorators() {
		return decorator != null || (usesDecoratorBeans && services.propagation().get().hasDecorators());
	}

	Runnable decorate(Runnable work) {
		TaskDecorator own = decorator;
		if (!usesDecoratorBeans) {
			return (own != null) ? own.decorate(work) : work;
		}
		return services.propagation().get().decorate(work, own);
	}

	Transactions.@Nullable Pending pendingTransaction() {
		return pool.settings().afterCommit() ? services.transactions().current() : null;
	}

}
