package io.github.governedpool.internal.bulkhead;

import java.util.OptionalDouble;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntSupplier;

import com.google.common.base.Ticker;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.governedpool.internal.isolation.Limiter;
import io.github.governedpool.internal.isolation.RunTimeEstimator;
import org.jspecify.annotations.Nullable;

/**
 * Judges whether calls have stalled, by the same rule as for a pool's tasks. After the
 * first thousand calls of a tick the rest are sampled, so at a high rate most read no
 * clock and take no lock. The thousand keep one sampled call from deciding the mean.
 * Thread-safe.
 */
final class StallWatch {

	private static final int TIMED_IN_FULL = 1_000;

	private static final int SAMPLE = 64;

	private final Ticker ticker;

	private final IntSupplier running;

	@GuardedBy("this")
	private final RunTimeEstimator runTime = new RunTimeEstimator();

	@GuardedBy("this")
	private long tickedAt;

	@GuardedBy("this")
	private int timedSinceTick;

	/** One call in this many is timed. */
	private volatile int sample = 1;

	StallWatch(Ticker ticker, IntSupplier running) {
		this.ticker = ticker;
		this.running = running;
		this.tickedAt = ticker.read();
	}

	/** Returns null for a call that need not be timed. */
	@Nullable Timing start() {
		int weight = sample;
		return (weight == 1 || ThreadLocalRandom.current().nextInt(SAMPLE) == 0) ? new Timing(ticker.read(), weight)
				: null;
	}

	synchronized void ended(Timing timing, boolean succeeded) {
		long now = ticker.read();
		runTime.ended(succeeded, now - timing.startedAt(), timing.weight());
		if (++timedSinceTick == TIMED_IN_FULL) {
			sample = SAMPLE;
		}
		tickIfDue(now, false);
	}

	synchronized void refused() {
		tickIfDue(ticker.read(), true);
	}

	/** Returns how long the calls normally take, if they have stalled. */
	synchronized OptionalDouble normalSecondsIfStalled() {
		return runTime.isStalled() ? OptionalDouble.of(runTime.normalSeconds()) : OptionalDouble.empty();
	}

	@GuardedBy("this")
	private void tickIfDue(long now, boolean refusing) {
		if (now - tickedAt >= Limiter.TICK_NANOS) {
			runTime.tick((now - tickedAt) / 1e9, running.getAsInt(), refusing);
			tickedAt = now;
			timedSinceTick = 0;
			sample = 1;
		}
	}

	/**
	 * A call that is being timed.
	 *
	 * @param weight how many calls it stands for
	 */
	record Timing(long startedAt, int weight) {
	}

}
