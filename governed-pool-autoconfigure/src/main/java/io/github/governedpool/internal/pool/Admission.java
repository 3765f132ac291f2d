package io.github.governedpool.internal.pool;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;

import io.github.governedpool.RejectionReason;
import org.jspecify.annotations.Nullable;

import static java.util.Objects.requireNonNull;

/**
 * A pool's front door: gives a new task a place, or applies the rejection policy. Guarded
 * by the pool's lock.
 * <p>
 * Submitters under the {@code wait} policy, and tasks from the store, stand in line.
 * Whoever frees a place admits the first of them before releasing the lock, so a newcomer
 * cannot take it, and a waiter that wakes has only to look at its task: it was admitted
 * or it was not.
 */
final class Admission {

	private final Lock lock;

	private final Scheduler scheduler;

	private final Workers workers;

	private final Rejections rejections;

	/**
	 * Each with the condition on which its submitter waits, or null for a task from the
	 * store.
	 */
	private final Map<Task, @Nullable Condition> waiting = new LinkedHashMap<>();

	private volatile boolean closed;

	Admission(Lock lock, Scheduler scheduler, Workers workers, Rejections rejections) {
		this.lock = lock;
		this.scheduler = scheduler;
		this.workers = workers;
		this.rejections = rejections;
	}

	/**
	 * Returns null if every task has its place, or else what remains to be done outside
	 * the lock.
	 */
	@Nullable Refusal admit(Task task, PoolSettings settings) {
		if (!closed && scheduler.admit(task)) {
			return null;
		}
		return refuse(task, settings);
	}

	/** Applies the policy to a new task for which there is no place. */
	@Nullable Refusal refuse(Task task, PoolSettings settings) {
		RejectionReason reason = reason();
		return switch (Refusal.choose(task, settings, reason)) {
			case WAIT -> waitInLine(task, settings);
			case DISCARD_OLDEST -> replaceOldest(task, settings);
			case DISCARD -> discard(task, reason, settings);
			case HANDLER -> reject(task, reason, Action.HANDLER, settings);
			case STORE -> reject(task, reason, Action.STORE, settings);
			case CALLER_RUNS -> count(task, reason, Action.CALLER_RUNS, settings);
			case ABORT, ABANDON -> reject(task, reason, Action.ABORT, settings);
		};
	}

	private RejectionReason reason() {
		if (closed) {
			return RejectionReason.SHUTDOWN;
		}
		return (workers.size() == 0 && scheduler.queued() == 0) ? RejectionReason.NO_THREAD : RejectionReason.FULL;
	}

	private @Nullable Refusal waitInLine(Task task, PoolSettings settings) {
		Condition turn = lock.newCondition();
		waiting.put(task, turn);
		try {
			long left = TimeUnit.NANOSECONDS.convert(settings.rejectionWait());
			while (task.state == Task.State.NEW && !closed && left > 0) {
				left = turn.awaitNanos(left);
			}
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
		}
		waiting.remove(task);
		return (task.state == Task.State.NEW) ? reject(task, reason(), Action.ABORT, settings) : null;
	}

	/** Puts a task in custody in line, with nobody waiting beside it. */
	void joinLine(Task task) {
		if (closed) {
			requireNonNull(task.custody).returned();
		}
		else {
			waiting.put(task, null);
		}
	}

	int waiting() {
		return waiting.size();
	}

	/** Gives free places to those who wait, in their order. */
	void admitWaiting() {
		while (!waiting.isEmpty() && !closed) {
			Task first = waiting.keySet().iterator().next();
			if (!scheduler.admit(first)) {
				return;
			}
			Condition turn = waiting.remove(first);
			if (turn != null) {
				rejections.add(RejectionReason.FULL, Action.WAIT);
				turn.signal();
			}
		}
	}

	private Refusal replaceOldest(Task task, PoolSettings settings) {
		Optional<Task> oldest = scheduler.queuedTasks().filter((queued) -> !queued.hasForeignFuture()).findFirst();
		if (oldest.isEmpty()) {
			return discard(task, RejectionReason.FULL, settings);
		}
		Refusal refusal = reject(oldest.get(), RejectionReason.FULL, Action.DISCARD_OLDEST, settings);
		scheduler.enqueue(task);
		return refusal;
	}

	private Refusal discard(Task task, RejectionReason reason, PoolSettings settings) {
		return reject(task, reason, task.hasForeignFuture() ? Action.ABORT : Action.DISCARD, settings);
	}

	/** Ends a task that has not started as rejected. */
	Refusal reject(Task task, RejectionReason reason, Action action, PoolSettings settings) {
		Refusal refusal = count(task, reason, (task.custody != null) ? Action.STORE : action, settings);
		if (task.custody != null && task.state != Task.State.NEW) {
			task.custody.returned();
		}
		task.refusal = refusal;
		scheduler.withdraw(task, Outcome.REJECTED);
		return refusal;
	}

	private Refusal count(Task task, RejectionReason reason, Action action, PoolSettings settings) {
		rejections.add(reason, action);
		return new Refusal(task, reason, action, settings, scheduler.slots(), scheduler.queued());
	}

	void close() {
		closed = true;
		waiting.forEach((task, turn) -> {
			if (turn != null) {
				turn.signal();
			}
			else {
				requireNonNull(task.custody).returned();
			}
		});
		waiting.clear();
	}

	/** May be read without the lock. */
	boolean isClosed() {
		return closed;
	}

}
