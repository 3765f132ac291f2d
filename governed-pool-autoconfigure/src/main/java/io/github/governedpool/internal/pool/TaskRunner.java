package io.github.governedpool.internal.pool;

import java.io.InterruptedIOException;
import java.nio.channels.ClosedByInterruptException;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;

import com.google.common.base.Throwables;
import io.github.governedpool.Rejection;
import io.github.governedpool.RejectionHandler;
import io.github.governedpool.RejectionReason;
import io.github.governedpool.internal.config.RejectionAction;
import io.github.governedpool.internal.context.ContextScope;
import io.github.governedpool.internal.context.WorkerContext;
import io.github.governedpool.internal.stats.FailureLog;
import io.github.governedpool.internal.stats.Outcome;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

/**
 * Runs the user's code for a task, in that task's context: its work, its fallback, the
 * rejection handler and its future's callbacks. Only the methods that end in
 * {@code Later} may be called under the pool's lock; they hand the code to helper
 * threads.
 */
final class TaskRunner {

	private static final Logger logger = LoggerFactory.getLogger(TaskRunner.class);

	final FailureLog failures;

	private final String pool;

	private final Function<String, RejectionHandler> handlers;

	/**
	 * Apart from {@link #fallbacks}, so that slow fallbacks cannot make a future fail
	 * late.
	 */
	private final CallbackExecutor futures;

	private final CallbackExecutor fallbacks;

	/** Takes the place of a handler bean, and answers for the task's future itself. */
	volatile @Nullable Consumer<Task> takeOver;

	TaskRunner(String pool, PoolServices services) {
		this.pool = pool;
		this.handlers = services.handlers();
		this.failures = new FailureLog(pool, services.ticker().read());
		this.futures = new CallbackExecutor(services.helpers());
		this.fallbacks = new CallbackExecutor(services.helpers());
	}

	/**
	 * Runs a task and logs any failure, and then does what follows in its context too.
	 * @param worker null on any thread but a worker that is between tasks
	 */
	void run(Task task, @Nullable WorkerContext worker, Consumer<Task> afterwards) {
		Task.Details details = task.details();
		try (ContextScope scope = enterContext(task, worker)) {
			if (details.decorated != null && task.completion.hasCallbacks() && !task.completion.completesItself()) {
				runWithCallbacksInside(task, afterwards);
				return;
			}
			boolean uncaught = task.run();
			// Decorators often end by clearing the MDC.
			boolean restore = details.decorated != null && (details.failure != null || task.completion.hasCallbacks());
			try (ContextScope again = restore ? enterContext(task) : ContextScope.NONE) {
				if (uncaught && details.runner != null && task.completion instanceof Completion.Nobody) {
					tellUncaughtExceptionHandler(requireNonNull(details.failure));
				}
				finish(task, afterwards);
			}
		}
	}

	/**
	 * As with Spring's executor, a future's callbacks see what the decorators put in
	 * place.
	 */
	private void runWithCallbacksInside(Task task, Consumer<Task> afterwards) {
		Task.Details details = task.details();
		Thread runner = Thread.currentThread();
		details.afterCall = () -> {
			if (Thread.currentThread() == runner) {
				details.afterCall = null;
				finish(task, afterwards);
			}
		};
		boolean uncaught = task.run();
		if (details.afterCall != null) {
			details.afterCall = null;
			try (ContextScope again = enterContext(task)) {
				finish(task, afterwards);
			}
		}
		else if (uncaught) {
			failures.log(task.kind.name(), requireNonNull(details.failure));
		}
	}

	private void finish(Task task, Consumer<Task> afterwards) {
		Task.Details details = task.details();
		Throwable failure = details.failure;
		if (failure != null && !(details.forcedOutcome != null && isCausedByInterrupt(failure))) {
			try (ContextScope mdc = task.context.restoreClearedMdc()) {
				failures.log(task.kind.name(), failure);
			}
		}
		task.completion.afterRun(details.ran, failure, interruption(task));
		afterwards.accept(task);
	}

	/**
	 * On the JDK's executor the exception would end the thread, and reach a handler that
	 * the application has set.
	 */
	private static void tellUncaughtExceptionHandler(Throwable failure) {
		Thread thread = Thread.currentThread();
		Thread.UncaughtExceptionHandler own = thread.getUncaughtExceptionHandler();
		if (!own.getClass().getName().matches("java\\.lang\\..*")
				|| Thread.getDefaultUncaughtExceptionHandler() != null) {
			try {
				own.uncaughtException(thread, failure);
			}
			catch (RuntimeException ex) {
				logger.warn("The UncaughtExceptionHandler failed", ex);
			}
		}
	}

	private static ContextScope enterContext(Task task) {
		return enterContext(task, null);
	}

	/**
	 * A task whose context cannot be set fails, so that it never runs as someone else.
	 */
	private static ContextScope enterContext(Task task, @Nullable WorkerContext worker) {
		try {
			return (worker != null) ? worker.enter(task.context) : task.context.enter();
		}
		catch (Throwable ex) {
			task.details().failure = ex;
			return ContextScope.NONE;
		}
	}

	private static boolean isCausedByInterrupt(Throwable failure) {
		try {
			return Throwables.getCausalChain(failure)
				.stream()
				.anyMatch((cause) -> cause instanceof InterruptedException || cause instanceof InterruptedIOException
						|| cause instanceof ClosedByInterruptException);
		}
		catch (RuntimeException unreadableCauses) {
			return false;
		}
	}

	private @Nullable Throwable interruption(Task task) {
		if (task.details().forcedOutcome == Outcome.TIMED_OUT) {
			return timeout(task);
		}
		return task.details().interruptedByShutdown ? new InterruptedException() : null;
	}

	private TimeoutException timeout(Task task) {
		return new TimeoutException(
				"A task of kind '" + task.kind.name() + "' overran its run-timeout in pool '" + pool + "'");
	}

	/** Completes a task's future, as the task ended. */
	void complete(Task task) {
		Outcome outcome = task.outcome();
		task.completion.complete(outcome, switch (outcome) {
			case FAILED -> task.details().failure;
			case TIMED_OUT -> timeout(task);
			case REJECTED -> requireNonNull(task.details().rejection).exception();
			default -> null;
		});
	}

	/** Carries out the rejection of a new task, on the submitting thread. */
	void rejectNew(RejectionDecision rejection) {
		switch (rejection.action()) {
			case HANDLER -> handleNew(rejection);
			case FALLBACK -> reject(rejection);
			case DISCARD, STORE -> failFuture(rejection);
			default -> throw rejection.exception();
		}
	}

	private void handleNew(RejectionDecision rejection) {
		Consumer<Task> handler = takeOver;
		if (handler == null) {
			callHandler(rejection);
			if (!rejection.task().completion.mayBeDropped()) {
				throw rejection.exception();
			}
			failFuture(rejection);
		}
		else if (rejection.reason() == RejectionReason.PAUSED || rejection.task().isHeld()) {
			// Such a handler would run the task, which must not run now.
			throw rejection.exception();
		}
		else {
			handler.accept(rejection.task());
		}
	}

	/** Carries out a rejection at once, on a thread with someone else's thread-locals. */
	void rejectHere(RejectionDecision rejection) {
		Task task = rejection.task();
		try (ContextScope hidden = task.completion.hasCallbacks() ? task.context.hideThread() : ContextScope.NONE) {
			reject(rejection);
		}
	}

	/** Carries out a rejection in the task's own context, whichever thread this is. */
	private void reject(RejectionDecision rejection) {
		try (ContextScope scope = enterContext(rejection.task())) {
			if (rejection.action() == RejectionAction.FALLBACK) {
				runFallback(rejection.task());
				return;
			}
			try {
				if (rejection.action() == RejectionAction.HANDLER && takeOver == null) {
					callHandler(rejection);
				}
			}
			catch (Throwable ex) {
				logger.error("The rejection handler of pool '{}' failed", pool, ex);
			}
			failFuture(rejection);
		}
	}

	private void runFallback(Task task) {
		try {
			checkState(task.details().failure == null, "The task's context could not be put in place");
			task.completion.runFallback(requireNonNull(task.options().fallback()));
		}
		catch (Throwable ex) {
			logger.error("The fallback of task '{}' failed in pool '{}'", task.kind.name(), pool, ex);
			task.completion.complete(Outcome.FAILED, ex);
		}
	}

	private void callHandler(RejectionDecision rejection) {
		Task task = rejection.task();
		handlers.apply(requireNonNull(rejection.settings().rejectionHandler()))
			.rejected(task.work, new Rejection(pool, task.kind.name(), rejection.reason(), rejection.message()));
	}

	private void failFuture(RejectionDecision rejection) {
		if (rejection.task().completion.isPending()) {
			complete(rejection.task());
		}
	}

	void rejectLater(RejectionDecision rejection) {
		if (rejection.action() != RejectionAction.STORE) {
			(rejection.mayTakeLong() ? fallbacks : futures).execute(rejection.task(), () -> reject(rejection));
		}
	}

	/** Has a helper complete a task's future, in the task's context. */
	void completeLater(Task task, Runnable completion) {
		futures.execute(task, () -> inContext(task, completion));
	}

	/** Has a helper run code of the user's that may take long, in the task's context. */
	void runLater(Task task, Runnable code) {
		fallbacks.execute(task, () -> inContext(task, code));
	}

	private static void inContext(Task task, Runnable code) {
		try (ContextScope scope = task.context.enter()) {
			code.run();
		}
	}

	/** Returns how many futures wait for a helper to complete them. */
	int pendingFutures() {
		return futures.pending();
	}

	/** Returns how much work the helpers have in all. */
	int pending() {
		return futures.pending() + fallbacks.pending();
	}

	void tick(long now) {
		futures.addThreadIfStuck();
		fallbacks.addThreadIfStuck();
		failures.tick(now);
	}

}
