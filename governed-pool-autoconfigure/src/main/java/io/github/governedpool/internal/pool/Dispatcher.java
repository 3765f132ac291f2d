package io.github.governedpool.internal.pool;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

import io.github.governedpool.RejectionReason;
import io.github.governedpool.internal.config.PoolSettings;
import io.github.governedpool.internal.isolation.KindLoad;
import io.github.governedpool.internal.isolation.Limiter;
import io.github.governedpool.internal.stats.KindLedger;
import io.github.governedpool.internal.stats.Outcome;
import org.jspecify.annotations.Nullable;

/**
 * Decides which task gets a thread, which waits, and for which there is no place, and
 * keeps the ledger as it does. It never blocks and reads no clock, so it can be run in a
 * simulation.
 * <p>
 * A task is given a <em>slot</em>, one of the limiter's permits, before it is given a
 * thread. It then sits in {@code ready}, counted as running, until any worker picks it
 * up. Because no task is tied to one thread, a busy worker goes from task to task without
 * sleeping, and idle ones are woken one at a time, only while ready tasks remain.
 * <p>
 * After {@link #dispatch()}:
 * <ul>
 * <li>{@code slots() <= maxSize} and {@code queued() <= queueCapacity}, unless a limit
 * was lowered below what was already there;
 * <li>{@code slots() <= threads.size()}, unless a thread could not be started;
 * <li>no thread is free that some queued task may have.
 * </ul>
 */
final class Dispatcher {

	private final Threads threads;

	private final Limiter limiter;

	private final TaskQueue queue = new TaskQueue();

	private final TaskChooser chooser;

	private final OrderingKeys keys = new OrderingKeys();

	private final TaskList ready = new TaskList();

	/** The kinds that the limiter follows. */
	private final List<Kind> kinds = new ArrayList<>();

	private PoolSettings settings;

	private long tasksRun;

	Dispatcher(PoolSettings settings, Threads threads) {
		this.settings = settings;
		this.threads = threads;
		this.limiter = new Limiter(settings);
		this.chooser = new TaskChooser(queue, limiter);
	}

	PoolSettings settings() {
		return settings;
	}

	void configure(PoolSettings changed) {
		settings = changed;
		limiter.configure(changed);
	}

	/** Lets time pass, and returns the kinds that have just been cut off. */
	List<Kind> tick(double seconds) {
		List<KindLoad> cutOff = limiter.tick(seconds);
		return cutOff.isEmpty() ? List.of() : kinds.stream().filter((kind) -> cutOff.contains(kind.load)).toList();
	}

	boolean wantsFrequentTicks() {
		return limiter.wantsFrequentTicks();
	}

	/** Whether a kind is cut off, and may not send a probe now. */
	boolean refuses(Kind kind) {
		return limiter.refuses(kind.load);
	}

	/** Returns the kinds that have been used. */
	List<Kind> kinds() {
		return kinds;
	}

	/** Notes a new task. If its key throws, nothing has changed. */
	void arrived(Task task) {
		keys.join(task);
		if (task.kind.successor != null) {
			task.kind = task.kind.successor;
		}
		register(task.kind);
		task.kind.usedAt = task.since;
		limiter.arrived(task.kind.load, task.since);
		if (task.completion.isDurable()) {
			task.kind.load.markReplayable();
		}
	}

	void register(Kind kind) {
		if (limiter.register(kind.load)) {
			kinds.add(kind);
		}
	}

	void unregister(Kind kind) {
		limiter.unregister(kind.load);
		kinds.remove(kind);
	}

	/**
	 * Gives a new task a slot or a place in the queue, or returns why there is neither.
	 */
	@Nullable RejectionReason admit(Task task) {
		KindLoad load = task.kind.load;
		if (mayStartNow(task)) {
			if ((hasThread() || limiter.isShortOfThreads(load)) && obtainThread()) {
				startNow(task);
				return null;
			}
			if (threads.size() == 0) {
				return RejectionReason.NO_THREAD;
			}
		}
		while (!limiter.mayQueue(load)) {
			Task waiting = (slots() < settings.maxSize()) ? chooser.choose(false) : null;
			if (waiting == null && limiter.mayAcquireAsLastResort(load)) {
				waiting = queue.nextOf(task.kind);
			}
			boolean mayStart = waiting != null || (isNextOfItsKind(task) && limiter.mayAcquireAsLastResort(load));
			if (!mayStart || !obtainLastThread(task)) {
				return whyNoRoom(task.kind);
			}
			if (waiting == null) {
				startNow(task);
				return null;
			}
			promote(waiting);
		}
		enqueue(task);
		return null;
	}

	/** Puts a new task in the queue, whether or not there is room. */
	void enqueue(Task task) {
		task.kind.ledger.countSubmitted();
		limiter.addQueued(task.kind.load, 1);
		queue.add(task);
	}

	private boolean mayStartNow(Task task) {
		return isNextOfItsKind(task) && limiter.mayAcquire(task.kind.load);
	}

	private static boolean isNextOfItsKind(Task task) {
		return task.kind.queue.startable == 0 && !task.isHeld() && OrderingKeys.isFree(task);
	}

	private void startNow(Task task) {
		task.kind.ledger.countSubmitted();
		OrderingKeys.takeOrWait(task);
		makeReady(task);
	}

	RejectionReason whyNoRoom(Kind kind) {
		boolean full = queued() >= settings.queueCapacity() && !kind.load.isAtItsLimit()
				&& (slots() >= settings.maxSize() || limiter.mayAcquire(kind.load));
		return full ? RejectionReason.FULL : RejectionReason.KIND_LIMIT;
	}

	/**
	 * Gives slots to queued tasks for as long as there are threads that they may have.
	 */
	void dispatch() {
		if (isWaitingForCallbacks() && threads.size() < Math.max(settings.maxSize(), slots())) {
			threads.start();
		}
		while (queue.hasStartable() && slots() < settings.maxSize()
				&& (hasFreeThread() || threads.size() < settings.maxSize())) {
			Task next = chooser.choose(!hasThread());
			if (next == null || !obtainThread()) {
				return;
			}
			promote(next);
		}
	}

	/** Makes sure that some worker will look for the tasks that are ready. */
	void wakeWorker() {
		if (!ready.isEmpty()) {
			threads.wakeOne();
		}
	}

	private boolean hasFreeThread() {
		return slots() + limiter.inCallbacks() < threads.size();
	}

	/** Whether a thread is free, or the growth order allows another. */
	private boolean hasThread() {
		return hasFreeThread() || threads.size() < settings.eagerSize();
	}

	private boolean obtainThread() {
		return hasFreeThread() || (threads.size() < settings.maxSize() && threads.start());
	}

	/**
	 * The alternative is rejection, so grow to the maximum, and then count on a worker
	 * that is running callbacks. Without that, a caller who submits again as soon as its
	 * future completes could find the pool full of nothing but itself.
	 */
	private boolean obtainLastThread(Task task) {
		return obtainThread() || (slots() < threads.size() && RejectionDecision.mayWaitForCallback(task, settings));
	}

	/**
	 * Starts a queued task, or the one that holds its key, out of turn, because one of
	 * the pool's own workers is waiting for it.
	 */
	void startOutOfTurn(Task awaited) {
		Task task = (awaited.state == Task.State.BLOCKED) ? OrderingKeys.holderFor(awaited) : awaited;
		if (task.state == Task.State.QUEUED && slots() < settings.maxSize() && !task.kind.load.isAtItsLimit()
				&& obtainThread()) {
			promote(task);
		}
	}

	private void promote(Task task) {
		dequeue(task);
		makeReady(task);
	}

	private void dequeue(Task task) {
		queue.remove(task);
		limiter.addQueued(task.kind.load, -1);
	}

	private void makeReady(Task task) {
		limiter.acquire(task.kind.load);
		task.state = Task.State.READY;
		ready.add(task);
	}

	/** Lets a task that was held for a commit start. Its wait begins now. */
	void release(Task task, long now) {
		task.details().heldBy = null;
		if (task.state == Task.State.HELD) {
			queue.remove(task);
			task.since = now;
			queue.add(task);
		}
	}

	/**
	 * Starts a task on the calling worker: the first that is ready, or the next in the
	 * queue.
	 */
	@Nullable Task take(long now) {
		Task task = ready.first();
		if (task != null) {
			ready.remove(task);
		}
		else {
			task = (queue.hasStartable() && hasFreeThread()) ? chooser.choose(false) : null;
			if (task == null) {
				return null;
			}
			dequeue(task);
			limiter.acquire(task.kind.load);
		}
		task.state = Task.State.RUNNING;
		task.kind.ledger.recordWait(now - task.since);
		task.since = now;
		return task;
	}

	/** Ends a task that ran on a worker, and frees its slot and its key. */
	void end(Task task, long now) {
		limiter.release(task.kind.load, task.outcome(), now - task.since);
		tasksRun++;
		markEnded(task);
	}

	/** Counts a task that its submitter ran, from start to end. */
	void endOnCaller(Task task, long start, long end) {
		KindLedger ledger = task.kind.current().ledger;
		ledger.countSubmitted();
		ledger.recordWait(start - task.since);
		ledger.recordRun(end - start);
		ledger.countEnded(task.outcome());
		markEnded(task);
	}

	/** Ends a task that has not started. */
	void withdraw(Task task, Outcome outcome) {
		switch (task.state) {
			case NEW -> task.kind.ledger.countSubmitted();
			case READY -> {
				ready.remove(task);
				limiter.releaseUnused(task.kind.load);
			}
			default -> dequeue(task);
		}
		task.kind.ledger.countEnded(outcome);
		task.details().forcedOutcome = outcome;
		markEnded(task);
	}

	private void markEnded(Task task) {
		task.state = Task.State.ENDED;
		Task nextWithItsKey = keys.leave(task);
		if (nextWithItsKey != null) {
			queue.makeStartable(nextWithItsKey);
		}
	}

	/**
	 * Counts workers that have given up their slot but are running a future's callbacks.
	 */
	void addInCallbacks(Task task, int change) {
		limiter.addInCallbacks(task.kind.load, change);
	}

	/**
	 * Returns how many more tasks of a kind fit, if this much of the queue may be filled.
	 */
	int room(Kind kind, TaskOptions options, int queueLimit) {
		register(kind);
		int freeSlots = (limiter.mayAcquire(kind.load) && !keys.isTaken(options))
				? Math.min(settings.maxSize() - slots(), kind.load.limits().maxConcurrency() - kind.ledger.running())
				: 0;
		return freeSlots + Math.min(queueLimit - queued(), limiter.queueRoom(kind.load));
	}

	/**
	 * Whether there are more workers than allowed, and the tasks with slots can spare
	 * one.
	 */
	boolean hasSurplusWorker() {
		return threads.size() > Math.max(settings.maxSize(), slots());
	}

	/** Whether some ready task has no thread but one that is still running callbacks. */
	boolean isWaitingForCallbacks() {
		return slots() + limiter.inCallbacks() > threads.size();
	}

	/** Returns how many tasks are ready or running on a worker. */
	int slots() {
		return limiter.running();
	}

	int queued() {
		return limiter.queued();
	}

	/** Returns how many tasks are queued, running, or having their callbacks run. */
	int outstanding() {
		return queued() + slots() + limiter.inCallbacks();
	}

	/** Returns how many tasks have ever ended on a worker. */
	long tasksRun() {
		return tasksRun;
	}

	/** Whether tasks could start, and all of them are of this kind. */
	boolean hasOnly(Kind kind) {
		return ready.isEmpty() && queue.hasOnly(kind);
	}

	TaskQueue queue() {
		return queue;
	}

	/** Returns the tasks that have a slot and wait for a worker to pick them up. */
	Stream<Task> ready() {
		return ready.stream();
	}

	/** A pool's threads, as far as dispatching is concerned. */
	interface Threads {

		int size();

		/** Adds a thread, which may yet fail to start. On false, nothing has changed. */
		boolean start();

		/** Makes sure that some thread will look for a task. */
		void wakeOne();

	}

}
