package io.github.governedpool.internal.pool;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.github.governedpool.PoolSnapshot;
import io.github.governedpool.RejectionReason;
import io.github.governedpool.TaskCounts;
import io.github.governedpool.internal.config.PoolSettings;
import io.github.governedpool.internal.config.RejectionAction;
import io.github.governedpool.internal.stats.Inspection;
import io.github.governedpool.internal.stats.KindStats;
import io.github.governedpool.internal.stats.Outcome;
import io.github.governedpool.internal.stats.PoolSizes;

import static java.util.Objects.requireNonNull;

/**
 * One governed pool, as submitters use it. {@link PoolState} says how it is kept
 * consistent.
 */
public final class Pool {

	private final PoolState state;

	private final Sweeper sweeper;

	private final PoolShutdown shutdown;

	public Pool(PoolSettings settings, PoolServices services) {
		this.state = new PoolState(settings, services, WorkerLoop::run);
		this.sweeper = new Sweeper(state);
		this.shutdown = new PoolShutdown(state);
	}

	public String name() {
		return state.settings.name();
	}

	public PoolSettings settings() {
		return state.settings;
	}

	public KindTable kinds() {
		return state.kinds;
	}

	public long rejections(RejectionReason reason, RejectionAction action) {
		return state.rejections.count(reason, action);
	}

	public PoolShutdown shutdown() {
		return shutdown;
	}

	/**
	 * Returns whether the task got a place. If not, the rejection policy has been
	 * applied.
	 */
	public boolean submit(Task task) {
		if (!state.hasForeignFutures && task.completion.completesItself()) {
			state.hasForeignFutures = true;
		}
		if (task.options().priority() != 0 && !state.hasPriorities) {
			state.hasPriorities = true;
		}
		Worker parent = state.currentWorker.get();
		if (parent != null) {
			parent.addChild(task, settings().maxSize());
		}
		if (state.inbox.offer(task)) {
			return true;
		}
		if (parent != null && parent.isInCallback()) {
			task.details().fromCallback = true;
		}
		RejectionDecision rejection;
		state.acquire();
		try {
			if (state.hasForeignFutures && state.dispatcher.queued() >= settings().queueCapacity()) {
				sweeper.makeRoom();
			}
			rejection = state.admission.admit(task);
			if (rejection != null && rejection.action() == RejectionAction.CALLER_RUNS) {
				state.addOnCallers(task, 1);
			}
			state.advance();
		}
		finally {
			state.lock.unlock();
		}
		return rejection == null || carryOut(rejection, task);
	}

	private boolean carryOut(RejectionDecision rejection, Task submitted) {
		if (rejection.task() != submitted) {
			if (rejection.mayTakeLong()) {
				state.runner.rejectLater(rejection);
			}
			else {
				state.runner.rejectHere(rejection);
			}
			return true;
		}
		if (rejection.action() == RejectionAction.CALLER_RUNS) {
			long start = state.now();
			state.runner.run(submitted, null, (task) -> endOnCaller(task, start));
			return settings().threads() == PoolSettings.Threads.CALLER;
		}
		state.runner.rejectNew(rejection);
		return false;
	}

	private void endOnCaller(Task task, long start) {
		long end = state.now();
		state.acquire();
		try {
			state.addOnCallers(task, -1);
			state.dispatcher.endOnCaller(task, start, end);
			state.advance();
		}
		finally {
			state.lock.unlock();
		}
		state.runner.complete(task);
	}

	/**
	 * Gives a durable task the next free place. It is never rejected for want of room.
	 */
	public void submitWhenThereIsRoom(Task task) {
		task.since = state.now();
		state.acquire();
		try {
			state.admission.joinLine(task);
			state.advance();
		}
		finally {
			state.lock.unlock();
		}
	}

	/**
	 * Rejects a durable task if there is no place for it now, and otherwise leaves it
	 * new.
	 */
	public boolean rejectIfFull(Task task) {
		task.since = state.now();
		state.acquire();
		try {
			return state.admission.rejectIfFull(task);
		}
		finally {
			state.lock.unlock();
		}
	}

	/**
	 * Returns how many more tasks of a kind fit, if they may fill this part of the queue.
	 */
	public int room(Kind kind, TaskOptions options, double ofQueue) {
		state.acquire();
		try {
			return state.admission.room(kind.current(), options, ofQueue);
		}
		finally {
			state.lock.unlock();
		}
	}

	/** Whether a kind is cut off, so that {@link #room} is all that it may be given. */
	public boolean isCutOff(Kind kind) {
		state.acquire();
		try {
			return kind.current().load.isCutOff();
		}
		finally {
			state.lock.unlock();
		}
	}

	/** Lets a task that was held for a commit start. */
	public void release(Task task) {
		state.acquire();
		try {
			state.dispatcher.release(task, state.now());
			if (task.kind.load.limits().paused() && task.state != Task.State.ENDED) {
				state.rejectQueued(Stream.of(task), RejectionReason.PAUSED);
			}
			state.advance();
		}
		finally {
			state.lock.unlock();
		}
	}

	/**
	 * Cancels a task, unless it has ended or timed out, and completes its future. A
	 * running one keeps its slot until its body returns.
	 */
	public void cancel(Task task, boolean interrupt) {
		state.acquire();
		try {
			if (!withdraw(task) && task.state == Task.State.RUNNING && task.details().forcedOutcome == null) {
				task.details().forcedOutcome = Outcome.CANCELLED;
				if (interrupt) {
					requireNonNull(task.details().runner).interrupt();
				}
			}
		}
		finally {
			state.lock.unlock();
		}
		state.runner.complete(task);
	}

	/** Cancels a task if it is waiting to start. Its future is left to the caller. */
	public boolean withdraw(Task task) {
		state.acquire();
		try {
			if (task.state == Task.State.NEW || task.state == Task.State.RUNNING || task.state == Task.State.ENDED) {
				return false;
			}
			state.cancelQueued(task);
			state.advance();
			return true;
		}
		finally {
			state.lock.unlock();
		}
	}

	/** Removes the queued tasks whose futures are already complete. */
	public void purge() {
		sweeper.purgeAll();
	}

	/** Has a helper thread run code of the user's, in a task's context. */
	public void runOnHelper(Task task, Runnable code) {
		state.runner.runLater(task, code);
	}

	/**
	 * Told that the calling thread is about to block until this task ends.
	 */
	public void beforeWaitingFor(Task task, Future<?> result) {
		if (task.isHeldByCurrentThread()) {
			throw Sweeper.awaitedBeforeCommit(name());
		}
		Worker waiter = state.currentWorker.get();
		if (waiter != null) {
			sweeper.beforeWorkerWaits(waiter, task);
			return;
		}
		state.pollingSleep.cutShort();
		if (state.forResults.isWorthTrying()) {
			state.forResults.spinUntil(result::isDone);
		}
	}

	/**
	 * Applies a change whole, or throws and changes nothing. Pausing a kind rejects its
	 * queued tasks too.
	 */
	public void update(UnaryOperator<PoolSettings.Builder> edit) {
		state.acquire();
		try {
			state.configure(edit.apply(settings().toBuilder()).build());
			if (kinds().all().stream().anyMatch((kind) -> kind.load.limits().paused() && kind.ledger.queued() > 0)) {
				state.rejectQueued(
						state.dispatcher.queue().oldestFirst().filter((task) -> task.kind.load.limits().paused()),
						RejectionReason.PAUSED);
			}
			state.advance();
		}
		finally {
			state.lock.unlock();
		}
	}

	/** Has new tasks that the settings send to a handler go to this one. */
	public void handleRejectionsWith(Consumer<Task> handler) {
		state.runner.takeOver = handler;
	}

	/** Has new workers made by a factory of the application's. */
	public void makeThreadsWith(ThreadFactory factory) {
		state.givenThreads = factory;
	}

	public boolean prestartCoreThread() {
		state.acquire();
		try {
			return !state.admission.isClosed() && settings().threads() == PoolSettings.Threads.POOLED
					&& state.workers.size() < settings().coreSize() && state.workers.startNow();
		}
		finally {
			state.lock.unlock();
		}
	}

	/** Sets what is told when a sweep is wanted soon. It must not block. */
	public void whenSweepIsWanted(Runnable wakeWatchdog) {
		state.wakeWatchdog = wakeWatchdog;
	}

	/** Does the watchdog's periodic work, and returns whether it is wanted again soon. */
	public boolean sweep() {
		return sweeper.sweep();
	}

	/** Returns the first queued tasks, oldest first. */
	public List<Task> queuedTasks(int limit) {
		state.acquire();
		try {
			return state.dispatcher.queue().all().limit(limit).toList();
		}
		finally {
			state.lock.unlock();
		}
	}

	public PoolSizes sizes() {
		return state.sizes();
	}

	public PoolSnapshot snapshot() {
		state.acquire();
		try {
			long now = state.now();
			Multiset<Kind> stuck = HashMultiset.create();
			if (state.hasTimeouts) {
				state.workers.runningTasks()
					.stream()
					.filter((task) -> sweeper.isStuck(task, now))
					.forEach((task) -> stuck.add(task.kind));
			}
			List<PoolSnapshot.KindSnapshot> kinds = new ArrayList<>();
			TaskCounts total = state.retired.counts();
			for (Kind kind : kinds().all()) {
				PoolSnapshot.KindSnapshot figures = kind.load.snapshot(stuck.count(kind));
				kinds.add(figures);
				total = total.plus(figures.tasks());
			}
			return new PoolSnapshot(name(), settings().coreSize(), settings().maxSize(), settings().queueCapacity(),
					state.workers.size(), state.workers.largest(), total, List.copyOf(kinds),
					state.rejections.snapshot());
		}
		finally {
			state.lock.unlock();
		}
	}

	public Inspection inspect() {
		state.acquire();
		try {
			long now = state.now();
			PoolSnapshot snapshot = snapshot();
			List<Inspection.Running> running = new ArrayList<>();
			for (Task task : state.workers.runningTasks()) {
				running.add(new Inspection.Running(task.kind.name(), requireNonNull(task.details().runner),
						(now - task.since) / 1e9));
			}
			Map<String, Inspection.Health> health = new HashMap<>();
			List<KindStats> ledgers = new ArrayList<>(List.of(state.retired));
			for (Kind kind : kinds().all()) {
				health.put(kind.name(), kind.load.health());
				ledgers.add(kind.ledger);
			}
			return new Inspection(snapshot, running, health, ledgers, state.workers.threads());
		}
		finally {
			state.lock.unlock();
		}
	}

}
