package io.github.governedpool.internal.pool;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

import com.google.common.collect.Sets;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.governedpool.RejectionReason;
import io.github.governedpool.internal.config.RejectionAction;
import io.github.governedpool.internal.stats.Outcome;

import org.springframework.core.task.TaskRejectedException;

import static java.util.Objects.requireNonNull;

/**
 * The steps by which one pool stops. {@code PoolDrain} takes all pools through them
 * together.
 */
public final class PoolShutdown {

	private final PoolState pool;

	/** Weak, so that those that have ended are forgotten. */
	@GuardedBy("pool.lock")
	private final Set<Task> startUpTasks = Collections.newSetFromMap(new WeakHashMap<>());

	/** Tasks that have called {@link System#exit}, and so wait for the shutdown. */
	private final Set<Task> exiting = ConcurrentHashMap.newKeySet();

	private volatile Duration requiredWait = Duration.ZERO;

	private volatile Duration waitIfBusy = Duration.ZERO;

	private volatile boolean takesLateTasks;

	private volatile boolean shutsDownLate;

	private volatile boolean interruptsAtOnce;

	private volatile boolean leftOpen;

	PoolShutdown(PoolState pool) {
		this.pool = pool;
	}

	/** Sets the least time that its tasks get. */
	public void requireWait(Duration wait) {
		requiredWait = wait;
	}

	/**
	 * Sets the least time if it has tasks: what Spring gives an executor to stop.
	 */
	public void requireWaitIfBusy(Duration wait) {
		waitIfBusy = wait;
	}

	public Duration requiredWait() {
		boolean springWouldWait = !shutsDownLate && !leftOpen && !isIdle();
		return (springWouldWait && waitIfBusy.compareTo(requiredWait) > 0) ? waitIfBusy : requiredWait;
	}

	/** Has it stay open while beans are being destroyed. Nothing takes that back. */
	public void takeLateTasksIf(boolean asked) {
		if (asked) {
			takesLateTasks = true;
		}
	}

	/** The same, for an executor that Spring would not have waited for as beans stop. */
	public void shutDownLateIf(boolean asked) {
		if (asked) {
			takesLateTasks = true;
			shutsDownLate = true;
		}
	}

	/** Has the drain interrupt tasks at once, and not at its deadline. */
	public void interruptAtOnce(boolean asked) {
		interruptsAtOnce = asked;
	}

	public boolean interruptsAtOnce() {
		return interruptsAtOnce;
	}

	/** Interrupts the running tasks, but none a second time. */
	public void interruptOnce() {
		pool.acquire();
		try {
			runningTasks().stream()
				.filter((task) -> !task.details().interruptedByShutdown)
				.forEach(PoolShutdown::interrupt);
		}
		finally {
			pool.lock.unlock();
		}
	}

	public boolean takesLateTasks() {
		return takesLateTasks;
	}

	/**
	 * Notes that the drain has passed it over, and will come back to it at the very end.
	 */
	public void leaveOpen() {
		leftOpen = true;
	}

	public boolean isLeftOpen() {
		return leftOpen;
	}

	/** Rejects new tasks from now on. Those already accepted still run. */
	public void begin() {
		setClosed(true);
	}

	/** Takes new tasks again. */
	public void undo() {
		setClosed(false);
	}

	private void setClosed(boolean closed) {
		pool.acquire();
		try {
			pool.closeInbox();
			pool.admission.setClosed(closed);
			pool.pastDeadline &= closed;
			pool.pacer.wakeAll();
			pool.advance();
		}
		finally {
			pool.lock.unlock();
		}
	}

	/**
	 * Rejects the tasks that have not started, and interrupts the running ones. A task
	 * that may not be dropped still runs, and starts interrupted.
	 * @return the tasks that were rejected
	 */
	public List<Task> atDeadline() {
		pool.acquire();
		try {
			pool.closeInbox();
			List<Task> dropped = unstarted().filter((task) -> task.completion.mayBeDropped() || task.isHeld()).toList();
			for (Task task : dropped) {
				pool.rejectQueued(task, RejectionReason.SHUTDOWN);
			}
			pool.pastDeadline = true;
			closeAndInterrupt();
			return dropped;
		}
		finally {
			pool.lock.unlock();
		}
	}

	/**
	 * The same as the JDK's {@code shutdownNow()}. No fallback or handler runs, since the
	 * caller takes the tasks over.
	 * @return the tasks that had not started, apart from those that went back to the
	 * store
	 */
	public List<Task> now() {
		List<RejectionDecision> rejections = new ArrayList<>();
		pool.acquire();
		try {
			pool.closeInbox();
			for (Task task : unstarted().toList()) {
				rejections.add(pool.admission.reject(task, RejectionReason.SHUTDOWN,
						task.completion.isDurable() ? RejectionAction.STORE : RejectionAction.ABANDON));
			}
			closeAndInterrupt();
		}
		finally {
			pool.lock.unlock();
		}
		rejections.forEach(pool.runner::rejectHere);
		return rejections.stream().map(RejectionDecision::task).filter((task) -> !task.completion.isDurable()).toList();
	}

	@GuardedBy("pool.lock")
	private Stream<Task> unstarted() {
		return Stream.concat(pool.dispatcher.ready(), pool.dispatcher.queue().all());
	}

	@GuardedBy("pool.lock")
	private void closeAndInterrupt() {
		runningTasks().forEach(PoolShutdown::interrupt);
		pool.workers.interruptCallbacks();
		begin();
	}

	private static void interrupt(Task running) {
		running.details().interruptedByShutdown = true;
		requireNonNull(running.details().runner).interrupt();
	}

	/**
	 * Fails the futures of the tasks that are still running, which may then end in any
	 * way.
	 * @return those tasks
	 */
	public List<Task> abandonRunning() {
		List<Task> running = runningTasks();
		running.forEach(this::failFuture);
		pool.runner.failures.flush();
		return running;
	}

	private void failFuture(Task running) {
		pool.runner.completeLater(running,
				() -> running.completion.complete(Outcome.REJECTED,
						new TaskRejectedException("Pool '" + pool.settings.name() + "' shut down while a task of kind '"
								+ running.kind.name() + "' was still running")));
	}

	/**
	 * Fails the futures of the tasks that have called {@link System#exit}, and waits no
	 * longer for those, nor for callbacks that have.
	 */
	public void abandonExiting() {
		pool.acquire();
		try {
			for (Worker worker : pool.workers.busy()) {
				Task task = requireNonNull(worker.task);
				if (worker.thread() != Thread.currentThread() && isExiting(worker.thread()) && exiting.add(task)
						&& !worker.isInCallback()) {
					failFuture(task);
				}
			}
		}
		finally {
			pool.lock.unlock();
		}
	}

	/** Such a thread neither sleeps nor parks, which spares reading most stacks. */
	private static boolean isExiting(Thread thread) {
		return thread.getState() != Thread.State.TIMED_WAITING && LockSupport.getBlocker(thread) == null
				&& Stream.of(thread.getStackTrace())
					.anyMatch((frame) -> frame.getClassName().equals("java.lang.Shutdown"));
	}

	/**
	 * Leaves out the caller's own task, which may be the one that closes the application,
	 * and those that are exiting.
	 */
	private List<Task> runningTasks() {
		pool.acquire();
		try {
			return pool.workers.runningTasks()
				.stream()
				.filter((task) -> task.details().runner != Thread.currentThread() && !exiting.contains(task))
				.toList();
		}
		finally {
			pool.lock.unlock();
		}
	}

	/** Whether the pool has nothing to do, apart from the task that is asking. */
	public boolean isIdle() {
		pool.acquire();
		try {
			return unfinished() == 0;
		}
		finally {
			pool.lock.unlock();
		}
	}

	@GuardedBy("pool.lock")
	private int unfinished() {
		int closing = exiting.size() + ((pool.currentWorker.get() != null) ? 1 : 0);
		return pool.dispatcher.outstanding() + pool.runningOnCallers + pool.completing + pool.runner.pending()
				- closing;
	}

	/** Remembers the tasks that hold a thread as the application has started. */
	public void noteStartUpTasks() {
		pool.acquire();
		try {
			startUpTasks.addAll(Stream.concat(pool.dispatcher.ready(), pool.workers.runningTasks().stream()).toList());
		}
		finally {
			pool.lock.unlock();
		}
	}

	public boolean hasStartUpTasks() {
		return runningStartUpTasks() > 0;
	}

	/** Whether the pool can do nothing more until the tasks from start-up end. */
	public boolean hasOnlyStartUpTasks() {
		pool.acquire();
		try {
			int running = runningStartUpTasks();
			boolean blocksTheQueue = running > 0 && running == pool.dispatcher.slots()
					&& running >= pool.workers.size();
			return unfinished() <= running + (blocksTheQueue ? pool.dispatcher.queued() : 0);
		}
		finally {
			pool.lock.unlock();
		}
	}

	/**
	 * Whether beans may be destroyed now: it is idle, or shuts down late and has only
	 * tasks from start-up, which may be loops that a destroy method ends.
	 */
	public boolean isReadyForDestruction() {
		pool.acquire();
		try {
			boolean mayRunOn = shutsDownLate && !interruptsAtOnce
					&& runningTasks().stream().noneMatch((task) -> task.completion.isDurable());
			return unfinished() == (mayRunOn ? runningStartUpTasks() : 0);
		}
		finally {
			pool.lock.unlock();
		}
	}

	private int runningStartUpTasks() {
		pool.acquire();
		try {
			return Sets.intersection(Set.copyOf(runningTasks()), startUpTasks).size();
		}
		finally {
			pool.lock.unlock();
		}
	}

	public boolean hasPendingFutures() {
		return pool.runner.pendingFutures() > 0;
	}

	public boolean hasBegun() {
		pool.acquire();
		try {
			return pool.admission.isClosed();
		}
		finally {
			pool.lock.unlock();
		}
	}

	public boolean isTerminated() {
		pool.acquire();
		try {
			return pool.isTerminated();
		}
		finally {
			pool.lock.unlock();
		}
	}

	public boolean awaitTermination(long nanos) throws InterruptedException {
		return pool.awaitTermination(nanos);
	}

}
