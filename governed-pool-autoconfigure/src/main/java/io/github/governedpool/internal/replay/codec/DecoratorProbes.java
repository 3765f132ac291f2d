package io.github.governedpool.internal.replay.codec;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

import io.github.governedpool.internal.context.ContextScope;
import io.github.governedpool.internal.context.TaskContext;

/**
 * Runs the empty tasks that decorators have wrapped in order to be looked at. A decorator
 * may take something when it wraps a task, such as a permit, that it gives back only when
 * the task has run. It may also block in running it, perhaps on a permit that the caller
 * holds, so no caller waits for long, and none waits at all behind a probe that is late.
 * Thread-safe.
 */
final class DecoratorProbes {

	private static final int THREADS = 8;

	private static final int MOST_LATE = 100_000;

	private static final long WAIT_MILLIS = 100;

	/** Each probe in its queue has a caller waiting, or is counted in {@link #late}. */
	private final ThreadPoolExecutor runner;

	/** The probes that have not ended, and that nobody waits for. */
	private final AtomicInteger late = new AtomicInteger();

	DecoratorProbes(ThreadFactory threads) {
		this.runner = new ThreadPoolExecutor(THREADS, THREADS, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>(),
				threads);
		runner.allowCoreThreadTimeOut(true);
	}

	/** To be asked before probes are wrapped, since after that they must run. */
	void requireRoom() {
		if (late.get() >= MOST_LATE) {
			throw new UnstorableContextException("a TaskDecorator is holding up the checks of earlier calls",
					"Let it run its tasks");
		}
	}

	/** How the probe fares is of no interest. */
	@SuppressWarnings("FutureReturnValueIgnored")
	void run(Runnable wrapper, TaskContext context) {
		CompletableFuture<Void> ended = CompletableFuture.runAsync(() -> {
			try (ContextScope scope = context.enter()) {
				wrapper.run();
			}
			finally {
				context.clearThread();
			}
		}, runner);
		if (late.get() > 0 || !ended.handle((nothing, failure) -> true)
			.completeOnTimeout(false, WAIT_MILLIS, TimeUnit.MILLISECONDS)
			.join()) {
			late.incrementAndGet();
			ended.whenComplete((nothing, failure) -> late.decrementAndGet());
		}
	}

}
