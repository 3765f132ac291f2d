package io.github.governedpool.internal.executor;

import io.github.governedpool.internal.pool.Task;
import org.jspecify.annotations.Nullable;

/**
 * Submits what is offered to a {@link QueueView}, if there is room. That is mostly done
 * by a {@link JdkRejectionHandler}, with the task that it was given.
 */
final class QueueOffers {

	private final TaskSubmitter submitter;

	/** The task that this thread's rejection handler has. */
	@SuppressWarnings("ThreadLocalUsage")
	private final ThreadLocal<@Nullable Rejected> rejected = new ThreadLocal<>();

	QueueOffers(TaskSubmitter submitter) {
		this.submitter = submitter;
	}

	/** Runs a rejection handler, so that a task which it puts back is as it was. */
	void whileHandling(Rejected task, Runnable handler) {
		Rejected outer = rejected.get();
		rejected.set(task);
		try {
			handler.run();
		}
		finally {
			rejected.set(outer);
		}
	}

	/**
	 * Takes a rejection that answers a handler's own offer, which then fails. Calling the
	 * handler again could go on without end.
	 * @return false if it is any other rejection
	 */
	boolean takeRejectionOfOffer(Task task) {
		Rejected handled = rejected.get();
		if (handled == null || handled.offer != Offer.UNDER_WAY || handled.work != task.work()) {
			return false;
		}
		handled.offer = Offer.REJECTED;
		return true;
	}

	boolean offer(Runnable given) {
		Rejected handled = rejected.get();
		if (handled == null || handled.given != given) {
			return submitIfRoom(given, null);
		}
		handled.offer = Offer.UNDER_WAY;
		try {
			return submitIfRoom(handled.work, handled.kind) && handled.offer != Offer.REJECTED;
		}
		finally {
			handled.offer = Offer.NONE;
		}
	}

	private boolean submitIfRoom(Runnable task, @Nullable String kind) {
		boolean hasRoom = submitter.hasRoomFor(task, kind);
		if (hasRoom) {
			submitter.execute(task, kind);
		}
		return hasRoom;
	}

	private enum Offer {

		NONE, UNDER_WAY, REJECTED

	}

	/** A task in a handler's hands. Only that handler's thread uses it. */
	static final class Rejected {

		/** What the handler was given, which is decorated. */
		private final Runnable given;

		/** What to submit in its place. */
		private final Runnable work;

		private final @Nullable String kind;

		private Offer offer = Offer.NONE;

		Rejected(Runnable given, Runnable work, @Nullable String kind) {
			this.given = given;
			this.work = work;
			this.kind = kind;
		}

	}

}
