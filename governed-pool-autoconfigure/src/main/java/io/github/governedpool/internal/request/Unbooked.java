package io.github.governedpool.internal.request;

import java.util.Arrays;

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

	/** Returns whether it is now full, and must be emptied. */
	boolean completed(long nanos) {
		runNanos[completed++] = nanos;
		return completed == runNanos.length;
	}

	/** Returns how many have started, and forgets them. */
	int takeStarted() {
		int taken = started;
		started = 0;
		return taken;
	}

	/** Returns the run times of those that have completed, and forgets them. */
	long[] takeCompleted() {
		long[] taken = Arrays.copyOf(runNanos, completed);
		completed = 0;
		return taken;
	}

}
