package io.github.governedpool.internal.diagnostics;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.github.governedpool.internal.config.Limits;
import io.github.governedpool.internal.runtime.Wording;
import io.github.governedpool.internal.text.Formats;

/**
 * Decides which slowed kinds are worth telling the operator about, for alerts and advice
 * alike. Whether a kind is slowed at all is for {@code Inspection.Health} to say. Not
 * thread-safe.
 */
final class SlowKinds {

	private static final double TREND_SECONDS = 3;

	/** Fewer tasks than this are no evidence. */
	private static final int FEW = 5;

	/** A kind that still takes less than this is no cause for alarm by itself. */
	private static final double MIN_LATE_SECONDS = 0.25;

	/** A kind has recovered once it has not been slow for this long. */
	private static final double WELL_SECONDS = 2;

	/** How long a recovery waits for the last slow tasks, which may never end. */
	private static final double STRAGGLER_SECONDS = 60;

	/** When each kind was last slow, and what was last seen of it. */
	private final Map<String, Slow> latest = new LinkedHashMap<>();

	/** Takes in a new sample. A kind stays slow until it is well again. */
	void update(Window window, Limits pool, Wording words) {
		Sample now = window.last();
		latest.keySet().retainAll(now.kinds().keySet());
		Window trend = window.tail(TREND_SECONDS);
		now.kinds().forEach((name, kind) -> {
			Slow before = latest.get(name);
			boolean open = before != null && now.seconds() - before.until() < 2 * WELL_SECONDS;
			if (kind.slowed() && isHanging(name, trend, pool)) {
				note(name, now,
						kind.overdue() + " of its " + words.items() + " " + ((kind.overdue() == 1) ? "has" : "have")
								+ " run for over " + pool.alerts().slowFactor() + " times that");
			}
			else if (kind.slowed() && ((open && (kind.stalled() || kind.tasks().queued() > 0))
					|| isEndingLate(name, trend, pool) || isFallingBehind(name, trend, pool))) {
				double mean = trend.meanRunSeconds(name);
				note(name, now, "now takes " + Formats
					.time((Double.isNaN(mean) || mean < kind.currentSeconds() / 2) ? kind.currentSeconds() : mean));
			}
			else if (before != null && open && kind.overdue() > 0
					&& now.seconds() - before.seenAt() < STRAGGLER_SECONDS) {
				latest.put(name, new Slow(before.seenAt(), now.seconds(),
						describe(name, now, "some of its slow " + words.items() + " are still running")));
			}
		});
	}

	private void note(String name, Sample now, String evidence) {
		latest.put(name, new Slow(now.seconds(), now.seconds(), describe(name, now, evidence)));
	}

	private static String describe(String name, Sample now, String evidence) {
		return "'" + name + "' normally takes " + Formats.time(now.kind(name).normalSeconds()) + ", and " + evidence;
	}

	/**
	 * A few long tasks are in the nature of most kinds. More than it usually has running
	 * at all are not, and nor are all that isolation lets it run.
	 */
	private static boolean isHanging(String name, Window trend, Limits pool) {
		Sample.OfKind kind = trend.last().kind(name);
		double usuallyRunning = trend.arrivalsPerSecond(name) * kind.normalSeconds();
		double most = Math.min(pool.maxSize(), pool.kind(name).maxConcurrency());
		boolean allItMayRun = kind.overdue() == kind.tasks().running() && kind.stalled() && isPilingUp(name, trend);
		return kind.overdue() > 0
				&& (allItMayRun || kind.overdue() >= Math.min(Math.max(3, 2 * usuallyRunning), Math.ceil(most / 2)));
	}

	/** One very long task can raise a mean, so both halves of the time must show it. */
	private static boolean isEndingLate(String name, Window trend, Limits pool) {
		double late = Math.max(MIN_LATE_SECONDS, trend.last().kind(name).normalSeconds() * pool.alerts().slowFactor());
		List<Sample> samples = trend.samples();
		int middle = samples.size() / 2;
		return trend.change(name, (kind) -> (double) kind.finished()) >= FEW
				&& new Window(samples.subList(0, middle + 1)).meanRunSeconds(name) > late
				&& new Window(samples.subList(middle, samples.size())).meanRunSeconds(name) > late;
	}

	/**
	 * A smaller slowdown matters when it makes traffic pile up that the pool could
	 * otherwise have served.
	 */
	private static boolean isFallingBehind(String name, Window trend, Limits pool) {
		return trend.share(name, Sample.OfKind::slowed) > 0.5 && isPilingUp(name, trend)
				&& trend.tail(1).arrivalsPerSecond(name) > 0
				&& trend.arrivalsPerSecond(name) * trend.last().kind(name).normalSeconds() <= pool.maxSize();
	}

	/**
	 * Whether its tasks have waited or been rejected all along, and more of them than
	 * chance explains.
	 */
	private static boolean isPilingUp(String name, Window trend) {
		ToDoubleFunction<Sample.OfKind> rejected = (kind) -> (double) kind.tasks().rejected();
		double arrived = trend.change(name, (kind) -> (double) kind.tasks().submitted());
		double unserved = trend.change(name, rejected) + trend.change(name, (kind) -> (double) kind.tasks().queued());
		boolean allAlong = trend.share(name, (kind) -> kind.tasks().queued() > 0) > 0.8
				|| (trend.tail(0.1).change(name, rejected) > 0
						&& trend.change(name, rejected) > trend.tail(1).change(name, rejected));
		return allAlong && unserved >= Math.max(FEW, 2 * Math.sqrt(arrived));
	}

	/** Returns what was seen of each kind that is slow now. */
	Map<String, String> current(Sample now) {
		return within(WELL_SECONDS, now);
	}

	/** Returns what was seen of each kind that has been slow in this time. */
	Map<String, String> within(double seconds, Sample now) {
		if (latest.isEmpty()) {
			return Map.of();
		}
		return ImmutableMap.copyOf(Maps.transformValues(
				Maps.filterValues(latest, (slow) -> now.seconds() - slow.until() < seconds), Slow::evidence));
	}

	/**
	 * One kind's slow spell.
	 *
	 * @param seenAt when it was last seen to be slow
	 * @param until that, or when tasks from then were last still running
	 */
	private record Slow(double seenAt, double until, String evidence) {
	}

}
