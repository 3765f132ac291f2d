package io.github.governedpool.internal.pool;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.Stream;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.governedpool.RejectionReason;
import io.github.governedpool.internal.config.RejectionAction;
import io.github.governedpool.internal.isolation.Limiter;
import io.github.governedpool.internal.stats.Outcome;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

/**
 * What the watchdog does for one pool: enforces the timeouts, looks for waits that would
 * never end, and tells the limiter the time. Whatever follows in the user's code is left
 * to helper threads.
 */
final class Sweeper {

	private static final Logger logger = LoggerFactory.getLogger(Sweeper.class);

	/**
	 * A task that is still running this long after its timeout has ignored the interrupt.
	 */
	private static final long STUCK_NANOS = TimeUnit.SECONDS.toNanos(1);

	/** The most queued tasks that one tick checks for a cancelled future. */
	private static final int MAX_PURGE = 10_000;

	private static final int MAX_PURGE_FOR_ROOM = 16;

	private final PoolState pool;

	@GuardedBy("pool.lock")
	private long tickedAt;

	@GuardedBy("pool.lock")
	private long sweptAt;

	Sweeper(PoolState pool) {
		this.pool = pool;
		this.tickedAt = pool.now();
		this.sweptAt = tickedAt;
	}

	/**
	 * Also tries again whatever failed for want of a thread.
	 * @return whether the next sweep should come soon
	 */
	boolean sweep() {
		boolean soon;
		pool.acquire();
		try {
			long now = pool.now();
			if (pool.hasTimeouts) {
				expireQueued(now);
				timeOutRunning(now);
			}
			tickLimiter(now);
			if (now - tickedAt >= Limiter.TICK_NANOS) {
				tick(now);
			}
			pool.advance();
			soon = pool.hasTimeouts || pool.wantedTicks;
			pool.wantedTicks = pool.dispatcher.wantsFrequentTicks();
		}
		finally {
			pool.lock.unlock();
		}
		pool.runner.tick(pool.now());
		return soon;
	}

	/** As with a pause, a kind that becomes cut off loses its queued tasks. */
	@GuardedBy("pool.lock")
	private void tickLimiter(long now) {
		List<Kind> cutOff = pool.dispatcher.tick((now - sweptAt) / 1e9);
		sweptAt = now;
		if (!cutOff.isEmpty()) {
			pool.closeInbox();
			pool.reviewKinds();
			pool.rejectQueued(pool.dispatcher.queue().oldestFirst().filter((task) -> cutOff.contains(task.kind)),
					RejectionReason.CUT_OFF);
			pool.admission.dismissClosedLines();
		}
	}

	@GuardedBy("pool.lock")
	private void tick(long now) {
		if (pool.dispatcher.queued() > 0) {
			if (pool.hasForeignFutures) {
				purge(MAX_PURGE, Sweeper::isAbandoned);
			}
			failTasksAwaitedBeforeCommit();
			if (pool.dispatcher.slots() < pool.settings.maxSize()) {
				for (Task child : pool.workers.awaitedChildren()) {
					pool.dispatcher.startOutOfTurn(child);
				}
			}
		}
		if (pool.dispatcher.isWaitingForCallbacks()) {
			rejectTaskAwaitedInVain(now);
		}
		Admission admission = pool.admission;
		Kind retired = pool.kinds.replaceIdle(now, (kind) -> kind.load.isIdle() && admission.waiting(kind) == 0)
			.orElse(null);
		if (retired != null) {
			pool.dispatcher.unregister(retired);
			pool.retired.add(retired.ledger);
		}
		pool.rejections.tick();
		pool.reviewKinds();
		tickedAt = now;
	}

	/**
	 * Looks among the oldest tasks of a full queue, which are the likeliest to have been
	 * given up.
	 */
	void makeRoom() {
		purge(MAX_PURGE_FOR_ROOM, Sweeper::isAbandoned);
	}

	/** As on the JDK's executor, that includes any cancelled future, whatever it runs. */
	void purgeAll() {
		purge(Integer.MAX_VALUE, (task) -> isAbandoned(task) || (task.completion instanceof Completion.ForeignFuture
				&& task.work instanceof Future<?> future && future.isCancelled()));
	}

	private static boolean isAbandoned(Task task) {
		return task.completion.isAbandoned();
	}

	/** Removes the tasks whose futures were cancelled without the pool being told. */
	private void purge(int limit, Predicate<Task> unwanted) {
		pool.acquire();
		try {
			for (Task task : pool.dispatcher.queue().all().limit(limit).filter(unwanted).toList()) {
				pool.cancelQueued(task);
				pool.runner.completeLater(task, () -> pool.runner.complete(task));
			}
			pool.advance();
		}
		finally {
			pool.lock.unlock();
		}
	}

	/**
	 * Does at once what a tick would, for a worker that says which task it will wait for.
	 * It cannot run that task, so the pool grows. If it is in a callback, and the task
	 * was admitted to run on its own thread, the task is rejected, unless the policy is
	 * to wait for another thread.
	 */
	void beforeWorkerWaits(Worker waiter, Task task) {
		pool.acquire();
		try {
			pool.dispatcher.startOutOfTurn(task);
			if (waiter.isInCallback() && task.state == Task.State.READY && pool.dispatcher.isWaitingForCallbacks()) {
				if (pool.settings.action() == RejectionAction.WAIT) {
					waiter.awaited = task;
				}
				else {
					pool.rejectQueued(task, RejectionReason.FULL);
				}
			}
			pool.advance();
		}
		finally {
			pool.lock.unlock();
		}
	}

	/**
	 * A task may have been admitted to run on the thread of a callback that waits for it.
	 */
	@GuardedBy("pool.lock")
	private void rejectTaskAwaitedInVain(long now) {
		long patience = TimeUnit.NANOSECONDS.convert(pool.settings.rejectionWait());
		Task awaited = pool.workers
			.awaitedInVain(pool.dispatcher.ready().toList(), (task) -> now - task.since >= patience)
			.orElse(null);
		if (awaited != null) {
			pool.rejectQueued(awaited, RejectionReason.FULL);
		}
	}

	/** A transaction that waits for a task which waits for its commit would hang. */
	@GuardedBy("pool.lock")
	private void failTasksAwaitedBeforeCommit() {
		for (Task task : pool.dispatcher.queue().held().filter(Sweeper::isAwaitedByItsTransaction).toList()) {
			pool.cancelQueued(task);
			pool.runner.completeLater(task,
					() -> task.completion.complete(Outcome.FAILED, awaitedBeforeCommit(pool.settings.name())));
		}
	}

	static IllegalStateException awaitedBeforeCommit(String pool) {
		return new IllegalStateException("Pool '" + pool
				+ "' holds this task until the transaction commits, so waiting for it inside that transaction would never end");
	}

	private static boolean isAwaitedByItsTransaction(Task held) {
		Object blocker = LockSupport.getBlocker(requireNonNull(held.details().heldBy));
		return blocker != null && held.completion.isAwaitedWith(blocker);
	}

	@GuardedBy("pool.lock")
	private void expireQueued(long now) {
		long limit = pool.settings.queueTimeout().toNanos();
		if (limit > 0) {
			Predicate<Task> expired = (task) -> now - task.since >= limit;
			pool.rejectQueued(Stream.concat(pool.dispatcher.ready().filter(expired),
					pool.dispatcher.queue().oldestFirst().takeWhile(expired)), RejectionReason.EXPIRED);
		}
	}

	@GuardedBy("pool.lock")
	private void timeOutRunning(long now) {
		for (Task task : pool.workers.runningTasks()
			.stream()
			.filter((running) -> !running.details().interrupted && overrun(running, now) > 0)
			.toList()) {
			Task.Details details = task.details();
			boolean seenBefore = details.overran;
			if (!seenBefore) {
				timeOut(task);
			}
			// Work that completes its own future would do so with its answer to the
			// interrupt, so a helper gets until the next sweep to fail it with the
			// timeout.
			if (seenBefore || !task.completion.completesItself()) {
				details.interrupted = true;
				requireNonNull(details.runner).interrupt();
			}
		}
	}

	private void timeOut(Task task) {
		long millis = runTimeout(task).toMillis();
		Task.Details details = task.details();
		details.overran = true;
		details.forcedOutcome = requireNonNullElse(details.forcedOutcome, Outcome.TIMED_OUT);
		pool.runner.completeLater(task, () -> {
			logger.warn("Task '{}' ran for longer than {} ms in pool '{}', and was interrupted", task.kind.name(),
					millis, pool.settings.name());
			pool.runner.complete(task);
		});
	}

	/** Whether a running task has ignored its timeout's interrupt. */
	boolean isStuck(Task task, long now) {
		return task.details().overran && overrun(task, now) >= STUCK_NANOS;
	}

	private long overrun(Task task, long now) {
		long limit = runTimeout(task).toNanos();
		return (limit > 0) ? now - task.since - limit : Long.MIN_VALUE;
	}

	private Duration runTimeout(Task task) {
		return requireNonNullElse(task.kind.load.limits().runTimeout(), pool.settings.runTimeout());
	}

}
