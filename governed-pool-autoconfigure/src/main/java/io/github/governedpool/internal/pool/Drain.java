package io.github.governedpool.internal.pool;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Uninterruptibles;
import io.github.governedpool.TaskCounts;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.scheduling.concurrent.ExecutorConfigurationSupport;

/** Shuts all pools down together, under one deadline. */
public final class Drain {

	/**
	 * After the web server, message listeners and schedulers have stopped; before
	 * connection factories do.
	 */
	public static final int PHASE = ExecutorConfigurationSupport.DEFAULT_PHASE - 1;

	/** How long interrupted tasks are given to end. */
	private static final Duration GRACE = Duration.ofSeconds(1);

	private static final Duration POLL = Duration.ofMillis(5);

	private static final Logger logger = LoggerFactory.getLogger(Drain.class);

	/** Those not yet shut down. */
	private final List<Pool> pools;

	private volatile boolean hasRun;

	public Drain(List<Pool> pools) {
		this.pools = new ArrayList<>(pools);

	}

	public boolean hasRun() {
		return hasRun;
	}

	/**
	 * Blocks for at most the timeout and one more second.
	 * @param staysOpen names the pools that, if they drain in time, are left to a later
	 * call
	 */
	public synchronized void run(Duration timeout, Predicate<String> staysOpen) {
		hasRun = true;
		Stopwatch clock = Stopwatch.createStarted();
		// One pool's tasks may submit to another, so all stay open until all are idle.
		waitUntil(this::allIdleAtOnce, clock, timeout);
		List<Pool> spared = pools.stream().filter((pool) -> staysOpen.test(pool.name()) && pool.isIdle()).toList();
		pools.removeAll(spared);
		pools.forEach(Pool::shutdown);
		waitUntil(this::allIdleAtOnce, clock, timeout);

		Map<Pool, List<Refusal>> abandoned = Maps.toMap(pools, (pool) -> pool.abandon(false));
		waitUntil(this::allIdleAtOnce, Stopwatch.createStarted(), GRACE);
		abandoned.forEach(this::report);
		waitUntil(() -> pools.stream().noneMatch(Pool::hasUnsettledFutures), Stopwatch.createStarted(),
				GRACE.dividedBy(10));
		pools.clear();
		pools.addAll(spared);
	}

	/**
	 * Pools are looked at one after another, so work could move behind the look. It has
	 * not if nothing was submitted meanwhile.
	 */
	private boolean allIdleAtOnce() {
		long before = submitted();
		return pools.stream().allMatch(Pool::isIdle) && submitted() == before;
	}

	private long submitted() {
		return pools.stream().mapToLong((pool) -> pool.snapshot().tasks().submitted()).sum();
	}

	private static void waitUntil(BooleanSupplier condition, Stopwatch clock, Duration limit) {
		while (!condition.getAsBoolean() && clock.elapsed().compareTo(limit) < 0) {
			Uninterruptibles.sleepUninterruptibly(POLL);
		}
	}

	private void report(Pool pool, List<Refusal> takenOut) {
		List<Refusal> abandoned = takenOut.stream().filter((refusal) -> refusal.action() != Action.STORE).toList();
		List<Task> survivors = pool.runningTasks();
		TaskCounts counts = pool.snapshot().tasks();
		if (takenOut.isEmpty() && survivors.isEmpty()) {
			logger.info("Pool '{}' stopped: {}", pool.name(), counts);
			return;
		}
		List<String> losses = new ArrayList<>();
		if (takenOut.size() > abandoned.size()) {
			losses.add((takenOut.size() - abandoned.size()) + " went back to the store");
		}
		if (!abandoned.isEmpty()) {
			losses.add("never ran: " + byKind(abandoned.stream().map(Refusal::task)));
		}
		long unreachable = abandoned.stream()
			.filter((refusal) -> refusal.task().work instanceof CompletableFuture.AsynchronousCompletionTask)
			.count();
		if (unreachable > 0) {
			losses.add(unreachable
					+ " of those came from CompletableFuture's own async methods, whose futures will never complete");
		}
		if (!survivors.isEmpty()) {
			losses.add("still running after an interrupt: " + byKind(survivors.stream()));
			pool.giveUpOn(survivors);
		}
		logger.warn("Pool '{}' stopped at its deadline: {}; {}. Raise governed.shutdown-timeout to give tasks longer",
				pool.name(), counts, String.join("; ", losses));
	}

	private static Map<String, Long> byKind(Stream<Task> tasks) {
		return tasks.collect(Collectors.groupingBy((task) -> task.kind.name(), TreeMap::new, Collectors.counting()));
	}

}
