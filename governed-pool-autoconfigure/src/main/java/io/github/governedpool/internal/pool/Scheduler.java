package io.github.governedpool.internal.pool;

import java.util.List;
import java.util.stream.Stream;

import com.google.common.collect.Streams;
import org.jspecify.annotations.Nullable;

/**
 * Decides which task gets a thread, which waits, and for which there is no place. It
 * never blocks, runs no user code, and is called only under its pool's lock.
 * <p>
 * A task is given a <em>slot</em> before it is given a thread. It then sits in
 * {@code ready}, counted as running, until any worker picks it up. Because no task is
 * tied to one thread, a busy worker goes from task to task without sleeping, and idle
 * ones are woken one at a time, only while ready tasks remain.
 * <p>
 * Between calls:
 * <ul>
 * <li>{@code slots <= maxSize} and {@code queued() <= queueCapacity}, unless a limit was
 * lowered below what was already there;
 * <li>{@code slots <= workers.size()}, unless a thread could not be started;
 * <li>the queue is empty, or no thread is free.
 * </ul>
 */
final class Scheduler {

	private final Workers workers;

	private final TaskList queue = new TaskList();

	private final TaskList held = new TaskList();

	private final TaskList ready = new TaskList();

	private PoolSettings settings;

	/** Tasks that are ready or running on a worker. */
	private int slots;

	/**
	 * Workers that have given up their slot but are still running a future's callbacks.
	 */
	private int finishing;

	Scheduler(PoolSettings settings, Workers workers) {
		this.settings = settings;
		this.workers = workers;
	}

	void configure(PoolSettings changed) {
		settings = changed;
	}

	/**
	 * Gives a new task a slot or a place in the queue. If there is neither, the task
	 * stays new.
	 */
	boolean admit(Task task) {
		dispatch();
		boolean mayStart = task.heldBy == null;
		if (mayStart && queue.isEmpty() && findThread()) {
			grant(task);
			return true;
		}
		if (mayStart && workers.size() == 0) {
			return false;
		}
		while (queued() >= settings.queueCapacity()) {
			Task head = queue.first();
			if ((head == null && !mayStart) || !findLastThread()) {
				return false;
			}
			if (head == null) {
				grant(task);
				return true;
			}
			promote(head);
		}
		enqueue(task);
		return true;
	}

	/** Queues a task whether or not there is room: the caller has made some. */
	void enqueue(Task task) {
		boolean isHeld = task.heldBy != null;
		task.kind.move(task, isHeld ? Task.State.HELD : Task.State.QUEUED);
		(isHeld ? held : queue).add(task);
	}

	/** Lets a held task start. */
	void release(Task task) {
		task.heldBy = null;
		if (task.state == Task.State.HELD) {
			held.remove(task);
			enqueue(task);
		}
	}

	/**
	 * Returns how many more tasks there is room for, if they may fill this much of the
	 * queue.
	 */
	int room(int queueLimit) {
		return Math.max(0, settings.maxSize() - slots) + queueLimit - queued();
	}

	/** Gives slots to queued tasks for as long as there are threads for them. */
	void dispatch() {
		if (slots > workers.size()) {
			workers.start();
		}
		for (Task head = queue.first(); head != null && findThread(); head = queue.first()) {
			promote(head);
		}
	}

	/** Starts a queued task out of turn on a new thread, if the pool may still grow. */
	void hurry(Task task) {
		if (task.state == Task.State.QUEUED && workers.size() < settings.maxSize() && slots < settings.maxSize()
				&& workers.start()) {
			promote(task);
		}
	}

	/** Whether some ready task has no thread but one that is still running callbacks. */
	boolean isCountingOnFinishers() {
		return slots + finishing > workers.size();
	}

	private boolean findThread() {
		if (slots >= settings.maxSize()) {
			return false;
		}
		return slots + finishing < workers.size() || (workers.size() < settings.eagerSize() && workers.start());
	}

	/**
	 * The alternative is rejection, so grow to the maximum, and then count on a worker
	 * that is finishing. Without that, a caller who submits again as soon as its future
	 * completes could find the pool full of nothing but itself.
	 */
	private boolean findLastThread() {
		if (slots >= settings.maxSize()) {
			return false;
		}
		return (workers.size() < settings.maxSize() && workers.start()) || slots < workers.size();
	}

	private void promote(Task task) {
		queue.remove(task);
		grant(task);
	}

	private void grant(Task task) {
		task.kind.move(task, Task.State.READY);
		ready.add(task);
		slots++;
	}

	/** Starts the first ready task on the calling worker. */
	@Nullable Task take(long now) {
		Task task = ready.first();
		if (task != null) {
			ready.remove(task);
			task.kind.waits().record(now - task.since);
			task.since = now;
			task.state = Task.State.RUNNING;
			task.runner = Thread.currentThread();
		}
		return task;
	}

	/** Ends a task that ran on a worker, and frees its slot. */
	void end(Task task, long now) {
		task.kind.runs().record(now - task.since);
		task.kind.end(task, task.outcome());
		task.runner = null;
		slots--;
	}

	/** Ends a task that has not started. */
	void withdraw(Task task, Outcome outcome) {
		if (task.state == Task.State.QUEUED) {
			queue.remove(task);
		}
		else if (task.state == Task.State.HELD) {
			held.remove(task);
		}
		else if (task.state == Task.State.READY) {
			ready.remove(task);
			slots--;
		}
		task.kind.end(task, outcome);
	}

	void beginFinishing() {
		finishing++;
	}

	void endFinishing() {
		finishing--;
	}

	/**
	 * Whether there are more workers than allowed, and the tasks that hold slots can
	 * spare one.
	 */
	boolean hasSurplusWorker() {
		return workers.size() > Math.max(settings.maxSize(), slots);
	}

	boolean hasReady() {
		return !ready.isEmpty();
	}

	int slots() {
		return slots;
	}

	int queued() {
		return queue.size() + held.size();
	}

	/** Returns how many tasks are queued, running, or having their callbacks run. */
	int outstanding() {
		return queued() + slots + finishing;
	}

	Stream<Task> queuedTasks() {
		return Streams.stream(queue);
	}

	List<Task> unstartedTasks() {
		return Stream.of(ready, queue, held).flatMap(Streams::stream).toList();
	}

}
