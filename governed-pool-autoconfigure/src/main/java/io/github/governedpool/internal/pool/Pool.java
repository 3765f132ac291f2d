package io.github.governedpool.internal.pool;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Multiset;
import io.github.governedpool.PoolSnapshot;
import io.github.governedpool.RejectionReason;
import io.github.governedpool.TaskCounts;

import org.springframework.core.task.TaskRejectedException;

import static java.util.Objects.requireNonNull;

/**
 * One governed pool, as submitters and observers use it. {@link PoolState} says how it is
 * kept consistent.
 */
public final class Pool {

	private final PoolState state;

	private final Scheduler scheduler;

	private final Admission admission;

	private final Sweeper sweeper;

	private final Kinds kinds;

	public Pool(PoolSettings settings, PoolServices services) {
		this.state = new PoolState(settings, services);
		this.scheduler = state.scheduler;
		this.admission = state.admission;
		this.sweeper = new Sweeper(state);
		this.kinds = new Kinds(services.onNewFigures(), (kind) -> !state.settings.kind(kind).equals(KindSettings.NONE));
	}

	public String name() {
		return state.settings.name();
	}

	public PoolSettings settings() {
		return state.settings;
	}

	public List<Kind> allKinds() {
		return kinds.all();
	}

	public Rejections rejections() {
		return state.rejections;
	}

	Kinds kinds() {
		return kinds;
	}

	/**
	 * Returns whether the task got a place. It takes the lock by hand, because a lambda
	 * here would be allocated for every task.
	 */
	boolean submit(Task task) {
		task.since = state.now();
		Refusal refusal;
		state.lockQuickly();
		try {
			refusal = admission.admit(task);
			if (refusal != null && refusal.action() == Action.CALLER_RUNS) {
				state.runningOnCallers++;
			}
			if (task.isQueued() && state.workers.size() < settings().maxSize()) {
				state.workers.noteChild(task);
			}
			state.advance();
		}
		finally {
			state.lock.unlock();
		}
		return refusal == null || carryOut(refusal, task);
	}

	private boolean carryOut(Refusal refusal, Task submitted) {
		if (refusal.task() != submitted) {
			if (refusal.mayTakeLong()) {
				state.tellOwnerLater(refusal);
			}
			else {
				tellOwner(refusal);
			}
			return true;
		}
		if (refusal.action() == Action.CALLER_RUNS) {
			runOnCaller(submitted);
		}
		else {
			refusal.tellSubmitter(state.services.handlers());
		}
		return false;
	}

	void tellOwner(Refusal refusal) {
		refusal.tellOwner(state.services.handlers());
	}

	private void runOnCaller(Task task) {
		long start = state.now();
		task.perform(name(), (ended) -> {
			long end = state.now();
			state.change(() -> {
				state.runningOnCallers--;
				task.kind.waits().record(start - task.since);
				task.kind.runs().record(end - start);
				task.kind.end(task, task.outcome());
			});
			task.publish();
		});
	}

	/**
	 * Gives a task in custody the next free place. It is never rejected for want of room.
	 */
	void submitWhenThereIsRoom(Task task) {
		task.since = state.now();
		state.change(() -> admission.joinLine(task));
	}

	/**
	 * Returns how many more tasks of a kind there is room for, if they may fill this
	 * fraction of the queue.
	 */
	int room(Kind kind, double ofQueue) {
		return state.locked(() -> scheduler.room(kind.lane, (int) (settings().queueCapacity() * ofQueue))
				- admission.waiting(kind.lane));
	}

	/**
	 * Rejects a task in custody if there is plainly no place for it now, and otherwise
	 * leaves it new.
	 */
	boolean rejectIfFull(Task task) {
		return state.changeAndGet(() -> {
			Optional<RejectionReason> closed = admission.whyClosedTo(task.kind.lane);
			if (room(task.kind, 1) > 0 && closed.isEmpty()) {
				return false;
			}
			scheduler.isolation().arrived(task.kind.lane);
			admission.refuse(task, closed.orElse(scheduler.whyNoRoom(task.kind.lane)));
			return true;
		});
	}

	void release(Task task) {
		state.change(() -> {
			scheduler.release(task, state.now());
			if (task.kind.lane.limits.paused() && task.state != Task.State.ENDED) {
				admission.takeOut(task, RejectionReason.PAUSED);
			}
		});
	}

	/**
	 * Cancels a task unless its fate is settled. A running one keeps its slot until its
	 * body returns.
	 */
	void cancel(Task task, boolean interrupt) {
		state.change(() -> {
			if (task.state == Task.State.ENDED || task.verdict != null) {
				return;
			}
			task.verdict = Outcome.CANCELLED;
			if (task.state != Task.State.RUNNING) {
				scheduler.withdraw(task, Outcome.CANCELLED);
			}
			else if (interrupt) {
				requireNonNull(task.runner).interrupt();
			}
		});
	}

	/** Cancels the first queued task that is this work or has this future. */
	boolean remove(Object work) {
		Optional<Task> found = state.locked(() -> {
			Optional<Task> match = scheduler.backlog()
				.all()
				.filter((task) -> work == task.work || work == task.future)
				.findFirst();
			match.ifPresent((task) -> cancel(task, false));
			return match;
		});
		found.ifPresent(Task::publish);
		return found.isPresent();
	}

	/**
	 * Told that the calling thread is about to block until this task ends. If that is one
	 * of the pool's own workers, it cannot run the task, so the pool grows. A callback
	 * whose thread was the one counted on for the task has it rejected instead.
	 */
	void awaited(Task task) {
		state.change(() -> {
			Worker waiter = state.workers.current();
			if (waiter == null) {
				return;
			}
			scheduler.hurry(task);
			if (waiter.running().findAny().isEmpty() && task.state == Task.State.READY
					&& scheduler.isCountingOnFinishers()) {
				admission.takeOut(task, RejectionReason.FULL);
			}
		});
	}

	/**
	 * Applies a change whole, or throws and changes nothing. Pausing a kind rejects its
	 * queued tasks too.
	 */
	public void update(UnaryOperator<PoolSettings.Builder> edit) {
		state.change(() -> {
			state.configure(edit.apply(settings().toBuilder()).build());
			if (scheduler.isolation().lanes().stream().anyMatch((lane) -> lane.limits.paused() && lane.queued > 0)) {
				scheduler.backlog()
					.oldestFirst()
					.filter((task) -> task.kind.lane.limits.paused() && !task.hasForeignFuture())
					.toList()
					.forEach((task) -> admission.takeOut(task, RejectionReason.PAUSED));
			}
		});
	}

	boolean prestartCoreThread() {
		return state.locked(() -> !isShutdown() && settings().threads() == PoolSettings.Threads.POOLED
				&& state.workers.size() < settings().coreSize() && state.workers.start());
	}

	void sweep() {
		sweeper.sweep();
	}

	/** Rejects new tasks from now on. Those already accepted still run. */
	void shutdown() {
		state.change(() -> {
			admission.close();
			state.workers.wakeAll();
		});
	}

	/**
	 * Shuts down, takes out every task that has not started and interrupts the rest.
	 * @param handBack whether the caller takes over those tasks, so that no fallback or
	 * handler runs for them
	 */
	List<Refusal> abandon(boolean handBack) {
		return state.changeAndGet(() -> {
			admission.close();
			List<Refusal> refusals = scheduler.unstartedTasks()
				.stream()
				.map((task) -> (handBack && task.terms.custody() == null)
						? admission.reject(task, RejectionReason.SHUTDOWN, Action.ABANDON)
						: admission.takeOut(task, RejectionReason.SHUTDOWN))
				.toList();
			for (Task task : runningTasks()) {
				task.cutShort = true;
				requireNonNull(task.runner).interrupt();
			}
			state.workers.wakeAll();
			return refusals;
		});
	}

	/**
	 * Fails the futures of tasks that are still running, which may then end in any way.
	 */
	void giveUpOn(List<Task> survivors) {
		survivors.forEach((task) -> state.futures.add(task, () -> task.giveUp(new TaskRejectedException(
				"Pool '" + name() + "' shut down while a task of kind '" + task.kind.name() + "' was still running"))));
	}

	public boolean isShutdown() {
		return admission.isClosed();
	}

	boolean isTerminated() {
		return state.locked(state::isTerminated);
	}

	boolean awaitTermination(long nanos) throws InterruptedException {
		return state.awaitTermination(nanos);
	}

	/** Whether the pool has nothing to do, apart from the task that is asking. */
	boolean isIdle() {
		return state.locked(() -> scheduler.outstanding() + state.runningOnCallers
				+ state.aftermath() == ((state.workers.current() != null) ? 1 : 0));
	}

	boolean hasUnsettledFutures() {
		return state.futures.pending() > 0;
	}

	/**
	 * Returns the tasks that are running on workers, other than the one that is asking.
	 */
	List<Task> runningTasks() {
		return state.locked(
				() -> state.workers.runningTasks().filter((task) -> task.runner != Thread.currentThread()).toList());
	}

	List<Runnable> queuedWork() {
		return state.locked(() -> scheduler.backlog().all().map(Task::asRunnable).toList());
	}

	public PoolSnapshot snapshot() {
		return state.locked(() -> {
			long now = state.now();
			Multiset<Kind> stuck = settings().hasTimeouts() ? state.workers.runningTasks()
				.filter((task) -> sweeper.isStuck(task, now))
				.map((task) -> task.kind)
				.collect(ImmutableMultiset.toImmutableMultiset()) : ImmutableMultiset.of();
			List<PoolSnapshot.KindSnapshot> byKind = kinds.all()
				.stream()
				.map((kind) -> kind.snapshot(stuck.count(kind)))
				.toList();
			TaskCounts total = byKind.stream()
				.map(PoolSnapshot.KindSnapshot::tasks)
				.reduce(TaskCounts.NONE, TaskCounts::plus);
			return new PoolSnapshot(name(), settings().coreSize(), settings().maxSize(), settings().queueCapacity(),
					state.workers.size(), state.workers.largest(), total, byKind, state.rejections.snapshot());
		});
	}

	public Inspection inspect() {
		return state.locked(() -> {
			long now = state.now();
			List<Inspection.Running> running = state.workers.runningTasks()
				.map((task) -> new Inspection.Running(task.kind.name(), requireNonNull(task.runner),
						(now - task.since) / 1e9))
				.toList();
			Map<String, Double> normal = kinds.all()
				.stream()
				.collect(Collectors.toMap(Kind::name, (kind) -> kind.lane.traffic.normalSeconds()));
			return new Inspection(snapshot(), running, normal, state.workers.threads());
		});
	}

}
