package io.github.governedpool.internal.pool;

import java.io.InterruptedIOException;
import java.nio.channels.ClosedByInterruptException;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;

import com.google.common.base.Throwables;
import io.github.governedpool.internal.context.TaskContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The envelope in which one submission travels. It holds all of the task's state, so the
 * pool keeps no map or timer per task.
 * <p>
 * The pool's lock guards {@link #state}, the links and {@link #runner}. The result of
 * running is written by the running thread alone, which then takes the lock to end the
 * task.
 */
final class Task implements Runnable {

	private static final Logger logger = LoggerFactory.getLogger(Task.class);

	/**
	 * What the user submitted: a {@link Runnable}, or if there is a future perhaps a
	 * {@link Callable}.
	 */
	final Object work;

	final Kind kind;

	final TaskContext context;

	final @Nullable TaskFuture<?> future;

	/** This task within the application's decorators. */
	Runnable decorated = this;

	/** Set for a task that has somewhere to go if the pool cannot keep it. */
	@Nullable Custody custody;

	/** The thread whose transaction must commit first, until it has ended. */
	volatile @Nullable Thread heldBy;

	/** When the task was submitted, and from its start, when it started. */
	long since;

	State state = State.NEW;

	@Nullable Task previous;

	@Nullable Task next;

	@Nullable Thread runner;

	/**
	 * Set under the lock when the future is cancelled too late to stop the task from
	 * starting.
	 */
	volatile boolean cancelled;

	/** Set under the lock if the task is rejected. */
	@Nullable Refusal refusal;

	private boolean ran;

	private @Nullable Throwable failure;

	Task(Object work, Kind kind, TaskContext context, @Nullable TaskFuture<?> future) {
		this.work = work;
		this.kind = kind;
		this.context = context;
		this.future = future;
	}

	/**
	 * Whether someone may be waiting on a future that the pool did not make and cannot
	 * fail, as with {@code CompletableFuture.supplyAsync}. Such a task is run or refused
	 * by exception, never dropped.
	 */
	boolean hasForeignFuture() {
		return future == null
				&& (work instanceof Future || work instanceof CompletableFuture.AsynchronousCompletionTask);
	}

	/**
	 * Puts the task's context in place. A task whose context cannot be set fails, so that
	 * it never runs as someone else.
	 */
	TaskContext.Scope enterContext() {
		try {
			return context.enter();
		}
		catch (Throwable ex) {
			failure = ex;
			return TaskContext.Scope.NONE;
		}
	}

	/**
	 * Runs the task in its context and within its decorators, logs any failure, and then
	 * does what is to follow in that context too.
	 */
	void perform(String pool, Consumer<Task> afterwards) {
		try (TaskContext.Scope scope = enterContext()) {
			runDecorated();
			// Decorators often end by clearing the MDC.
			try (TaskContext.Scope again = (decorated != this && (failure != null || future != null)) ? enterContext()
					: TaskContext.Scope.NONE) {
				if (failure != null) {
					log(pool, failure);
				}
				if (custody != null) {
					custody.ended(ran, failure);
				}
				afterwards.accept(this);
			}
		}
	}

	private void runDecorated() {
		try {
			if (failure == null && (custody == null || custody.claimStart())) {
				decorated.run();
			}
		}
		catch (Throwable ex) {
			failure = ex;
		}
	}

	/** Completes the future, if there is one, as the task ended. */
	void publish() {
		if (future != null) {
			future.publish(this);
		}
	}

	/** Runs the user's own work. Decorators call this. */
	@Override
	public void run() {
		ran = true;
		failure = null;
		try {
			if (future != null) {
				future.compute(work);
			}
			else if (custody != null) {
				custody.call();
			}
			else {
				((Runnable) work).run();
				if (work instanceof FutureTask<?> own && own.isDone()) {
					readOutcome(own);
				}
			}
		}
		catch (Throwable ex) {
			failure = ex;
			if (future == null) {
				// As with Spring's executor, decorators see what execute() throws.
				Throwables.throwIfUnchecked(ex);
			}
		}
	}

	/**
	 * A {@link FutureTask} swallows its exception, where it would be neither logged nor
	 * counted.
	 */
	private void readOutcome(FutureTask<?> done) throws InterruptedException {
		try {
			done.get();
		}
		catch (ExecutionException ex) {
			failure = ex.getCause();
		}
		catch (CancellationException ex) {
			ran = false;
		}
	}

	private void log(String pool, Throwable ex) {
		try {
			if (!(ex instanceof ReportedFailure) && !(cancelled && causedByInterrupt(ex))) {
				logger.error("Task '{}' failed in pool '{}'", kind.name(), pool, ex);
			}
		}
		catch (Throwable unprintable) {
			logger.error("Task '{}' failed in pool '{}' with a {} that cannot be printed", kind.name(), pool,
					ex.getClass().getName());
		}
	}

	private static boolean causedByInterrupt(Throwable ex) {
		return Throwables.getCausalChain(ex)
			.stream()
			.anyMatch((cause) -> cause instanceof InterruptedException || cause instanceof InterruptedIOException
					|| cause instanceof ClosedByInterruptException);
	}

	/**
	 * Returns how the task ended, once it has. One that its custody or a decorator chose
	 * not to run counts as cancelled.
	 */
	Outcome outcome() {
		if (refusal != null) {
			return Outcome.REJECTED;
		}
		if (cancelled) {
			return Outcome.CANCELLED;
		}
		if (failure != null) {
			return Outcome.FAILED;
		}
		return ran ? Outcome.COMPLETED : Outcome.CANCELLED;
	}

	/**
	 * Fails the future of a task that is still running, which may then end in any way.
	 */
	void giveUp(Throwable why) {
		if (future != null) {
			try (TaskContext.Scope scope = context.enter()) {
				future.refuse(why);
			}
		}
	}

	@Nullable Throwable failure() {
		return failure;
	}

	/**
	 * Returns the user's work in the form that the JDK's executor interfaces speak of.
	 */
	Runnable asRunnable() {
		return (work instanceof Runnable runnable) ? runnable : new FutureTask<>((Callable<?>) work);
	}

	/** A task only ever moves down this list. */
	enum State {

		/** Not yet in the ledger. */
		NEW,

		/** Has a place in the queue, but may not start until its transaction commits. */
		HELD,

		/** Waiting for a slot. */
		QUEUED,

		/** Holds a slot; a thread is on its way. */
		READY,

		RUNNING,

		ENDED

	}

}
