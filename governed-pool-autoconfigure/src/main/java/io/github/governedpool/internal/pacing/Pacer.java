package io.github.governedpool.internal.pacing;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

import org.jspecify.annotations.Nullable;

/**
 * Decides which of a pool's workers are awake, and how the others wait. The pool's lock
 * guards it, and the methods that wait give that up meanwhile.
 * <p>
 * At most one idle worker is being woken at a time. When it arrives it wakes the next if
 * there is still work, so a stream of small tasks does not pay for a wake-up each.
 * <p>
 * Tasks of under a microsecond go faster on one worker than on several that share the
 * lock. While such tasks are all that the pool sees, the other workers give way to the
 * one that last took a task, and one of them stands by: it looks again in a moment, in
 * case that worker has met a long task. That can delay the next task by two such moments,
 * which is under two milliseconds. {@link RecentRuns} does the judging.
 */
public final class Pacer {

	private final WakingLock lock;

	private final PollingSleep pollingSleep;

	private final Runnable whenIdle;

	private final BooleanSupplier hasNewTasks;

	private final RecentRuns runs = new RecentRuns();

	private final Spinner spinner = new Spinner();

	/**
	 * A stack, so that the threads that are not needed stay idle long enough to expire.
	 */
	private final Deque<PacedWorker> idle = new ArrayDeque<>();

	private int workers;

	/** These may be long in coming, so idle workers are woken all the same. */
	private int starting;

	/** How many workers are {@link PacedWorker#waking}. */
	private int waking;

	/** The worker that last took a task. */
	private @Nullable PacedWorker leader;

	/** An idle worker that will look for a task soon without being woken. */
	private @Nullable PacedWorker standby;

	/** The worker that spins or polls for a task. It counts as waking. */
	private @Nullable PacedWorker watcher;

	/** How often a worker has ended its standing by. It may wrap around. */
	private int standBysEnded;

	/**
	 * Makes the pacer of one pool.
	 * @param whenIdle run under the lock before a worker waits, once it counts as waiting
	 * @param hasNewTasks asked without the lock, by a worker that spins
	 */
	public Pacer(WakingLock lock, PollingSleep pollingSleep, Runnable whenIdle, BooleanSupplier hasNewTasks) {
		this.lock = lock;
		this.pollingSleep = pollingSleep;
		this.whenIdle = whenIdle;
		this.hasNewTasks = hasNewTasks;
	}

	/** Adds a worker that is about to look for its first task. */
	public void add(PacedWorker worker) {
		workers++;
		worker.starting = true;
		starting++;
	}

	public void remove(PacedWorker worker) {
		workers--;
		awake(worker);
		if (leader == worker) {
			leader = null;
		}
	}

	/** If no worker is idle, a busy one will look for a task when it is done. */
	public void wakeOne() {
		if (watcher != null) {
			watcher.wanted = true;
		}
		else if (needsWaking()) {
			wake(idle.pop());
		}
	}

	public void wakeAll() {
		while (!idle.isEmpty()) {
			wake(idle.pop());
		}
	}

	/** Whether a worker is idle and none is on its way to look for a task. */
	public boolean needsWaking() {
		return waking == 0 && !idle.isEmpty() && (standby == null || idle.size() == workers);
	}

	/** Returns the thread that a new task must wake, if no other would look for it. */
	public @Nullable Thread nextToWake() {
		return needsWaking() ? idle.getFirst().thread() : null;
	}

	/** Whether a worker will look at the pool in a moment, without being woken. */
	public boolean hasStandby() {
		return standby != null;
	}

	int standBysEnded() {
		return standBysEnded;
	}

	/** Whether some worker has no task. */
	public boolean hasSpare() {
		return starting + waking > 0 || !idle.isEmpty();
	}

	/** Notes that a worker is looking for a task. */
	public void awake(PacedWorker worker) {
		if (worker.waking) {
			worker.waking = false;
			waking--;
		}
		else if (worker.starting) {
			worker.starting = false;
			starting--;
		}
	}

	public void took(PacedWorker worker) {
		if (leader != worker) {
			leader = worker;
		}
	}

	public void ran(PacedWorker worker, long nanos) {
		worker.maySpin = true;
		runs.ended(nanos);
	}

	/**
	 * Whether a worker should leave the tasks to another, which is getting through them.
	 */
	public boolean shouldGiveWay(PacedWorker worker) {
		return leader != worker && leader != null && (leader.isBusy() || leader == watcher) && runs.areBrief();
	}

	/** Parks a worker that has given way, for at most this long. */
	public void standBy(PacedWorker worker, long nanos) {
		if (standby != null) {
			park(worker, nanos);
			return;
		}
		standby = worker;
		park(worker, Math.min(nanos, runs.beginStandBy()));
		standby = null;
		standBysEnded++;
		runs.endStandBy();
	}

	/**
	 * Has a worker with no task spin, sleep or park, whichever has paid lately, for at
	 * most this long.
	 */
	public void idle(PacedWorker worker, long now, long nanos) {
		if (waking > 0) {
			park(worker, nanos);
		}
		else if (worker.maySpin && !runs.isPolling() && spinner.isWorthTrying()) {
			worker.maySpin = false;
			watch(worker, () -> spinner.spinUntil(() -> worker.wanted || hasNewTasks.getAsBoolean()));
		}
		else if (worker == leader && runs.shouldPoll(now)) {
			watch(worker, pollingSleep::sleep);
		}
		else {
			park(worker, nanos);
		}
	}

	/** Has a worker wait briefly for a task, with nobody to wake it. */
	private void watch(PacedWorker worker, Runnable wait) {
		watcher = worker;
		worker.wanted = false;
		expect(worker);
		whenIdle.run();
		lock.unlock();
		wait.run();
		lock.spinThenLock();
		watcher = null;
		awake(worker);
	}

	/**
	 * Has a worker wait until it is woken or the time is up. May return early, and does
	 * so if it has others to wake: starting a thread can use up its own wake-up.
	 */
	@SuppressWarnings("LockNotBeforeTry")
	private void park(PacedWorker worker, long nanos) {
		idle.push(worker);
		whenIdle.run();
		if (!worker.waking) {
			long limit = lock.hasWakeUps() ? 0 : nanos;
			lock.unlock();
			if (limit == Long.MAX_VALUE) {
				// This spares the kernel a timer.
				LockSupport.park(this);
			}
			else {
				LockSupport.parkNanos(this, limit);
			}
			lock.lock();
		}
		if (idle.peek() == worker) {
			idle.pop();
		}
		else if (!worker.waking) {
			idle.removeLastOccurrence(worker);
		}
		awake(worker);
	}

	private void wake(PacedWorker worker) {
		expect(worker);
		if (worker.thread() != Thread.currentThread()) {
			lock.wakeOnRelease(() -> LockSupport.unpark(worker.thread()));
		}
	}

	private void expect(PacedWorker worker) {
		worker.waking = true;
		waking++;
	}

}
