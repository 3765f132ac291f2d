package io.github.governedpool.internal.pool;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.stream.Stream;

import com.google.common.primitives.Longs;
import io.github.governedpool.RejectionReason;
import io.github.governedpool.internal.config.PoolSettings;
import io.github.governedpool.internal.config.RejectionAction;
import io.github.governedpool.internal.pacing.WakingLock;
import io.github.governedpool.internal.stats.Outcome;
import io.github.governedpool.internal.stats.RejectionCounts;
import org.jspecify.annotations.Nullable;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

/**
 * Gives a new task a place, or applies the rejection policy.
 * <p>
 * Submitters under the {@code wait} policy, and tasks from the store, stand in line.
 * Whoever frees a place admits the first that may have it before releasing the lock, so a
 * newcomer cannot take it, and a waiter that wakes has only to look at its task: it was
 * admitted or it was not. Each kind has its own line, so one at its limit holds up no
 * other.
 */
final class Admission {

	/**
	 * A line is searched under the lock, and thousands of virtual threads may be in it.
	 */
	private static final int SEARCHED_WAITERS = 200;

	/** The pool's lock, which every caller holds and a waiting submitter gives up. */
	private final WakingLock lock;

	private final Dispatcher dispatcher;

	private final RejectionCounts rejections;

	/** Holds no empty line. */
	private final Map<Kind, Deque<Waiter>> lines = new HashMap<>();

	private boolean closed;

	Admission(WakingLock lock, Dispatcher dispatcher, RejectionCounts rejections) {
		this.lock = lock;
		this.dispatcher = dispatcher;
		this.rejections = rejections;
	}

	/**
	 * Returns null if every task has its place, or else what is left to do outside the
	 * lock.
	 */
	@Nullable RejectionDecision admit(Task task) {
		dispatcher.arrived(task);
		if (dispatcher.settings().threads() == PoolSettings.Threads.CALLER && startsOnCaller(task)) {
			// It runs as under caller-runs, but no rejection is counted.
			return new RejectionDecision(task, RejectionReason.FULL, RejectionAction.CALLER_RUNS, dispatcher.settings(),
					0, 0, false, null);
		}
		RejectionReason reason = tryAdmit(task);
		return (reason != null) ? applyPolicy(task, reason) : null;
	}

	/** Takes the task's key, unless the task must be refused or must wait. */
	private boolean startsOnCaller(Task task) {
		return whyClosedTo(task.kind) == null && !task.isHeld() && !task.isKeptOffCaller() && OrderingKeys.isFree(task)
				&& OrderingKeys.takeOrWait(task);
	}

	private @Nullable RejectionReason tryAdmit(Task task) {
		RejectionReason reason = whyClosedTo(task.kind);
		if (reason != null) {
			return reason;
		}
		return hasTooManyCallbacks(task.kind) ? RejectionReason.KIND_LIMIT : dispatcher.admit(task);
	}

	/** This is what bounds the queue of a {@link CallbackExecutor}. */
	private boolean hasTooManyCallbacks(Kind kind) {
		return kind.withCallbacks.get() > dispatcher.settings().queueCapacity() + dispatcher.settings().maxSize();
	}

	private @Nullable RejectionDecision applyPolicy(Task task, RejectionReason reason) {
		RejectionAction action = RejectionDecision.actionForNew(task, dispatcher.settings(), reason);
		return switch (action) {
			case WAIT -> waitInLine(task, reason);
			case DISCARD_OLDEST -> replaceOldest(task, reason);
			case DISCARD -> discard(task, reason);
			case CALLER_RUNS -> count(task, reason, action);
			default -> reject(task, reason, action);
		};
	}

	/**
	 * Rejects a durable task if there is no place for it now, and otherwise leaves it
	 * new.
	 */
	boolean rejectIfFull(Task task) {
		Kind kind = task.kind.current();
		boolean hasRoom = room(kind, TaskOptions.NONE, 1) > 0;
		RejectionReason reason = whyClosedTo(kind);
		if (hasRoom && reason == null) {
			return false;
		}
		dispatcher.arrived(task);
		reject(task, (reason != null) ? reason : dispatcher.whyNoRoom(kind), RejectionAction.STORE);
		return true;
	}

	/**
	 * Returns how many more tasks of a kind fit, if they may fill this part of the queue.
	 * For a kind that is cut off, that is one when a probe is due, and otherwise none.
	 */
	int room(Kind kind, TaskOptions options, double ofQueue) {
		int room = dispatcher.room(kind, options, (int) (dispatcher.settings().queueCapacity() * ofQueue));
		if (kind.load.isCutOff()) {
			return (dispatcher.refuses(kind) || waiting(kind) > 0) ? 0 : 1;
		}
		return room - waiting(kind);
	}

	private @Nullable RejectionDecision waitInLine(Task task, RejectionReason reason) {
		Condition turn = lock.newCondition();
		Waiter waiter = new Waiter(task, turn, reason);
		lineOf(task).add(waiter);
		// The attempt may have given slots to older tasks, whose workers must be woken
		// first.
		advance();
		lock.wakeNow();
		boolean expired = awaitTurn(task, turn);
		if (task.state != Task.State.NEW) {
			return null;
		}
		leaveLine(waiter);
		return reject(task, requireNonNullElse(whyClosedTo(task.kind), expired ? RejectionReason.EXPIRED : reason),
				RejectionAction.ABORT);
	}

	/** Returns whether the queue-timeout passed meanwhile. */
	private boolean awaitTurn(Task task, Condition turn) {
		long timeout = dispatcher.settings().queueTimeout().toNanos();
		long untilExpiry = (timeout > 0 && task.completion.mayBeDropped() && !task.isHeld()) ? timeout : Long.MAX_VALUE;
		try {
			long tasksRun;
			do {
				tasksRun = dispatcher.tasksRun();
				long limit = Longs.min(TimeUnit.NANOSECONDS.convert(dispatcher.settings().rejectionWait()),
						task.completion.patienceNanos(), untilExpiry);
				long left = limit;
				while (mustWait(task) && left > 0) {
					left = turn.awaitNanos(left);
				}
				untilExpiry -= limit - left;
			}
			while (mustWait(task) && untilExpiry > 0 && dispatcher.settings().waitsWhileTasksEnd()
					&& dispatcher.tasksRun() > tasksRun);
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
		}
		return untilExpiry <= 0;
	}

	private boolean mustWait(Task task) {
		return task.state == Task.State.NEW && whyClosedTo(task.kind) == null;
	}

	/** Puts a durable task in line, with no submitter waiting beside it. */
	void joinLine(Task task) {
		dispatcher.arrived(task);
		lineOf(task).add(new Waiter(task, null, RejectionReason.FULL));
		dismissClosedLines();
	}

	int waiting(Kind kind) {
		return lines.containsKey(kind) ? lines.get(kind).size() : 0;
	}

	boolean hasWaiters() {
		return !lines.isEmpty();
	}

	/** Restores the invariant that nothing waits for something that is free. */
	void advance() {
		dispatcher.dispatch();
		admitWaiting();
		dispatcher.wakeWorker();
	}

	/** Gives free places to those who wait, longest first. */
	void admitWaiting() {
		boolean admitted = true;
		while (admitted && !lines.isEmpty()) {
			admitted = false;
			for (Waiter first : lines.values()
				.stream()
				.flatMap(Admission::candidates)
				.sorted((one, other) -> Long.signum(one.task.since - other.task.since))
				.toList()) {
				dispatcher.dispatch();
				if (tryAdmit(first.task) == null) {
					wake(first);
					if (first.task.kind.load.isCutOff()) {
						// That was the probe.
						dismissClosedLines();
					}
					admitted = true;
					break;
				}
			}
		}
	}

	/** The first in line, and if its key is taken, the next whose key is free. */
	private static Stream<Waiter> candidates(Deque<Waiter> line) {
		Waiter first = line.getFirst();
		return OrderingKeys.isFree(first.task) ? Stream.of(first) : Stream.concat(Stream.of(first),
				line.stream().limit(SEARCHED_WAITERS).filter((waiter) -> OrderingKeys.isFree(waiter.task)).limit(1));
	}

	private void wake(Waiter admitted) {
		leaveLine(admitted);
		if (admitted.turn != null) {
			rejections.add(admitted.reason, RejectionAction.WAIT);
			admitted.turn.signal();
		}
	}

	/** Sends away those who wait for a pool that has closed or a kind that is stopped. */
	void dismissClosedLines() {
		for (Kind kind : List.copyOf(lines.keySet())) {
			if (whyClosedTo(kind) != null) {
				requireNonNull(lines.remove(kind)).forEach(Waiter::dismiss);
			}
		}
	}

	private Deque<Waiter> lineOf(Task task) {
		return lines.computeIfAbsent(task.kind, (kind) -> new ArrayDeque<>());
	}

	private void leaveLine(Waiter waiter) {
		lines.computeIfPresent(waiter.task.kind, (kind, line) -> (line.remove(waiter) && line.isEmpty()) ? null : line);
	}

	/** A kind at its own limit makes room among its own tasks. */
	private RejectionDecision replaceOldest(Task task, RejectionReason reason) {
		Optional<Task> oldest = dispatcher.queue()
			.all()
			.filter((queued) -> queued.completion.mayBeDropped()
					&& (reason == RejectionReason.FULL || queued.kind == task.kind))
			.findFirst();
		if (oldest.isEmpty() || hasTooManyCallbacks(task.kind)) {
			return discard(task, reason);
		}
		RejectionDecision decision = reject(oldest.get(), reason,
				RejectionDecision.actionOf(oldest.get(), RejectionAction.DISCARD_OLDEST));
		dispatcher.enqueue(task);
		return decision;
	}

	private RejectionDecision discard(Task task, RejectionReason reason) {
		return reject(task, reason, task.completion.mayBeDropped() ? RejectionAction.DISCARD : RejectionAction.ABORT);
	}

	/** Ends a task that has not started as rejected. */
	RejectionDecision reject(Task task, RejectionReason reason, RejectionAction action) {
		RejectionDecision decision = count(task, reason, action);
		if (task.state != Task.State.NEW) {
			task.completion.returned();
		}
		task.details().rejection = decision;
		dispatcher.withdraw(task, Outcome.REJECTED);
		return decision;
	}

	private RejectionDecision count(Task task, RejectionReason reason, RejectionAction action) {
		rejections.add(reason, action);
		return new RejectionDecision(task, reason, action, dispatcher.settings(), dispatcher.slots(),
				dispatcher.queued(), rejections.isStorm(),
				(reason == RejectionReason.KIND_LIMIT) ? whoHasTheRoom(task.kind) : null);
	}

	/** Returns the other kind with the most room reserved and unused, if there is one. */
	private @Nullable Kind whoHasTheRoom(Kind rejected) {
		if (rejected.load.isAtItsLimit()) {
			return null;
		}
		Kind holder = null;
		double most = 0;
		for (Kind kind : dispatcher.kinds()) {
			if (kind != rejected && kind.load.unusedReserve() > most) {
				holder = kind;
				most = kind.load.unusedReserve();
			}
		}
		return holder;
	}

	/** Returns why no task of a kind would be taken, however much room there was. */
	@Nullable RejectionReason whyClosedTo(Kind kind) {
		if (closed) {
			return RejectionReason.SHUTDOWN;
		}
		if (kind.load.limits().paused()) {
			return RejectionReason.PAUSED;
		}
		return dispatcher.refuses(kind) ? RejectionReason.CUT_OFF : null;
	}

	void setClosed(boolean value) {
		closed = value;
		dismissClosedLines();
	}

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
				task.completion.returned();
			}
		}

	}

}
