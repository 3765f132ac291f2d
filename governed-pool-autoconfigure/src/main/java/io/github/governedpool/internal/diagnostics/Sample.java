package io.github.governedpool.internal.diagnostics;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.ImmutableLongArray;
import io.github.governedpool.PoolSnapshot;
import io.github.governedpool.TaskCounts;
import io.github.governedpool.internal.config.Limits;
import io.github.governedpool.internal.runtime.WorkSource;
import io.github.governedpool.internal.stats.Histogram;
import io.github.governedpool.internal.stats.Inspection;
import io.github.governedpool.internal.stats.KindStats;

import static java.util.Objects.requireNonNull;

/**
 * A pool at one look. Counts are totals since start-up, so a rate is the difference of
 * two samples.
 *
 * @param seconds a monotonic clock
 * @param waits for each bucket of {@link Histogram}, the waits up to it
 * @param runs the same for run times
 * @param youngestSeconds how long ago the latest of the running tasks started
 */
public record Sample(double seconds, int threads, TaskCounts tasks, Map<String, OfKind> kinds, ImmutableLongArray waits,
		ImmutableLongArray runs, double waitSeconds, double youngestSeconds) {

	/** A task that has run for less than this is never overdue. */
	private static final double MIN_OVERDUE_SECONDS = 1;

	static Sample beforeAnyTask(double seconds) {
		ImmutableLongArray none = ImmutableLongArray.copyOf(new long[Histogram.BOUNDS.size() + 1]);
		return new Sample(seconds, 0, TaskCounts.NONE, Map.of(), none, none, 0, 0);
	}

	static Sample of(Limits limits, Inspection inspection, double seconds) {
		List<KindStats> all = inspection.ledgers();
		Map<String, List<Inspection.Running>> running = inspection.running()
			.stream()
			.collect(Collectors.groupingBy(Inspection.Running::kind));
		ImmutableMap.Builder<String, OfKind> kinds = ImmutableMap.builder();
		for (PoolSnapshot.KindSnapshot kind : inspection.snapshot().kinds()) {
			Inspection.Health health = requireNonNull(inspection.health().get(kind.name()));
			double normal = health.normalSeconds();
			double limit = Math.max(MIN_OVERDUE_SECONDS, normal * limits.alerts().slowFactor());
			long overdue = running.getOrDefault(kind.name(), List.of())
				.stream()
				.filter((task) -> task.seconds() > limit)
				.count();
			kinds.put(kind.name(),
					new OfKind(kind.tasks(), health.stats().runs().count(), health.stats().runs().totalNanos() / 1e9,
							normal, health.currentSeconds(), health.slowed(), health.stalled(), (int) overdue,
							kind.paused(), kind.cutOff()));
		}
		return new Sample(seconds, inspection.snapshot().threads(), inspection.snapshot().tasks(), kinds.build(),
				buckets(all, KindStats::waits), buckets(all, KindStats::runs),
				all.stream().mapToDouble((kind) -> kind.waits().totalNanos()).sum() / 1e9,
				inspection.running().stream().mapToDouble(Inspection.Running::seconds).min().orElse(0));
	}

	/**
	 * Whether the pool was idle at this look, and has been offered nothing since. A kind
	 * may be cut off a moment after its last task has ended.
	 */
	boolean stillHoldsFor(WorkSource source) {
		return tasks.queued() + tasks.running() == 0
				&& kinds.values().stream().noneMatch((kind) -> kind.slowed() || kind.cutOff())
				&& source.kinds()
					.stream()
					.allMatch((now) -> now.submitted() == kind(now.name()).tasks().submitted() && now.running() == 0
							&& !now.isCutOff());
	}

	Sample at(double later) {
		return new Sample(later, threads, tasks, kinds, waits, runs, waitSeconds, youngestSeconds);
	}

	private static ImmutableLongArray buckets(List<KindStats> kinds, Function<KindStats, Histogram> times) {
		return ImmutableLongArray.copyOf(IntStream.rangeClosed(0, Histogram.BOUNDS.size())
			.mapToLong((bucket) -> kinds.stream().mapToLong((kind) -> times.apply(kind).countUpTo(bucket)).sum()));
	}

	public OfKind kind(String name) {
		return kinds.getOrDefault(name, OfKind.NONE);
	}

	public long started() {
		return waits.get(Histogram.BOUNDS.size());
	}

	public long finished() {
		return runs.get(Histogram.BOUNDS.size());
	}

	/**
	 * One kind at that look.
	 *
	 * @param finished how many have run to an end
	 * @param runSeconds how long those took in all
	 * @param normalSeconds its healthy run time, or NaN
	 * @param currentSeconds how long its tasks take now, at the least, or NaN
	 * @param slowed as in {@link Inspection.Health}
	 * @param stalled as in {@link Inspection.Health}
	 * @param overdue how many are running and have taken far longer than that
	 */
	public record OfKind(TaskCounts tasks, long finished, double runSeconds, double normalSeconds,
			double currentSeconds, boolean slowed, boolean stalled, int overdue, boolean paused, boolean cutOff) {

		static final OfKind NONE = new OfKind(TaskCounts.NONE, 0, 0, Double.NaN, Double.NaN, false, false, 0, false,
				false);

	}

}
