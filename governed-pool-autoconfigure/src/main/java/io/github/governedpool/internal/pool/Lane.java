package io.github.governedpool.internal.pool;

import java.util.Comparator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

import org.jspecify.annotations.Nullable;

import static java.util.Objects.requireNonNull;

/**
 * One kind's part of the queue, and what it is entitled to. Guarded by the pool's lock.
 */
final class Lane {

	final Kind kind;

	final Traffic traffic = new Traffic();

	private final TaskList plain = new TaskList();

	/** Tasks with a priority other than zero, highest first. It holds no empty list. */
	private final NavigableMap<Integer, TaskList> ranked = new TreeMap<>(Comparator.reverseOrder());

	KindSettings limits = KindSettings.NONE;

	Reserves.Reserve reserve = Reserves.Reserve.NONE;

	/** Kept by the kind's ledger. */
	int running;

	int queued;

	/** Workers that are running the callbacks of its futures. */
	int finishing;

	/** Whether any of its tasks has ever ended on a worker. */
	boolean proven;

	/**
	 * Its place among the lanes in the order in which they were first used, from 1; or 0
	 * until then.
	 */
	int seniority;

	/** How many lanes had been used at its latest submission. */
	int lanesAtLatest;

	/** How long ago it was first used. */
	double ageSeconds;

	Lane(Kind kind) {
		this.kind = kind;
	}

	/**
	 * Returns the threads that the kind holds, which includes those that run its futures'
	 * callbacks.
	 */
	int holding() {
		return running + finishing;
	}

	/**
	 * Returns the threads that are this kind's alone. A provisional reserve follows the
	 * tasks in hand, so a burst that is over keeps none.
	 */
	double reservedThreads() {
		if (!reserve.provisional()) {
			return reserve.threads();
		}
		return Math.min(Math.min(reserve.threads(), isUnproven() ? reserve.share() : Double.MAX_VALUE),
				2.0 * (running + queued));
	}

	/**
	 * Whether the kind is new and has yet to finish a task, and so may be stalled. Its
	 * reserve keeps others off, but does not let it push in.
	 */
	boolean isUnproven() {
		return reserve.provisional() && !proven;
	}

	/** Returns the task that would start next. */
	@Nullable Task head() {
		if (ranked.isEmpty()) {
			return plain.first();
		}
		Map.Entry<Integer, TaskList> highest = requireNonNull(ranked.firstEntry());
		return (highest.getKey() > 0 || plain.isEmpty()) ? highest.getValue().first() : plain.first();
	}

	void add(Task task) {
		int priority = task.terms.priority();
		((priority == 0) ? plain : ranked.computeIfAbsent(priority, (unseen) -> new TaskList())).insert(task);
	}

	void remove(Task task) {
		int priority = task.terms.priority();
		TaskList list = (priority == 0) ? plain : requireNonNull(ranked.get(priority));
		list.remove(task);
		if (priority != 0 && list.isEmpty()) {
			ranked.remove(priority);
		}
	}

}
