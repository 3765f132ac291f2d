package io.github.governedpool.internal.pool;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

import com.google.common.collect.Iterators;
import com.google.common.collect.Streams;
import org.jspecify.annotations.Nullable;

import static java.util.Objects.requireNonNull;

/**
 * Every task that has a place in the queue.
 * <p>
 * Most tasks start in the order in which they came, so a plain task joins
 * {@code unsorted}, and moves to its kind's {@link Kind.Queue} only when the dispatcher
 * looks past it. Every unsorted task is newer than every sorted plain one.
 * <p>
 * A task with a priority or a key is in {@code special}, and also in its kind's queue or,
 * while another task holds its key, in that key's line. One that waits for a commit is in
 * {@code held} alone.
 */
final class TaskQueue {

	private final TaskList unsorted = new TaskList();

	private final TaskList special = TaskList.ofArrivals();

	private final TaskList held = new TaskList();

	/** The kinds whose own queues are not empty. */
	private final List<Kind> sortedKinds = new ArrayList<>();

	/** How many kinds have a task that could start. */
	private int waitingKinds;

	/** Wraps around, which is harmless while no task waits through two billion others. */
	private int nextArrival;

	boolean hasStartable() {
		return waitingKinds > 0;
	}

	/** Whether some tasks could start, and all of them are of this kind. */
	boolean hasOnly(Kind kind) {
		return waitingKinds == 1 && kind.queue.startable > 0;
	}

	/** Returns the oldest task that could start, unless some have been sorted. */
	@Nullable Task oldestIfNoneSorted() {
		return sortedKinds.isEmpty() ? unsorted.first() : null;
	}

	/**
	 * Returns the kinds whose next task is the head of their own queue. The other kinds'
	 * tasks are plain, and newer than all of those.
	 */
	List<Kind> sortedKinds() {
		if (!special.isEmpty()) {
			sortAll();
		}
		return sortedKinds;
	}

	/** Sorts up to the next task of a kind that had none sorted, and returns that. */
	@Nullable Task sortNextKind() {
		for (int known = sortedKinds.size(); known < waitingKinds;) {
			Task task = sortOldest();
			if (sortedKinds.size() > known) {
				return task;
			}
		}
		return null;
	}

	/** Returns the task of a kind that would start next. */
	@Nullable Task nextOf(Kind kind) {
		sortAll();
		return kind.queue.head();
	}

	private void sortAll() {
		while (!unsorted.isEmpty()) {
			sortOldest();
		}
	}

	private Task sortOldest() {
		Task task = requireNonNull(unsorted.first());
		unsorted.remove(task);
		sort(task);
		return task;
	}

	private void sort(Task task) {
		if (task.kind.queue.isEmpty()) {
			sortedKinds.add(task.kind);
		}
		task.kind.queue.add(task);
	}

	void add(Task task) {
		if (task.isHeld()) {
			task.state = Task.State.HELD;
			held.add(task);
			return;
		}
		task.arrival = nextArrival++;
		if (!task.isPlain()) {
			special.add(task);
		}
		if (OrderingKeys.takeOrWait(task)) {
			makeStartable(task);
		}
		else {
			task.state = Task.State.BLOCKED;
		}
	}

	/** Lets a task that holds its key, or needs none, be chosen. */
	void makeStartable(Task task) {
		task.state = Task.State.QUEUED;
		if (task.isPlain()) {
			unsorted.add(task);
		}
		else {
			sort(task);
		}
		if (task.kind.queue.startable++ == 0) {
			waitingKinds++;
		}
	}

	/** Takes a task out. If it holds its key, it keeps it. */
	void remove(Task task) {
		if (task.state == Task.State.HELD) {
			held.remove(task);
			return;
		}
		if (!task.isPlain()) {
			special.remove(task);
		}
		if (task.state == Task.State.BLOCKED) {
			OrderingKeys.stopWaiting(task);
		}
		else {
			removeStartable(task);
		}
	}

	private void removeStartable(Task task) {
		Task firstUnsorted = unsorted.first();
		if (task.isPlain() && firstUnsorted != null && task.arrival - firstUnsorted.arrival >= 0) {
			unsorted.remove(task);
		}
		else {
			task.kind.queue.remove(task);
			if (task.kind.queue.isEmpty()) {
				sortedKinds.remove(task.kind);
			}
		}
		if (--task.kind.queue.startable == 0) {
			waitingKinds--;
		}
	}

	/** Returns the tasks that do not wait for a commit. */
	Stream<Task> oldestFirst() {
		List<Iterator<Task>> lists = Stream
			.concat(Stream.of(unsorted, special), sortedKinds.stream().map((kind) -> kind.queue.plain))
			.map((list) -> list.stream().iterator())
			.toList();
		return Streams.stream(Iterators.mergeSorted(lists, (one, other) -> one.arrival - other.arrival));
	}

	Stream<Task> held() {
		return held.stream();
	}

	Stream<Task> all() {
		return Stream.concat(oldestFirst(), held());
	}

}
