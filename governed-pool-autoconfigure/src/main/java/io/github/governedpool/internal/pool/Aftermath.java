package io.github.governedpool.internal.pool;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.ThreadFactory;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Helper threads for the user's code that follows from a decision made with no submitter
 * at hand: a fallback, a handler, a future's callbacks. Threads exist only while there is
 * work.
 * <p>
 * Its queue is bounded because a pool admits no more of a kind that has too many tasks
 * here.
 */
final class Aftermath {

	private static final Logger logger = LoggerFactory.getLogger(Aftermath.class);

	private static final int USUAL_THREADS = 8;

	private static final int MAX_THREADS = 256;

	@GuardedBy("this")
	private final Queue<Runnable> queue = new ArrayDeque<>();

	private final ThreadFactory threads;

	@GuardedBy("this")
	private int helpers;

	@GuardedBy("this")
	private boolean progressed;

	private volatile int pending;

	Aftermath(ThreadFactory threads) {
		this.threads = threads;
	}

	synchronized void add(Task task, Runnable work) {
		task.kind.withHelpers.incrementAndGet();
		queue.add(() -> {
			try {
				work.run();
			}
			finally {
				task.kind.withHelpers.decrementAndGet();
			}
		});
		pending = pending + 1;
		staff(USUAL_THREADS);
	}

	/** Returns how much is queued or being done. */
	int pending() {
		return pending;
	}

	/**
	 * Called by the watchdog. Adds a helper if the last attempt to start one failed, or
	 * all are held up.
	 */
	synchronized void sweep() {
		staff(progressed ? USUAL_THREADS : MAX_THREADS);
		progressed = false;
	}

	@GuardedBy("this")
	private void staff(int limit) {
		if (helpers < Math.min(pending, limit)) {
			try {
				threads.newThread(this::work).start();
				helpers++;
			}
			catch (OutOfMemoryError ex) {
				logger.debug("Could not start a helper thread", ex);
			}
		}
	}

	private void work() {
		for (Runnable work = next(0); work != null; work = next(1)) {
			try {
				work.run();
			}
			catch (Throwable ex) {
				logger.error("Could not settle a task", ex);
			}
			Thread.interrupted();
		}
	}

	private synchronized @Nullable Runnable next(int done) {
		pending = pending - done;
		progressed |= done > 0;
		Runnable work = queue.poll();
		if (work == null) {
			helpers--;
		}
		return work;
	}

}
