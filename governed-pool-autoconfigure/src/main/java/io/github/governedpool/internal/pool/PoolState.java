package io.github.governedpool.internal.pool;

import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/**
 * Everything about one pool that changes, and the lock that guards it. {@link Pool} acts
 * on it for submitters, {@link Worker} for the pool's threads, and {@link Sweeper} for
 * the watchdog.
 * <p>
 * The one lock guards the {@link Admission}, the {@link Scheduler}, the {@link Workers},
 * every task's state and every count. Submitting takes it once, and a worker takes it
 * once to end one task and start the next. So each decision is atomic, and a snapshot is
 * exact. No task, callback, fallback, handler or decorator ever runs under it, and of the
 * user's code only an ordering key's {@code equals}.
 * <p>
 * Whoever changes anything calls {@link #advance()} before releasing the lock, which
 * restores the invariant that nothing waits for something that is free.
 * <p>
 * A worker is interrupted only under the lock and while its task is running, and clears
 * the flag under the lock when that task ends. An interrupt therefore cannot reach the
 * next task.
 */
final class PoolState {

	private static final int YIELDS = 6;

	private static final int ATTEMPTS = 12;

	final ReentrantLock lock = new ReentrantLock();

	final PoolServices services;

	final Rejections rejections;

	final Workers workers;

	final Scheduler scheduler;

	final Admission admission;

	/**
	 * Apart from {@link #fallbacks}, so that slow fallbacks cannot make a future fail
	 * late.
	 */
	final Aftermath futures;

	final Aftermath fallbacks;

	/** Written under the lock. */
	volatile PoolSettings settings;

	/** Tasks being run by their submitters. They enter the ledger when they end. */
	int runningOnCallers;

	private final Condition terminated = lock.newCondition();

	private ThreadFactory threads;

	PoolState(PoolSettings settings, PoolServices services) {
		this.settings = settings;
		this.services = services;
		this.threads = services.threads().apply(settings);
		this.rejections = new Rejections(services.onNewFigures());
		this.workers = new Workers(() -> new Worker(this, threads));
		this.scheduler = new Scheduler(settings, workers);
		this.admission = new Admission(this, scheduler, rejections);
		this.futures = new Aftermath(services.helpers());
		this.fallbacks = new Aftermath(services.helpers());
	}

	/**
	 * Takes the lock on a task's path. It is held for far less time than it takes to
	 * sleep and be woken, and the holder pays for the waking. So a thread that finds it
	 * taken first stands back a few times, which also lets the holder get through several
	 * tasks while the pool is in its cache.
	 */
	void lockQuickly() {
		for (int i = 0; i < ATTEMPTS; i++) {
			if (lock.tryLock()) {
				return;
			}
			standBack();
		}
		lock.lock();
	}

	/**
	 * Lets a few microseconds pass. Yielding beats spinning when there are more threads
	 * than cores, since the one to wait for may need this core.
	 */
	@SuppressWarnings("ThreadPriorityCheck")
	static void standBack() {
		for (int i = 0; i < YIELDS; i++) {
			Thread.yield();
		}
	}

	long now() {
		return services.ticker().read();
	}

	void configure(PoolSettings changed) {
		if (!changed.threadNamePrefix().equals(settings.threadNamePrefix())) {
			threads = services.threads().apply(changed);
		}
		settings = changed;
		scheduler.configure(changed);
		admission.dismissHopeless();
		workers.wakeAll();
	}

	void advance() {
		scheduler.dispatch();
		admission.admitWaiting();
		if (scheduler.hasReady()) {
			workers.wakeOne();
		}
		if (admission.isClosed()) {
			terminated.signalAll();
		}
	}

	void tellOwnerLater(Refusal refusal) {
		if (refusal.action() != Action.STORE) {
			(refusal.mayTakeLong() ? fallbacks : futures).add(refusal.task(),
					() -> refusal.tellOwner(services.handlers()));
		}
	}

	boolean isSwampedByAftermath(Kind kind) {
		return kind.withHelpers.get() > settings.queueCapacity() + settings.maxSize();
	}

	int aftermath() {
		return futures.pending() + fallbacks.pending();
	}

	boolean isTerminated() {
		return admission.isClosed() && workers.size() == 0 && scheduler.outstanding() + runningOnCallers == 0;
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

	void change(Runnable mutation) {
		changeAndGet(() -> {
			mutation.run();
			return true;
		});
	}

	<T> T changeAndGet(Supplier<T> mutation) {
		return locked(() -> {
			T result = mutation.get();
			advance();
			return result;
		});
	}

	<T> T locked(Supplier<T> action) {
		lock.lock();
		try {
			return action.get();
		}
		finally {
			lock.unlock();
		}
	}

}
