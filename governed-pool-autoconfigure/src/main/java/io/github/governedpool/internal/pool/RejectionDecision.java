package io.github.governedpool.internal.pool;

import io.github.governedpool.RejectionReason;
import io.github.governedpool.internal.config.PoolSettings;
import io.github.governedpool.internal.config.RejectionAction;
import io.github.governedpool.internal.isolation.KindLoad;
import org.jspecify.annotations.Nullable;

import org.springframework.core.task.TaskRejectedException;

/**
 * A rejection that was decided and counted under the pool's lock. {@link TaskRunner}
 * carries it out after the lock is released, since that may run the user's code.
 *
 * @param task the task that goes without a place, which under {@code discard-oldest} is
 * not the one being submitted
 * @param running the pool's running tasks at that moment
 * @param queued the pool's queued tasks at that moment
 * @param storm whether rejections are coming so fast that their stack traces would be
 * most of the cost
 * @param reservedFor the kind whose reserve kept the task out, if one did
 */
record RejectionDecision(Task task, RejectionReason reason, RejectionAction action, PoolSettings settings, int running,
		int queued, boolean storm, @Nullable Kind reservedFor) {

	/**
	 * Chooses the action for a new task. Dropping and waiting may still prove impossible.
	 */
	static RejectionAction actionForNew(Task task, PoolSettings settings, RejectionReason reason) {
		boolean wantsRoom = reason == RejectionReason.FULL || reason == RejectionReason.KIND_LIMIT;
		RejectionAction preferred = actionOf(task, settings.action());
		return switch (preferred) {
			case CALLER_RUNS -> mayRunOnCaller(task, reason) ? preferred : RejectionAction.ABORT;
			case WAIT -> wantsRoom ? preferred : RejectionAction.ABORT;
			case DISCARD_OLDEST -> wantsRoom ? preferred : RejectionAction.DISCARD;
			default -> preferred;
		};
	}

	/**
	 * Running a task of a kind that is capped or stalled would spread its trouble to the
	 * callers. A healthy kind that merely meets another's reserve has a full pool.
	 */
	private static boolean mayRunOnCaller(Task task, RejectionReason reason) {
		KindLoad load = task.kind.load;
		return !task.isHeld() && !task.options().hasKey() && (reason == RejectionReason.FULL
				|| (reason == RejectionReason.KIND_LIMIT && !load.isAtItsLimit() && !load.isStalled()));
	}

	/**
	 * Whether a full pool may admit a task to run on a thread that is in a callback. That
	 * callback may go on to wait for the task, above all if it submitted it. The pool is
	 * told of a wait for its own future, can watch for a wait for another, and cannot see
	 * a wait for a task that has none.
	 */
	static boolean mayWaitForCallback(Task task, PoolSettings settings) {
		if (actionForNew(task, settings, RejectionReason.FULL) == RejectionAction.CALLER_RUNS) {
			return task.completion instanceof Completion.OwnFuture && !task.isFromCallback();
		}
		return !(task.completion instanceof Completion.Nobody && task.isFromCallback());
	}

	/** Chooses the action for a task that is taken out of the queue. */
	static RejectionAction actionForQueued(Task task, PoolSettings settings) {
		return actionOf(task,
				(settings.rejectionHandler() != null) ? RejectionAction.HANDLER : RejectionAction.ABANDON);
	}

	/** The store and a task's own fallback come before the pool's policy. */
	static RejectionAction actionOf(Task task, RejectionAction otherwise) {
		if (task.completion.isDurable()) {
			return RejectionAction.STORE;
		}
		return (task.options().fallback() != null) ? RejectionAction.FALLBACK : otherwise;
	}

	/**
	 * Whether carrying this out runs more of the user's code than a future's callbacks.
	 */
	boolean mayTakeLong() {
		return action == RejectionAction.FALLBACK || action == RejectionAction.HANDLER;
	}

	TaskRejectedException exception() {
		return storm ? new WithoutStackTrace(message()) : new TaskRejectedException(message());
	}

	String message() {
		String why = switch (reason) {
			case FULL -> "it is full";
			case KIND_LIMIT -> "that kind has all the threads and queue room that it may" + ((reservedFor != null)
					? ", and the rest is reserved for other kinds, most of it for '" + reservedFor.name() + "'" : "");
			case CUT_OFF -> "that kind is cut off, because its tasks were all failing or hanging";
			case PAUSED -> "that kind is paused";
			case EXPIRED -> "it waited longer than the queue-timeout";
			case NO_THREAD -> "it could not start a thread";
			case SHUTDOWN -> "it has shut down";
		};
		return "Pool '" + settings.name() + "' rejected a task of kind '" + task.kind.name() + "': " + why
				+ " (running " + running + " of " + settings.maxSize() + ", queued " + queued + " of "
				+ settings.queueCapacity() + ")";
	}

	private static final class WithoutStackTrace extends TaskRejectedException {

		WithoutStackTrace(String message) {
			super(message);
		}

		@Override
		@SuppressWarnings("UnsynchronizedOverridesSynchronized")
		public Throwable fillInStackTrace() {
			return this;
		}

	}

}
