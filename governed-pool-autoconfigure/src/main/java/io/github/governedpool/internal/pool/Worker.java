package io.github.governedpool.internal.pool;

import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.Condition;

import io.github.governedpool.internal.context.TaskContext;
import org.jspecify.annotations.Nullable;

import static java.util.Objects.requireNonNull;

/** One thread of a pool. Its mutable fields are guarded by the pool's lock. */
final class Worker {

	final Thread thread;

	final Condition wakeUp;

	private final Pool pool;

	/** The task being run, or whose future's callbacks are. */
	@Nullable Task task;

	boolean summoned;

	Worker(Pool pool, Condition wakeUp, ThreadFactory threads) {
		this.pool = pool;
		this.wakeUp = wakeUp;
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
		try (TaskContext.Scope scope = current.enterContext()) {
			current.perform(pool.name());
			if (current.future != null) {
				pool.finish(current);
				current.future.publish(current);
			}
		}
		catch (Throwable ex) {
			// Only the likes of an OutOfMemoryError get here. The slot must still come
			// back.
			thread.getUncaughtExceptionHandler().uncaughtException(thread, ex);
		}
	}

}
