package io.github.governedpool.internal.pool;

import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import com.google.common.collect.Lists;
import io.github.governedpool.Gate;
import io.github.governedpool.TaskCounts;
import io.github.governedpool.internal.config.PoolSettings;
import io.github.governedpool.internal.config.PoolSettings.Growth;
import io.github.governedpool.internal.config.PoolSettings.Policy;
import io.github.governedpool.internal.config.PoolSettings.Threads;
import io.github.governedpool.internal.executor.GovernedExecutor;
import io.github.governedpool.internal.runtime.Watchdog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.core.task.TaskRejectedException;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

class GrowthTests {

	@RegisterExtension
	final TestPools pools = new TestPools();

	private final Gate gate = pools.gate;

	@ParameterizedTest
	@CsvSource({ "QUEUE_FIRST, 1/0 2/0 2/1 2/2 3/2 4/2", "THREADS_FIRST, 1/0 2/0 3/0 4/0 4/1 4/2" })
	void threadsAndQueueFillInTheChosenOrderAndThenThePoolRejects(Growth growth, String expected) {
		GovernedExecutor pool = pools.create(2, 4, 2, (settings) -> settings.growth(growth));
		StringJoiner steps = new StringJoiner(" ");
		for (int i = 0; i < 6; i++) {
			pool.execute(gate);
			steps.add(pool.getPoolSize() + "/" + pool.getQueueSize());
		}
		assertThat(steps).hasToString(expected);
		assertThatThrownBy(() -> pool.execute(gate)).isInstanceOf(TaskRejectedException.class)
			.hasMessage("Pool 'test' rejected a task of kind 'Gate': it is full (running 4 of 4, queued 2 of 2)");
	}

	@Test
	void aNewThreadTakesTheOldestTaskAndNotTheOneThatCausedIt() {
		GovernedExecutor pool = pools.create(1, 2, 2);
		List<Integer> order = new CopyOnWriteArrayList<>();
		pool.execute(gate);
		IntStream.range(0, 3).forEach((i) -> pool.execute(() -> order.add(i)));
		await().until(() -> order.size() == 3);
		assertThat(order).containsExactly(0, 1, 2);
	}

	@Test
	void aPoolWithNoCoreThreadsStillRunsTasksAndThenEndsItsThread() throws Exception {
		GovernedExecutor pool = pools.create(0, 4, 10, (settings) -> settings.keepAlive(Duration.ofMillis(1)));
		assertThat(pool.submit(() -> 1).get()).isOne();
		await().until(() -> pool.getPoolSize() == 0);
	}

	@Test
	void onlyThreadsAboveTheCoreExpireUntilCoreThreadsMayToo() {
		GovernedExecutor pool = pools.create(2, 5, 0, (settings) -> settings.keepAlive(Duration.ofMillis(1)));
		IntStream.range(0, 5).forEach((i) -> pool.execute(gate));
		gate.open();
		await().during(Duration.ofMillis(50)).until(() -> pool.getPoolSize() == 2);
		pool.setAllowCoreThreadTimeOut(true);
		await().until(() -> pool.getPoolSize() == 0);
		assertThat(pool.getThreadPoolExecutor().getLargestPoolSize()).isEqualTo(5);
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void resizingFromTwoToTwentyAndBackWorksInEitherOrder(boolean coreFirst) {
		GovernedExecutor pool = pools.create(2, 2, 100);
		IntStream.range(0, 30).forEach((i) -> pool.execute(gate));
		List<IntConsumer> setters = List.of(pool::setCorePoolSize, pool::setMaxPoolSize);
		List<IntConsumer> inOrder = coreFirst ? setters : Lists.reverse(setters);
		inOrder.forEach((setter) -> setter.accept(20));
		gate.awaitEntered(20);
		inOrder.forEach((setter) -> setter.accept(2));
		gate.open();
		await().until(() -> pool.getPoolSize() == 2);
		assertThat(pools.atRest(pool).completed()).isEqualTo(30);
	}

	@Test
	void capacityBelowTheBacklogLosesNothingAndRejectsNewTasks() {
		GovernedExecutor pool = pools.blocked(10, Policy.ABORT);
		IntStream.range(0, 10).forEach((i) -> pool.execute(gate));
		pool.setQueueCapacity(3);
		assertThat(pool.getThreadPoolExecutor().getQueue().remainingCapacity()).isZero();
		assertThatThrownBy(() -> pool.execute(gate)).isInstanceOf(TaskRejectedException.class);
		gate.open();
		assertThat(pools.atRest(pool).completed()).isEqualTo(11);
	}

	@Test
	void growingTheCapacityWakesWaitingSubmitters() {
		GovernedExecutor pool = pools.blocked(0, Policy.WAIT);
		CompletableFuture<?> first = pools.submitAndWait(() -> pool.submit(gate));
		CompletableFuture<?> second = pools.submitAndWait(() -> pool.submit(gate));
		pool.setQueueCapacity(2);
		await().until(CompletableFuture.allOf(first, second)::isDone);
		assertThat(pool.getQueueSize()).isEqualTo(2);
	}

	@Test
	void tuningTheCoreSizeLeavesEveryOtherSettingAndTheDecorator() throws Exception {
		GovernedExecutor pool = pools.create(2, 9, 7,
				(settings) -> settings.rejection(Policy.CALLER_RUNS)
					.growth(Growth.THREADS_FIRST)
					.threadNamePrefix("mine-"));
		AtomicInteger decorated = new AtomicInteger();
		pool.setTaskDecorator((task) -> {
			decorated.incrementAndGet();
			return task;
		});
		PoolSettings before = pools.of(pool).settings();
		pool.setCorePoolSize(5);
		assertThat(pools.of(pool).settings()).usingRecursiveComparison().ignoringFields("coreSize").isEqualTo(before);
		assertThat(pool.submit(() -> Thread.currentThread().getName()).get()).startsWith("mine-");
		assertThat(decorated).hasValue(1);
	}

	@ParameterizedTest
	@EnumSource(names = { "POOLED", "FRESH" })
	void callersWhoSubmitAgainWhenTheirFuturesCompleteAreNeverRejected(Threads threads) {
		GovernedExecutor pool = pools.create(4, 4, 0, (settings) -> settings.threads(threads));
		int rounds = (threads == Threads.POOLED) ? 5000 : 200;
		Stream.generate(() -> CompletableFuture.runAsync(
				() -> IntStream.range(0, rounds).forEach((i) -> pool.submitCompletable(() -> i).join()),
				(caller) -> new Thread(caller).start()))
			.limit(4)
			.toList()
			.forEach(CompletableFuture::join);
		assertThat(pools.atRest(pool)).isEqualTo(new TaskCounts(4L * rounds, 4L * rounds, 0, 0, 0, 0, 0, 0));
	}

	@Test
	void parentsThatWaitForChildrenInTheirOwnPoolMakeItGrow() {
		GovernedExecutor pool = pools.create(5, 10, 100);
		List<CompletableFuture<Integer>> parents = IntStream.range(0, 5).mapToObj((i) -> pool.submitCompletable(() -> {
			gate.run();
			return pool.submitCompletable(() -> i).thenApply((child) -> child + 1).get();
		})).toList();
		gate.awaitEntered(5);
		gate.open();
		assertThat(parents).extracting(CompletableFuture::join).containsExactly(1, 2, 3, 4, 5);
	}

	@Test
	void soDoParentsThatWaitOnFuturesWhichAreNotThePools() {
		GovernedExecutor pool = pools.create(5, 10, 100);
		List<CompletableFuture<Void>> parents = IntStream.range(0, 5).mapToObj((i) -> CompletableFuture.runAsync(() -> {
			gate.run();
			CompletableFuture
				.allOf(CompletableFuture.runAsync(Thread::yield, pool), pool.submitCompletable(Thread::yield))
				.join();
		}, pool)).toList();
		gate.awaitEntered(5);
		gate.open();
		try (Watchdog watchdog = new Watchdog(List.of(pools.of(pool)), pools.threads)) {
			await().until(() -> parents.stream().allMatch(CompletableFuture::isDone));
		}
	}

	@Test
	void soDoesAParentWhoseManyEarlierChildrenHaveEnded() {
		GovernedExecutor pool = pools.create(2, 3, 100);
		Future<?> parent = pool.submit(() -> {
			IntStream.range(0, 50).forEach((i) -> pool.execute(Thread::yield));
			pool.execute(gate);
			gate.awaitEntered(1);
			CompletableFuture.runAsync(Thread::yield, pool).join();
		});
		gate.awaitEntered(1);
		try (Watchdog watchdog = new Watchdog(List.of(pools.of(pool)), pools.threads)) {
			await().until(parent::isDone);
		}
	}

	@Test
	void aParentThatGoesOnRunningDoesNotKeepItsChildrensResults() {
		GovernedExecutor pool = pools.create(2, 2, 100);
		CompletableFuture<WeakReference<Object>> result = new CompletableFuture<>();
		pool.execute(() -> {
			result.complete(new WeakReference<>(pool.submitCompletable(() -> new Object()).join()));
			gate.run();
		});
		await().until(() -> {
			System.gc();
			return result.join().refersTo(null);
		});
	}

	@Test
	void threadsAreNamedAndInheritNothingFromTheSubmitter() throws Exception {
		GovernedExecutor pool = pools.create(1, 1, 1, (settings) -> settings.threadNamePrefix("100%-"));
		InheritableThreadLocal<String> secret = new InheritableThreadLocal<>();
		FutureTask<Future<List<Object>>> submission = new FutureTask<>(() -> {
			secret.set("mine");
			return pool.submit(() -> {
				Thread thread = Thread.currentThread();
				return Arrays.asList(thread.getName(), thread.isDaemon(), thread.getPriority(),
						thread.getContextClassLoader(), thread.getThreadGroup(), secret.get());
			});
		});
		Thread submitter = new Thread(new ThreadGroup("odd"), submission);
		submitter.setDaemon(true);
		submitter.setPriority(Thread.MIN_PRIORITY);
		submitter.setContextClassLoader(new URLClassLoader(new URL[0]));
		submitter.start();
		assertThat(submission.get().get()).containsExactly("100%-0", false, Thread.NORM_PRIORITY,
				getClass().getClassLoader(), Thread.currentThread().getThreadGroup(), null);
	}

	@ParameterizedTest
	@EnumSource(names = { "FRESH", "VIRTUAL" })
	void eachTaskGetsANewThreadWithinTheSameBounds(Threads threads) {
		assumeTrue(threads != Threads.VIRTUAL || Runtime.version().feature() >= 21);
		GovernedExecutor pool = pools.create(1, 3, 5, (settings) -> settings.threads(threads));
		Set<Thread> used = ConcurrentHashMap.newKeySet();
		IntStream.range(0, 8).forEach((i) -> pool.execute(() -> {
			used.add(Thread.currentThread());
			gate.run();
		}));
		gate.awaitEntered(3);
		assertThatThrownBy(() -> pool.execute(gate)).isInstanceOf(TaskRejectedException.class);
		gate.open();
		assertThat(pools.atRest(pool).completed()).isEqualTo(8);
		assertThat(used).hasSize(8)
			.allMatch((thread) -> thread.toString().startsWith("VirtualThread") == (threads == Threads.VIRTUAL));
	}

	@ParameterizedTest
	@EnumSource(names = { "FRESH", "VIRTUAL" })
	void everyTaskOfABurstGetsAThreadThoughNoneEnds(Threads threads) {
		assumeTrue(threads != Threads.VIRTUAL || Runtime.version().feature() >= 21);
		GovernedExecutor pool = pools.create(1, 300, 1000, (settings) -> settings.threads(threads));
		IntStream.range(0, 200).forEach((i) -> pool.execute(gate));
		gate.awaitEntered(200);
		gate.open();
		assertThat(pools.atRest(pool).completed()).isEqualTo(200);
	}

}
