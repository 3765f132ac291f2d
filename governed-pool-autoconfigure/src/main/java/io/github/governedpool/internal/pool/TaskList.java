package io.github.governedpool.internal.pool;

import java.util.Iterator;
import java.util.Objects;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

/**
 * Tasks in order of arrival, linked through their own fields: no allocation, and removal
 * from the middle in constant time.
 */
final class TaskList implements Iterable<Task> {

	private @Nullable Task first;

	private @Nullable Task last;

	private int size;

	int size() {
		return size;
	}

	boolean isEmpty() {
		return size == 0;
	}

	@Nullable Task first() {
		return first;
	}

	void add(Task task) {
		task.previous = last;
		if (last == null) {
			first = task;
		}
		else {
			last.next = task;
		}
		last = task;
		size++;
	}

	/** Removes a task that is in this list. */
	void remove(Task task) {
		if (task.previous == null) {
			first = task.next;
		}
		else {
			task.previous.next = task.next;
		}
		if (task.next == null) {
			last = task.previous;
		}
		else {
			task.next.previous = task.previous;
		}
		task.previous = null;
		task.next = null;
		size--;
	}

	@Override
	public Iterator<Task> iterator() {
		return Stream.iterate(first, Objects::nonNull, (task) -> task.next).iterator();
	}

}
