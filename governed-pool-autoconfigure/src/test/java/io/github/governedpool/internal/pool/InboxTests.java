package io.github.governedpool.internal.pool;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

import com.google.common.base.Ticker;
import com.google.common.util.concurrent.Uninterruptibles;
import io.github.governedpool.GovernedTask;
import io.github.governedpool.TaskCounts;
import io.github.governedpool.internal.config.KindSettings;
import io.github.governedpool.internal.config.PoolSettings;
import io.github.governedpool.internal.executor.GovernedExecutor;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;
import static org.mockito.BDDMockito.given;
import static org.mockito.Mockito.mock;

/**
 * What must hold while submitters bypass the lock, as they do when a task is sure of a
 * place.
 */
class InboxTests {

	private static final int CALLERS = 3;

	@RegisterExtension
	final TestPools pools = new TestPools();

	private final Consumer<Duration> time = pools.manualTime();

	@ParameterizedTest
	@ValueSource(ints = { 4, 5, 8, 100 })
	void theQueueTakesExactlyItsCapacity(int capacity) {
		GovernedExecutor pool = pools.blocked(capacity, PoolSettings.Policy.DISCARD);
		fromEachCaller((caller) -> IntStream.range(0, 200).forEach((i) -> pool.execute(Thread::onSpinWait)));
		assertThat(pools.counts(pool)).isEqualTo(new TaskCounts(601, 0, 0, 0, 0, 600 - capacity, capacity, 1));
	}

	/** No watchdog runs, so a task that a parking worker missed would wait for ever. */
	@ParameterizedTest
	@CsvSource({ "1, 1", "2, 2", "5, 5", "1, 4", "0, 3" })
	void noTaskIsStrandedAndEachCallersTasksStartInOrder(int core, int threads) {
		GovernedExecutor pool = pools.create(core, threads, 1000);
		pool.setPrestartAllCoreThreads(true);
		fromEachCaller((caller) -> {
			SplittableRandom random = new SplittableRandom(caller);
			for (int round = 0; round < 3000; round++) {
				AtomicInteger next = new AtomicInteger();
				CountDownLatch done = new CountDownLatch(random.nextInt(1, 20));
				int tasks = (int) done.getCount();
				IntStream.range(0, tasks).forEach((i) -> pool.execute(() -> {
					next.compareAndSet(i, i + 1);
					done.countDown();
				}));
				assertThat(Uninterruptibles.awaitUninterruptibly(done, 30, TimeUnit.SECONDS)).isTrue();
				assertThat(threads > 1 || next.get() == tasks).isTrue();
			}
		});
	}

	@ParameterizedTest
	@CsvSource({ "1, 1", "2, 2", "5, 5", "1, 4" })
	void norIsOneThatATaskOrACallbackSubmits(int core, int threads) {
		GovernedExecutor pool = pools.create(core, threads, 1000);
		fromEachCaller((caller) -> {
			SplittableRandom random = new SplittableRandom(caller);
			for (int round = 0; round < 2000; round++) {
				int stages = random.nextInt(1, 10);
				CompletableFuture<Integer> chain = pool.submitCompletable(() -> 0);
				for (int i = 0; i < stages; i++) {
					chain = random.nextBoolean() ? chain.thenApplyAsync((count) -> count + 1, pool)
							: chain.thenCompose((count) -> pool.submitCompletable(() -> count + 1));
				}
				assertThat(chain).succeedsWithin(Duration.ofSeconds(30)).isEqualTo(stages);
			}
		});
	}

	/** Time stands still here, so every task looks brief and workers give way. */
	@ParameterizedTest
	@ValueSource(ints = { 2, 3, 8 })
	void tasksThatWaitForEachOtherAllGetThreadsAfterAFloodOfBriefOnes(int threads) throws InterruptedException {
		GovernedExecutor pool = pools.create(threads, threads, 100_000);
		Executor oneKind = pool.ofKind("work");
		SplittableRandom random = new SplittableRandom(threads);
		for (int round = 0; round < 50; round++) {
			IntStream.range(0, random.nextInt(3000)).forEach((i) -> oneKind.execute(Thread::onSpinWait));
			CountDownLatch together = new CountDownLatch(threads);
			IntStream.range(0, threads).forEach((i) -> oneKind.execute(() -> {
				together.countDown();
				Uninterruptibles.awaitUninterruptibly(together);
			}));
			assertThat(together.await(30, TimeUnit.SECONDS)).isTrue();
		}
	}

	@Test
	void aTaskThatArrivesAsTheLastWorkerExpiresStillRuns() throws Exception {
		GovernedExecutor pool = pools.create(0, 2, 100, (settings) -> settings.keepAlive(Duration.ofMillis(1)));
		SplittableRandom random = new SplittableRandom(1);
		for (int i = 0; i < 1000; i++) {
			assertThat(pool.submit(() -> 1).get(30, TimeUnit.SECONDS)).isOne();
			time.accept(Duration.ofMillis(random.nextInt(2)));
			LockSupport.parkNanos(random.nextInt(800_000, 1_200_000));
		}
	}

	/**
	 * The worker is woken, gives way to another, and parks again with the task unseen.
	 */
	@Test
	void aWorkerThatParksAgainBesideATaskInTheInboxMustBeWoken() {
		Kind kind = pools.of(pools.create(2, 2, 100)).kinds().named("work");
		Thread worker = new Thread(Thread::onSpinWait);
		Inbox inbox = new Inbox(Ticker.systemTicker());
		assertThat(inbox.open(10, worker)).isTrue();
		assertThat(
				inbox.offer(new Task(worker, kind, TaskOptions.NONE, Simulation.NO_CONTEXT, Completion.Nobody.PLAIN)))
			.isTrue();
		assertThat(inbox.open(10, null)).isTrue();
		assertThat(inbox.open(10, worker)).isFalse();
	}

	@Test
	void tasksShareATimeOnlyWhileTheyAreInTheInboxTogether() {
		Kind kind = pools.of(pools.create(2, 2, 100)).kinds().named("work");
		Ticker ticker = mock();
		AtomicLong readings = new AtomicLong();
		given(ticker.read()).will((call) -> readings.incrementAndGet());
		Inbox inbox = new Inbox(ticker);
		LongSupplier submittedAt = () -> {
			Task task = new Task(this, kind, TaskOptions.NONE, Simulation.NO_CONTEXT, Completion.Nobody.PLAIN);
			inbox.offer(task);
			return task.since;
		};
		inbox.open(100, null);
		inbox.shareTime(true);
		assertThat(LongStream.generate(submittedAt).limit(20).distinct()).containsExactly(1L, 2L);
		inbox.takeAll();
		assertThat(submittedAt.getAsLong()).isEqualTo(3);
		inbox.shareTime(false);
		assertThat(submittedAt.getAsLong()).isEqualTo(4);
		inbox.shareTime(true);
		inbox.close();
		assertThat(submittedAt.getAsLong()).isEqualTo(5);
	}

	@Test
	void aTaskFromTheInboxDoesNotPassOlderTasksOfAnotherKind() {
		GovernedExecutor pool = pools.blocked(100, PoolSettings.Policy.ABORT);
		List<String> ran = new CopyOnWriteArrayList<>();
		pool.ofKind("a").execute(() -> ran.add("older"));
		time.accept(Duration.ofMillis(1));
		pool.ofKind("b").execute(() -> ran.add("newer"));
		pools.gate.open();
		await().until(() -> ran.size() == 2);
		assertThat(ran).containsExactly("older", "newer");
	}

	@Test
	void anUrgentTaskInTheInboxPassesThoseThatAreQueued() {
		GovernedExecutor pool = pools.blocked(100, PoolSettings.Policy.ABORT);
		List<String> ran = new CopyOnWriteArrayList<>();
		pool.execute(GovernedTask.of("work", (Runnable) () -> ran.add("queued")));
		assertThat(pools.counts(pool).queued()).isOne();
		pool.execute(GovernedTask.of("work", (Runnable) () -> ran.add("urgent")).priority(1));
		pools.gate.open();
		await().until(() -> ran.size() == 2);
		assertThat(ran).containsExactly("urgent", "queued");
	}

	@Test
	void tasksWithOneKeyKeepTheirOrderWhetherOrNotTheyTakeTheLock() {
		GovernedExecutor pool = pools.create(3, 3, 64,
				(settings) -> settings.rejection(PoolSettings.Policy.WAIT).rejectionWait(Duration.ofSeconds(30)));
		fromEachCaller((caller) -> {
			List<Integer> ran = new ArrayList<>();
			CountDownLatch done = new CountDownLatch(20_000);
			IntStream.range(0, 20_000).forEach((i) -> pool.execute(GovernedTask.of("work", () -> {
				ran.add(i);
				done.countDown();
			}).orderedBy(caller)));
			assertThat(Uninterruptibles.awaitUninterruptibly(done, 30, TimeUnit.SECONDS)).isTrue();
			assertThat(ran).hasSize(20_000).isSorted();
		});
	}

	@RepeatedTest(30)
	void everyTaskThatIsAcceptedAsThePoolShutsDownRuns() throws InterruptedException {
		GovernedExecutor pool = pools.create(1, 1, 100_000);
		LongAdder accepted = new LongAdder();
		LongAdder ran = new LongAdder();
		fromEachCaller((caller) -> {
			for (int i = 0; i < 2000 && catchThrowable(() -> pool.execute(ran::increment)) == null; i++) {
				accepted.increment();
				if (caller == 0 && i == 500) {
					pool.shutdown();
				}
			}
		});
		assertThat(pool.getThreadPoolExecutor().awaitTermination(30, TimeUnit.SECONDS)).isTrue();
		assertThat(ran.sum()).isEqualTo(accepted.sum());
	}

	@Test
	void aPausedKindIsStillRefusedByException() {
		GovernedExecutor pool = pools.blocked(100, PoolSettings.Policy.ABORT);
		pool.ofKind("healthy").execute(Thread::onSpinWait);
		pools.of(pool).update((settings) -> settings.kind("off", new KindSettings(1, null, true)));
		time.accept(Duration.ofSeconds(1));
		assertThatThrownBy(() -> pool.ofKind("off").execute(Thread::onSpinWait)).hasMessageContaining("is paused");
	}

	private static void fromEachCaller(IntConsumer action) {
		IntStream.range(0, CALLERS)
			.mapToObj((caller) -> CompletableFuture.runAsync(() -> action.accept(caller),
					(work) -> new Thread(work).start()))
			.toList()
			.forEach(CompletableFuture::join);
	}

}
