package io.github.governedpool.internal.alert;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

import com.google.common.collect.Maps;
import io.github.governedpool.PoolAlert;
import io.github.governedpool.PoolSnapshot;
import io.github.governedpool.internal.config.Limits;
import io.github.governedpool.internal.diagnostics.Sample;
import io.github.governedpool.internal.diagnostics.Window;
import io.github.governedpool.internal.runtime.Wording;
import io.github.governedpool.internal.text.Formats;

/**
 * The kinds that were in trouble, and have yet to show that they work. No rule is met
 * while failed tasks wait for a retry, or nothing waits behind hung ones, and neither is
 * a recovery. A kind may never run again, so after a time the recovery is sent, and names
 * it. Not thread-safe.
 */
final class UnprovenKinds {

	/** Longer than the longest wait for a retry. */
	private static final double FAILING_SECONDS = 15 * 60;

	private static final double HANGING_SECONDS = 60;

	private static final double REPORT_DELAY_SECONDS = 2;

	/** Each count is of the tasks that had completed when it last only failed. */
	private final Map<String, Seen> failing = new TreeMap<>();

	/** Each count is of the tasks that had ended when it last hung. */
	private final Map<String, Seen> hanging = new TreeMap<>();

	/** Each count is of the tasks that have ignored their timeout. */
	private final Map<String, Seen> stuck = new TreeMap<>();

	void update(List<Finding> findings, Window window, PoolSnapshot snapshot) {
		Sample now = window.last();
		for (Finding finding : findings) {
			if (finding.type() == PoolAlert.Type.FAILURES || finding.type() == PoolAlert.Type.CUT_OFF) {
				noteFailing(finding, window);
			}
			else if (finding.type() == PoolAlert.Type.STALL) {
				kindsOf(finding, now)
					.forEach((kind) -> hanging.put(kind, new Seen(now.kind(kind).finished(), now.seconds())));
			}
		}
		for (PoolSnapshot.KindSnapshot kind : snapshot.kinds()) {
			stuck.compute(kind.name(), (name, before) -> (kind.stuck() == 0) ? null
					: new Seen(kind.stuck(), (before != null) ? before.seconds() : now.seconds()));
		}
		stuck.keySet().retainAll(now.kinds().keySet());
		failing.entrySet()
			.removeIf((entry) -> !now.kinds().containsKey(entry.getKey()) || now.kind(entry.getKey()).paused()
					|| now.kind(entry.getKey()).tasks().completed() > entry.getValue().count());
		hanging.entrySet()
			.removeIf((entry) -> now.kind(entry.getKey()).tasks().running() == 0
					|| now.kind(entry.getKey()).finished() > entry.getValue().count());
	}

	/** The store reports a failing task a moment later, and does not know its kind. */
	private void noteFailing(Finding finding, Window window) {
		Window recent = window.tail(finding.subject().isEmpty() ? REPORT_DELAY_SECONDS : Double.MIN_NORMAL);
		for (String kind : kindsOf(finding, window.last())) {
			if (recent.change(kind, (it) -> (double) (it.tasks().failed() + it.tasks().timedOut())) > 0) {
				failing.put(kind, new Seen(recent.first().kind(kind).tasks().completed(), window.last().seconds()));
			}
		}
	}

	private static Set<String> kindsOf(Finding finding, Sample now) {
		return finding.subject().isEmpty() ? now.kinds().keySet() : Set.of(finding.subject());
	}

	/** A pool whose threads all hang does not recover, however long that lasts. */
	boolean delayRecovery(Sample now, Limits pool) {
		long hung = hungThreads(now).values().stream().mapToLong(Long::longValue).sum();
		return hung >= Math.max(1, Math.max(now.threads(), pool.eagerSize()))
				|| isAnyRecent(failing, FAILING_SECONDS, now) || isAnyRecent(hanging, HANGING_SECONDS, now)
				|| isAnyRecent(stuck, HANGING_SECONDS, now);
	}

	private static boolean isAnyRecent(Map<String, Seen> kinds, double seconds, Sample now) {
		return kinds.entrySet()
			.stream()
			.anyMatch(
					(kind) -> !now.kind(kind.getKey()).paused() && now.seconds() - kind.getValue().seconds() < seconds);
	}

	private Map<String, Long> hungThreads(Sample now) {
		Map<String, Long> threads = new TreeMap<>(Maps.transformValues(stuck, Seen::count));
		hanging.keySet().forEach((kind) -> threads.put(kind, now.kind(kind).tasks().running()));
		return threads;
	}

	/** Returns what a recovery must say of them, with a space before each sentence. */
	String describe(Sample now, Wording words) {
		StringBuilder text = new StringBuilder();
		failing.keySet()
			.forEach((kind) -> text.append(" " + words.title(kind) + " has had no success since it failed."));
		hungThreads(now).forEach((kind, threads) -> text
			.append(" " + words.title(kind) + " still holds " + Formats.count(threads, "thread") + "."));
		return text.toString();
	}

	private record Seen(long count, double seconds) {
	}

}
