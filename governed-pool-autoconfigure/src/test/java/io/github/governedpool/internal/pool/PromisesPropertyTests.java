package io.github.governedpool.internal.pool;

import java.time.Duration;
import java.util.Objects;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;

import io.github.governedpool.PoolSnapshot;
import io.github.governedpool.TaskCounts;
import io.github.governedpool.internal.pool.PoolSettings.Growth;
import io.github.governedpool.internal.pool.PoolSettings.Policy;
import io.github.governedpool.internal.pool.PoolSettings.Threads;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.slf4j.MDC;

import org.springframework.core.task.TaskRejectedException;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Several threads do random things to a pool with random settings. What the tasks and
 * their submitters saw must then agree with the pool's own counts. The seed fixes the
 * operations; the scheduler supplies the interleavings.
 */
class PromisesPropertyTests {

	private static final int CALLERS = 4;

	private static final int OPERATIONS = 400;

	private static final int MAX_SIZE = 4;

	private static final int CAPACITY = 6;

	@RegisterExtension
	final TestPools pools = new TestPools();

	private final Queue<Probe> probes = new ConcurrentLinkedQueue<>();

	private final Queue<String> violations = new ConcurrentLinkedQueue<>();

	private final AtomicInteger onWorkers = new AtomicInteger();

	private volatile boolean abandoned;

	static LongStream seeds() {
		return LongStream.range(0, Long.getLong("seeds", 120));
	}

	@ParameterizedTest
	@MethodSource("seeds")
	void promisesHold(long seed) throws Exception {
		SplittableRandom random = new SplittableRandom(seed);
		GovernedExecutor pool = pools.create(random.nextInt(MAX_SIZE + 1), MAX_SIZE, random.nextInt(CAPACITY + 1),
				(settings) -> settings.rejection(any(random, Policy.values()))
					.growth(any(random, Growth.values()))
					.threads(threads(random))
					.rejectionWait(Duration.ofMillis(1))
					.keepAlive(Duration.ofNanos(random.nextInt(1, 1_000_000)))
					.allowCoreThreadTimeout(random.nextBoolean()));
		boolean mayShutDown = random.nextInt(3) == 0;
		Stream.generate(random::split)
			.limit(CALLERS)
			.map((own) -> CompletableFuture.runAsync(() -> act(pool, own, mayShutDown),
					(caller) -> new Thread(caller, "caller").start()))
			.toList()
			.forEach(CompletableFuture::join);

		TaskCounts counts = pools.atRest(pool);
		assertThat(violations).isEmpty();
		assertThat(counts.submitted()).isEqualTo(probes.size());
		assertThat(probes)
			.allMatch((probe) -> probe.runs.get() <= 1 && (probe.future == null || probe.future.isDone()));
		assertThat(counts.completed()).isEqualTo(count((probe) -> probe.ranToItsEnd() && !probe.throwing));
		assertThat(counts.failed()).isEqualTo(count((probe) -> probe.ranToItsEnd() && probe.throwing));
		assertThat(counts.cancelled()).isEqualTo(count(Probe::isCancelled));
		assertThat(counts.rejected()).isEqualTo(count((probe) -> probe.runs.get() == 0 && !probe.isCancelled()));
	}

	private void act(GovernedExecutor pool, SplittableRandom random, boolean mayShutDown) {
		Probe last = null;
		for (int i = 0; i < OPERATIONS; i++) {
			int dice = random.nextInt(1000);
			if (dice < 750) {
				last = submit(pool, random);
			}
			else if (dice < 880 && last != null && last.future != null) {
				last.interruptible = true;
				last.future.cancel(random.nextBoolean());
			}
			else if (dice < 950) {
				resize(pool, random);
			}
			else if (dice < 999 || !mayShutDown) {
				checkBounds(pools.of(pool).snapshot());
			}
			else if (random.nextBoolean()) {
				pool.shutdown();
			}
			else {

				abandoned = true;
				pool.getThreadPoolExecutor().shutdownNow();
			}
		}
	}

	private Probe submit(GovernedExecutor pool, SplittableRandom random) {
		Probe probe = new Probe(random.nextBoolean() ? Long.toString(random.nextLong()) : null,
				random.nextInt(10) == 0);
		probes.add(probe);
		MDC.clear();
		if (probe.user != null) {
			MDC.put("user", probe.user);
		}
		try {
			if (random.nextBoolean()) {
				probe.future = pool.submit(probe);
			}
			else {
				pool.execute(probe);
			}
		}
		catch (TaskRejectedException ex) {
			check(probe.runs.get() == 0, "a rejected task ran");
		}
		check(Objects.equals(MDC.get("user"), probe.user) && MDC.get("litter") == null, "the caller's context changed");
		return probe;
	}

	private static void resize(GovernedExecutor pool, SplittableRandom random) {
		switch (random.nextInt(3)) {
			case 0 -> pool.setCorePoolSize(random.nextInt(MAX_SIZE + 1));
			case 1 -> pool.setMaxPoolSize(random.nextInt(1, MAX_SIZE + 1));
			default -> pool.setQueueCapacity(random.nextInt(CAPACITY + 1));
		}
	}

	private void checkBounds(PoolSnapshot pool) {
		TestPools.assertBalanced(pool.tasks());
		check(pool.largestThreads() <= MAX_SIZE && pool.tasks().running() <= MAX_SIZE, "too many threads");
		check(pool.tasks().queued() <= CAPACITY, "too many queued");
	}

	private void check(boolean holds, String otherwise) {
		if (!holds) {
			violations.add(otherwise);
		}
	}

	private long count(Predicate<Probe> test) {
		return probes.stream().filter(test).count();
	}

	private static Threads threads(SplittableRandom random) {
		return any(random, Threads.POOLED, Threads.POOLED, Threads.FRESH,
				(Runtime.version().feature() >= 21) ? Threads.VIRTUAL : Threads.POOLED);
	}

	@SafeVarargs
	private static <T> T any(SplittableRandom random, T... choices) {
		return choices[random.nextInt(choices.length)];
	}

	private final class Probe implements Runnable {

		final String user;

		final boolean throwing;

		final AtomicInteger runs = new AtomicInteger();

		volatile Future<?> future;

		volatile boolean interruptible;

		Probe(String user, boolean throwing) {
			this.user = user;
			this.throwing = throwing;
		}

		@Override
		public void run() {
			boolean onWorker = !Thread.currentThread().getName().equals("caller");
			runs.incrementAndGet();
			check(!onWorker || onWorkers.incrementAndGet() <= MAX_SIZE, "too many ran at once");
			check(Objects.equals(MDC.get("user"), user) && MDC.get("litter") == null, "a task saw another's context");
			MDC.put("litter", "left behind");
			Thread.yield();
			check(!Thread.currentThread().isInterrupted() || interruptible || abandoned,
					"a task got another's interrupt");
			if (onWorker) {
				onWorkers.decrementAndGet();
			}
			if (throwing) {
				throw new ReportedFailure(new IllegalStateException());
			}
		}

		boolean isCancelled() {
			return future != null && future.isCancelled();
		}

		boolean ranToItsEnd() {
			return runs.get() == 1 && !isCancelled();
		}

	}

}
