package io.github.governedpool.internal.pool;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A pool's threads: starts them, parks them and wakes them. Guarded by the pool's lock.
 * <p>
 * At most one idle worker is being woken at a time. When it arrives it wakes the next if
 * there is still work, so a stream of small tasks does not pay for a wake-up each.
 */
final class Workers implements Crew {

	private static final Logger logger = LoggerFactory.getLogger(Workers.class);

	private final Supplier<Worker> hire;

	private final Map<Thread, Worker> all = new HashMap<>();

	/**
	 * A stack, so that the threads that are not needed stay idle long enough to expire.
	 */
	private final Deque<Worker> idle = new ArrayDeque<>();

	/** Workers that were started or woken and have not yet looked for a task. */
	private int summoned;

	private int largest;

	private boolean startsAreFailing;

	Workers(Supplier<Worker> hire) {
		this.hire = hire;
	}

	@Override
	public int size() {
		return all.size();
	}

	int largest() {
		return largest;
	}

	Stream<Task> runningTasks() {
		return all.values().stream().flatMap(Worker::running);
	}

	List<Thread> threads() {
		return List.copyOf(all.keySet());
	}

	/** Returns the worker that is asking, if it is one. */
	@Nullable Worker current() {
		return all.get(Thread.currentThread());
	}

	/** Notes a task that had to queue, if one of these workers is submitting it. */
	void noteChild(Task task) {
		Worker parent = current();
		if (parent != null) {
			parent.adopt(task);
		}
	}

	/** Returns a queued task for each worker that seems to be waiting for one. */
	List<Task> awaitedChildren() {
		return all.values().stream().flatMap(Worker::awaitedChild).toList();
	}

	@Override
	public boolean start() {
		Worker worker;
		try {
			worker = hire.get();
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
		all.put(worker.thread, worker);
		largest = Math.max(largest, all.size());
		summon(worker);
		return true;
	}

	/**
	 * Makes sure that some worker will look for a task. If none is idle, a busy one will
	 * when it is done.
	 */
	void wakeOne() {
		if (summoned == 0 && !idle.isEmpty()) {
			summon(idle.pop());
		}
	}

	void wakeAll() {
		while (!idle.isEmpty()) {
			summon(idle.pop());
		}
	}

	private void summon(Worker worker) {
		expect(worker);
		worker.wakeUp.signal();
	}

	void arrived(Worker worker) {
		if (worker.summoned) {
			worker.summoned = false;
			summoned--;
		}
	}

	/**
	 * Releases the lock until the worker is woken or the time is up. May also return
	 * early for no reason.
	 */
	@SuppressWarnings("WaitNotInLoop")
	void park(Worker worker, long nanos) {
		idle.push(worker);
		try {
			worker.wakeUp.awaitNanos(nanos);
		}
		catch (InterruptedException ex) {
			logger.trace("Ignored an interrupt that came too late for the task it was meant for");
		}
		if (!worker.summoned) {
			idle.removeLastOccurrence(worker);
		}
		arrived(worker);
	}

	/**
	 * Says that a worker is about to look for a task again by itself, so that no other is
	 * woken meanwhile.
	 */
	void expect(Worker worker) {
		worker.summoned = true;
		summoned++;
	}

	void remove(Worker worker) {
		all.remove(worker.thread);
	}

}
