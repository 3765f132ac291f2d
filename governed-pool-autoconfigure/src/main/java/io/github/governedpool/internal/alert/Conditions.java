package io.github.governedpool.internal.alert;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import com.google.common.collect.Iterables;
import io.github.governedpool.PoolAlert;
import io.github.governedpool.TaskCounts;
import io.github.governedpool.internal.config.AlertThresholds;
import io.github.governedpool.internal.config.Limits;
import io.github.governedpool.internal.config.PoolSettings;
import io.github.governedpool.internal.diagnostics.Sample;
import io.github.governedpool.internal.diagnostics.Window;
import io.github.governedpool.internal.runtime.Wording;
import io.github.governedpool.internal.text.Formats;

/**
 * The rules for trouble that lasts: a pure function of a pool's last minute. A pool that
 * is merely busy meets none.
 */
final class Conditions {

	private static final double TREND_SECONDS = 3;

	private static final double FAILURE_SECONDS = 10;

	/** Fewer tasks than this are no evidence. */
	private static final int FEW = 5;

	/** A kind whose tasks take less than this has not stalled. */
	private static final double LONG_SECONDS = 1;

	private static final double SOON_SECONDS = 30;

	private final Window window;

	private final Sample now;

	private final Limits pool;

	private final AlertThresholds limits;

	private final Wording words;

	private Conditions(Window window, Limits pool, Wording words) {
		this.words = words;
		this.window = window;
		this.now = window.last();
		this.pool = pool;
		this.limits = pool.alerts();
	}

	/**
	 * Where one finding explains another, only the first is returned.
	 * @param slowKinds what has been seen of each kind that is slow
	 */
	static List<Finding> in(Window window, Map<String, String> slowKinds, Limits pool, Wording words) {
		if (slowKinds.isEmpty() && isUneventful(window)) {
			return List.of();
		}
		Conditions rules = new Conditions(window, pool, words);
		List<Finding> found = new ArrayList<>(rules.forEachKind((kind) -> rules.cutOff(kind)
			.or(() -> Optional.ofNullable(slowKinds.get(kind)).flatMap((seen) -> rules.slowKind(kind, seen)))));
		found.addAll(rules.stallsOrBacklog(found));
		found.addAll(rules.forEachKind(rules::failures));
		return found;
	}

	/**
	 * A kind that is slow or stalled explains a backlog, and why other kinds fall behind.
	 * It does not explain why another's tasks hang.
	 */
	private List<Finding> stallsOrBacklog(List<Finding> ofKinds) {
		boolean explained = ofKinds.stream()
			.anyMatch((found) -> found.type() == PoolAlert.Type.SLOW_KIND || now.kind(found.subject()).stalled());
		Optional<Finding> stall = explained ? Optional.empty() : stall();
		Optional<Finding> filling = explained ? Optional.empty() : queueFilling();
		double stallAfter = seconds(limits.stallAfter());
		double patience = filling.isPresent() ? Math.min(TREND_SECONDS, stallAfter) : stallAfter;
		List<Finding> behind = forEachKind((kind) -> ofKinds.stream().anyMatch((found) -> found.subject().equals(kind))
				? Optional.empty() : kindStall(kind, now.kind(kind).slowed() ? stallAfter : patience));
		List<Finding> hanging = behind.stream().filter((found) -> isHanging(found.subject(), stallAfter)).toList();
		if (stall.isPresent()) {
			// A lone hanging kind would only say the same.
			return Stream.concat(stall.stream(), hanging.stream().filter((unused) -> hanging.size() > 1)).toList();
		}
		if (explained || !hanging.isEmpty()) {
			return hanging;
		}
		return behind.stream()
			.findFirst()
			.or(() -> filling.filter((unused) -> !isSlowKindWaiting(now)))
			.or(this::allThreadsBusy)
			.stream()
			.toList();
	}

	/** Whether it has ended no task for this long, and is not known to take so long. */
	private boolean isHanging(String name, double seconds) {
		Window still = window.tail(seconds);
		Sample.OfKind kind = now.kind(name);
		return still.first().kind(name).tasks().running() > 0 && still.change(name, (it) -> (double) it.finished()) == 0
				&& (kind.stalled() || Double.isNaN(kind.normalSeconds()));
	}

	/** Every rule needs tasks that wait, are rejected, fail or take long. */
	private static boolean isUneventful(Window window) {
		TaskCounts first = window.first().tasks();
		TaskCounts last = window.last().tasks();
		return window.last().isCalm() && last.rejected() == first.rejected() && last.failed() == first.failed()
				&& !Iterables.any(window.last().kinds().values(), (kind) -> kind.currentSeconds() >= LONG_SECONDS);
	}

	/**
	 * Returns the kind that is most to blame when a pool lacks room: one that is slow, or
	 * else the one whose threads end the fewest tasks for the tasks that it has.
	 */
	static Optional<String> likelyCause(Window window, Map<String, String> slowKinds) {
		Window trend = window.tail(TREND_SECONDS);
		Sample now = window.last();
		return now.kinds()
			.keySet()
			.stream()
			.filter((kind) -> now.kind(kind).tasks().running() > 0)
			.max(Comparator.<String, Boolean>comparing(slowKinds::containsKey)
				.thenComparing((kind) -> now.kind(kind).stalled())
				.thenComparingDouble((kind) -> now.kind(kind).tasks().running()
						* (double) (now.kind(kind).tasks().running() + now.kind(kind).tasks().queued())
						/ (1 + trend.change(kind, (it) -> (double) it.finished()))));
	}

	/** If so, a full queue is that kind's doing, and {@code slow-kind} will say so. */
	static boolean isSlowKindWaiting(Sample now) {
		return Iterables.any(now.kinds().values(), (kind) -> kind.slowed() && kind.tasks().queued() >= FEW);
	}

	static boolean isQueueNearlyFull(Sample now, Limits pool) {
		return now.tasks().queued() > 0
				&& 100 * now.tasks().queued() >= (long) pool.alerts().queuePercent() * pool.queueCapacity();
	}

	private List<Finding> forEachKind(Function<String, Optional<Finding>> rule) {
		return now.kinds()
			.keySet()
			.stream()
			.filter((kind) -> !now.kind(kind).paused())
			.flatMap((kind) -> rule.apply(kind).stream())
			.toList();
	}

	private Optional<Finding> cutOff(String name) {
		if (!now.kind(name).cutOff()) {
			return Optional.empty();
		}
		return found(PoolAlert.Type.CUT_OFF, name,
				"has cut off kind '" + name + "', because its tasks were all "
						+ (now.kind(name).stalled() ? "hanging" : "failing")
						+ ". One task a second is let through, and three good ones resume it. Mend what it calls.");
	}

	private Optional<Finding> slowKind(String name, String seen) {
		return found(PoolAlert.Type.SLOW_KIND, name, "has a slow " + words.kind() + ": " + seen + ". " + words.cure());
	}

	/**
	 * A kind that was already stalled at start-up has no normal time to be slower than,
	 * and isolation keeps the other kinds' tasks ending.
	 */
	private Optional<Finding> kindStall(String name, double patience) {
		Window still = window.tail(patience);
		ToDoubleFunction<Sample.OfKind> submitted = (kind) -> (double) kind.tasks().submitted();
		long arrived = (long) still.change(name, submitted);
		long lately = (long) still.tail(still.seconds() / 2).change(name, submitted);
		long ended = (long) still.change(name, (kind) -> (double) kind.finished());
		Sample.OfKind kind = now.kind(name);
		boolean refused = still.change(name, (it) -> (double) it.tasks().rejected()) > 0;
		if (still.seconds() < patience || arrived < FEW || lately * 5 < arrived || ended * 4 > arrived
				|| kind.tasks().running() == 0 || !(kind.currentSeconds() >= LONG_SECONDS)
				|| !(refused || still.share(name, (it) -> it.tasks().queued() > 0) > 0.7)) {
			return Optional.empty();
		}
		return found(PoolAlert.Type.STALL, name,
				"has a stalled " + words.kind() + ": in " + Formats.time(still.seconds()) + ", " + arrived + " "
						+ words.items() + " of '" + name + "' arrived and " + ended + " ended. " + words.cure());
	}

	private Optional<Finding> stall() {
		double slowest = now.kinds()
			.values()
			.stream()
			.filter((kind) -> kind.tasks().running() > 0 && kind.finished() > 0)
			.mapToDouble((kind) -> Double.isNaN(kind.normalSeconds()) ? kind.runSeconds() / kind.finished()
					: kind.normalSeconds())
			.max()
			.orElse(0);
		double patience = Math.max(seconds(limits.stallAfter()), 4 * slowest);
		Window still = window.tail(patience);
		boolean wanted = now.tasks().queued() > 0 || (now.tasks().running() >= pool.maxSize()
				&& still.change((sample) -> (double) sample.tasks().rejected()) > 0);
		// The window may be shorter than the patience that long tasks need.
		if (Math.max(still.seconds(), now.youngestSeconds()) < patience || !wanted
				|| still.first().tasks().running() == 0 || still.change((sample) -> (double) sample.finished()) > 0) {
			return Optional.empty();
		}
		return found(PoolAlert.Type.STALL, "",
				"has stalled: no " + words.item() + " has ended for " + Formats.time(patience) + ", with "
						+ now.tasks().running() + " running and " + now.tasks().queued() + " queued."
						+ ((slowest > 0 || !words.governed()) ? ""
								: " None has ended yet, so if they usually take this long, raise alerts.stall-after."));
	}

	/**
	 * A burst fills the queue at once and then drains. Trouble fills it second after
	 * second.
	 */
	private Optional<Finding> queueFilling() {
		long queued = now.tasks().queued();
		long[] past = IntStream.rangeClosed(0, (int) TREND_SECONDS)
			.mapToLong((ago) -> window.tail(ago).first().tasks().queued())
			.toArray();
		if (IntStream.range(1, past.length).anyMatch((i) -> past[i] >= past[i - 1]) || queued < FEW) {
			return Optional.empty();
		}
		Window trend = window.tail(TREND_SECONDS);
		if (trend.seconds() < TREND_SECONDS) {
			return Optional.empty();
		}
		double growth = trend.change((sample) -> (double) sample.tasks().queued()) / trend.seconds();
		double wait = queued * trend.seconds() / trend.change((sample) -> (double) sample.started());
		// The default pool's queue is so large that how full it is says little.
		if (pool instanceof PoolSettings settings && settings.isDefault() && Double.isFinite(wait)
				&& wait >= seconds(limits.tolerableBacklog())) {
			return found(PoolAlert.Type.QUEUE_FILLING, "", "is falling behind: " + queued + " tasks wait, growing by "
					+ Formats.number(growth) + "/s. A new one waits about " + Formats.time(wait) + "." + mostQueued());
		}
		double left = Math.max(0, pool.queueCapacity() - queued) / growth;
		double percent = 100.0 * queued / pool.queueCapacity();
		if (!isQueueNearlyFull(now, pool) && (left > SOON_SECONDS || percent < limits.queuePercent() / 4.0)) {
			return Optional.empty();
		}
		return found(PoolAlert.Type.QUEUE_FILLING, "",
				"is filling its queue: " + queued + " of " + pool.queueCapacity() + ", growing by "
						+ Formats.number(growth) + "/s. At this rate it is full in " + Formats.time(left) + "."
						+ mostQueued());
	}

	private Optional<Finding> allThreadsBusy() {
		Window busy = window.tail(seconds(limits.busyFor()));
		double meanWait = busy.change(Sample::waitSeconds) / busy.change((sample) -> (double) sample.started());
		boolean always = busy.seconds() >= seconds(limits.busyFor()) && busy.samples()
			.stream()
			.allMatch((sample) -> sample.tasks().queued() > 0 && sample.tasks().running() >= sample.threads());
		boolean catchingUp = now.tasks().queued() < busy.first().tasks().queued() * 0.9
				|| now.tasks().queued() < window.tail(FAILURE_SECONDS).first().tasks().queued();
		if (!always || catchingUp || !(meanWait >= 1)) {
			return Optional.empty();
		}
		return found(PoolAlert.Type.ALL_THREADS_BUSY, "",
				"has had all " + Formats.count(now.threads(), "thread") + " busy for "
						+ Formats.time(seconds(limits.busyFor())) + ", and " + words.items() + " wait "
						+ Formats.time(meanWait) + "." + mostQueued() + " See its sizing advice.");
	}

	private String mostQueued() {
		return now.kinds()
			.keySet()
			.stream()
			.max(Comparator.comparingLong((kind) -> now.kind(kind).tasks().queued()))
			.map((kind) -> " " + words.title(kind) + " has the most " + words.items() + " waiting.")
			.orElse("");
	}

	private Optional<Finding> failures(String kind) {
		Window recent = window.tail(FAILURE_SECONDS);
		long failed = (long) recent.change(kind, (it) -> (double) it.tasks().failed());
		long ended = failed + (long) recent.change(kind, (it) -> (double) it.tasks().completed());
		if (now.kind(kind).cutOff() || failed < FEW || failed * 100 < ended * limits.failurePercent()) {
			return Optional.empty();
		}
		return found(PoolAlert.Type.FAILURES, kind, "has a failing " + words.kind() + ": " + failed + " of the last "
				+ ended + " " + words.items() + " of '" + kind + "' threw. Each exception is in the log.");
	}

	private Optional<Finding> found(PoolAlert.Type type, String subject, String text) {
		return Optional.of(Finding.condition(type, subject, pool.title() + " " + text));
	}

	private static double seconds(Duration duration) {
		return duration.toMillis() / 1000.0;
	}

}
