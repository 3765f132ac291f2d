package io.github.governedpool.internal.pool;

import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.governedpool.internal.config.PoolSettings;
import io.github.governedpool.internal.context.WorkerContext;
import io.github.governedpool.internal.pacing.WorkerClock;
import org.jspecify.annotations.Nullable;

import static java.util.Objects.requireNonNull;

/**
 * What each of a pool's threads does: take a task, run it, and repeat until idle too
 * long.
 */
final class WorkerLoop {

	/**
	 * After a task this short, looking into the inbox would cost as much as the task did.
	 */
	private static final long SHORT_TASK_NANOS = 50_000;

	private final PoolState pool;

	private final Worker worker;

	private final Consumer<Task> completeFuture = this::completeFuture;

	private final WorkerClock clock;

	/** A task that has been counted, and whose future has yet to be completed. */
	private @Nullable Task ended;

	/** When the callbacks of its latest future began. */
	private long callbacksAt;

	private final WorkerContext context = new WorkerContext();

	/** Lent to one task after another, which saves each an allocation. */
	private Task.Details details;

	@SuppressWarnings("GuardedBy")
	private WorkerLoop(PoolState pool, Worker worker) {
		this.pool = pool;
		this.worker = worker;
		this.clock = pool.newWorkerClock(this::mayShareTime);
		this.details = Task.Details.forLending(worker.thread());
	}

	static void run(PoolState pool, Worker worker) {
		WorkerLoop loop = new WorkerLoop(pool, worker);
		pool.currentWorker.set(worker);
		try {
			while (loop.nextTask()) {
				loop.runTask();
			}
		}
		finally {
			pool.currentWorker.remove();
		}
	}

	/**
	 * A method of its own, so that an idle worker's stack holds nothing of its last task.
	 */
	private void runTask() {
		Task task = requireNonNull(worker.task);
		try {
			pool.runner.run(task, context, completeFuture);
		}
		catch (Throwable ex) {
			// Only the likes of an OutOfMemoryError get here. The slot must still come
			// back.
			worker.thread().getUncaughtExceptionHandler().uncaughtException(worker.thread(), ex);
		}
		finally {
			task.context.clearThread();
		}
	}

	/**
	 * Completes a future that has callbacks. It ends the task first, so that whoever is
	 * woken by its future finds the slot free and the task counted.
	 */
	private void completeFuture(Task task) {
		if (!task.completion.hasCallbacks()) {
			return;
		}
		clock.taskReturned();
		pool.lock.spinThenLock();
		try {
			callbacksAt = clock.endOfTask();
			Thread.interrupted();
			end(task, callbacksAt);
			pool.dispatcher.addInCallbacks(task, 1);
			pool.advanceIfUrgent();
		}
		finally {
			pool.lock.unlock();
		}
		pool.runner.complete(task);
	}

	/**
	 * Ends the current task and waits for the next. Returns false if the worker should
	 * exit.
	 */
	private boolean nextTask() {
		clock.taskReturned();
		pool.lock.spinThenLock();
		try {
			long now = clock.endOfTask();
			pool.pacer.awake(worker);
			boolean usedUp = endTask(now) && pool.settings.threads() != PoolSettings.Threads.POOLED;
			if (usedUp || !awaitTask(now)) {
				completeEndedWhileIdle();
				pool.workers.remove(worker);
				pool.advance();
				return false;
			}
			pool.advanceIfUrgent();
			return true;
		}
		finally {
			pool.lock.unlock();
			completeEnded();
		}
	}

	private void completeEnded() {
		Task task = ended;
		if (task != null) {
			ended = null;
			pool.runner.complete(task);
		}
	}

	/**
	 * Gives up the lock meanwhile, since whoever waits for the future may want it at
	 * once.
	 */
	@GuardedBy("pool.lock")
	private void completeEndedWhileIdle() {
		if (ended == null) {
			return;
		}
		pool.completing++;
		pool.advance();
		pool.lock.unlock();
		try {
			completeEnded();
		}
		finally {
			pool.lock.spinThenLock();
			pool.completing--;
		}
	}

	@GuardedBy("pool.lock")
	private boolean endTask(long now) {
		Task task = worker.task;
		if (task == null) {
			return false;
		}
		long busyUntil = now;
		if (task.state == Task.State.RUNNING) {
			end(task, now);
			ended = task.completion.isPending() ? task : null;
		}
		else {
			pool.dispatcher.addInCallbacks(task, -1);
			// Callbacks that kept no task waiting, as when they wake whoever joined a
			// batch, are no reason for a second worker.
			busyUntil = (pool.dispatcher.queued() > 0) ? now : callbacksAt;
		}
		worker.clearTask();
		pool.pacer.ran(worker, busyUntil - task.since);
		if (now - task.since > SHORT_TASK_NANOS) {
			pool.emptyInbox();
		}
		return true;
	}

	@GuardedBy("pool.lock")
	private void end(Task task, long now) {
		pool.dispatcher.end(task, now);
		Task.Details next = task.end(details);
		// Storing the same reference again would still cost the collector's write
		// barrier.
		if (next != details) {
			details = next;
		}
	}

	@GuardedBy("pool.lock")
	private boolean awaitTask(long idleSince) {
		for (long now = idleSince; !pool.dispatcher.hasSurplusWorker(); now = clock.read()) {
			Thread.interrupted();
			if (pool.hasPriorities) {
				pool.emptyInbox();
			}
			boolean givesWay = pool.pacer.shouldGiveWay(worker);
			if (!givesWay && findTask(now)) {
				return true;
			}
			long left = nanosLeft(now - idleSince);
			if (left <= 0) {
				return givesWay && findTask(now);
			}
			if (ended != null) {
				completeEndedWhileIdle();
			}
			else if (givesWay) {
				pool.pacer.standBy(worker, left);
			}
			else {
				pool.pacer.idle(worker, now, left);
			}
		}
		return false;
	}

	@GuardedBy("pool.lock")
	private boolean findTask(long now) {
		if (takeTask(now)) {
			return true;
		}
		pool.emptyInbox();
		pool.admission.admitWaiting();
		return takeTask(now);
	}

	@GuardedBy("pool.lock")
	private boolean takeTask(long now) {
		Task task = pool.dispatcher.take(now);
		if (task == null) {
			return false;
		}
		worker.task = task;
		pool.pacer.took(worker);
		clock.tookTask();
		task.start(details);
		if (pool.pastDeadline) {
			worker.thread().interrupt();
		}
		return true;
	}

	/**
	 * A priority or a key could put a task of another kind first, and a timeout needs
	 * each task's own start.
	 */
	@GuardedBy("pool.lock")
	private boolean mayShareTime() {
		Task task = requireNonNull(worker.task);
		return pool.dispatcher.hasOnly(task.kind) && task.isPlain() && !pool.hasPriorities && !pool.hasTimeouts;
	}

	/** Returns how much longer a worker may stay idle. */
	@GuardedBy("pool.lock")
	private long nanosLeft(long idleNanos) {
		PoolSettings settings = pool.settings;
		if (pool.admission.isClosed() || settings.threads() != PoolSettings.Threads.POOLED) {
			return 0;
		}
		boolean expires = settings.allowCoreThreadTimeout() || pool.workers.size() > settings.coreSize();
		return expires ? TimeUnit.NANOSECONDS.convert(settings.keepAlive()) - idleNanos : Long.MAX_VALUE;
	}

}
