package io.github.governedpool.internal.diagnostics;

import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

import io.github.governedpool.TaskCounts;

/**
 * One second of a pool, for charts. Most are never shown, so figures are worked out when
 * they are asked for.
 *
 * @param running how many tasks are running, for each kind that has any
 * @param second the samples at its two ends, without their kinds
 */
public record ChartPoint(Instant time, Map<String, Long> running, Window second) {

	static ChartPoint of(Sample first, Sample last, Instant time) {
		return new ChartPoint(time, (last.tasks().running() > 0) ? runningIn(last) : Map.of(),
				new Window(List.of(first.withoutKinds(), last.withoutKinds())));
	}

	private static Map<String, Long> runningIn(Sample sample) {
		Map<String, Long> running = new LinkedHashMap<>();
		sample.kinds().forEach((name, kind) -> {
			if (kind.tasks().running() > 0) {
				running.put(name, kind.tasks().running());
			}
		});
		return running;
	}

	public long queued() {
		return second.last().tasks().queued();
	}

	public double perSecond(ToLongFunction<TaskCounts> count) {
		return second.change((sample) -> (double) count.applyAsLong(sample.tasks())) / second.seconds();
	}

	/** Returns a percentile of the waits, or NaN if no task started. */
	public double waitMillis(double fraction) {
		return second.percentileMillis(Sample::waits, fraction);
	}

	/** Returns a percentile of the run times, or NaN if no task ended. */
	public double runMillis(double fraction) {
		return second.percentileMillis(Sample::runs, fraction);
	}

}
