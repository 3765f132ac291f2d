package io.github.governedpool.internal.pool;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;

import io.github.governedpool.RejectionReason;
import org.jspecify.annotations.Nullable;

import static java.util.Objects.requireNonNull;

/**
 * A pool's front door: gives a new task a place, or applies the rejection policy. Guarded
 * by the pool's lock.
 * <p>
 * Submitters under the {@code wait} policy, and tasks from the store, stand in line.
 * Whoever frees a place admits the first that may have it before releasing the lock, so a
 * newcomer cannot take it, and a waiter that wakes has only to look at its task: it was
 * admitted or it was not. Each kind has its own line, so one at its limit holds up no
 * other.
 */
final class Admission {

	private final PoolState pool;

	private final Scheduler scheduler;

	private final Rejections rejections;

	/** Holds no empty line. */
	private final Map<Lane, Deque<Waiter>> lines = new HashMap<>();

	private volatile boolean closed;

	Admission(PoolState pool, Scheduler scheduler, Rejections rejections) {
		this.pool = pool;
		this.scheduler = scheduler;
		this.rejections = rejections;
	}

	/**
	 * Returns null if every task has its place, or else what remains to be done outside
	 * the lock.
	 */
	@Nullable Refusal admit(Task task) {
		scheduler.isolation().arrived(task.kind.lane);
		RejectionReason reason = tryAdmit(task);
		return (reason != null) ? refuse(task, reason) : null;
	}

	private @Nullable RejectionReason tryAdmit(Task task) {
		if (closed) {
			return RejectionReason.SHUTDOWN;
		}
		return pool.isSwampedByAftermath(task.kind) ? RejectionReason.KIND_LIMIT : scheduler.admit(task);
	}

	/** Applies the policy to a new task for which there is no place. */
	@Nullable Refusal refuse(Task task, RejectionReason reason) {
		Action action = Refusal.forNew(task, pool.settings, reason);
		return switch (action) {
			case WAIT -> waitInLine(task, reason);
			case DISCARD_OLDEST -> replaceOldest(task, reason);
			case DISCARD -> discard(task, reason);
			case CALLER_RUNS -> count(task, reason, action);
			default -> reject(task, reason, action);
		};
	}

	private @Nullable Refusal waitInLine(Task task, RejectionReason reason) {
		Condition turn = pool.lock.newCondition();
		Waiter waiter = new Waiter(task, turn, reason);
		lineOf(task).add(waiter);
		// The attempt may have given slots to older tasks, and their workers must be
		// woken before this thread sleeps.
		pool.advance();
		try {
			long left = TimeUnit.NANOSECONDS.convert(pool.settings.rejectionWait());
			while (task.state == Task.State.NEW && whyClosedTo(task.kind.lane).isEmpty() && left > 0) {
				left = turn.awaitNanos(left);
			}
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
		}
		if (task.state != Task.State.NEW) {
			return null;
		}
		leaveLine(waiter);
		return reject(task, whyClosedTo(task.kind.lane).orElse(reason), Action.ABORT);
	}

	/** Puts a task in custody in line, with nobody waiting beside it. */
	void joinLine(Task task) {
		scheduler.isolation().arrived(task.kind.lane);
		lineOf(task).add(new Waiter(task, null, RejectionReason.FULL));
		dismissHopeless();
	}

	int waiting(Lane lane) {
		return lines.containsKey(lane) ? lines.get(lane).size() : 0;
	}

	/** Gives free places to those who wait, longest first. */
	void admitWaiting() {
		boolean admitted = true;
		while (admitted && !lines.isEmpty()) {
			admitted = false;
			for (Waiter first : lines.values()
				.stream()
				.map(Deque::getFirst)
				.sorted((one, other) -> Long.signum(one.task.since - other.task.since))
				.toList()) {
				scheduler.dispatch();
				if (tryAdmit(first.task) == null) {
					welcome(first);
					admitted = true;
					break;
				}
			}
		}
	}

	private void welcome(Waiter waiter) {
		leaveLine(waiter);
		if (waiter.turn != null) {
			rejections.add(waiter.reason, Action.WAIT);
			waiter.turn.signal();
		}
	}

	/** Sends away those who wait for a pool that has closed or a kind that is paused. */
	void dismissHopeless() {
		for (Lane lane : List.copyOf(lines.keySet())) {
			if (whyClosedTo(lane).isPresent()) {
				requireNonNull(lines.remove(lane)).forEach(Waiter::dismiss);
			}
		}
	}

	private Deque<Waiter> lineOf(Task task) {
		return lines.computeIfAbsent(task.kind.lane, (lane) -> new ArrayDeque<>());
	}

	private void leaveLine(Waiter waiter) {
		lines.computeIfPresent(waiter.task.kind.lane,
				(lane, line) -> (line.remove(waiter) && line.isEmpty()) ? null : line);
	}

	/** A kind at its own limit makes room among its own tasks. */
	private Refusal replaceOldest(Task task, RejectionReason reason) {
		Optional<Task> oldest = scheduler.backlog()
			.oldestFirst()
			.filter((queued) -> !queued.hasForeignFuture()
					&& (reason == RejectionReason.FULL || queued.kind == task.kind))
			.findFirst();
		if (oldest.isEmpty() || pool.isSwampedByAftermath(task.kind)) {
			return discard(task, reason);
		}
		Refusal refusal = reject(oldest.get(), reason, Refusal.tasksOwn(oldest.get(), Action.DISCARD_OLDEST));
		scheduler.backlog().add(task);
		return refusal;
	}

	private Refusal discard(Task task, RejectionReason reason) {
		return reject(task, reason, task.hasForeignFuture() ? Action.ABORT : Action.DISCARD);
	}

	/** Rejects a task that was accepted, and has helpers tell its owner. */
	Refusal takeOut(Task task, RejectionReason reason) {
		Refusal refusal = reject(task, reason, Refusal.forQueued(task, pool.settings));
		pool.tellOwnerLater(refusal);
		return refusal;
	}

	/** Ends a task that has not started as rejected. */
	Refusal reject(Task task, RejectionReason reason, Action action) {
		Refusal refusal = count(task, reason, action);
		if (task.terms.custody() != null && task.state != Task.State.NEW) {
			task.terms.custody().returned();
		}
		task.refusal = refusal;
		scheduler.withdraw(task, Outcome.REJECTED);
		return refusal;
	}

	private Refusal count(Task task, RejectionReason reason, Action action) {
		rejections.add(reason, action);
		return new Refusal(task, reason, action, pool.settings, scheduler.slots(), scheduler.queued(),
				rejections.isStorm());
	}

	/** Returns why no task of a kind would be taken, however much room there was. */
	Optional<RejectionReason> whyClosedTo(Lane lane) {
		return closed ? Optional.of(RejectionReason.SHUTDOWN)
				: Optional.of(RejectionReason.PAUSED).filter((paused) -> lane.limits.paused());
	}

	void close() {
		closed = true;
		dismissHopeless();
	}

	/** May be read without the lock. */
	boolean isClosed() {
		return closed;
	}

	/**
	 * A task in line.
	 *
	 * @param turn where its submitter waits, or null for a task from the store
	 */
	private record Waiter(Task task, @Nullable Condition turn, RejectionReason reason) {

		void dismiss() {
			if (turn != null) {
				turn.signal();
			}
			else {
				requireNonNull(task.terms.custody()).returned();
			}
		}

	}

}
