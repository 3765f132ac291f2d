package io.github.governedpool.internal.pool;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.github.governedpool.Gate;
import io.github.governedpool.internal.config.PoolSettings.Policy;
import io.github.governedpool.internal.executor.GovernedExecutor;
import io.github.governedpool.internal.pacing.Pacer;
import io.github.governedpool.internal.runtime.Watchdog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.beans.BeanUtils;
import org.springframework.core.task.TaskRejectedException;

import static com.google.common.base.Preconditions.checkState;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

/** Threads that are slow to start, or fail to. */
class ThreadStartTests {

	@RegisterExtension
	final TestPools pools = new TestPools();

	private final Gate gate = pools.gate;

	@Test
	void whenNoThreadCanBeStartedTheTaskIsRejectedAndNoSlotIsLost() {
		GovernedExecutor pool = pools.create(2, 2, 1);
		pools.threadsAvailable.set(false);
		assertThatThrownBy(() -> pool.execute(gate)).isInstanceOf(TaskRejectedException.class)
			.hasMessageContaining("could not start a thread");
		pools.threadsAvailable.set(true);
		pool.execute(gate);
		pools.threadsAvailable.set(false);
		pool.execute(gate);
		assertThat(pool.getPoolSize()).isOne();
		pools.threadsAvailable.set(true);
		try (Watchdog watchdog = new Watchdog(List.of(pools.of(pool)), pools.threads)) {
			gate.awaitEntered(2);
		}
	}

	@Test
	void aThreadThatIsSlowToStartHoldsUpNeitherSubmittersNorBusyWorkers() {
		GovernedExecutor pool = pools.create(2, 2, 10);
		Gate starting = new Gate();
		pool.execute(gate);
		gate.awaitEntered(1);
		beforeEachStart(pool, starting);
		CompletableFuture<Integer> second = CompletableFuture
			.supplyAsync(() -> pool.submitCompletable(() -> 2), (submission) -> new Thread(submission).start())
			.thenCompose((result) -> result);
		starting.awaitEntered(1);
		try {
			assertThat(CompletableFuture.supplyAsync(() -> {
				CompletableFuture<Integer> third = pool.submitCompletable(() -> 3);
				gate.open();
				return third.join();
			})).succeedsWithin(Duration.ofSeconds(30));
		}
		finally {
			starting.open();
		}
		assertThat(second.join()).isEqualTo(2);
	}

	@Test
	void withNoQueueTheTaskOfAThreadThatFailsToStartIsRejected() {
		GovernedExecutor pool = pools.create(2, 2, 0);
		pool.execute(gate);
		gate.awaitEntered(1);
		beforeEachStart(pool, () -> {
			throw new OutOfMemoryError("unable to create native thread");
		});
		assertThatThrownBy(() -> pool.execute(gate)).isInstanceOf(TaskRejectedException.class);
	}

	@ParameterizedTest
	@ValueSource(classes = { OutOfMemoryError.class, StackOverflowError.class })
	void withAQueueItWaitsForAnotherThread(Class<? extends Error> failure) {
		GovernedExecutor pool = pools.create(3, 3, 10);
		pool.execute(gate);
		gate.awaitEntered(1);
		beforeEachStart(pool, () -> {
			throw BeanUtils.instantiateClass(failure);
		});
		List<CompletableFuture<Integer>> results = Stream.of(1, 2).map((i) -> pool.submitCompletable(() -> i)).toList();
		assertThat(pool.getPoolSize()).isOne();
		gate.open();
		assertThat(results).extracting(CompletableFuture::join).containsExactly(1, 2);

		pools.of(pool).makeThreadsWith(Thread::new);
		Gate all = new Gate();
		IntStream.range(0, 3).forEach((i) -> pool.execute(all));
		all.awaitEntered(3);
		all.open();
	}

	@Test
	void anIdleWorkerTakesATaskWhileAnotherThreadIsSlowToStart() {
		GovernedExecutor pool = pools.create(2, 2, 10);
		CompletableFuture<Thread> first = pool.submitCompletable(() -> {
			gate.run();
			return Thread.currentThread();
		});
		gate.awaitEntered(1);
		Gate starting = new Gate();
		beforeEachStart(pool, starting);
		new Thread(() -> pool.execute(Thread::yield)).start();
		starting.awaitEntered(1);
		try {
			gate.open();
			pools.atRest(pool);
			await().until(() -> LockSupport.getBlocker(first.join()) instanceof Pacer);
			assertThat(pool.submitCompletable(() -> 1)).succeedsWithin(Duration.ofSeconds(30));
		}
		finally {
			starting.open();
		}
	}

	@Test
	void whoeverNeedsManyThreadsAtOnceStartsOnlyOne() {
		GovernedExecutor pool = pools.blocked(20, Policy.ABORT);
		IntStream.range(0, 9).forEach((i) -> pool.execute(gate));
		List<Thread> starters = new CopyOnWriteArrayList<>();
		beforeEachStart(pool, () -> starters.add(Thread.currentThread()));
		pool.setCorePoolSize(10);
		gate.awaitEntered(10);
		assertThat(starters).hasSize(9).containsOnlyOnce(Thread.currentThread());
	}

	@Test
	void ifThatOneFailsTheRestAreStillStarted() {
		GovernedExecutor pool = pools.blocked(20, Policy.ABORT);
		IntStream.range(0, 9).forEach((i) -> pool.execute(gate));
		AtomicInteger starts = new AtomicInteger();
		beforeEachStart(pool, () -> checkState(starts.incrementAndGet() % 4 != 1));
		pool.setCorePoolSize(10);
		await().until(() -> starts.get() >= 9);
		try (Watchdog watchdog = new Watchdog(List.of(pools.of(pool)), pools.threads)) {
			gate.awaitEntered(10);
		}
	}

	@Test
	@EnabledForJreRange(max = JRE.JAVA_20)
	void virtualThreadsAreRefusedWhereThereAreNone() {
		GovernedExecutor pool = pools.create(1, 1, 1);
		assertThatThrownBy(() -> pool.setVirtualThreads(true)).hasMessageContaining("Java 21");
		assertThat(pool.submitCompletable(() -> 1).join()).isOne();
	}

	private void beforeEachStart(GovernedExecutor pool, Runnable action) {
		pools.of(pool).makeThreadsWith((work) -> new Thread(work) {
			@Override
			public void start() {
				action.run();
				super.start();
			}
		});
	}

}
