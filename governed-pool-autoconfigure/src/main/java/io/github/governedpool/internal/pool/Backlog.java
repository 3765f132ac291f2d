package io.github.governedpool.internal.pool;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

import com.google.common.collect.Streams;
import org.jspecify.annotations.Nullable;

import static java.util.Objects.requireNonNull;

/**
 * Every task that has a place in the queue. Guarded by the pool's lock.
 * <p>
 * A task that could start is in its kind's {@link Lane}. One whose key another task has
 * is in that key's line, and one that waits for a commit is in {@code held}. All but the
 * held are also in {@code arrivals}, oldest first, so the next to expire or be evicted is
 * always at hand.
 */
final class Backlog {

	private final TaskList arrivals = TaskList.ofArrivals();

	private final TaskList held = new TaskList();

	/**
	 * The keys that some task has, from when it could start until it ends, each with the
	 * tasks that wait for it.
	 */
	private final Map<Terms.Key, KeyLine> keys = new HashMap<>();

	private int size;

	private int startable;

	private int ranked;

	/** Wraps around, which is harmless while no task waits through two billion others. */
	private int nextArrival;

	int size() {
		return size;
	}

	boolean hasStartable() {
		return startable > 0;
	}

	/**
	 * Returns the oldest task, if it could start and no priority might put another first.
	 */
	@Nullable Task plainlyFirst() {
		Task oldest = arrivals.first();
		return (ranked == 0 && oldest != null && oldest.state == Task.State.QUEUED) ? oldest : null;
	}

	/** Whether a new task waits for neither a commit nor its key. */
	boolean isUnhindered(Task task) {
		return task.heldBy == null && (task.terms.key() == null || !keys.containsKey(task.terms.key()));
	}

	void add(Task task) {
		size++;
		if (task.heldBy != null) {
			task.kind.move(task, Task.State.HELD);
			held.add(task);
			return;
		}
		task.arrival = nextArrival++;
		arrivals.add(task);
		if (takeKey(task)) {
			makeStartable(task);
		}
		else {
			task.kind.move(task, Task.State.BLOCKED);
			lineOf(task).waiting.add(task);
		}
	}

	/** Returns whether the task now has its key, or needs none. */
	boolean takeKey(Task task) {
		Terms.Key key = task.terms.key();
		if (key == null) {
			return true;
		}
		key.line = keys.computeIfAbsent(key, (free) -> new KeyLine(free, task));
		return key.line.holder == task;
	}

	/** Gives the key of a task that has ended to the next in line. */
	void passKeyOn(Task task) {
		if (task.terms.key() == null) {
			return;
		}
		KeyLine line = lineOf(task);
		Task next = line.waiting.first();
		if (next == null) {
			keys.remove(line.key);
		}
		else {
			line.waiting.remove(next);
			line.holder = next;
			makeStartable(next);
		}
	}

	static KeyLine lineOf(Task task) {
		return requireNonNull(requireNonNull(task.terms.key()).line);
	}

	private void makeStartable(Task task) {
		task.kind.move(task, Task.State.QUEUED);
		task.kind.lane.add(task);
		count(task, 1);
	}

	/** Takes a task out. If it has its key, it keeps it. */
	void remove(Task task) {
		size--;
		if (task.state == Task.State.HELD) {
			held.remove(task);
			return;
		}
		arrivals.remove(task);
		if (task.state == Task.State.BLOCKED) {
			lineOf(task).waiting.remove(task);
		}
		else {
			task.kind.lane.remove(task);
			count(task, -1);
		}
	}

	private void count(Task task, int change) {
		startable += change;
		if (task.terms.priority() != 0) {
			ranked += change;
		}
	}

	Stream<Task> oldestFirst() {
		return Streams.stream(arrivals);
	}

	Stream<Task> all() {
		return Stream.concat(oldestFirst(), Streams.stream(held));
	}

	/** The task that has a key, and those that wait for it. */
	static final class KeyLine {

		final Terms.Key key;

		final TaskList waiting = new TaskList();

		Task holder;

		KeyLine(Terms.Key key, Task holder) {
			this.key = key;
			this.holder = holder;
		}

	}

}
