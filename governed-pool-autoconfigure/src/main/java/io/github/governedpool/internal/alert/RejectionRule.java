package io.github.governedpool.internal.alert;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

import io.github.governedpool.PoolAlert;
import io.github.governedpool.PoolSnapshot;
import io.github.governedpool.RejectionReason;
import org.jspecify.annotations.Nullable;

/**
 * Raises one alert per pool and reason in each quiet period. It compares counts from one
 * look to the next, so rejecting costs a submitter nothing more, and no two threads can
 * race to raise the same alert. Not thread-safe.
 */
final class RejectionRule {

	private final Duration quietPeriod;

	private final Map<Subject, Reported> reported = new HashMap<>();

	RejectionRule(Duration quietPeriod) {
		this.quietPeriod = quietPeriod;
	}

	/**
	 * Returns the alerts that are due.
	 * @param last whether this is the last look, when nothing may be held back
	 */
	List<PoolAlert> check(PoolSnapshot pool, Instant now, boolean last) {
		Map<RejectionReason, Map<String, Long>> totals = new EnumMap<>(RejectionReason.class);
		pool.rejections()
			.forEach((sort) -> totals.computeIfAbsent(sort.reason(), (reason) -> new TreeMap<>())
				.put(sort.action(), sort.count()));
		List<PoolAlert> alerts = new ArrayList<>();
		totals.forEach((reason, byAction) -> {
			Subject subject = new Subject(pool.name(), reason);
			Reported before = reported.get(subject);
			if (before == null || (!before.byAction().equals(byAction) && (last || isOver(before.at(), now)))) {
				reported.put(subject, new Reported(now, byAction));
				alerts.add(alert(pool, reason, byAction, before, now));
			}
		});
		return alerts;
	}

	/** A clock that was set back ends the quiet period too. */
	private boolean isOver(Instant since, Instant now) {
		return Duration.between(since, now).abs().compareTo(quietPeriod) >= 0;
	}

	private static PoolAlert alert(PoolSnapshot pool, RejectionReason reason, Map<String, Long> byAction,
			@Nullable Reported before, Instant now) {
		Map<String, Long> fresh = new TreeMap<>(byAction);
		if (before != null) {
			before.byAction().forEach((action, count) -> fresh.merge(action, -count, Long::sum));
			fresh.values().removeIf((count) -> count == 0);
		}
		long count = fresh.values().stream().mapToLong(Long::longValue).sum();
		String message = "Pool '" + pool.name() + "' rejected " + count + ((before != null) ? " more" : "")
				+ ((count == 1) ? " task " : " tasks ") + fresh + ((before != null) ? " since the last alert: " : ": ")
				+ explain(reason, pool);
		return new PoolAlert(pool.name(), PoolAlert.Type.REJECTION, message, count, now);
	}

	private static String explain(RejectionReason reason, PoolSnapshot pool) {
		return switch (reason) {
			case FULL -> "it was full (max-size " + pool.maxSize() + ", queue-capacity " + pool.queueCapacity()
					+ "). Look for slow tasks, or raise those limits";
			case KIND_LIMIT -> "a kind had all the threads and queue room that it may. Look for the kind that is slow";
			case PAUSED -> "their kind is paused";
			case EXPIRED -> "they waited longer than the queue-timeout";
			case NO_THREAD -> "no thread could be started. Check the process's limits on memory and threads";
			case SHUTDOWN -> "it had shut down";
		};
	}

	private record Subject(String pool, RejectionReason reason) {
	}

	private record Reported(Instant at, Map<String, Long> byAction) {
	}

}
