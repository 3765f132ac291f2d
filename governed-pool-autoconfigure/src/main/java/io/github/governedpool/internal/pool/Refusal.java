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

import static java.util.Objects.requireNonNull;

/**
 * A rejection that was decided and counted under the pool's lock. The rest of it may run
 * the user's code, and is carried out after the lock is released.
 *
 * @param task the task that goes without a place, which under {@code discard-oldest} is
 * not the one being submitted
 * @param running the pool's running tasks at that moment
 * @param queued the pool's queued tasks at that moment
 */
record Refusal(Task task, RejectionReason reason, Action action, PoolSettings settings, int running, int queued) {

	private static final Logger logger = LoggerFactory.getLogger(Refusal.class);

	/**
	 * Chooses the action for a new task. The dropping and waiting actions may still turn
	 * out impossible.
	 */
	static Action choose(Task task, PoolSettings settings, RejectionReason reason) {
		if (task.custody != null) {
			return Action.STORE;
		}
		Action preferred = Action.preferredBy(settings);
		return switch (preferred) {
			case CALLER_RUNS -> (reason == RejectionReason.FULL && task.heldBy == null) ? preferred : Action.ABORT;
			case WAIT -> (reason == RejectionReason.FULL) ? preferred : Action.ABORT;
			case DISCARD_OLDEST -> (reason == RejectionReason.FULL) ? preferred : Action.DISCARD;
			default -> preferred;
		};
	}

	/** Carries out the rejection on the submitting thread. */
	void tellSubmitter(Function<String, RejectionHandler> handlers) {
		switch (action) {
			case HANDLER -> {
				callHandler(handlers);
				if (task.hasForeignFuture()) {
					throw exception();
				}
				failFuture();
			}
			case DISCARD, STORE -> failFuture();
			case DISCARD_OLDEST -> tellOwner(handlers);
			default -> throw exception();
		}
	}

	/**
	 * Carries out the rejection of a task whose submitter has moved on, in that task's
	 * context and not this thread's.
	 */
	void tellOwner(Function<String, RejectionHandler> handlers) {
		try (TaskContext.Scope scope = task.enterContext()) {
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

	private void callHandler(Function<String, RejectionHandler> handlers) {
		handlers.apply(requireNonNull(settings.rejectionHandler()))
			.rejected(task.work, new Rejection(settings.name(), task.kind.name(), reason, message()));
	}

	/** Settles whatever future the task has, as far as the pool can reach it. */
	void failFuture() {
		if (task.future != null) {
			task.future.refuse(exception());
		}
		else if (task.work instanceof Future<?> foreign) {
			foreign.cancel(false);
		}
	}

	TaskRejectedException exception() {
		return new TaskRejectedException(message());
	}

	private String message() {
		String why = switch (reason) {
			case FULL -> "it is full";
			case NO_THREAD -> "it could not start a thread";
			case SHUTDOWN -> "it has shut down";
		};
		return "Pool '" + settings.name() + "' rejected a task of kind '" + task.kind.name() + "': " + why
				+ " (running " + running + " of " + settings.maxSize() + ", queued " + queued + " of "
				+ settings.queueCapacity() + ")";
	}

}
