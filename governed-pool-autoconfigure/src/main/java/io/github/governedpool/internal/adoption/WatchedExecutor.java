package io.github.governedpool.internal.adoption;

import java.util.List;
import java.util.Map;
import java.util.concurrent.Delayed;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.Longs;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.governedpool.PoolSnapshot;
import io.github.governedpool.RejectionReason;
import io.github.governedpool.internal.config.Limits;
import io.github.governedpool.internal.config.RejectionAction;
import io.github.governedpool.internal.runtime.Resizable;
import io.github.governedpool.internal.stats.Inspection;
import io.github.governedpool.internal.stats.KindStats;
import io.github.governedpool.internal.stats.Outcome;
import org.jspecify.annotations.Nullable;

import org.springframework.scheduling.concurrent.ExecutorConfigurationSupport;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

/**
 * One of the application's thread pools. Nothing is added to a task's path: the
 * executor's own counters are read whenever an observer looks, which the alerts do twice
 * a second. Times are estimated from those readings by Little's law.
 */
final class WatchedExecutor extends WatchedSource implements Resizable {

	/**
	 * A reading may miss a task that is on its way to a thread. One that is still missing
	 * when the pool has been idle this long was taken from the queue.
	 */
	private static final long SETTLED_NANOS = TimeUnit.MILLISECONDS.toNanos(400);

	private volatile OwnExecutor own;

	private final Runnable onChange;

	private final CountingPolicies rejections = new CountingPolicies();

	@GuardedBy("this")
	private @Nullable ThreadPoolExecutor pool;

	/** The pool's count of completed tasks at the last reading. */
	@GuardedBy("this")
	private long completed;

	@GuardedBy("this")
	private long readAt = System.nanoTime();

	/** Since when tasks have been running with none ending. */
	@GuardedBy("this")
	private long silentSince = readAt;

	@GuardedBy("this")
	private long busyAt = readAt;

	/** Task-nanoseconds spent running, and queued, since a task last ended. */
	@GuardedBy("this")
	private double runNanos;

	@GuardedBy("this")
	private double waitNanos;

	@GuardedBy("this")
	private final Pile pile = new Pile();

	@GuardedBy("this")
	private boolean saidRunning;

	private volatile Limits limits;

	WatchedExecutor(String name, OwnExecutor own, String advice, Runnable onChange) {
		super(name, "all", advice);
		this.own = own;
		this.onChange = onChange;
		this.limits = new Sizes(name, 1, 0, 1, RejectionAction.ABORT);
		read();
	}

	/** Goes on with the executor that a refresh of its bean has made. */
	synchronized void follow(OwnExecutor successor) {
		read();
		own = successor;
		read();
	}

	private synchronized void read() {
		ThreadPoolExecutor current = own.jdk();
		if (current == null) {
			return;
		}
		if (!current.equals(pool)) {
			pool = current;
			completed = 0;
		}
		rejections.install(current);
		long now = System.nanoTime();
		long ended = Math.max(0, current.getCompletedTaskCount() - completed);
		int active = current.getActiveCount();
		int running = isPaused() ? (int) Longs.constrainToRange(ledger.running() - ended, 0, active) : active;
		int queued = dueTasks(current) + active - running;
		silentSince = (ended > 0 || ledger.running() == 0) ? now : silentSince;
		runNanos += (double) (now - readAt) * (running + ledger.running()) / 2;
		waitNanos += (double) (now - readAt) * (queued + ledger.queued()) / 2;
		readAt = now;
		for (int i = ledger.running(); i < running; i++) {
			pile.started(now);
		}
		record(ended, running, queued);
		busyAt = (ended + running + queued > 0) ? now : busyAt;
		while (now - busyAt > SETTLED_NANOS && accountedFor() < ledger.submitted()) {
			ledger.countEnded(Outcome.CANCELLED);
		}
		limits = new Sizes(name(), OwnExecutor.reachableSizeOf(current), OwnExecutor.queueCapacityOf(current),
				current.getCorePoolSize(), rejections.action());
	}

	/**
	 * While its context is stopped, Spring has a thread wait before each task. A subclass
	 * that only delegates never says that it is running.
	 */
	@GuardedBy("this")
	private boolean isPaused() {
		boolean saysRunning = own.executor() instanceof ExecutorConfigurationSupport spring && spring.isRunning();
		saidRunning |= saysRunning;
		return saidRunning && !saysRunning && !requireNonNull(pool).isShutdown();
	}

	@GuardedBy("this")
	private void record(long ended, int running, int queued) {
		for (long i = 0; i < ended; i++) {
			ledger.countEnded(Outcome.COMPLETED);
			ledger.recordRun((long) (runNanos / ended));
			ledger.recordWait((long) (waitNanos / ended));
		}
		if (ended > 0) {
			completed += ended;
			runNanos = 0;
			waitNanos = 0;
		}
		if (ledger.ended(Outcome.REJECTED) == 0 && rejections.count() > 0) {
			onChange.run();
		}
		for (long i = rejections.count() - ledger.ended(Outcome.REJECTED); i > 0; i--) {
			ledger.countEnded(Outcome.REJECTED);
		}
		ledger.addRunning(running - ledger.running());
		ledger.addQueued(queued - ledger.queued());
		for (long i = accountedFor() - ledger.submitted(); i > 0; i--) {
			ledger.countSubmitted();
		}
	}

	private long accountedFor() {
		return ledger.ended(Outcome.COMPLETED) + ledger.ended(Outcome.REJECTED) + ledger.ended(Outcome.CANCELLED)
				+ ledger.running() + ledger.queued();
	}

	/** A scheduler's queue also holds tasks whose time has not come. */
	private static int dueTasks(ThreadPoolExecutor pool) {
		if (!(pool instanceof ScheduledThreadPoolExecutor)) {
			return pool.getQueue().size();
		}
		return isDue(pool.getQueue().peek()) ? (int) pool.getQueue().stream().filter(WatchedExecutor::isDue).count()
				: 0;
	}

	private static boolean isDue(@Nullable Runnable task) {
		return task instanceof Delayed delayed && delayed.getDelay(TimeUnit.NANOSECONDS) <= 0;
	}

	@Override
	String inexactness() {
		return "One that throws counts as completed, and times are estimates."
				+ (rejections.isCounting() ? "" : " Rejections are not counted.");
	}

	@Override
	public Limits limits() {
		return limits;
	}

	@Override
	public synchronized PoolSnapshot snapshot() {
		read();
		return (pool != null) ? snapshotWith(pool.getCorePoolSize(), pool.getPoolSize(), pool.getLargestPoolSize())
				: snapshotWith(0, 0, 0);
	}

	@Override
	public synchronized Inspection inspect() {
		PoolSnapshot snapshot = snapshot();
		double seconds = (readAt - silentSince) / 1e9;
		List<Inspection.Running> running = WorkerThreads.busy(pool)
			.stream()
			.limit(ledger.running())
			.map((thread) -> new Inspection.Running(ledger.name(), thread, seconds))
			.toList();
		return inspectionWith(snapshot, running, WorkerThreads.alive(pool));
	}

	/** The general rules find a stall by its queue. */
	@Override
	public synchronized List<Concern> concerns() {
		return (limits.queueCapacity() == 0) ? pile.concerns(ledger, limits, silentSince, false) : List.of();
	}

	/** Unlike a pool's, this takes the executor's lock for a moment. */
	@Override
	public List<KindStats> kinds() {
		read();
		return List.of(ledger);
	}

	@Override
	public long rejections(RejectionReason reason, RejectionAction action) {
		return (reason == RejectionReason.FULL && action == limits.action()) ? rejections.count() : 0;
	}

	@Override
	public Map<String, Integer> sizes() {
		ThreadPoolExecutor jdk = own.jdk();
		if (jdk == null) {
			return Map.of();
		}
		return (OwnExecutor.queueCapacityOf(jdk) == Integer.MAX_VALUE) ? Map.of(CORE, jdk.getCorePoolSize())
				: ImmutableMap.of(CORE, jdk.getCorePoolSize(), MAX, jdk.getMaximumPoolSize());
	}

	@Override
	public synchronized void resize(Map<String, Integer> sizes) {
		ThreadPoolExecutor jdk = requireNonNull(own.jdk());
		int core = sizes.getOrDefault(CORE, jdk.getCorePoolSize());
		int max = sizes.getOrDefault(MAX, Math.max(core, jdk.getMaximumPoolSize()));
		checkArgument(max >= Math.max(1, core), "max-size must be at least 1, and at least core-size (%s)", core);
		// Spring's executors remember their sizes, so they are told. The JDK's demands
		// that core never exceeds max.
		if (own.executor() instanceof ThreadPoolTaskExecutor spring) {
			spring.setMaxPoolSize(Math.max(max, jdk.getMaximumPoolSize()));
			spring.setCorePoolSize(core);
			spring.setMaxPoolSize(max);
		}
		else if (own.executor() instanceof ThreadPoolTaskScheduler spring) {
			spring.setPoolSize(core);
		}
		else {
			jdk.setMaximumPoolSize(Math.max(max, jdk.getMaximumPoolSize()));
			jdk.setCorePoolSize(core);
			jdk.setMaximumPoolSize(max);
		}
		read();
	}

}
