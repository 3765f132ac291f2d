package io.github.governedpool.internal.stats;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/**
 * The exact count and sum of some durations, and how many fell within each bound. Written
 * under its owner's lock.
 */
public final class Histogram {

	/** The buckets' upper bounds. One more bucket holds everything longer. */
	public static final List<Duration> BOUNDS = LongStream
		.of(100, 250, 500, 1_000, 2_500, 5_000, 10_000, 25_000, 50_000, 100_000, 250_000, 500_000, 1_000_000, 2_500_000,
				5_000_000, 10_000_000, 15_000_000, 30_000_000, 60_000_000)
		.mapToObj((micros) -> Duration.of(micros, ChronoUnit.MICROS))
		.toList();

	private static final long[] BOUND_NANOS = BOUNDS.stream().mapToLong(Duration::toNanos).toArray();

	private final long[] buckets = new long[BOUND_NANOS.length + 1];

	/** A double, because a deep queue's waits overflow a long within weeks. */
	private double sum;

	void record(long nanos) {
		int bucket = 0;
		while (bucket < BOUND_NANOS.length && nanos > BOUND_NANOS[bucket]) {
			bucket++;
		}
		buckets[bucket]++;
		sum += Math.max(0, nanos);
	}

	void add(Histogram other) {
		Arrays.setAll(buckets, (i) -> buckets[i] + other.buckets[i]);
		sum += other.sum;
	}

	/** Returns how many durations fell in the given bucket or a lower one. */
	public long countUpTo(int bucket) {
		long count = 0;
		for (int i = 0; i <= bucket; i++) {
			count += buckets[i];
		}
		return count;
	}

	/** Adds {@link #countUpTo} of each bucket to that bucket's total. */
	public void addCountsUpTo(long[] totals) {
		long count = 0;
		for (int i = 0; i < buckets.length; i++) {
			count += buckets[i];
			totals[i] += count;
		}
	}

	public long count() {
		return countUpTo(BOUND_NANOS.length);
	}

	public double totalNanos() {
		return sum;
	}

	public Duration mean() {
		return Duration.ofNanos((long) (totalNanos() / Math.max(1, count())));
	}

}
