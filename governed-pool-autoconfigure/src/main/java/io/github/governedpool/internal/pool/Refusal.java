package io.github.governedpool.internal.pool;

import java.util.concurrent.Future;
import java.util.function.Function;

import io.github.governedpool.Rejection;
import io.github.governedpool.RejectionHandler;
import io.github.governedpool.RejectionReason;
import io.github.governedpool.internal.context.TaskContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.core.task.TaskRejectedException;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

/**
 * A rejection that was decided and counted under the pool's lock. The rest of it may run
 * the user's code, and is carried out after the lock is released.
 *
 * @param task the task that goes without a place, which under {@code discard-oldest} is
 * not the one being submitted
 * @param running the pool's running tasks at that moment
 * @param queued the pool's queued tasks at that moment
 * @param storm whether rejections are coming so fast that their stack traces would be
 * most of the cost
 */
record Refusal(Task task, RejectionReason reason, Action action, PoolSettings settings, int running, int queued,
		boolean storm) {

	private static final Logger logger = LoggerFactory.getLogger(Refusal.class);

	/**
	 * Chooses the action for a new task. The dropping and waiting actions may still turn
	 * out impossible.
	 */
	static Action forNew(Task task, PoolSettings settings, RejectionReason reason) {
		boolean wantsRoom = reason == RejectionReason.FULL || reason == RejectionReason.KIND_LIMIT;
		Action preferred = tasksOwn(task, settings.action());
		return switch (preferred) {
			case CALLER_RUNS -> (isSafeForCaller(task, reason) && task.heldBy == null && task.terms.key() == null)
					? preferred : Action.ABORT;
			case WAIT -> wantsRoom ? preferred : Action.ABORT;
			case DISCARD_OLDEST -> wantsRoom ? preferred : Action.DISCARD;
			default -> preferred;
		};
	}

	/**
	 * Running a task of a kind that is capped or stalled would spread its trouble to the
	 * callers. A healthy kind that merely meets another's reserve has a full pool.
	 */
	private static boolean isSafeForCaller(Task task, RejectionReason reason) {
		Lane lane = task.kind.lane;
		return reason == RejectionReason.FULL || (reason == RejectionReason.KIND_LIMIT
				&& lane.running < lane.limits.maxConcurrency() && !lane.traffic.isStalled());
	}

	/** Chooses the action for a task that is taken out of the queue. */
	static Action forQueued(Task task, PoolSettings settings) {
		return tasksOwn(task, (settings.rejectionHandler() != null) ? Action.HANDLER : Action.ABANDON);
	}

	/** The store and a fallback come before the pool's policy. */
	static Action tasksOwn(Task task, Action otherwise) {
		if (task.terms.custody() != null) {
			return Action.STORE;
		}
		return (task.terms.fallback() != null) ? Action.FALLBACK : otherwise;
	}

	/**
	 * Whether carrying this out runs more of the user's code than a future's callbacks.
	 */
	boolean mayTakeLong() {
		return action == Action.FALLBACK || action == Action.HANDLER;
	}

	/** Carries out the rejection of a new task, on the submitting thread. */
	void tellSubmitter(Function<String, RejectionHandler> handlers) {
		switch (action) {
			case HANDLER -> {
				callHandler(handlers);
				if (task.hasForeignFuture()) {
					throw exception();
				}
				failFuture();
			}
			case FALLBACK -> tellOwner(handlers);
			case DISCARD, STORE -> failFuture();
			default -> throw exception();
		}
	}

	/** Carries out the rejection in the task's own context, whichever thread this is. */
	void tellOwner(Function<String, RejectionHandler> handlers) {
		try (TaskContext.Scope scope = task.enterContext()) {
			if (action == Action.FALLBACK) {
				runFallback();
				return;
			}
			try {
				if (action == Action.HANDLER) {
					callHandler(handlers);
				}
			}
			catch (Throwable ex) {
				logger.error("The rejection handler of pool '{}' failed", settings.name(), ex);
			}
			failFuture();
		}
	}

	private void runFallback() {
		Object fallback = requireNonNull(task.terms.fallback());
		try {
			checkState(task.failure() == null, "The task's context could not be put in place");
			if (task.future != null) {
				task.future.completeWith(fallback);
			}
			else {
				((Runnable) fallback).run();
			}
		}
		catch (Throwable ex) {
			logger.error("The fallback of task '{}' failed in pool '{}'", task.kind.name(), settings.name(), ex);
			if (task.future != null) {
				task.future.fail(ex);
			}
		}
	}

	private void callHandler(Function<String, RejectionHandler> handlers) {
		handlers.apply(requireNonNull(settings.rejectionHandler()))
			.rejected(task.work, new Rejection(settings.name(), task.kind.name(), reason, message()));
	}

	/** Settles whatever future the task has, as far as the pool can reach it. */
	private void failFuture() {
		if (task.future != null) {
			task.future.refuse(exception());
		}
		else if (task.body() instanceof Future<?> foreign) {
			foreign.cancel(false);
		}
	}

	TaskRejectedException exception() {
		return storm ? new Traceless(message()) : new TaskRejectedException(message());
	}

	private String message() {
		String why = switch (reason) {
			case FULL -> "it is full";
			case KIND_LIMIT -> "that kind has all the threads and queue room that it may";
			case PAUSED -> "that kind is paused";
			case EXPIRED -> "it waited longer than the queue-timeout";
			case NO_THREAD -> "it could not start a thread";
			case SHUTDOWN -> "it has shut down";
		};
		return "Pool '" + settings.name() + "' rejected a task of kind '" + task.kind.name() + "': " + why
				+ " (running " + running + " of " + settings.maxSize() + ", queued " + queued + " of "
				+ settings.queueCapacity() + ")";
	}

	private static final class Traceless extends TaskRejectedException {

		Traceless(String message) {
			super(message);
		}

		@Override
		@SuppressWarnings("UnsynchronizedOverridesSynchronized")
		public Throwable fillInStackTrace() {
			return this;
		}

	}

}
