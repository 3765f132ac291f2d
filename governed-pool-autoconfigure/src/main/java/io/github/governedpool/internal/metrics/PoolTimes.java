package io.github.governedpool.internal.metrics;

import java.util.List;
import java.util.Set;
import java.util.function.Function;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.governedpool.internal.stats.Histogram;
import io.github.governedpool.internal.stats.KindStats;

/**
 * Adds up the histograms of one pool's kinds. A kind that gives up its place leaves its
 * counts behind, since a counter that fell would look like a restart. Thread-safe.
 */
final class PoolTimes {

	private final Function<KindStats, Histogram> times;

	@GuardedBy("this")
	private final long[] retired = new long[Histogram.BOUNDS.size() + 1];

	@GuardedBy("this")
	private Set<KindStats> kinds = Set.of();

	PoolTimes(Function<KindStats, Histogram> times) {
		this.times = times;
	}

	synchronized void setKinds(List<KindStats> current) {
		Set<KindStats> remaining = Set.copyOf(current);
		for (KindStats kind : kinds) {
			if (!remaining.contains(kind)) {
				times.apply(kind).addCountsUpTo(retired);
			}
		}
		kinds = remaining;
	}

	synchronized long countUpTo(int bucket) {
		return retired[bucket] + kinds.stream().mapToLong((kind) -> times.apply(kind).countUpTo(bucket)).sum();
	}

}
