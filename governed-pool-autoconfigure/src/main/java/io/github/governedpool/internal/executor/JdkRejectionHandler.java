package io.github.governedpool.internal.executor;

import java.lang.ref.Cleaner;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadPoolExecutor;

import com.google.common.util.concurrent.Futures;
import io.github.governedpool.GovernedTask;
import io.github.governedpool.internal.kind.TaskInspector;
import io.github.governedpool.internal.pool.Task;
import org.jspecify.annotations.Nullable;

import org.springframework.core.task.TaskRejectedException;

import static java.util.Objects.requireNonNull;

/**
 * A {@link RejectedExecutionHandler} of the application's own. It gets what Spring's
 * executor would give it, and may run that, pass it to another executor, put it in the
 * queue, or drop it.
 */
final class JdkRejectionHandler {

	/** Stands in the pool's settings where a handler's bean name would. */
	static final String NAME = "set in code";

	private final RejectedExecutionHandler handler;

	private final TaskSubmitter submitter;

	private final ThreadPoolExecutor executor;

	private final QueueOffers offers;

	JdkRejectionHandler(RejectedExecutionHandler handler, TaskSubmitter submitter, ThreadPoolExecutor executor) {
		this.handler = handler;
		this.submitter = submitter;
		this.executor = executor;
		this.offers = ((QueueView) executor.getQueue()).offers;
	}

	RejectedExecutionHandler handler() {
		return handler;
	}

	void handle(Task task) {
		if (offers.takeRejectionOfOffer(task)) {
			return;
		}
		Runnable work = (task.completion() instanceof FutureCompletion<?> own) ? handOver(own, task.work())
				: (Runnable) task.work();
		Runnable decorated = submitter.decorate(work);
		try {
			offers.whileHandling(new QueueOffers.Rejected(decorated, withOptionsOf(task, work), task.kindName()),
					() -> handler.rejectedExecution(decorated, executor));
		}
		catch (RejectedExecutionException ex) {
			throw (ex instanceof TaskRejectedException) ? ex : new TaskRejectedException(executor, work, ex);
		}
	}

	/** A future's task hides the key and the priority of the work inside it. */
	private static Runnable withOptionsOf(Task task, Runnable work) {
		GovernedTask.Parts<?> parts = (work != task.work()) ? TaskInspector.inspect(task.work()).governed() : null;
		if (parts == null) {
			return work;
		}
		GovernedTask.OfRunnable ranked = GovernedTask.of(task.kindName(), work).priority(parts.priority());
		return (parts.key() != null) ? ranked.orderedBy(parts.key()) : ranked;
	}

	/**
	 * Returns a task that completes the future wherever it is run. Nothing says that a
	 * handler has dropped a task, so the future fails when the task is garbage collected.
	 */
	private <T extends @Nullable Object> Runnable handOver(FutureCompletion<T> completion, Object work) {
		PoolFuture<T> future = completion.future();
		FutureTask<T> task = new FutureTask<>(() -> completion.compute(work)) {
			@Override
			protected void done() {
				try {
					future.succeed(Futures.getDone(this));
				}
				catch (ExecutionException ex) {
					future.failWithThrown(requireNonNull(ex.getCause()));
				}
				catch (CancellationException ex) {
					future.markCancelled();
				}
			}
		};
		String message = "The rejection handler of pool '" + submitter.pool().name() + "' dropped this task";
		completion.handOver(task);
		Collected.CLEANER.register(task, () -> future.fail(new TaskRejectedException(message)));
		return task;
	}

	/** Starts its thread only in an application that needs it. */
	private static final class Collected {

		static final Cleaner CLEANER = Cleaner.create();

	}

}
