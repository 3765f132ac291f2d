package io.github.governedpool.internal.pool;

import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;

import com.google.common.base.Ticker;
import io.github.governedpool.internal.pacing.WorkerClock;
import org.jspecify.annotations.Nullable;

import static java.util.Objects.requireNonNull;

/**
 * Lets a submitter hand over a task without taking the pool's lock, while the pool is
 * sure to accept it. Whoever next holds the lock admits the tasks, many at a time, so
 * small tasks do not move the pool's state between cores.
 * <p>
 * It is a lock-free stack, which is either closed or holds up to a limit. Only the holder
 * of the pool's lock opens, closes or empties it. A task that is in it has been accepted,
 * so whoever closes it must admit what it held.
 */
final class Inbox {

	private static final Object CLOSED = new Object();

	/** Empty elements on either side give this one a cache line of its own. */
	private static final int TOP = 16;

	/**
	 * The newest task, which links to the one before. If there is none: {@link #CLOSED},
	 * the thread that the first task must wake, or null.
	 */
	private final AtomicReferenceArray<@Nullable Object> top = new AtomicReferenceArray<>(2 * TOP);

	private final Ticker ticker;

	private volatile int limit;

	private volatile boolean sharesTime;

	/**
	 * Saves the lock's holder from reading {@link #top}, which submitters keep changing.
	 */
	private boolean open;

	/** The thread that is in {@link #top}, as far as the holder knows. */
	private @Nullable Thread sleeper;

	Inbox(Ticker ticker) {
		this.ticker = ticker;
		top.set(TOP, CLOSED);
	}

	/** Notes when a task was submitted. Returns false if it must go through the lock. */
	boolean offer(Task task) {
		TaskOptions options = task.options();
		boolean timed = !sharesTime;
		if (timed) {
			task.since = ticker.read();
		}
		if (task.isHeld() || (options.hasKey() && !requireNonNull(options.key()).isSimple())) {
			return decline(task, timed);
		}
		for (Object seen = top.get(TOP); seen != CLOSED; seen = top.get(TOP)) {
			Task previous = (seen instanceof Task newest) ? newest : null;
			// Until it is queued, a task's turn is its depth in the stack.
			task.arrival = (previous != null) ? previous.arrival + 1 : 1;
			if (task.arrival > limit) {
				break;
			}
			if (!timed && previous != null && task.arrival % WorkerClock.TIMED_TOGETHER != 0) {
				task.since = previous.since;
			}
			else if (!timed) {
				task.since = ticker.read();
				timed = true;
			}
			task.previous = previous;
			if (top.compareAndSet(TOP, seen, task)) {
				if (seen instanceof Thread idle) {
					LockSupport.unpark(idle);
				}
				return true;
			}
		}
		return decline(task, timed);
	}

	private boolean decline(Task task, boolean timed) {
		task.previous = null;
		if (!timed) {
			task.since = ticker.read();
		}
		return false;
	}

	/**
	 * Lets several tasks that it holds at once take the time of the first, which saves
	 * their submitters from reading the clock.
	 */
	void shareTime(boolean share) {
		if (sharesTime != share) {
			sharesTime = share;
		}
	}

	boolean isOpen() {
		return open;
	}

	/** May be asked without the lock. */
	boolean hasTasks() {
		return top.get(TOP) instanceof Task;
	}

	/**
	 * Opens it, if it is closed, and sets which thread the first task must wake. Returns
	 * false if it holds tasks already, so that the caller must wake that thread.
	 */
	boolean open(int room, @Nullable Thread toWake) {
		if (!open) {
			open = true;
			limit = room;
			top.set(TOP, toWake);
		}
		else if (toWake == sleeper) {
			// Even storing the same value would take this object from submitters' caches.
			return true;
		}
		else if (!top.compareAndSet(TOP, sleeper, toWake)) {
			// A task has taken its place, so that thread is no longer there to be woken.
			sleeper = null;
			return toWake == null;
		}
		sleeper = toWake;
		return true;
	}

	/**
	 * Empties it. Returns the oldest task, which links to the next, or null if there is
	 * none.
	 */
	@Nullable Task takeAll() {
		return open ? replaceWith(null) : null;
	}

	/** The same, and closes it. */
	@Nullable Task close() {
		if (!open) {
			return null;
		}
		open = false;
		return replaceWith(CLOSED);
	}

	private @Nullable Task replaceWith(@Nullable Object empty) {
		sleeper = null;
		Task oldest = null;
		Task task = (top.getAndSet(TOP, empty) instanceof Task newest) ? newest : null;
		while (task != null) {
			Task previous = task.previous;
			task.previous = null;
			task.next = oldest;
			oldest = task;
			task = previous;
		}
		return oldest;
	}

}
