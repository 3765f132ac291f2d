package io.github.governedpool.internal.pool;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

import static java.util.Objects.requireNonNull;

/** One thread of a pool. Its mutable fields are guarded by the pool's lock. */
final class Worker {

	private static final long BRISK_NANOS = 3_000;

	/** What a thread parks on while it waits for other tasks' results. */
	private static final Pattern AWAITING_RESULTS = Pattern
		.compile("java\\.util\\.concurrent\\.(CompletableFuture|FutureTask|CountDownLatch).*");

	final Thread thread;

	final Condition wakeUp;

	private final PoolState pool;

	private final Scheduler scheduler;

	private final Consumer<Task> completeFuture = this::completeFuture;

	/** Tasks that the current one has submitted to this pool, and which had to queue. */
	private final List<Task> children = new ArrayList<>();

	/** The task being run, or whose future's callbacks are. */
	@Nullable Task task;

	boolean summoned;

	/** Whether its last task was over in a moment. */
	private boolean brisk;

	Worker(PoolState pool, ThreadFactory threads) {
		this.pool = pool;
		this.scheduler = pool.scheduler;
		this.wakeUp = pool.lock.newCondition();
		this.thread = threads.newThread(this::work);
	}

	/** Returns the task whose body is running. */
	Stream<Task> running() {
		return (task != null && task.state == Task.State.RUNNING) ? Stream.of(task) : Stream.empty();
	}

	void adopt(Task child) {
		if (children.size() < pool.settings.maxSize()) {
			children.add(child);
		}
	}

	/**
	 * The pool's own futures say when they are waited for. A wait on any other can only
	 * be seen from outside.
	 */
	Stream<Task> awaitedChild() {
		children.removeIf((child) -> !child.isQueued());
		Object blocker = children.isEmpty() ? null : LockSupport.getBlocker(thread);
		return (blocker != null && AWAITING_RESULTS.matcher(blocker.getClass().getName()).matches())
				? Stream.of(children.get(0)) : Stream.empty();
	}

	private void work() {
		while (next()) {
			perform();
		}
	}

	/**
	 * A method of its own, so that an idle worker's stack holds nothing of its last task.
	 */
	private void perform() {
		try {
			requireNonNull(task).perform(pool.settings.name(), completeFuture);
		}
		catch (Throwable ex) {
			// Only the likes of an OutOfMemoryError get here. The slot must still come
			// back.
			thread.getUncaughtExceptionHandler().uncaughtException(thread, ex);
		}
	}

	/**
	 * Ends the task first, so that whoever is woken by its future finds the slot free and
	 * the task counted.
	 */
	private void completeFuture(Task ended) {
		if (ended.future == null) {
			return;
		}
		long now = pool.now();
		pool.lockQuickly();
		try {
			Thread.interrupted();
			end(ended, now);
			scheduler.beginFinishing(ended);
			pool.advance();
		}
		finally {
			pool.lock.unlock();
		}
		ended.publish();
	}

	/**
	 * Ends this worker's task and waits for its next. Returns false if the worker should
	 * exit.
	 */
	private boolean next() {
		long now = pool.now();
		pool.lockQuickly();
		try {
			pool.workers.arrived(this);
			boolean spent = putDownTask(now) && pool.settings.threads() != PoolSettings.Threads.POOLED;
			if (spent || !findTask(now)) {
				pool.workers.remove(this);
			}
			pool.advance();
			return task != null;
		}
		finally {
			pool.lock.unlock();
		}
	}

	private boolean putDownTask(long now) {
		if (task == null) {
			return false;
		}
		if (task.state == Task.State.RUNNING) {
			end(task, now);
		}
		else {
			scheduler.endFinishing(task);
		}
		task = null;
		if (!children.isEmpty()) {
			children.clear();
		}
		return true;
	}

	private void end(Task ended, long now) {
		brisk = now - ended.since < BRISK_NANOS;
		ended.runner = null;
		scheduler.end(ended, now);
	}

	private boolean findTask(long idleSince) {
		for (long now = idleSince; !scheduler.hasSurplusWorker(); now = pool.now()) {
			Thread.interrupted();
			task = scheduler.take(now);
			if (task == null) {
				pool.admission.admitWaiting();
				task = scheduler.take(now);
			}
			if (task != null) {
				task.runner = thread;
				return true;
			}
			long patience = keepAliveNanos() - (now - idleSince);
			if (patience <= 0) {
				return false;
			}
			if (brisk) {
				linger();
			}
			else {
				pool.workers.park(this, patience);
			}
		}
		return false;
	}

	/**
	 * After a tiny task the next is likely to come sooner than this thread could be woken
	 * for it.
	 */
	private void linger() {
		brisk = false;
		pool.workers.expect(this);
		pool.lock.unlock();
		PoolState.standBack();
		pool.lockQuickly();
		pool.workers.arrived(this);
	}

	private long keepAliveNanos() {
		PoolSettings settings = pool.settings;
		if (pool.admission.isClosed() || settings.threads() != PoolSettings.Threads.POOLED) {
			return 0;
		}
		boolean expendable = settings.allowCoreThreadTimeout() || pool.workers.size() > settings.coreSize();
		return expendable ? TimeUnit.NANOSECONDS.convert(settings.keepAlive()) : Long.MAX_VALUE;
	}

}
