package io.github.governedpool.internal.pool;

import io.github.governedpool.internal.context.TaskContext;
import org.jspecify.annotations.Nullable;

/**
 * The way into a pool for tasks in {@link Custody}. They are never dropped, and never run
 * by their submitters.
 */
public final class CustodyDesk {

	/**
	 * Stored tasks can wait, so they leave the rest of the queue to those that cannot.
	 */
	private static final double SPARE_QUEUE = 0.5;

	private final Submissions submissions;

	private final Pool pool;

	CustodyDesk(Submissions submissions) {
		this.submissions = submissions;
		this.pool = submissions.pool();
	}

	public PoolSettings settings() {
		return pool.settings();
	}

	public boolean isShutdown() {
		return pool.isShutdown();
	}

	/** Returns the transaction that a task submitted now would have to wait for. */
	public Transactions.@Nullable Pending pendingTransaction() {
		return submissions.pendingTransaction();
	}

	/** Returns how many stored tasks the pool can take without crowding out others. */
	public int spareRoom(String kind) {
		return pool.room(pool.kinds().named(kind), SPARE_QUEUE);
	}

	/**
	 * Makes the envelope. Decorators are applied on the worker, where they can pick up
	 * nothing that a replay would lack.
	 */
	public Ticket prepare(String kind, Custody custody, TaskContext context) {
		Task task = new Task(custody, pool.kinds().named(kind), new Terms(0, null, null, custody), context, null);
		task.decorated = () -> submissions.decorate(task).run();
		return new Ticket(task);
	}

	/** A task that is ready to be submitted, once. */
	public final class Ticket {

		private final Task task;

		private Ticket(Task task) {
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
		public void joinLine() {
			pool.submitWhenThereIsRoom(task);
		}

	}

}
