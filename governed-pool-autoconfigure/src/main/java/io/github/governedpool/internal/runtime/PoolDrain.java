package io.github.governedpool.internal.runtime;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Maps;
import com.google.common.collect.Ordering;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.governedpool.TaskCounts;
import io.github.governedpool.internal.pool.Pool;
import io.github.governedpool.internal.pool.PoolShutdown;
import io.github.governedpool.internal.pool.Task;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Shuts all pools down together, under one deadline. */
public final class PoolDrain {

	/** How long interrupted tasks are given to end. */
	private static final Duration GRACE = Duration.ofSeconds(1);

	private static final Duration POLL = Duration.ofMillis(5);

	private static final String RAISE_TIMEOUT = "Raise governed.shutdown-timeout to give tasks longer";

	private static final Logger logger = LoggerFactory.getLogger(PoolDrain.class);

	/** Those not yet shut down. */
	@GuardedBy("this")
	private final List<Pool> pools;

	private final Supplier<Duration> longestRequired;

	@GuardedBy("this")
	private Duration deadline;

	/** Runs from the first wait. */
	@GuardedBy("this")
	private final Stopwatch clock = Stopwatch.createUnstarted();

	private volatile boolean hasRun;

	public PoolDrain(List<Pool> pools, Duration timeout) {
		this.pools = new ArrayList<>(pools);
		this.deadline = timeout;
		this.longestRequired = () -> pools.stream()
			.map((pool) -> pool.shutdown().requiredWait())
			.reduce(timeout, Ordering.natural()::max);
	}

	/**
	 * A pool that asks for longer gets it when the deadline comes. That is never taken
	 * back, since its tasks may hand work to other pools.
	 */
	private synchronized Duration deadline() {
		if (clock.elapsed().compareTo(deadline) >= 0) {
			deadline = Collections.max(List.of(deadline, longestRequired.get()));
		}
		return deadline;
	}

	boolean hasRun() {
		return hasRun;
	}

	/**
	 * Waits for every task but those that have run since start-up. Returns true if some
	 * of those are left, and time to wait for them.
	 */
	synchronized boolean leavesOnlyStartUpTasks() {
		List<Pool> all = List.copyOf(pools);
		all.forEach((pool) -> pool.shutdown().abandonExiting());
		clock.reset().start();
		waitUntil(() -> holdsAtOnce(all, PoolShutdown::hasOnlyStartUpTasks), clock, this::deadline);
		// A loop whose owner has just been stopped may be about to make way for queued
		// tasks.
		waitUntil(
				() -> all.stream().allMatch((pool) -> pool.queuedTasks(1).isEmpty())
						|| !holdsAtOnce(all, PoolShutdown::hasOnlyStartUpTasks),
				Stopwatch.createStarted(), () -> GRACE);
		waitUntil(() -> holdsAtOnce(all, PoolShutdown::hasOnlyStartUpTasks), clock, this::deadline);
		return clock.elapsed().compareTo(deadline()) < 0
				&& all.stream().anyMatch((pool) -> pool.shutdown().hasStartUpTasks());
	}

	/**
	 * Blocks for at most the timeout and one more second. A pool that takes late tasks is
	 * left open for {@link #finish}, unless it has tasks that ignored an interrupt.
	 */
	public synchronized void run() {
		// One pool's tasks may submit to another, so all stay open until all are idle.
		boolean inTime = awaitAll(PoolShutdown::isReadyForDestruction, this::deadline);
		// A task that has come since then is a late one, and no reason to close.
		List<Pool> closing = pools.stream()
			.filter((pool) -> !pool.shutdown().takesLateTasks()
					|| (!inTime && !pool.shutdown().isReadyForDestruction()))
			.toList();
		List<Pool> reopening = closing.stream()
			.filter((pool) -> pool.shutdown().takesLateTasks() && !pool.shutdown().hasBegun())
			.toList();
		close(closing, this::deadline, RAISE_TIMEOUT);
		for (Pool pool : reopening) {
			if (pool.shutdown().isIdle()) {
				pool.shutdown().undo();
				pools.add(pool);
			}
		}
		pools.forEach((pool) -> pool.shutdown().leaveOpen());
	}

	/**
	 * Ends the pools that stayed open, in the time that is left or else one more second.
	 * If there was no drain, start-up has failed, and nothing is waited for.
	 */
	synchronized void finish() {
		deadline = Collections.max(List.of(deadline, clock.elapsed().plus(GRACE)));
		Supplier<Duration> limit = hasRun ? this::deadline : () -> Duration.ZERO;
		String advice = hasRun ? RAISE_TIMEOUT : "The application did not start, so nothing was waited for";
		awaitAll(PoolShutdown::isIdle, limit);
		close(List.copyOf(pools), limit, advice);
	}

	@GuardedBy("this")
	private boolean awaitAll(Predicate<PoolShutdown> condition, Supplier<Duration> limit) {
		hasRun = true;
		if (!clock.isRunning()) {
			clock.start();
		}
		List<Pool> all = List.copyOf(pools);
		return waitUntil(() -> holdsAtOnce(all, condition), clock, limit);
	}

	@GuardedBy("this")
	private void close(List<Pool> closing, Supplier<Duration> limit, String advice) {
		pools.removeAll(closing);
		closing.forEach((pool) -> pool.shutdown().begin());
		waitUntil(() -> holdsAtOnce(closing, PoolShutdown::isIdle), clock, limit);

		List<Pool> cutShort = closing.stream()
			.filter((pool) -> pool.sizes().running() > 0 && !pool.shutdown().isIdle())
			.toList();
		Map<Pool, List<Task>> dropped = Maps.toMap(closing, (pool) -> pool.shutdown().atDeadline());
		waitUntil(() -> holdsAtOnce(closing, PoolShutdown::isIdle), Stopwatch.createStarted(), () -> GRACE);
		dropped.forEach((pool, tasks) -> report(pool, cutShort.contains(pool), tasks, pool.shutdown().abandonRunning(),
				advice));
		waitUntil(() -> closing.stream().noneMatch((pool) -> pool.shutdown().hasPendingFutures()),
				Stopwatch.createStarted(), () -> GRACE.dividedBy(10));
		clock.stop();
	}

	/**
	 * Pools are looked at one after another, so work could move behind the look. It has
	 * not if nothing was submitted meanwhile.
	 */
	private static boolean holdsAtOnce(List<Pool> pools, Predicate<PoolShutdown> condition) {
		long before = submitted(pools);
		return pools.stream().map(Pool::shutdown).allMatch(condition) && submitted(pools) == before;
	}

	static long submitted(List<Pool> pools) {
		return pools.stream().mapToLong((pool) -> pool.snapshot().tasks().submitted()).sum();
	}

	/** Returns false if the time ran out. */
	@GuardedBy("this")
	private boolean waitUntil(BooleanSupplier condition, Stopwatch clock, Supplier<Duration> limit) {
		while (!condition.getAsBoolean()) {
			if (clock.elapsed().compareTo(limit.get()) >= 0) {
				return false;
			}
			interruptThoseThatAsk();
			Uninterruptibles.sleepUninterruptibly(POLL.toNanos(), TimeUnit.NANOSECONDS);
		}
		return true;
	}

	/** Until the other pools are done, their tasks may need this one's. */
	@GuardedBy("this")
	private void interruptThoseThatAsk() {
		if (pools.stream()
			.map(Pool::shutdown)
			.allMatch((pool) -> pool.interruptsAtOnce() || pool.hasOnlyStartUpTasks())) {
			pools.stream()
				.map(Pool::shutdown)
				.filter(PoolShutdown::interruptsAtOnce)
				.forEach(PoolShutdown::interruptOnce);
		}
	}

	private static void report(Pool pool, boolean cutShort, List<Task> dropped, List<Task> running, String advice) {
		TaskCounts counts = pool.snapshot().tasks();
		if (!cutShort && dropped.isEmpty() && running.isEmpty()) {
			logger.info("Pool '{}' stopped: {}", pool.name(), counts);
			return;
		}
		List<Task> lost = dropped.stream().filter((task) -> !task.completion().isDurable()).toList();
		List<String> losses = new ArrayList<>();
		if (dropped.size() > lost.size()) {
			losses.add((dropped.size() - lost.size()) + " went back to the store");
		}
		if (!lost.isEmpty()) {
			losses.add("never ran: " + byKind(lost.stream()));
		}
		if (!running.isEmpty()) {
			losses.add("still running after an interrupt: " + byKind(running.stream()));
		}
		logger.warn("Pool '{}' stopped at its deadline: {}; {}. {}", pool.name(), counts,
				losses.isEmpty() ? "its last tasks were interrupted" : String.join("; ", losses), advice);
	}

	private static Map<String, Long> byKind(Stream<Task> tasks) {
		return tasks.collect(Collectors.groupingBy(Task::kindName, TreeMap::new, Collectors.counting()));
	}

}
