package io.github.governedpool.internal.request;

import java.util.function.LongConsumer;

/**
 * One route's ordinary requests that have started or completed, and are not yet in its
 * figures. The figures span many objects, which would move between the processors' caches
 * with every request, so they are brought up to date in batches. Not thread-safe.
 */
final class Unbooked {

	private final long[] runNanos = new long[64];

	private int started;

	private int completed;

	void started() {
		started++;
	}

	/** Returns whether it is now full, and must be drained. */
	boolean completed(long nanos) {
		runNanos[completed++] = nanos;
		return completed == runNanos.length;
	}

	/** Reports every start, then every run time, and forgets them. */
	void drain(Runnable onStart, LongConsumer onCompletion) {
		for (; started > 0; started--) {
			onStart.run();
		}
		for (int i = 0; i < completed; i++) {
			onCompletion.accept(runNanos[i]);
		}
		completed = 0;
	}

}
