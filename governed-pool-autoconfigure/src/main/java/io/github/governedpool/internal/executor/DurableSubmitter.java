package io.github.governedpool.internal.executor;

import io.github.governedpool.internal.config.PoolSettings;
import io.github.governedpool.internal.context.TaskContext;
import io.github.governedpool.internal.pool.DurableTask;
import io.github.governedpool.internal.pool.Pool;
import io.github.governedpool.internal.pool.Task;
import io.github.governedpool.internal.pool.TaskOptions;
import io.github.governedpool.internal.transaction.Transactions;
import org.jspecify.annotations.Nullable;

/**
 * The way into a pool for {@link DurableTask}s. They are never dropped, and never run by
 * their submitters.
 */
public final class DurableSubmitter {

	/**
	 * Stored tasks can wait, so they leave the rest of the queue to those that cannot.
	 */
	private static final double SPARE_QUEUE = 0.5;

	private final TaskSubmitter submitter;

	private final Pool pool;

	DurableSubmitter(TaskSubmitter submitter) {
		this.submitter = submitter;
		this.pool = submitter.pool();
	}

	public PoolSettings settings() {
		return pool.settings();
	}

	public boolean isShutdown() {
		return pool.shutdown().hasBegun();
	}

	/** Returns the transaction that a task submitted now would have to wait for. */
	public Transactions.@Nullable Pending pendingTransaction() {
		return submitter.pendingTransaction();
	}

	/** Returns how many stored tasks the pool can take without crowding out others. */
	public int spareRoom(String kind) {
		return pool.room(pool.kinds().named(kind), TaskOptions.NONE, SPARE_QUEUE);
	}

	/** Whether the pool takes only probes of a kind, as {@link #spareRoom} allows. */
	public boolean isCutOff(String kind) {
		return pool.isCutOff(pool.kinds().named(kind));
	}

	/**
	 * Decorators are applied on the worker, where they can pick up nothing that a replay
	 * would lack.
	 */
	public PreparedTask prepare(String kind, DurableTask durable, TaskContext context) {
		Task task = new Task(durable, pool.kinds().named(kind), TaskOptions.NONE, context, durable);
		task.decorateCall(() -> submitter.decorate(TaskSubmitter.rethrowing(task)).run());
		return new PreparedTask(task);
	}

	/** Wraps a task in the pool's decorators, on the calling thread. */
	public Runnable decorate(Runnable work) {
		return submitter.decorate(work);
	}

	/** A task that is ready to be submitted, once. */
	public final class PreparedTask {

		private final Task task;

		private PreparedTask(Task task) {
			this.task = task;
		}

		/**
		 * Counts the task as rejected if the pool is full now. If not, it can still be
		 * submitted.
		 */
		public boolean rejectIfFull() {
			return pool.rejectIfFull(task);
		}

		/** Returns false, having counted a rejection, if there is no place. */
		public boolean offer() {
			return pool.submit(task);
		}

		/** Gives the task the next free place, ahead of newcomers. */
		public void submitWhenThereIsRoom() {
			pool.submitWhenThereIsRoom(task);
		}

	}

}
