package io.github.governedpool.internal.pool;

import java.util.concurrent.Callable;

import io.github.governedpool.internal.context.TaskContext;
import io.github.governedpool.internal.stats.Outcome;
import org.jspecify.annotations.Nullable;

import static java.util.Objects.requireNonNull;

/**
 * One submission. It holds all of the task's state, so the pool keeps no map or timer per
 * task. What a plain task does not need while it is queued is in its {@link Details}, so
 * that a backlog takes 56 bytes a task.
 * <p>
 * The pool's lock guards every field that is neither final nor volatile, with two
 * exceptions. The submitter sets the decorators, {@code offCaller} and
 * {@code fromCallback} before the pool sees the task. The running thread alone writes
 * {@code afterCall}, {@code ran} and {@code failure}, and then takes the lock to end the
 * task.
 */
public final class Task {

	/** What the user submitted: a {@link Runnable} or a {@link Callable}. */
	final Object work;

	final TaskContext context;

	final Completion completion;

	/** Changes only if the kind is retired before the task is admitted. */
	Kind kind;

	State state = State.NEW;

	/** When the task was submitted, and from its start, when it started. */
	long since;

	/** Its turn among the tasks that have been queued. */
	int arrival;

	/** Its links in one {@link TaskList}. */
	@Nullable Task previous;

	@Nullable Task next;

	private @Nullable Details details;

	public Task(Object work, Kind kind, TaskOptions options, TaskContext context, Completion completion) {
		this.work = work;
		this.kind = kind;
		this.context = context;
		this.completion = completion;
		if (!options.isNone()) {
			details().options = options;
		}
	}

	/**
	 * Makes the details on first use, so it is only for the submitter, the holder of the
	 * lock, and threads that have got the task from one of those to run or reject it.
	 * Those of a task that has completed may be shared, and must only be read.
	 */
	Details details() {
		if (details == null) {
			details = new Details();
		}
		return details;
	}

	/**
	 * Notes which thread runs it. Most tasks have no details yet, and borrow the
	 * worker's.
	 */
	void start(Details borrowed) {
		if (details == null) {
			details = borrowed;
		}
		else {
			details.runner = borrowed.runner;
		}
	}

	/**
	 * Notes that its thread is done with it. Returns the details to lend to the next
	 * task, which are new if this one has more to tell than that it completed.
	 */
	Details end(Details borrowed) {
		Details run = details();
		if (run == borrowed && outcome() == Outcome.COMPLETED && !run.interruptedByShutdown) {
			details = Details.COMPLETED;
			run.ran = false;
			return run;
		}
		Details next = (run == borrowed) ? Details.forLending(borrowed.runner) : borrowed;
		run.runner = null;
		return next;
	}

	TaskOptions options() {
		return (details != null) ? details.options : TaskOptions.NONE;
	}

	/** Whether it has neither a priority nor a key, and so waits its turn. */
	boolean isPlain() {
		return details == null || (details.options.priority() == 0 && !details.options.hasKey());
	}

	/** Runs this in place of the work, which it wraps. */
	public void decorateWork(Runnable decoratedWork) {
		details().decorated = decoratedWork;
		details().workIsDecorated = true;
	}

	/** Runs this in place of {@link #call()}, which it wraps. */
	public void decorateCall(Runnable decoratedCall) {
		details().decorated = decoratedCall;
	}

	/**
	 * Keeps the task from starting until the calling thread's transaction releases it.
	 */
	public void holdForCommit() {
		details().heldBy = Thread.currentThread();
	}

	/** Gives it a thread of its own even under {@code threads: caller}. */
	public void keepOffCaller() {
		details().offCaller = true;
	}

	boolean isKeptOffCaller() {
		return details != null && details.offCaller;
	}

	boolean isHeld() {
		return details != null && details.heldBy != null;
	}

	boolean isFromCallback() {
		return details != null && details.fromCallback;
	}

	boolean isHeldByCurrentThread() {
		return details != null && details.heldBy == Thread.currentThread();
	}

	/** Needs no lock, since only that thread changes the answer. */
	public boolean isRunningOnCurrentThread() {
		Details run = details;
		return run != null && run.runner == Thread.currentThread();
	}

	public Object work() {
		return work;
	}

	public String kindName() {
		return kind.name();
	}

	public Completion completion() {
		return completion;
	}

	/**
	 * Runs the work within its decorators, and records any failure.
	 * @return whether that failure was thrown all the way out, and not caught by a
	 * decorator
	 */
	boolean run() {
		Details run = details();
		try {
			if (run.failure != null || !completion.claimStart()) {
				return false;
			}
			if (run.decorated == null || run.workIsDecorated) {
				return call() != null;
			}
			run.decorated.run();
			return false;
		}
		catch (Throwable ex) {
			run.failure = ex;
			return true;
		}
	}

	/**
	 * Runs the work. Its failure is recorded here, where no decorator can hide it.
	 * @return that failure, if any
	 */
	public @Nullable Throwable call() {
		Details run = details();
		run.ran = true;
		run.failure = null;
		try {
			kind.applyDrill(completion);
			run.ran = completion.run(run.workIsDecorated ? requireNonNull(run.decorated) : work);
		}
		catch (Throwable ex) {
			run.failure = ex;
		}
		Throwable thrown = run.failure;
		if (run.afterCall != null) {
			run.afterCall.run();
		}
		return thrown;
	}

	/** Returns how the task ended. */
	Outcome outcome() {
		Details run = details;
		if (run == null) {
			return Outcome.CANCELLED;
		}
		Outcome forced = run.forcedOutcome;
		if (forced != null) {
			return forced;
		}
		if (run.failure != null) {
			return Outcome.FAILED;
		}
		return run.ran ? Outcome.COMPLETED : Outcome.CANCELLED;
	}

	/** Whether it waits for a slot or its key, and not for a commit. */
	boolean isQueued() {
		return state == State.QUEUED || state == State.BLOCKED;
	}

	/** Orders tasks by priority, highest first, and then by arrival. */
	static int startOrder(Task one, Task other) {
		int byPriority = Integer.compare(other.options().priority(), one.options().priority());
		return (byPriority != 0) ? byPriority : one.arrival - other.arrival;
	}

	/** What only some tasks have, and what a task has only once it has left the queue. */
	static final class Details {

		/** Shared by ended tasks, and so never written to. */
		private static final Details COMPLETED = new Details();

		static {
			COMPLETED.ran = true;
		}

		private TaskOptions options = TaskOptions.NONE;

		/** The thread whose transaction must commit first, until that has ended. */
		volatile @Nullable Thread heldBy;

		/** Its links among the queued tasks that have a priority or a key. */
		@Nullable Task older;

		@Nullable Task newer;

		@Nullable Thread runner;

		/** Set if the task is cancelled or times out, which then decides how it ended. */
		volatile @Nullable Outcome forcedOutcome;

		/** Whether a future's callback submitted it, on one of the pool's threads. */
		boolean fromCallback;

		private boolean offCaller;

		/** Set if the task is rejected. */
		@Nullable RejectionDecision rejection;

		/** Whether it has overrun its timeout, which even a cancelled task can do. */
		boolean overran;

		/** Whether it has been interrupted for that. */
		boolean interrupted;

		volatile boolean interruptedByShutdown;

		/** What the application's decorators returned, if there are any. */
		@Nullable Runnable decorated;

		/** Whether they were given the work itself, and not {@link Task#call()}. */
		private boolean workIsDecorated;

		/**
		 * What to do as soon as the work has returned, while its decorators are still in
		 * effect.
		 */
		@Nullable Runnable afterCall;

		boolean ran;

		@Nullable Throwable failure;

		static Details forLending(@Nullable Thread runner) {
			Details details = new Details();
			details.runner = runner;
			return details;
		}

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
