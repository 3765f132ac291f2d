package io.github.governedpool.internal.pool;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.ThreadFactory;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Helper threads for the user's code that follows from a decision made with no submitter
 * at hand: a fallback, a handler, a future's callbacks. Threads exist only while there is
 * work. This object's monitor guards its fields.
 * <p>
 * Its queue is bounded because a pool admits nothing while too much is
 * {@link #pending()}.
 */
final class Aftermath {

	private static final Logger logger = LoggerFactory.getLogger(Aftermath.class);

	private static final int MAX_THREADS = 8;

	private final Queue<Runnable> queue = new ArrayDeque<>();

	private final ThreadFactory threads;

	private int helpers;

	private volatile int pending;

	Aftermath(ThreadFactory threads) {
		this.threads = threads;
	}

	synchronized void add(Runnable work) {
		queue.add(work);
		pending = pending + 1;
		staff();
	}

	/** Returns how much is queued or being done. */
	int pending() {
		return pending;
	}

	/**
	 * Starts a helper if one is needed. If none can be had now, the watchdog calls this
	 * again.
	 */
	synchronized void staff() {
		if (helpers < Math.min(pending, MAX_THREADS)) {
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
		Runnable work = queue.poll();
		if (work == null) {
			helpers--;
		}
		return work;
	}

}
