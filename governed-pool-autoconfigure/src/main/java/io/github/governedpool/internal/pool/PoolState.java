package io.github.governedpool.internal.pool;

import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.Condition;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

import com.google.common.util.concurrent.Runnables;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.governedpool.RejectionReason;
import io.github.governedpool.internal.config.KindSettings;
import io.github.governedpool.internal.config.PoolSettings;
import io.github.governedpool.internal.pacing.Pacer;
import io.github.governedpool.internal.pacing.PollingSleep;
import io.github.governedpool.internal.pacing.Spinner;
import io.github.governedpool.internal.pacing.WakingLock;
import io.github.governedpool.internal.pacing.WorkerClock;
import io.github.governedpool.internal.stats.KindLedger;
import io.github.governedpool.internal.stats.Outcome;
import io.github.governedpool.internal.stats.PoolSizes;
import io.github.governedpool.internal.stats.RejectionCounts;
import org.jspecify.annotations.Nullable;

import static java.util.Objects.requireNonNullElse;

/**
 * Everything about one pool that changes, and the lock that guards it. {@link Pool} acts
 * on it for submitters, {@link WorkerLoop} for the pool's threads, and {@link Sweeper}
 * for the watchdog.
 * <p>
 * The one lock guards the {@link Admission}, the {@link Dispatcher}, the
 * {@link WorkerSet} and the {@link Pacer}, and through them every task's state and every
 * count. None of those is thread-safe, and they can be reached only from the fields here,
 * which the compiler checks. Submitting takes the lock at most once, and a worker takes
 * it once to end one task and start the next. So each decision is atomic, and a snapshot
 * is exact.
 * <ul>
 * <li>Whoever changes anything calls {@link #advance()} before releasing the lock, so
 * nothing waits for something that is free. A busy worker may leave that to one that
 * stands by, and is about to look.
 * <li>The {@link Inbox} is open only while a new task could not be refused, and some
 * worker will look into it: one that is busy, on its way or standing by, or else the idle
 * one that the inbox has been told to wake. {@link #acquire()} empties it, so only
 * workers ever see the pool without its tasks.
 * <li>No task, callback, fallback, handler or decorator runs under the lock. Of the
 * user's code, only an ordering key's {@code equals} and a thread factory do. A key whose
 * {@code equals} could throw does not use the inbox.
 * <li>A worker is interrupted only under the lock and while its task is running, or at
 * shutdown that task's callbacks. It clears the flag under the lock after each. So an
 * interrupt cannot reach the next task.
 * <li>Nobody yields for the lock. On a busy machine each yield can cost a whole time
 * slice.
 * </ul>
 */
final class PoolState {

	final WakingLock lock = new WakingLock();

	@GuardedBy("lock")
	final WorkerSet workers;

	@GuardedBy("lock")
	final Pacer pacer;

	@GuardedBy("lock")
	final Dispatcher dispatcher;

	@GuardedBy("lock")
	final Admission admission;

	/** The figures of the kinds that have given up their places. */
	@GuardedBy("lock")
	final KindLedger retired = new KindLedger("retired");

	/** Tasks being run by their submitters. They enter the ledger when they end. */
	@GuardedBy("lock")
	int runningOnCallers;

	/** Workers with no next task that have yet to complete their last one's future. */
	@GuardedBy("lock")
	int completing;

	/**
	 * Whether the shutdown deadline has passed, so that tasks start already interrupted.
	 */
	@GuardedBy("lock")
	boolean pastDeadline;

	/** What the settings say, which is too slow to work out for each task. */
	@GuardedBy("lock")
	boolean hasTimeouts;

	/** Whether the limiter has wanted frequent ticks since the last sweep. */
	@GuardedBy("lock")
	boolean wantedTicks;

	/** Told when that becomes true. It does not block. */
	volatile Runnable wakeWatchdog = Runnables.doNothing();

	/** Written under the lock, and read without it. */
	final RejectionCounts rejections;

	final Inbox inbox;

	final PollingSleep pollingSleep = new PollingSleep();

	/** How a caller waits for a task's result before it parks. */
	final Spinner forResults = new Spinner();

	final KindTable kinds;

	final TaskRunner runner;

	/** Set on each of this pool's own threads. */
	@SuppressWarnings("ThreadLocalUsage")
	final ThreadLocal<@Nullable Worker> currentWorker = new ThreadLocal<>();

	/** Written under the lock. */
	volatile PoolSettings settings;

	/** Whether any task has come with a future that could be cancelled unnoticed. */
	volatile boolean hasForeignFutures;

	/** Whether any task has had a priority, so that one in the inbox might go first. */
	volatile boolean hasPriorities;

	/** Used in place of the pool's own factory. */
	volatile @Nullable ThreadFactory givenThreads;

	private final PoolServices services;

	private final Condition terminated = lock.newCondition();

	private volatile ThreadFactory threads;

	@GuardedBy("lock")
	private boolean noKindIsRefused;

	@SuppressWarnings("GuardedBy")
	PoolState(PoolSettings settings, PoolServices services, BiConsumer<PoolState, Worker> workerLoop) {
		this.settings = settings;
		this.hasTimeouts = settings.hasTimeouts();
		this.services = services;
		this.inbox = new Inbox(services.ticker());
		this.threads = services.threads().apply(settings);
		this.rejections = new RejectionCounts(services.onNewFigures());
		this.kinds = new KindTable(services.onNewFigures(),
				(kind) -> !this.settings.kind(kind).equals(KindSettings.NONE));
		this.runner = new TaskRunner(settings.name(), services);
		this.pacer = new Pacer(lock, pollingSleep, this::advance, inbox::hasTasks);
		this.workers = new WorkerSet((worker, first) -> worker.start(requireNonNullElse(givenThreads, threads), () -> {
			first.run();
			workerLoop.accept(this, worker);
		}), lock, pacer, this::queueHasRoom, this::advance);
		this.dispatcher = new Dispatcher(settings, workers);
		this.admission = new Admission(lock, dispatcher, rejections);
		reviewKinds();
	}

	@GuardedBy("lock")
	private boolean queueHasRoom() {
		return dispatcher.queued() < settings.queueCapacity();
	}

	/** The clock asks the pacer only under the lock. */
	@SuppressWarnings("GuardedBy")
	WorkerClock newWorkerClock(BooleanSupplier mayShareTime) {
		return new WorkerClock(services.ticker(), pacer, mayShareTime);
	}

	long now() {
		return services.ticker().read();
	}

	@GuardedBy("lock")
	void configure(PoolSettings changed) {
		closeInbox();
		if (!changed.threadNamePrefix().equals(settings.threadNamePrefix())) {
			threads = services.threads().apply(changed);
		}
		settings = changed;
		hasTimeouts = changed.hasTimeouts();
		kinds.placeConfigured();
		dispatcher.configure(changed);
		reviewKinds();
		admission.dismissClosedLines();
		pacer.wakeAll();
	}

	/** Takes the lock, and admits what is in the inbox. */
	@SuppressWarnings({ "GuardedBy", "LockNotBeforeTry" })
	void acquire() {
		lock.spinThenLock();
		if (lock.getHoldCount() == 1 && emptyInbox()) {
			advance();
		}
	}

	/** Returns whether it held any task. */
	@GuardedBy("lock")
	boolean emptyInbox() {
		if (!inbox.hasTasks()) {
			return false;
		}
		// It may fill once more while it is being emptied.
		boolean roomForTwo = dispatcher.queued() <= settings.queueCapacity() - 2 * inboxSize();
		admitAll(roomForTwo ? inbox.takeAll() : inbox.close());
		if (!hasSurePlaces()) {
			closeInbox();
		}
		return true;
	}

	/** Returns whether it held any task. */
	@GuardedBy("lock")
	boolean closeInbox() {
		return admitAll(inbox.close());
	}

	/** The tasks were accepted, so they are queued without asking for room. */
	@GuardedBy("lock")
	private boolean admitAll(@Nullable Task oldest) {
		Task task = oldest;
		while (task != null) {
			Task next = task.next;
			task.next = null;
			dispatcher.arrived(task);
			dispatcher.enqueue(task);
			task = next;
		}
		return oldest != null;
	}

	/**
	 * Whether a new task is sure of a place, and needs no new thread to be seen. A
	 * virtual thread that is starting empties the inbox, and starts a thread for each
	 * task. While tasks queue beside an idle worker, waking that for each new one would
	 * be in vain.
	 */
	@GuardedBy("lock")
	private boolean mayUseInbox() {
		boolean needsNoNewThread = workers.size() >= settings.maxSize()
				|| (pacer.hasSpare() && settings.threads() != PoolSettings.Threads.FRESH);
		return hasSurePlaces() && needsNoNewThread && (dispatcher.queued() == 0 || !pacer.needsWaking());
	}

	/** With the queue half full, the inbox can fill it to seven eighths. */
	@GuardedBy("lock")
	private boolean hasSurePlaces() {
		return noKindIsRefused && !admission.isClosed() && inboxSize() > 0
				&& dispatcher.queued() <= settings.queueCapacity() / 2;
	}

	private int inboxSize() {
		return (settings.threads() == PoolSettings.Threads.CALLER) ? 0 : (int) (settings.queueCapacity() * 3L / 8);
	}

	/**
	 * Looks for kinds whose new tasks might have to be refused while the queue has room.
	 */
	@GuardedBy("lock")
	void reviewKinds() {
		noKindIsRefused = settings.kinds().isEmpty()
				|| settings.kinds().values().stream().noneMatch(KindSettings::paused);
		for (Kind kind : kinds.all()) {
			noKindIsRefused &= admission.whyClosedTo(kind) == null && !kind.load.isStalled() && !kind.load.isCutOff()
					&& kind.withCallbacks.get() == 0;
		}
	}

	@GuardedBy("lock")
	void advance() {
		admission.advance();
		// A worker stands by only while tasks are brief, and stops when one is not.
		inbox.shareTime(pacer.hasStandby() && !hasTimeouts);
		if (mayUseInbox()) {
			if (!inbox.open(inboxSize(), pacer.nextToWake())) {
				pacer.wakeOne();
			}
		}
		else if (closeInbox()) {
			admission.advance();
		}
		if (!wantedTicks && dispatcher.wantsFrequentTicks()) {
			wantedTicks = true;
			wakeWatchdog.run();
		}
		if (admission.isClosed()) {
			terminated.signalAll();
		}
	}

	/**
	 * Advances for a worker that is busy, unless the one that stands by will do so soon
	 * enough.
	 */
	@GuardedBy("lock")
	void advanceIfUrgent() {
		if (!pacer.hasStandby() || !inbox.isOpen() || admission.hasWaiters()) {
			advance();
		}
	}

	PoolSizes sizes() {
		acquire();
		try {
			return new PoolSizes(workers.size(), workers.largest(), dispatcher.slots(), dispatcher.queued());
		}
		finally {
			lock.unlock();
		}
	}

	@GuardedBy("lock")
	void addOnCallers(Task task, int change) {
		runningOnCallers += change;
		task.kind.load.addOnCallers(change);
	}

	/** Rejects a task that was accepted, and has a helper tell its owner. */
	@GuardedBy("lock")
	RejectionDecision rejectQueued(Task task, RejectionReason reason) {
		RejectionDecision rejection = admission.reject(task, reason, RejectionDecision.actionForQueued(task, settings));
		runner.rejectLater(rejection);
		return rejection;
	}

	/** Rejects those of the given tasks that may be dropped. */
	@GuardedBy("lock")
	void rejectQueued(Stream<Task> tasks, RejectionReason reason) {
		for (Task task : tasks.filter((queued) -> queued.completion.mayBeDropped()).toList()) {
			rejectQueued(task, reason);
		}
	}

	/** Cancels a task that was accepted and has not started. */
	@GuardedBy("lock")
	void cancelQueued(Task task) {
		task.completion.returned();
		dispatcher.withdraw(task, Outcome.CANCELLED);
	}

	@GuardedBy("lock")
	boolean isTerminated() {
		return admission.isClosed() && workers.size() == 0 && dispatcher.outstanding() + runningOnCallers == 0;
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

}
