package io.github.governedpool.internal.replay;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

import io.github.governedpool.PoolAlert;
import io.github.governedpool.store.StoredTask;
import io.github.governedpool.store.TaskStore;
import io.github.governedpool.store.TaskStoreException;
import org.jspecify.annotations.Nullable;

/**
 * What is known of the store's contents, and what this instance has done to them.
 * Counting a large table is slow, so it is done now and then, and this instance's own
 * additions and removals are tracked in between. Thread-safe.
 */
public final class Census {

	private static final long MIN_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);

	/** Counting may take one part in this many of the time. */
	private static final int DUTY = 50;

	private final LongAdder[] events = Stream.generate(LongAdder::new)
		.limit(Event.values().length)
		.toArray(LongAdder[]::new);

	private final AtomicLong netAdded = new AtomicLong();

	private final Reporter alerts;

	private volatile Count last = new Count(List.of(), 0, false, System.nanoTime());

	private volatile @Nullable String trouble;

	Census(Reporter alerts) {
		this.alerts = alerts;
	}

	/** Returns the last count. */
	public List<TaskStore.Group> groups() {
		return last.groups();
	}

	public long total(Event event) {
		return events[event.ordinal()].sum();
	}

	/** Returns what is wrong with the store, if the last attempt to use it failed. */
	public @Nullable String trouble() {
		return trouble;
	}

	boolean isCountDue() {
		return System.nanoTime() - last.nextAt() >= 0;
	}

	List<TaskStore.Group> count(TaskStore store) {
		long start = System.nanoTime();
		long addedBefore = netAdded.get();
		long writtenBefore = total(Event.WRITTEN);

		List<TaskStore.Group> groups = store.summary();
		long end = System.nanoTime();
		last = new Count(groups, groups.stream().mapToLong(TaskStore.Group::total).sum() - addedBefore,
				total(Event.WRITTEN) != writtenBefore,

				end + Math.max(MIN_INTERVAL_NANOS, (end - start) * DUTY));
		return groups;
	}

	long estimatedSize() {
		return last.offset() + netAdded.get();
	}

	/** Rows that were written while the table was counted may have been counted twice. */
	boolean mayBeOverestimated() {
		return last.overlappedWrites();
	}

	void record(Event event, long count) {
		events[event.ordinal()].add(count);
		if (event == Event.WRITTEN) {
			netAdded.addAndGet(count);
		}
	}

	void removed(int count) {
		netAdded.addAndGet(-count);
	}

	void died(StoredTask task) {
		record(Event.DIED, 1);
		alerts.report(task.pool(), PoolAlert.Type.DEAD_TASK, "Task " + task + " is dead after " + task.attempts()
				+ " attempts: " + task.lastError() + ". Retry or delete it at /actuator/governedtasks");
	}

	void troubled(Throwable failure) {
		String message = (failure instanceof TaskStoreException)
				? String.valueOf(failure.getMessage()).replaceAll("\\s+", " ")
				: "The task store failed: " + Rows.describe(failure);
		trouble = message;
		alerts.report("", PoolAlert.Type.STORE_TROUBLE, message);
	}

	void healthy() {
		trouble = null;
	}

	/** Where alerts go. */
	@FunctionalInterface
	public interface Reporter {

		void report(String pool, PoolAlert.Type type, String message);

	}

	/** What this instance counts. */
	public enum Event {

		/** A task was written. */
		WRITTEN,

		/** A submitter was told that its task could not be written. */
		REFUSED,

		/** A task was claimed from the store. */
		REPLAYED,

		/** A task failed, and will be tried again. */
		RETRIED,

		/** A task failed for the last time. */
		DIED,

		/**
		 * A lease ran out and another instance took the task, which may therefore run
		 * twice.
		 */
		LEASE_LOST

	}

	private record Count(List<TaskStore.Group> groups, long offset, boolean overlappedWrites, long nextAt) {
	}

}
