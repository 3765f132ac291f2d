package io.github.governedpool.internal.pacing;

import java.util.function.BooleanSupplier;

/**
 * Waits a few microseconds by spinning, for as long as that pays. Where waits are long,
 * or there is no spare core, it is seldom tried, and so costs next to nothing. Threads
 * share it without a lock.
 */
public final class Spinner {

	/** About what it costs to park a thread and wake it. */
	private static final long LIMIT_NANOS = 10_000;

	/**
	 * A spin may keep a submitter from its core, so misses stay well under one in 1,000.
	 */
	private static final int MAX_PENALTY = 4095;

	private final Backoff backoff = new Backoff(MAX_PENALTY);

	/** Takes one chance to spin, and returns whether to use it. */
	public boolean isWorthTrying() {
		return backoff.isWorthTrying();
	}

	/** Returns once the condition holds, or the time is up. */
	public void spinUntil(BooleanSupplier condition) {
		for (long start = System.nanoTime(); !condition.getAsBoolean(); Thread.onSpinWait()) {
			if (System.nanoTime() - start > LIMIT_NANOS) {
				backoff.missed();
				return;
			}
		}
		backoff.hit();
	}

}
