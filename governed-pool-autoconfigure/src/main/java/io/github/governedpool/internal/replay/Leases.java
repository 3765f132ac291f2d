package io.github.governedpool.internal.replay;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

import com.google.common.collect.Maps;
import io.github.governedpool.store.StoredTask;
import io.github.governedpool.store.TaskStore;
import org.jspecify.annotations.Nullable;

/**
 * The jobs that this instance has in hand, from their start until the store knows how
 * they ended. Any thread may add or end a job; only the keeper's talks to the store.
 * <p>
 * A job leaves {@code held} only after the store has recorded its ending. So an outage
 * loses no ending, and a row that this instance claims again after its own lease ran out
 * is recognised and not run twice.
 */
final class Leases {

	private static final int BATCH = 1000;

	/**
	 * Tells this instance's leases from every other's, and from those of its earlier
	 * runs.
	 */
	final String owner = UUID.randomUUID().toString();

	private final Map<String, Job> held = new ConcurrentHashMap<>();

	private final Queue<Job> ended = new ConcurrentLinkedQueue<>();

	private final AtomicInteger unsettled = new AtomicInteger();

	private final TaskStore store;

	private final ReplaySettings settings;

	private final Census census;

	Leases(TaskStore store, ReplaySettings settings, Census census) {
		this.store = store;
		this.settings = settings;
		this.census = census;
	}

	/** Returns when a lease that is asked for now will have run out at the earliest. */
	long expiryFromNow() {
		return System.nanoTime() + settings.lease().toNanos();
	}

	/**
	 * Returns false if the task is already in hand, in which case that job has the new
	 * lease.
	 */
	boolean hold(Job job) {
		Job earlier = held.putIfAbsent(job.row.id(), job);
		if (earlier != null) {
			earlier.leasedUntil = job.leasedUntil;
		}
		return earlier == null;
	}

	void forget(Job job) {
		held.remove(job.row.id());
	}

	/** Returns how many endings now wait to be recorded. */
	int ended(Job job) {
		if (job.succeeded() && !job.isStored()) {
			forget(job);
			return 0;
		}
		ended.add(job);
		return unsettled.incrementAndGet();
	}

	/** Whether so many endings are unrecorded that the store must be failing. */
	boolean isSwamped() {
		return unsettled() >= 10 * BATCH;
	}

	int unsettled() {
		return unsettled.get();
	}

	/**
	 * Records one batch of endings. If the store fails they stay, and recording them
	 * twice does no harm.
	 */
	void settle() {
		List<Job> batch = ended.stream().limit(BATCH).toList();
		List<String> done = batch.stream().filter(Job::succeeded).map((job) -> job.row.id()).toList();
		Map<Job, TaskStore.Placement> unfinished = Maps.toMap(batch.stream().filter((job) -> !job.succeeded()).toList(),
				(job) -> job.next(settings));
		List<TaskStore.Placement> released = List.copyOf(Maps.filterKeys(unfinished, Job::isStored).values());
		List<TaskStore.Placement> added = List.copyOf(Maps.filterKeys(unfinished, (job) -> !job.isStored()).values());
		if (!done.isEmpty()) {
			census.removed(store.complete(done, owner));
		}
		if (!released.isEmpty()) {
			store.release(released, owner);
		}
		batch.forEach((job) -> ended.remove());
		boolean written = false;
		try {
			if (!added.isEmpty()) {
				// These were accepted long ago, so the limit on the store's size does not
				// apply.
				store.add(added);
				census.record(Census.Event.WRITTEN, added.size());
			}
			written = true;
		}
		finally {
			for (Job job : batch) {
				close(job, unfinished.get(job), written || job.isStored());
			}
		}
	}

	/**
	 * A row that could not be written goes to the back, where it holds up no other
	 * ending.
	 */
	private void close(Job job, TaskStore.@Nullable Placement next, boolean recorded) {
		if (!recorded) {
			ended.add(job);
			return;
		}
		forget(job);
		unsettled.decrementAndGet();
		if (next != null) {
			announce(job, next);
		}
	}

	private void announce(Job job, TaskStore.Placement next) {
		if (next.task().state() == StoredTask.State.DEAD) {
			census.died(next.task());
		}
		else if (next.task().attempts() == job.row.attempts()) {
			job.feed.hasBacklog = true;
		}
		else {
			census.record(Census.Event.RETRIED, 1);
			long at = System.nanoTime() + next.delay().toNanos();
			if (job.feed.retryAt == null || at - job.feed.retryAt < 0) {
				job.feed.retryAt = at;
			}
		}
	}

	/** Renews the leases that are a third gone. A task that is quick never needs it. */
	void renew() {
		long expiry = expiryFromNow();
		Map<String, Job> aging = new HashMap<>(Maps.filterValues(held,
				(job) -> job.isStored() && expiry - job.leasedUntil > settings.lease().toNanos() / 3));
		if (aging.isEmpty()) {
			return;
		}
		Set<String> kept = store.renew(aging.keySet(), owner, settings.lease());
		aging.forEach((id, job) -> {
			if (!kept.contains(id) && job.loseLease()) {
				census.record(Census.Event.LEASE_LOST, 1);
			}
			job.leasedUntil = expiry;
		});
	}

	/**
	 * Ends every job that would otherwise be lost or left leased. One that is stored and
	 * still running keeps its lease until that runs out.
	 */
	void returnAll() {
		held.values().stream().filter((job) -> !job.isStored() || !job.hasStarted()).forEach(Job::returned);
	}

	long unwritten() {
		return ended.stream().filter((job) -> !job.isStored()).count();
	}

}
