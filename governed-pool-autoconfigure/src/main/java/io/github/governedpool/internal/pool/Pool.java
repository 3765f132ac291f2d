package io.github.governedpool.internal.pool;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

import com.google.common.base.Ticker;
import io.github.governedpool.PoolSnapshot;
import io.github.governedpool.RejectionReason;
import io.github.governedpool.TaskCounts;

import static java.util.Objects.requireNonNull;

/**
 * One governed pool.
 * <p>
 * A single lock guards the {@link Admission}, the {@link Scheduler}, the {@link Workers},
 * every task's state and every count. Submitting takes it once, and a worker takes it
 * once to end one task and start the next. So each decision is atomic, and a snapshot is
 * exact. No task, callback, handler or decorator ever runs under it.
 * <p>
 * Every method that changes anything ends with {@link #advance()}, which restores the
 * invariant that nothing waits for something that is free.
 * <p>
 * A worker is interrupted only under the lock and while its task is running, and clears
 * the flag under the lock when that task ends. An interrupt therefore cannot reach the
 * next task.
 */
public final class Pool {

	private final ReentrantLock lock = new ReentrantLock();

	private final Condition terminated = lock.newCondition();

	private final PoolServices services;

	private final Ticker ticker;

	private final Kinds kinds;

	private final Rejections rejections;

	private final Workers workers;

	private final Scheduler scheduler;

	private final Admission admission;

	/** Written under the lock. */
	private volatile PoolSettings settings;

	private ThreadFactory threads;

	/** Tasks being run by their submitters. They enter the ledger when they end. */
	private int runningOnCallers;

	public Pool(PoolSettings settings, PoolServices services) {
		this.settings = settings;
		this.services = services;
		this.ticker = services.ticker();
		this.threads = services.threads().apply(settings);
		this.kinds = new Kinds(services.onNewFigures());
		this.rejections = new Rejections(services.onNewFigures());
		this.workers = new Workers(() -> new Worker(this, lock.newCondition(), threads));
		this.scheduler = new Scheduler(settings, workers);
		this.admission = new Admission(lock, scheduler, workers, rejections);
	}

	public String name() {
		return settings.name();
	}

	public PoolSettings settings() {
		return settings;
	}

	public List<Kind> allKinds() {
		return kinds.all();
	}

	public Rejections rejections() {
		return rejections;
	}

	Kinds kinds() {
		return kinds;
	}

	/** Returns whether the task got a place. */
	boolean submit(Task task) {
		task.since = ticker.read();
		Refusal refusal;
		lock.lock();
		try {
			refusal = admission.admit(task, settings);
			if (refusal != null && refusal.action() == Action.CALLER_RUNS) {
				runningOnCallers++;
			}
			advance();
		}
		finally {
			lock.unlock();
		}
		if (refusal == null) {
			return true;
		}
		if (refusal.action() == Action.CALLER_RUNS) {
			runOnCaller(task);
		}
		else {
			refusal.tellSubmitter(services.handlers());
		}
		return refusal.task() != task;
	}

	/**
	 * Gives a task in custody the next free place. It is never rejected for want of room.
	 */
	void submitWhenThereIsRoom(Task task) {
		task.since = ticker.read();
		change(() -> admission.joinLine(task));
	}

	/**
	 * Returns how many more tasks there is room for, if they may fill this fraction of
	 * the queue.
	 */
	int room(double ofQueue) {
		return read(() -> admission.isClosed() ? 0
				: scheduler.room((int) (settings.queueCapacity() * ofQueue)) - admission.waiting());
	}

	/**
	 * Rejects a task in custody if there is no place for it now, and otherwise leaves it
	 * new.
	 */
	boolean rejectIfFull(Task task) {
		return read(() -> room(1) <= 0 && admission.refuse(task, settings) != null);
	}

	void release(Task task) {
		change(() -> scheduler.release(task));
	}

	private void runOnCaller(Task task) {
		long start = ticker.read();
		task.perform(name(), (ended) -> {
			long end = ticker.read();
			change(() -> {
				runningOnCallers--;
				task.kind.waits().record(start - task.since);
				task.kind.runs().record(end - start);
				task.kind.end(task, task.outcome());
			});
			task.publish();
		});
	}

	/**
	 * Ends the worker's task and waits for its next. Returns false if the worker should
	 * exit.
	 */
	boolean next(Worker worker) {
		long now = ticker.read();
		lock.lock();
		try {
			workers.arrived(worker);
			boolean spent = relieve(worker, now) && settings.threads() != PoolSettings.Threads.POOLED;
			if (spent || !findTask(worker, now)) {
				workers.remove(worker);
			}
			advance();
			return worker.task != null;
		}
		finally {
			lock.unlock();
		}
	}

	private boolean relieve(Worker worker, long now) {
		Task task = worker.task;
		if (task == null) {
			return false;
		}
		if (task.state == Task.State.RUNNING) {
			scheduler.end(task, now);
		}
		else {
			scheduler.endFinishing();
		}
		worker.task = null;
		return true;
	}

	private boolean findTask(Worker worker, long idleSince) {
		for (long now = idleSince; !scheduler.hasSurplusWorker(); now = ticker.read()) {
			Thread.interrupted();
			scheduler.dispatch();
			admission.admitWaiting();
			worker.task = scheduler.take(now);
			if (worker.task != null) {
				return true;
			}
			long patience = keepAliveNanos() - (now - idleSince);
			if (patience <= 0) {
				return false;
			}
			workers.park(worker, patience);
		}
		return false;
	}

	private long keepAliveNanos() {
		if (admission.isClosed() || settings.threads() != PoolSettings.Threads.POOLED) {
			return 0;
		}
		boolean expendable = settings.allowCoreThreadTimeout() || workers.size() > settings.coreSize();
		return expendable ? TimeUnit.NANOSECONDS.convert(settings.keepAlive()) : Long.MAX_VALUE;
	}

	/**
	 * Ends a task whose future is about to be completed, so that whoever is woken by that
	 * finds the slot free and the task counted.
	 */
	void finish(Task task) {
		long now = ticker.read();
		lock.lock();
		try {
			Thread.interrupted();
			scheduler.end(task, now);
			scheduler.beginFinishing();
			advance();
		}
		finally {
			lock.unlock();
		}
	}

	/**
	 * Cancels a task unless it has ended. A running one keeps its slot until its body
	 * returns.
	 */
	void cancel(Task task, boolean interrupt) {
		change(() -> {
			if (task.state == Task.State.ENDED) {
				return;
			}
			task.cancelled = true;
			if (task.state != Task.State.RUNNING) {
				scheduler.withdraw(task, Outcome.CANCELLED);
			}
			else if (interrupt) {
				requireNonNull(task.runner).interrupt();
			}
		});
	}

	/**
	 * Told that the calling thread is about to block until this task ends. If that is one
	 * of the pool's own workers, it cannot run the task, so the pool grows. A callback
	 * whose thread was the one counted on for the task has it rejected instead.
	 */
	void awaited(Task task) {
		if (task.state == Task.State.RUNNING || task.state == Task.State.ENDED) {
			return;
		}
		Optional<Refusal> stranded = read(() -> {
			Worker waiter = workers.current();
			if (waiter == null) {
				return Optional.empty();
			}
			scheduler.hurry(task);
			advance();
			boolean inCallback = requireNonNull(waiter.task).state == Task.State.ENDED;
			return (inCallback && task.state == Task.State.READY && scheduler.isCountingOnFinishers())
					? Optional.of(admission.reject(task, RejectionReason.FULL, Action.ABANDON, settings))
					: Optional.<Refusal>empty();
		});
		stranded.ifPresent(this::tellOwner);
	}

	/** Cancels the first queued task that is this work or has this future. */
	boolean remove(Object work) {
		Optional<Task> found = read(() -> {
			Optional<Task> match = scheduler.queuedTasks()
				.filter((task) -> work.equals(task.work) || work == task.future)
				.findFirst();
			match.ifPresent((task) -> cancel(task, false));
			return match;
		});
		found.ifPresent(Task::publish);
		return found.isPresent();
	}

	/** Applies a change whole, or throws and changes nothing. */
	public void update(UnaryOperator<PoolSettings.Builder> edit) {
		change(() -> {
			PoolSettings changed = edit.apply(settings.toBuilder()).build();
			if (!changed.threadNamePrefix().equals(settings.threadNamePrefix())) {
				threads = services.threads().apply(changed);
			}
			settings = changed;
			scheduler.configure(changed);
			workers.wakeAll();
		});
	}

	boolean prestartCoreThread() {
		return read(() -> !admission.isClosed() && settings.threads() == PoolSettings.Threads.POOLED
				&& workers.size() < settings.coreSize() && workers.start());
	}

	/** Tries again whatever failed for want of a thread. */
	void sweep() {
		change(scheduler::dispatch);
	}

	/** Rejects new tasks from now on. Those already accepted still run. */
	void shutdown() {
		change(() -> {
			admission.close();
			workers.wakeAll();
		});
	}

	/**
	 * Shuts down, takes out every task that has not started and interrupts the rest. The
	 * caller tells the owners.
	 */
	List<Refusal> abandon(Action action) {
		return read(() -> {
			admission.close();
			List<Refusal> refusals = scheduler.unstartedTasks()
				.stream()
				.map((task) -> admission.reject(task, RejectionReason.SHUTDOWN, action, settings))
				.toList();
			runningTasks().forEach((task) -> requireNonNull(task.runner).interrupt());
			shutdown();
			return refusals;
		});
	}

	void tellOwner(Refusal refusal) {
		refusal.tellOwner(services.handlers());
	}

	public boolean isShutdown() {
		return admission.isClosed();
	}

	boolean isTerminated() {
		return read(() -> isShutdown() && workers.size() == 0 && scheduler.outstanding() + runningOnCallers == 0);
	}

	boolean awaitTermination(long nanos) throws InterruptedException {
		lock.lockInterruptibly();
		try {
			for (long left = nanos; !isTerminated(); left = terminated.awaitNanos(left)) {
				if (left <= 0) {
					return false;
				}
			}
			return true;
		}
		finally {
			lock.unlock();
		}
	}

	/** Whether the pool has nothing to do, apart from the task that is asking. */
	boolean isIdle() {
		return read(() -> scheduler.outstanding() + runningOnCallers == ((workers.current() != null) ? 1 : 0));
	}

	/**
	 * Returns the tasks that are running on workers, other than the one that is asking.
	 */
	List<Task> runningTasks() {
		return read(() -> workers.stream().<Task>mapMulti((worker, found) -> {
			if (worker.task != null && worker.task.state == Task.State.RUNNING
					&& worker.thread != Thread.currentThread()) {
				found.accept(worker.task);
			}
		}).toList());
	}

	List<Runnable> queuedWork() {
		return read(() -> scheduler.queuedTasks().map(Task::asRunnable).toList());
	}

	public PoolSnapshot snapshot() {
		return read(() -> {
			List<PoolSnapshot.KindSnapshot> byKind = kinds.all().stream().map(Kind::snapshot).toList();
			TaskCounts total = byKind.stream()
				.map(PoolSnapshot.KindSnapshot::tasks)
				.reduce(TaskCounts.NONE, TaskCounts::plus);
			return new PoolSnapshot(name(), settings.coreSize(), settings.maxSize(), settings.queueCapacity(),
					workers.size(), workers.largest(), total, byKind, rejections.snapshot());
		});
	}

	private void advance() {
		scheduler.dispatch();
		admission.admitWaiting();
		if (scheduler.hasReady()) {
			workers.wakeOne();
		}
		if (admission.isClosed()) {
			terminated.signalAll();
		}
	}

	private void change(Runnable mutation) {
		lock.lock();
		try {
			mutation.run();
			advance();
		}
		finally {
			lock.unlock();
		}
	}

	private <T> T read(Supplier<T> query) {
		lock.lock();
		try {
			return query.get();
		}
		finally {
			lock.unlock();
		}
	}

}
