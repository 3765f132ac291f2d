package io.github.governedpool.internal.pool;

import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.Condition;
import java.util.function.Consumer;

import org.jspecify.annotations.Nullable;

import static java.util.Objects.requireNonNull;

/** One thread of a pool. Its mutable fields are guarded by the pool's lock. */
final class Worker {

	final Thread thread;

	final Condition wakeUp;

	private final Pool pool;

	private final Consumer<Task> completeFuture;

	/** The task being run, or whose future's callbacks are. */
	@Nullable Task task;

	boolean summoned;

	Worker(Pool pool, Condition wakeUp, ThreadFactory threads) {
		this.pool = pool;
		this.wakeUp = wakeUp;
		this.completeFuture = (ended) -> {
			if (ended.future != null) {
				pool.finish(ended);
				ended.publish();
			}
		};
		this.thread = threads.newThread(this::work);
	}

	private void work() {
		while (pool.next(this)) {
			perform(requireNonNull(task));
		}
	}

	/**
	 * A method of its own, so that an idle worker's stack holds nothing of its last task.
	 */
	private void perform(Task current) {
		try {
			current.perform(pool.name(), completeFuture);
		}
		catch (Throwable ex) {
			// Only the likes of an OutOfMemoryError get here. The slot must still come
			// back.
			thread.getUncaughtExceptionHandler().uncaughtException(thread, ex);
		}
	}

}
