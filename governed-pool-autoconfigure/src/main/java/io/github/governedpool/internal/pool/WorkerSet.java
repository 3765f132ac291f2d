package io.github.governedpool.internal.pool;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

import com.google.common.collect.Lists;
import io.github.governedpool.internal.pacing.RecentRuns;
import io.github.governedpool.internal.pacing.WakingLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A pool's threads: starts them, parks them and wakes them.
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
final class WorkerSet implements Dispatcher.Threads {

	private static final Logger logger = LoggerFactory.getLogger(WorkerSet.class);

	private final Supplier<Worker> newWorker;

	private final WakingLock lock;

	private final RecentRuns runs = new RecentRuns();

	private final Set<Worker> all = new HashSet<>();

	/**
	 * A stack, so that the threads that are not needed stay idle long enough to expire.
	 */
	private final Deque<Worker> idle = new ArrayDeque<>();

	/** How many workers are {@link Worker#waking}. */
	private int waking;

	/** The worker that last took a task. */
	private @Nullable Worker leader;

	/** An idle worker that will look for a task soon without being woken. */
	private @Nullable Worker standby;

	/** The worker that spins or polls for a task. It counts as waking. */
	private @Nullable Worker watcher;

	private int largest;

	private boolean startsAreFailing;

	WorkerSet(Supplier<Worker> newWorker, WakingLock lock) {
		this.lock = lock;
		this.newWorker = newWorker;
	}

	@Override
	public int size() {
		return all.size();
	}

	int largest() {
		return largest;
	}

	List<Task> runningTasks() {
		List<Task> running = new ArrayList<>();
		for (Worker worker : all) {
			Task task = worker.running();
			if (task != null) {
				running.add(task);
			}
		}
		return running;
	}

	List<Thread> threads() {
		return Lists.transform(List.copyOf(all), (worker) -> worker.thread);
	}

	/** Returns a queued task for each worker that seems to be waiting for one. */
	List<Task> awaitedChildren() {
		return all.stream().flatMap(Worker::awaitedChild).toList();
	}

	@Override
	public boolean start() {
		Worker worker;
		try {
			worker = newWorker.get();
			worker.thread.start();
		}
		catch (OutOfMemoryError | RuntimeException ex) {
			if (!startsAreFailing) {
				startsAreFailing = true;
				logger.error("Could not start a thread; the pool goes on with the {} that it has", all.size(), ex);
			}
			return false;
		}
		startsAreFailing = false;
		all.add(worker);
		largest = Math.max(largest, all.size());
		expect(worker);
		return true;
	}

	/** If no worker is idle, a busy one will look for a task when it is done. */
	@Override
	public void wakeOne() {
		if (watcher != null) {
			watcher.wanted = true;
		}
		else if (needsWaking()) {
			wake(idle.pop());
		}
	}

	/** Whether a worker is idle and none is on its way to look for a task. */
	boolean needsWaking() {
		return waking == 0 && !idle.isEmpty() && (standby == null || idle.size() == all.size());
	}

	/** Returns the thread that a new task must wake, if no other would look for it. */
	@Nullable Thread nextToWake() {
		return needsWaking() ? idle.getFirst().thread : null;
	}

	/** Whether a worker will look at the pool in a moment, without being woken. */
	boolean hasStandby() {
		return standby != null;
	}

	/** Whether some worker has no task. */
	boolean hasSpare() {
		return waking > 0 || !idle.isEmpty();
	}

	void took(Worker worker) {
		if (leader != worker) {
			leader = worker;
		}
	}

	/** Returns how long a worker with no task should sleep, or zero if it should park. */
	long pollingNanos(Worker worker, long now) {
		return (worker == leader && waking == 0) ? runs.pollingNanos(now) : 0;
	}

	/** Not while another is about to look for a task, or while polling does better. */
	boolean maySpin() {
		return waking == 0 && !runs.isPolling();
	}

	void ran(long nanos) {
		runs.ended(nanos);
	}

	/**
	 * Whether a worker should leave the tasks to another, which is getting through them.
	 */
	boolean shouldGiveWay(Worker worker) {
		return leader != worker && leader != null && (leader.task != null || leader == watcher) && runs.areBrief();
	}

	/**
	 * Releases the lock while a worker waits briefly for a task, with nobody to wake it.
	 */
	void watch(Worker worker, Runnable whenIdle, Runnable wait) {
		watcher = worker;
		worker.wanted = false;
		expect(worker);
		whenIdle.run();
		lock.unlock();
		wait.run();
		lock.lockWithoutQueueing();
		watcher = null;
		awake(worker);
	}

	/** Parks a worker that has given way. */
	void standBy(Worker worker, long nanos, Runnable whenIdle) {
		if (standby != null) {
			park(worker, nanos, whenIdle);
			return;
		}
		standby = worker;
		park(worker, Math.min(nanos, runs.beginStandBy()), whenIdle);
		standby = null;
		runs.endStandBy();
	}

	void wakeAll() {
		while (!idle.isEmpty()) {
			wake(idle.pop());
		}
	}

	private void wake(Worker worker) {
		expect(worker);
		if (worker.thread != Thread.currentThread()) {
			lock.unparkOnRelease(worker.thread);
		}
	}

	private void expect(Worker worker) {
		worker.waking = true;
		waking++;
	}

	/** Notes that a worker is looking for a task. */
	void awake(Worker worker) {
		if (worker.waking) {
			worker.waking = false;
			waking--;
		}
	}

	/**
	 * Releases the lock until the worker is woken or the time is up. May return early.
	 * @param whenIdle run first, once the worker counts as idle
	 */
	@SuppressWarnings("LockNotBeforeTry")
	void park(Worker worker, long nanos, Runnable whenIdle) {
		idle.push(worker);
		whenIdle.run();
		if (!worker.waking) {
			lock.unlock();
			if (nanos == Long.MAX_VALUE) {
				// This spares the kernel a timer.
				LockSupport.park(this);
			}
			else {
				LockSupport.parkNanos(this, nanos);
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

	void remove(Worker worker) {
		all.remove(worker);
		if (leader == worker) {
			leader = null;
		}
	}

}
