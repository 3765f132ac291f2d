package io.github.governedpool.internal.pool;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.github.governedpool.Gate;
import io.github.governedpool.internal.config.PoolSettings.Policy;
import io.github.governedpool.internal.executor.GovernedExecutor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import org.springframework.core.task.TaskRejectedException;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** What a pool inherits from Spring's executor and the JDK's. */
class InheritedApiTests {

	@RegisterExtension
	final TestPools pools = new TestPools();

	private final Gate gate = pools.gate;

	@Test
	void noSetterOrGetterIsLeftToSpringsUnusedEngine() {
		assertThat(inherited(GovernedExecutor.class).filter((name) -> name.matches("(set|get|is)[A-Z].*"))).isSubsetOf(
				"setBeanName", "setApplicationContext", "getThreadNamePrefix", "getThreadPriority", "getThreadGroup",
				"isAutoStartup", "isPauseable");
	}

	@Test
	void noMethodIsLeftToTheJdksUnusedEngine() {
		// close(), from Java 19, is written in terms of shutdown() and
		// awaitTermination(). The queue is our view.
		assertThat(inherited(pools.create(1, 1, 1).getThreadPoolExecutor().getClass())).isSubsetOf("close", "getQueue");
	}

	private static Stream<String> inherited(Class<?> type) {
		return Arrays.stream(type.getMethods())
			.filter((method) -> method.getDeclaringClass() != type && method.getDeclaringClass() != Object.class)
			.map(Method::getName);
	}

	@Test
	void gettersTellTheTruth() {
		GovernedExecutor pool = pools.blocked(5, Policy.CALLER_RUNS);
		Runnable queued = Thread::yield;
		pool.execute(queued);
		pool.setKeepAliveSeconds(7);
		ThreadPoolExecutor jdk = pool.getThreadPoolExecutor();
		assertThat(List.of(pool.getCorePoolSize(), pool.getMaxPoolSize(), pool.getQueueCapacity(),
				pool.getKeepAliveSeconds(), pool.getPoolSize(), pool.getActiveCount(), pool.getQueueSize(),
				jdk.getQueue().remainingCapacity()))
			.containsExactly(1, 1, 5, 7, 1, 1, 1, 4);
		assertThat(jdk.getQueue()).containsExactly(queued);
		assertThat(jdk.getTaskCount()).isEqualTo(2);
		assertThat(jdk.getRejectedExecutionHandler()).isInstanceOf(ThreadPoolExecutor.CallerRunsPolicy.class);
		assertThat(pool.getThreadNamePrefix()).isEqualTo("test-");
		assertThat(jdk.remove(queued)).isTrue();
		assertThat(jdk.getQueue()).isEmpty();
	}

	@Test
	void settersTakeEffect() throws Exception {
		GovernedExecutor pool = pools.create(3, 3, 0);
		pool.setThreadNamePrefix("renamed-");
		pool.setPrestartAllCoreThreads(true);
		assertThat(pool.getPoolSize()).isEqualTo(3);
		assertThat(pool.submit(() -> Thread.currentThread().getName()).get()).startsWith("renamed-");
		pool.setRejectedExecutionHandler(new ThreadPoolExecutor.DiscardPolicy());
		IntStream.range(0, 3).forEach((i) -> pool.execute(gate));
		RejectionTests.assertRejected(pool.submit(gate));
	}

	@Test
	void settersThatWouldBreakAPromiseThrow() {
		GovernedExecutor pool = pools.create(1, 1, 1);
		assertThatThrownBy(() -> pool.setQueueCapacity(Integer.MAX_VALUE)).isInstanceOf(IllegalArgumentException.class);
		assertThatThrownBy(() -> pool.setMaxPoolSize(Integer.MAX_VALUE)).isInstanceOf(IllegalArgumentException.class);

		assertThatThrownBy(() -> pool.setAwaitTerminationSeconds(5)).hasMessageContaining("governed.shutdown-timeout");

	}

	@Test
	void invokeAllReturnsEvenWhenTasksAreDropped() throws Exception {
		GovernedExecutor pool = pools.blocked(0, Policy.DISCARD);
		assertThat(pool.getThreadPoolExecutor().invokeAll(List.<Callable<Integer>>of(() -> 1, () -> 2))).hasSize(2)
			.allSatisfy(RejectionTests::assertRejected);
		assertThatThrownBy(() -> pool.getThreadPoolExecutor().invokeAny(List.<Callable<Integer>>of(() -> 1)))
			.hasCauseInstanceOf(TaskRejectedException.class);
	}

	@Test
	void invokeAnyGivesTheFirstResultAndATimeoutCancelsTheRest() throws Exception {
		GovernedExecutor pool = pools.create(2, 2, 5);
		ThreadPoolExecutor jdk = pool.getThreadPoolExecutor();
		assertThat(jdk.invokeAny(List.of(Executors.callable(gate, 1), () -> 2))).isEqualTo(2);
		assertThat(jdk.invokeAll(List.of(Executors.callable(gate, 1)), 1, TimeUnit.MILLISECONDS))
			.allMatch(Future::isCancelled);
		assertThat(pools.atRest(pool).cancelled()).isEqualTo(2);
	}

	@Test
	void theDeadlineOfABulkCallOrAnInterruptEndsItsWaitForAPlace() throws Exception {
		ThreadPoolExecutor jdk = pools.blocked(0, Policy.WAIT).getThreadPoolExecutor();
		List<Callable<Integer>> tasks = List.of(() -> 1);
		assertThat(jdk.invokeAll(tasks, 20, TimeUnit.MILLISECONDS)).singleElement().matches(Future::isCancelled);
		assertThatThrownBy(() -> jdk.invokeAny(tasks, 20, TimeUnit.MILLISECONDS)).isInstanceOf(TimeoutException.class);
		Thread.currentThread().interrupt();
		assertThatThrownBy(() -> jdk.invokeAll(tasks)).isInstanceOf(InterruptedException.class);
		assertThat(Thread.interrupted()).isFalse();
	}

	@Test
	void shutdownNowReturnsUnrunTasksFailsTheirFuturesAndInterruptsTheRest() {
		GovernedExecutor pool = pools.blocked(5, Policy.ABORT);
		Runnable task = Thread::yield;
		Future<?> future = pool.submit(task);
		assertThat(pool.getThreadPoolExecutor().shutdownNow()).containsExactly(task);
		RejectionTests.assertRejected(future);
		gate.awaitInterrupted(1);
	}

}
