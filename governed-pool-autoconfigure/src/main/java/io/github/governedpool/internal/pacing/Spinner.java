package io.github.governedpool.internal.pacing;

import java.util.function.BooleanSupplier;

import com.google.common.base.Ticker;

/**
 * Waits a few microseconds by spinning, for as long as that pays. Where waits are long,
 * or there is no spare core, it is seldom tried, and so costs next to nothing. Threads
 * share it without a lock.
 */
public final class Spinner {

	/** About what it costs to park a thread and wake it. */
	private static final long LIMIT_NANOS = 10_000;

	/**
	 * The thread that is waited for may be parked, and will spin in its turn once it has
	 * woken. So a wait may be this long, though not two in a row.
	 */
	private static final long WAKING_NANOS = 30_000;

	/**
	 * A spin may keep a submitter from its core, so misses stay well under one in 1,000.
	 */
	private static final int MAX_PENALTY = 4095;

	private final Backoff backoff = new Backoff(MAX_PENALTY);

	private final Ticker ticker;

	/** Whether the last wait ended, but only after {@link #LIMIT_NANOS}. */
	private boolean wasSlow;

	public Spinner() {
		this(Ticker.systemTicker());
	}

	Spinner(Ticker ticker) {
		this.ticker = ticker;
	}

	/** Takes one chance to spin, and returns whether to use it. */
	public boolean isWorthTrying() {
		return backoff.isWorthTrying();
	}

	/** Returns once the condition holds, or the time is up. */
	public void spinUntil(BooleanSupplier condition) {
		boolean afterSlow = wasSlow;
		long waited = 0;
		for (long start = ticker.read(); !condition.getAsBoolean(); Thread.onSpinWait()) {
			waited = ticker.read() - start;
			if (waited > (afterSlow ? LIMIT_NANOS : WAKING_NANOS)) {
				wasSlow = false;
				backoff.missed();
				return;
			}
		}
		if (waited > LIMIT_NANOS) {
			wasSlow = true;
			return;
		}
		if (afterSlow) {
			wasSlow = false;
		}
		backoff.hit();
	}

}
