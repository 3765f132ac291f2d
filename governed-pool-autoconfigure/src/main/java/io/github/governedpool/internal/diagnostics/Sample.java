package io.github.governedpool.internal.diagnostics;

import java.util.HashMap;
import java.util.Map;

import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.ImmutableLongArray;
import io.github.governedpool.PoolSnapshot;
import io.github.governedpool.TaskCounts;
import io.github.governedpool.internal.config.Limits;
import io.github.governedpool.internal.runtime.WorkSource;
import io.github.governedpool.internal.stats.Histogram;
import io.github.governedpool.internal.stats.Inspection;
import io.github.governedpool.internal.stats.KindStats;
import io.github.governedpool.internal.stats.Outcome;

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
		// This runs too seldom to be compiled early, so streams would be slow.
		Map<String, Integer> overdue = new HashMap<>();
		double youngest = inspection.running().isEmpty() ? 0 : Double.MAX_VALUE;
		for (Inspection.Running task : inspection.running()) {
			Inspection.Health health = inspection.health().get(task.kind());
			if (health != null && task.seconds() > Math.max(MIN_OVERDUE_SECONDS,
					health.normalSeconds() * limits.alerts().slowFactor())) {
				overdue.merge(task.kind(), 1, Integer::sum);
			}
			youngest = Math.min(youngest, task.seconds());
		}
		ImmutableMap.Builder<String, OfKind> kinds = ImmutableMap.builder();
		for (PoolSnapshot.KindSnapshot kind : inspection.snapshot().kinds()) {
			Inspection.Health health = requireNonNull(inspection.health().get(kind.name()));
			kinds.put(kind.name(),
					new OfKind(kind.tasks(), health.stats().runs().count(), health.stats().runs().totalNanos() / 1e9,
							health.normalSeconds(), health.currentSeconds(), health.slowed(), health.stalled(),
							overdue.getOrDefault(kind.name(), 0), kind.paused(), kind.cutOff()));
		}
		long[] waits = new long[Histogram.BOUNDS.size() + 1];
		long[] runs = new long[waits.length];
		double waitNanos = 0;
		for (KindStats ledger : inspection.ledgers()) {
			ledger.waits().addCountsUpTo(waits);
			ledger.runs().addCountsUpTo(runs);
			waitNanos += ledger.waits().totalNanos();
		}
		return new Sample(seconds, inspection.snapshot().threads(), inspection.snapshot().tasks(), kinds.build(),
				ImmutableLongArray.copyOf(waits), ImmutableLongArray.copyOf(runs), waitNanos / 1e9, youngest);
	}

	/**
	 * Returns how many tasks the pool has completed since this calm look, or -1 unless
	 * that is all that it had or was offered.
	 */
	long servedSince(WorkSource source) {
		long served = 0;
		for (KindStats now : source.kinds()) {
			TaskCounts then = kind(now.name()).tasks();
			long due = now.submitted() - then.submitted() + then.running();
			// A kind may be cut off a moment after its last task has ended.
			if (now.ended(Outcome.COMPLETED) - then.completed() != due || now.running() > 0 || now.isCutOff()) {
				return -1;
			}
			served += due;
		}
		return served;
	}

	/** Whether nothing waits, and no kind is slow or cut off. */
	public boolean isCalm() {
		for (OfKind kind : kinds.values()) {
			if (kind.slowed() || kind.cutOff()) {
				return false;
			}
		}
		return tasks.queued() == 0;
	}

	Sample at(double later) {
		return new Sample(later, threads, tasks, kinds, waits, runs, waitSeconds, youngestSeconds);
	}

	Sample withoutKinds() {
		return new Sample(seconds, threads, tasks, Map.of(), waits, runs, waitSeconds, youngestSeconds);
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
