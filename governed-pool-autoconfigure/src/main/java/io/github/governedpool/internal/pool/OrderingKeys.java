package io.github.governedpool.internal.pool;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import org.jspecify.annotations.Nullable;

import static java.util.Objects.requireNonNull;

/**
 * The ordering keys of a pool's tasks, each with its line of tasks. A key's
 * {@code equals} is the user's code, so it is called only for a new task, before anything
 * has changed, and on the submitter's thread unless it cannot throw.
 */
final class OrderingKeys {

	private final Map<Integer, List<Line>> linesByHash = new HashMap<>();

	/** Finds the line of a new task, which it belongs to until it leaves. */
	void join(Task task) {
		if (!task.options().hasKey()) {
			return;
		}
		TaskOptions.Key key = requireNonNull(task.options().key());
		List<Line> candidates = linesByHash.computeIfAbsent(key.hash, (hash) -> new ArrayList<>(1));
		Line line = find(key, candidates);
		if (line == null) {
			line = new Line(key.value, key.hash);
			candidates.add(line);
		}
		line.members++;
		key.line = line;
	}

	/** Whether a task that has yet to join would find its key held. */
	boolean isTaken(TaskOptions options) {
		TaskOptions.Key key = options.key();
		Line line = (key != null) ? find(key, linesByHash.getOrDefault(key.hash, List.of())) : null;
		return line != null && line.holder != null;
	}

	private static @Nullable Line find(TaskOptions.Key key, List<Line> candidates) {
		for (Line line : candidates) {
			if (key.value.equals(line.value)) {
				return line;
			}
		}
		return null;
	}

	/**
	 * Removes a task that has ended.
	 * @return the task that now holds the key in its place, if any
	 */
	@Nullable Task leave(Task task) {
		if (!task.options().hasKey()) {
			return null;
		}
		Line line = lineOf(task);
		if (--line.members == 0) {
			linesByHash.computeIfPresent(line.hash,
					(hash, lines) -> (lines.remove(line) && lines.isEmpty()) ? null : lines);
		}
		if (line.holder != task) {
			return null;
		}
		line.holder = line.waiting.first();
		if (line.holder != null) {
			line.waiting.remove(line.holder);
		}
		return line.holder;
	}

	/** Whether a task has no key, or one that no task holds. */
	static boolean isFree(Task task) {
		return !task.options().hasKey() || lineOf(task).holder == null;
	}

	/** Gives a task its key, or else a place in the key's line and returns false. */
	static boolean takeOrWait(Task task) {
		if (!task.options().hasKey()) {
			return true;
		}
		Line line = lineOf(task);
		if (line.holder == null) {
			line.holder = task;
			return true;
		}
		line.waiting.add(task);
		return false;
	}

	static void stopWaiting(Task task) {
		lineOf(task).waiting.remove(task);
	}

	/** Returns the task that holds the key for which this one waits. */
	static Task holderFor(Task task) {
		return requireNonNull(lineOf(task).holder);
	}

	/** For a task that has a key, and has joined. */
	private static Line lineOf(Task task) {
		return requireNonNull(requireNonNull(task.options().key()).line);
	}

	/** The tasks that share one key. */
	static final class Line {

		private final Object value;

		private final int hash;

		private final TaskList waiting = new TaskList();

		/** Holds the key from when it could start until it ends. */
		private @Nullable Task holder;

		/** Also counts tasks that wait for a commit or for a place. */
		private int members;

		private Line(Object value, int hash) {
			this.value = value;
			this.hash = hash;
		}

	}

}
