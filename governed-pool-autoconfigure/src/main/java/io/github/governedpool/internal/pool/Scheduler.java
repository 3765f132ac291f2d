package io.github.governedpool.internal.pool;

import java.util.List;
import java.util.stream.Stream;

import com.google.common.collect.Streams;
import io.github.governedpool.RejectionReason;
import org.jspecify.annotations.Nullable;

/**
 * Decides which task gets a thread, which waits, and for which there is no place. It
 * never blocks, reads no clock and is called only under its pool's lock, so it can be run
 * in a simulation.
 * <p>
 * A task is given a <em>slot</em> before it is given a thread. It then sits in
 * {@code ready}, counted as running, until any worker picks it up. Because no task is
 * tied to one thread, a busy worker goes from task to task without sleeping, and idle
 * ones are woken one at a time, only while ready tasks remain.
 * <p>
 * After {@link #dispatch()}:
 * <ul>
 * <li>{@code slots <= maxSize} and {@code queued() <= queueCapacity}, unless a limit was
 * lowered below what was already there;
 * <li>{@code slots <= crew.size()}, unless a thread could not be started;
 * <li>no thread is free that some queued task may have.
 * </ul>
 */
final class Scheduler {

	private final Crew crew;

	private final Isolation isolation;

	private final Backlog backlog = new Backlog();

	private final TaskList ready = new TaskList();

	private PoolSettings settings;

	/** Tasks that are ready or running on a worker. */
	private int slots;

	/**
	 * Workers that have given up their slot but are still running a future's callbacks.
	 */
	private int finishing;

	Scheduler(PoolSettings settings, Crew crew) {
		this.settings = settings;
		this.crew = crew;
		this.isolation = new Isolation(settings);
	}

	void configure(PoolSettings changed) {
		settings = changed;
		isolation.configure(changed);
	}

	Isolation isolation() {
		return isolation;
	}

	Backlog backlog() {
		return backlog;
	}

	/**
	 * Gives a new task a slot or a place in the queue, or returns why there is neither.
	 */
	@Nullable RejectionReason admit(Task task) {
		Lane lane = task.kind.lane;
		if (lane.limits.paused()) {
			return RejectionReason.PAUSED;
		}
		if (mayStartNow(task)) {
			if ((hasThread() || deservesGrowth(lane)) && obtainThread()) {
				startNow(task);
				return null;
			}
			if (crew.size() == 0) {
				return RejectionReason.NO_THREAD;
			}
		}
		while (!isolation.mayQueue(lane, settings.queueCapacity() - backlog.size())) {
			Task waiting = (slots < settings.maxSize()) ? choose(false) : null;
			if ((waiting == null && !mayStartNow(task)) || !obtainLastThread()) {
				return whyNoRoom(lane);
			}
			if (waiting == null) {
				startNow(task);
				return null;
			}
			promote(waiting);
		}
		backlog.add(task);
		return null;
	}

	private boolean mayStartNow(Task task) {
		return slots < settings.maxSize() && task.kind.lane.head() == null && backlog.isUnhindered(task)
				&& mayStart(task.kind.lane);
	}

	private void startNow(Task task) {
		backlog.takeKey(task);
		grant(task);
	}

	RejectionReason whyNoRoom(Lane lane) {
		boolean plainlyFull = backlog.size() >= settings.queueCapacity() && lane.running < lane.limits.maxConcurrency()
				&& (slots >= settings.maxSize() || mayStart(lane));
		return plainlyFull ? RejectionReason.FULL : RejectionReason.KIND_LIMIT;
	}

	/**
	 * Gives slots to queued tasks for as long as there are threads that they may have.
	 */
	void dispatch() {
		if (slots > crew.size()) {
			crew.start();
		}
		while (backlog.hasStartable() && slots < settings.maxSize()) {
			Task next = choose(!hasThread());
			if (next == null || !obtainThread()) {
				return;
			}
			promote(next);
		}
	}

	/**
	 * Of the tasks that may start: the highest priority, then a kind within its share,
	 * then the oldest.
	 */
	private @Nullable Task choose(boolean onlyIfDeservingGrowth) {
		Task best = backlog.plainlyFirst();
		if (best != null && !onlyIfDeservingGrowth && isWithinShare(best) && mayStart(best.kind.lane)) {
			return best;
		}
		best = null;
		for (Lane lane : isolation.lanes()) {
			Task head = lane.head();
			if (head != null && (best == null || goesBefore(head, best))
					&& (!onlyIfDeservingGrowth || deservesGrowth(lane)) && mayStart(lane)) {
				best = head;
			}
		}
		return best;
	}

	private static boolean goesBefore(Task one, Task other) {
		if (one.terms.priority() != other.terms.priority()) {
			return one.terms.priority() > other.terms.priority();
		}
		return (isWithinShare(one) != isWithinShare(other)) ? isWithinShare(one) : one.arrivedBefore(other);
	}

	private static boolean isWithinShare(Task task) {
		return task.kind.lane.running < task.kind.lane.reserve.share();
	}

	/**
	 * Probation rests on little evidence, so it lapses well before it could cost a task
	 * its place.
	 */
	private boolean mayStart(Lane lane) {
		return isolation.mayStart(lane, settings.maxSize() - slots - finishing)
				&& (backlog.size() >= settings.queueCapacity() / 2 || !isolation.isOnProbation(lane));
	}

	/** Whether a thread is free, or the growth order allows another. */
	private boolean hasThread() {
		return slots + finishing < crew.size() || crew.size() < settings.eagerSize();
	}

	/**
	 * Whether a kind is short of its reserve because other kinds have the threads. One
	 * that is new has shown no need for more than it would have had alone.
	 */
	private boolean deservesGrowth(Lane lane) {
		return lane.holding() < lane.reservedThreads() && lane.running < slots
				&& (!lane.reserve.provisional() || lane.holding() < settings.eagerSize());
	}

	private boolean obtainThread() {
		return slots + finishing < crew.size() || grow();
	}

	/**
	 * The alternative is rejection, so grow to the maximum, and then count on a worker
	 * that is finishing. Without that, a caller who submits again as soon as its future
	 * completes could find the pool full of nothing but itself.
	 */
	private boolean obtainLastThread() {
		return obtainThread() || slots < crew.size();
	}

	private boolean grow() {
		return crew.size() < settings.maxSize() && crew.start();
	}

	/**
	 * Starts a queued task, or the one that has its key, out of turn, because one of the
	 * pool's own workers is waiting for it.
	 */
	void hurry(Task awaited) {
		Task task = (awaited.state == Task.State.BLOCKED) ? Backlog.lineOf(awaited).holder : awaited;
		Lane lane = task.kind.lane;
		if (task.state == Task.State.QUEUED && slots < settings.maxSize() && lane.running < lane.limits.maxConcurrency()
				&& obtainThread()) {
			promote(task);
		}
	}

	private void promote(Task task) {
		backlog.remove(task);
		grant(task);
	}

	private void grant(Task task) {
		task.kind.move(task, Task.State.READY);
		ready.add(task);
		slots++;
	}

	/** Lets a held task start. Its wait begins now. */
	void release(Task task, long now) {
		task.heldBy = null;
		if (task.state == Task.State.HELD) {
			backlog.remove(task);
			task.since = now;
			backlog.add(task);
		}
	}

	/**
	 * Starts a task on the calling worker: the first that is ready, or else the next in
	 * the queue.
	 */
	@Nullable Task take(long now) {
		Task task = ready.first();
		if (task != null) {
			ready.remove(task);
		}
		else {
			task = (backlog.hasStartable() && slots < settings.maxSize() && slots + finishing < crew.size())
					? choose(false) : null;
			if (task == null) {
				return null;
			}
			backlog.remove(task);
			slots++;
		}
		task.kind.move(task, Task.State.RUNNING);
		task.kind.waits().record(now - task.since);
		task.since = now;
		return task;
	}

	/** Ends a task that ran on a worker, and frees its slot and its key. */
	void end(Task task, long now) {
		task.kind.runs().record(now - task.since);
		task.kind.lane.proven = true;
		task.kind.end(task, task.outcome());
		backlog.passKeyOn(task);
		slots--;
	}

	/** Ends a task that has not started. */
	void withdraw(Task task, Outcome outcome) {
		if (task.state == Task.State.READY) {
			ready.remove(task);
			slots--;
		}
		else if (task.state != Task.State.NEW) {
			backlog.remove(task);
		}
		if (task.state == Task.State.READY || task.state == Task.State.QUEUED) {
			backlog.passKeyOn(task);
		}
		task.kind.end(task, outcome);
	}

	void beginFinishing(Task task) {
		task.kind.lane.finishing++;
		finishing++;
	}

	void endFinishing(Task task) {
		task.kind.lane.finishing--;
		finishing--;
	}

	/**
	 * Returns how many more tasks of a kind there is room for, if this much of the queue
	 * may be filled.
	 */
	int room(Lane lane, int queueLimit) {
		isolation.enrol(lane);
		int threads = mayStart(lane) ? Math.min(settings.maxSize() - slots, lane.limits.maxConcurrency() - lane.running)
				: 0;
		return Math.max(0, threads)
				+ Math.min(queueLimit - queued(), isolation.queueRoom(lane, settings.queueCapacity() - queued()));
	}

	/**
	 * Whether there are more workers than allowed, and the tasks that hold slots can
	 * spare one.
	 */
	boolean hasSurplusWorker() {
		return crew.size() > Math.max(settings.maxSize(), slots);
	}

	/** Whether some ready task has no thread but one that is still running callbacks. */
	boolean isCountingOnFinishers() {
		return slots + finishing > crew.size();
	}

	boolean hasReady() {
		return !ready.isEmpty();
	}

	int slots() {
		return slots;
	}

	int queued() {
		return backlog.size();
	}

	/** Returns how many tasks are queued, running, or having their callbacks run. */
	int outstanding() {
		return queued() + slots + finishing;
	}

	List<Task> unstartedTasks() {
		return Stream.concat(Streams.stream(ready), backlog.all()).toList();
	}

}
