package io.github.governedpool.internal.pool;

import java.io.InterruptedIOException;
import java.nio.channels.ClosedByInterruptException;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

import com.google.common.base.Throwables;
import io.github.governedpool.GovernedTask;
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

	final Terms terms;

	final TaskContext context;

	final @Nullable TaskFuture<?> future;

	/** This task within the application's decorators. */
	Runnable decorated = this;

	/** The thread whose transaction must commit first, until it has ended. */
	volatile @Nullable Thread heldBy;

	/** When the task was submitted, and from its start, when it started. */
	long since;

	State state = State.NEW;

	@Nullable Task previous;

	@Nullable Task next;

	@Nullable Task older;

	@Nullable Task newer;

	/** Its turn among the tasks that have been queued. */
	int arrival;

	@Nullable Thread runner;

	/**
	 * Set under the lock if the task is cancelled or times out, which then decides how it
	 * ended.
	 */
	volatile @Nullable Outcome verdict;

	/** Set under the lock if the task is rejected. */
	@Nullable Refusal refusal;

	/** Set under the lock when shutdown interrupts the task. */
	volatile boolean cutShort;

	/**
	 * Whether the watchdog has interrupted it, which it does even to a task that was
	 * cancelled first.
	 */
	boolean overran;

	private boolean ran;

	private @Nullable Throwable failure;

	Task(Object work, Kind kind, Terms terms, TaskContext context, @Nullable TaskFuture<?> future) {
		this.work = work;
		this.kind = kind;
		this.terms = terms;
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
				&& (body() instanceof Future || body() instanceof CompletableFuture.AsynchronousCompletionTask);
	}

	Object body() {
		return bodyOf(work);
	}

	/** Returns the user's work, from within a {@link GovernedTask} if it is in one. */
	static Object bodyOf(Object work) {
		return (work instanceof GovernedTask<?, ?> governed) ? governed.parts().body() : work;
	}

	/** Whether it waits for a slot or its key, and not for a commit. */
	boolean isQueued() {
		return state == State.QUEUED || state == State.BLOCKED;
	}

	boolean arrivedBefore(Task other) {
		return arrival - other.arrival < 0;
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
				if (terms.custody() != null) {
					terms.custody().ended(ran, (failure != null) ? failure : interruption());
				}
				afterwards.accept(this);
			}
		}
	}

	/**
	 * A body often answers an interrupt by returning, which does not mean that it did its
	 * work.
	 */
	private @Nullable Throwable interruption() {
		if (verdict == Outcome.TIMED_OUT) {
			return new TimeoutException("It overran its run-timeout");
		}
		return cutShort ? new InterruptedException() : null;
	}

	private void runDecorated() {
		try {
			if (failure == null && (terms.custody() == null || terms.custody().claimStart())) {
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
			kind.sufferDrill(this);
			if (future != null) {
				future.compute(work);
			}
			else if (terms.custody() != null) {
				terms.custody().call();
			}
			else {
				((Runnable) work).run();
				if (body() instanceof FutureTask<?> own && own.isDone()) {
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
			if (!(ex instanceof ReportedFailure) && !(verdict != null && causedByInterrupt(ex))) {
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
		Outcome decided = verdict;
		if (decided != null) {
			return decided;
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

		/** Waiting for an earlier task with its key. */
		BLOCKED,

		/** Waiting for a slot. */
		QUEUED,

		/** Holds a slot; a thread is on its way. */
		READY,

		RUNNING,

		ENDED

	}

}
