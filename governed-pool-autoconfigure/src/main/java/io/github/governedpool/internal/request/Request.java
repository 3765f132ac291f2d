package io.github.governedpool.internal.request;

import org.jspecify.annotations.Nullable;

/**
 * One request, for as long as it holds the thread on which it arrived. That thread makes
 * it, and its route's lock guards its times.
 */
abstract class Request {

	/** Its neighbours in {@link RunningRequests}. */
	@Nullable Request older;

	@Nullable Request newer;

	private final Thread thread = Thread.currentThread();

	private long startedAt;

	private long ageNanos;

	private long sendingNanos;

	Thread thread() {
		return thread;
	}

	/** Whether its response has begun. The watchdog calls this. */
	abstract boolean isSending();

	/** Whether it is sending, and has held its thread for too long to be waited for. */
	boolean isStream() {
		return ageSeconds() >= 1 && isSending();
	}

	void start(long now) {
		startedAt = now;
	}

	long runNanos(long now) {
		return now - startedAt;
	}

	void age(long nanos, long now) {
		long passed = Math.max(0, Math.min(nanos, runNanos(now)));
		ageNanos += passed;
		sendingNanos += isSending() ? passed : 0;
	}

	/** Returns the part of its age in which its response had begun. */
	double sendingSeconds() {
		return sendingNanos / 1e9;
	}

	/** Returns its age at the latest tick, not counting pauses of the JVM. */
	double ageSeconds() {
		return ageNanos / 1e9;
	}

}
