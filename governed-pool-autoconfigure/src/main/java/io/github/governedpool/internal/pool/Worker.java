package io.github.governedpool.internal.pool;

import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import io.github.governedpool.internal.pacing.PacedWorker;
import org.jspecify.annotations.Nullable;

import static java.util.Objects.requireNonNull;

/** What a pool knows about one of its threads. */
final class Worker extends PacedWorker {

	/** What a thread parks on while it waits for other tasks' results. */
	private static final Pattern AWAITING_RESULTS = Pattern
		.compile("java\\.util\\.concurrent\\.(CompletableFuture|FutureTask|CountDownLatch).*");

	/** Set before it starts, and perhaps without the pool's lock. */
	private volatile @Nullable Thread thread;

	/** Its place in the {@link WorkerSet}. */
	int index;

	/**
	 * Tasks that the current one has submitted to this pool, oldest first. Weak, so that
	 * a parent that lives long keeps no results. The worker adds to it under the deque's
	 * monitor, and clears it under the pool's lock. The watchdog reads it under both.
	 */
	private final Deque<WeakReference<Task>> children = new ArrayDeque<>(1);

	/** The task being run, or whose future's callbacks are. */
	@Nullable Task task;

	/** A ready task with no thread, for which its callback has said that it waits. */
	@Nullable Task awaited;

	void start(ThreadFactory threads, Runnable loop) {
		Thread made = requireNonNull(threads.newThread(loop), "The thread factory made no thread");
		thread = made;
		made.start();
	}

	boolean hasThread() {
		return thread != null;
	}

	@Override
	public Thread thread() {
		return requireNonNull(thread);
	}

	@Override
	protected boolean isBusy() {
		return task != null;
	}

	/** Returns the task whose body is running. */
	@Nullable Task running() {
		return (task != null && task.state == Task.State.RUNNING) ? task : null;
	}

	boolean isInCallback() {
		return task != null && running() == null;
	}

	/**
	 * Past the limit, it keeps the oldest children and the newest, which is the last to
	 * start. Needs no lock, since a stale state only keeps a child for longer.
	 */
	void addChild(Task child, int limit) {
		synchronized (children) {
			while (!children.isEmpty() && hasLeftTheQueue(children.getFirst().get())) {
				children.removeFirst();
			}
			if (children.size() > limit) {
				children.removeLast();
			}
			children.add(new WeakReference<>(child));
		}
	}

	private static boolean hasLeftTheQueue(@Nullable Task task) {
		return task == null || task.state.compareTo(Task.State.QUEUED) > 0;
	}

	void clearTask() {
		task = null;
		if (awaited != null) {
			awaited = null;
		}
		if (!children.isEmpty()) {
			children.clear();
		}
	}

	/** Whether it is running a callback, and that is waiting for the other task. */
	boolean hasCallbackWaitingFor(Task other) {
		if (!isInCallback()) {
			return false;
		}
		Object blocker = LockSupport.getBlocker(thread());
		return awaited == other || (blocker != null && other.completion.isAwaitedWith(blocker));
	}

	/**
	 * Returns a queued child, if this worker seems to be waiting for it. The pool's own
	 * futures say when they are waited for; a wait on any other can only be seen from
	 * outside.
	 */
	Stream<Task> awaitedChild() {
		synchronized (children) {
			Object blocker = children.isEmpty() ? null : LockSupport.getBlocker(thread());
			if (blocker == null) {
				return Stream.empty();
			}
			boolean awaitsResults = AWAITING_RESULTS.matcher(blocker.getClass().getName()).matches();
			return children.stream()
				.flatMap((child) -> Stream.ofNullable(child.get()))
				.filter((child) -> child.isQueued() && (awaitsResults || child.completion.isAwaitedWith(blocker)))
				.findFirst()
				.stream();
		}
	}

}
