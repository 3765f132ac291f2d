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
 * Judges whether calls have stalled, by the same rule as for a pool's tasks. Calls that
 * have been quick are sampled, so most of them read no clock and take no lock.
 * Thread-safe.
 */
final class StallWatch {

	/** Reading the clock and taking the lock add under 1% to a call this long. */
	private static final long QUICK_NANOS = 50_000;

	private static final int SAMPLE = 64;

	private final Ticker ticker;

	private final IntSupplier running;

	@GuardedBy("this")
	private final RunTimeEstimator runTime = new RunTimeEstimator();

	@GuardedBy("this")
	private long tickedAt;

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
		long nanos = now - timing.startedAt();
		runTime.ended(succeeded, nanos, timing.weight());
		sample = (nanos < QUICK_NANOS && !Double.isNaN(runTime.normalSeconds())) ? SAMPLE : 1;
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
