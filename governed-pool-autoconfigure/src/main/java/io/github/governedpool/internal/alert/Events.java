package io.github.governedpool.internal.alert;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.stream.Collectors;

import com.google.common.collect.Iterables;
import io.github.governedpool.Bulkhead;
import io.github.governedpool.PoolAlert;
import io.github.governedpool.PoolSnapshot;
import io.github.governedpool.RejectionReason;
import io.github.governedpool.internal.text.Formats;

/**
 * The rules for things that happen and are counted. They compare totals from one look to
 * the next, so rejecting costs a submitter nothing more, and no two threads can race to
 * raise the same alert.
 */
final class Events {

	/**
	 * The subject of rejections that the operator asked for, which are no obstacle to
	 * recovery.
	 */
	static final String PAUSED = RejectionReason.PAUSED.label();

	private final Map<String, Long> totals = new HashMap<>();

	List<Finding> in(String title, PoolSnapshot pool) {
		if (pool.rejections().isEmpty() && pool.tasks().rejected() + pool.tasks().timedOut() == 0
				&& Iterables.all(pool.kinds(), (kind) -> kind.stuck() == 0)) {
			return List.of();
		}
		String name = title + " ";
		List<Finding> found = new ArrayList<>();
		Map<String, Long> rejectedByKind = pool.kinds()
			.stream()
			.collect(Collectors.toMap(PoolSnapshot.KindSnapshot::name,
					(kind) -> growth("rejected " + kind.name(), kind.tasks().rejected())));
		pool.rejections()
			.stream()
			// A cut-off has an alert of its own.
			.filter((sort) -> sort.reason() != RejectionReason.CUT_OFF)
			.collect(Collectors.groupingBy((sort) -> explain(sort.reason()), LinkedHashMap::new, Collectors.toList()))
			.forEach((why, sorts) -> {
				String subject = (sorts.get(0).reason() == RejectionReason.PAUSED) ? PAUSED : why;
				String actions = sorts.stream()
					.filter((sort) -> growth(sort.reason() + sort.action(), sort.count()) > 0)
					.map(PoolSnapshot.RejectionCount::action)
					.distinct()
					.collect(Collectors.joining(", "));
				String reserves = sorts.stream().anyMatch((sort) -> sort.reason() == RejectionReason.KIND_LIMIT)
						? whoHasTheRoom(pool, rejectedByKind) : "";
				long total = sorts.stream().mapToLong(PoolSnapshot.RejectionCount::count).sum();
				long atThisLook = total - totals.getOrDefault(PoolAlert.Type.REJECTION + subject, 0L);
				counted(found, PoolAlert.Type.REJECTION, subject, total,
						(count) -> name + "rejected " + Formats.count(count, "task")
								+ ((count > atThisLook) ? " (most lately: " : " (") + actions + "): " + why
								+ ". It has max-size " + pool.maxSize() + " and queue-capacity " + pool.queueCapacity()
								+ "." + reserves);
			});
		long stuck = pool.kinds().stream().mapToLong(PoolSnapshot.KindSnapshot::stuck).sum();
		List<String> kinds = pool.kinds()
			.stream()
			.filter((kind) -> growth("kind " + kind.name(), kind.tasks().timedOut() + kind.stuck()) > 0)
			.map(PoolSnapshot.KindSnapshot::name)
			.toList();
		counted(found, PoolAlert.Type.TIMEOUTS, "", pool.tasks().timedOut() + stuck,
				(count) -> name + "timed out " + Formats.count(count, "task") + ", most lately of " + kinds + "."
						+ ((stuck > 0)
								? " " + stuck + " ignored the interrupt: give the client that they call a timeout."
								: ""));
		return found;
	}

	/**
	 * Names the kind that lost most tasks, and the largest reserve that it could not use.
	 */
	private static String whoHasTheRoom(PoolSnapshot pool, Map<String, Long> rejectedByKind) {
		if (pool.saturated() || rejectedByKind.isEmpty()) {
			return "";
		}
		String loser = Collections.max(rejectedByKind.entrySet(), Map.Entry.comparingByValue()).getKey();
		return " Most were of kind '" + loser + "'."
				+ pool.kinds()
					.stream()
					.filter((kind) -> !kind.name().equals(loser) && kind.reservedThreads() + kind.reservedQueue() > 0)
					.max(Comparator.comparingDouble(PoolSnapshot.KindSnapshot::reservedThreads))
					.map((kind) -> " Isolation reserves "
							+ Formats.count((long) Math.ceil(kind.reservedThreads()), "thread") + " and "
							+ Formats.count(kind.reservedQueue(), "place") + " in the queue for '" + kind.name() + "'.")
					.orElse("");
	}

	List<Finding> inServer(String title, PoolSnapshot server) {
		List<Finding> found = new ArrayList<>();
		List<String> routes = server.kinds()
			.stream()
			.filter((route) -> growth("rejected " + route.name(), route.tasks().rejected()) > 0)
			.map(PoolSnapshot.KindSnapshot::name)
			.toList();
		counted(found, PoolAlert.Type.REJECTION, "", server.tasks().rejected(),
				(count) -> title + " answered " + Formats.count(count, "request") + " with 503, most lately for "
						+ routes + ", so that other routes keep their threads.");
		return found;
	}

	List<Finding> in(Bulkhead.Snapshot bulkhead) {
		List<Finding> found = new ArrayList<>();
		counted(found, PoolAlert.Type.REJECTION, "", bulkhead.rejected(),
				(count) -> "Bulkhead '" + bulkhead.name() + "' rejected " + Formats.count(count, "call") + ": all "
						+ bulkhead.maxConcurrency() + " permits were in use.");
		return found;
	}

	private void counted(List<Finding> found, PoolAlert.Type type, String subject, long total,
			LongFunction<String> text) {
		long fresh = growth(type + subject, total);
		if (fresh > 0) {
			found.add(new Finding(type, subject, fresh, text));
		}
	}

	/** Returns how much a total has grown since it was last asked about. */
	private long growth(String key, long total) {
		long before = totals.getOrDefault(key, 0L);
		totals.put(key, Math.max(before, total));
		return total - before;
	}

	private static String explain(RejectionReason reason) {
		return switch (reason) {
			case FULL, KIND_LIMIT -> "there was no room for them";
			case PAUSED -> "their kind is paused";
			case CUT_OFF -> "their kind is cut off";
			case EXPIRED -> "they waited longer than the queue-timeout";
			case NO_THREAD -> "no thread could be started, so check the process's limits";
			case SHUTDOWN -> "it had shut down";
		};
	}

}
