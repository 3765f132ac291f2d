package io.github.governedpool.internal.pool;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;

import com.google.common.util.concurrent.Uninterruptibles;
import io.github.governedpool.Gate;
import io.github.governedpool.RejectionReason;
import io.github.governedpool.internal.config.PoolSettings.Policy;
import io.github.governedpool.internal.executor.GovernedExecutor;
import io.github.governedpool.internal.runtime.PoolDrain;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;

import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.task.TaskRejectedException;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.mockito.BDDMockito.willCallRealMethod;
import static org.mockito.Mockito.spy;

@ExtendWith(OutputCaptureExtension.class)
class DrainTests {

	@RegisterExtension
	final TestPools pools = new TestPools();

	private final Gate gate = pools.gate;

	@Test
	void poolsAcceptEachOthersTasksUntilAllAreIdle() {
		GovernedExecutor first = pools.create(1, 1, 1);
		GovernedExecutor second = pools.create(1, 1, 1);
		AtomicInteger hopsLeft = new AtomicInteger(5000);
		first.execute(() -> hop(second, first, hopsLeft));
		drain(Duration.ofMinutes(1), first, second);
		assertThat(hopsLeft).hasValue(0);
		assertThatThrownBy(() -> first.execute(gate)).isInstanceOf(TaskRejectedException.class);
	}

	@Test
	void timeThatABusyPoolWasGivenIsKeptForTheWorkThatItHandsOn() {
		GovernedExecutor first = pools.create(1, 1, 1);
		GovernedExecutor second = pools.create(1, 1, 1);
		pools.of(first).shutdown().requireWaitIfBusy(Duration.ofMinutes(1));
		Thread closing = Thread.currentThread();
		CompletableFuture<Boolean> interrupted = first.submitCompletable(() -> {
			await().until(() -> Stream.of(closing.getStackTrace())
				.anyMatch((frame) -> frame.getMethodName().equals("sleepUninterruptibly")));
			return second.submitCompletable(() -> {
				Uninterruptibles.sleepUninterruptibly(100, TimeUnit.MILLISECONDS);
				return Thread.interrupted();
			});
		}).thenCompose(Function.identity());
		drain(Duration.ZERO, first, second);
		assertThat(interrupted).isCompletedWithValue(false);
	}

	private static void hop(Executor to, Executor from, AtomicInteger left) {
		if (left.decrementAndGet() > 0) {
			to.execute(() -> hop(from, to, left));
		}
	}

	@Test
	void atTheDeadlineQueuedFuturesFailAndRunningTasksAreInterrupted(CapturedOutput log) {
		GovernedExecutor pool = pools.blocked(5, Policy.ABORT);
		Future<?> queued = pool.submit(gate);
		Future<?> foreign = CompletableFuture.runAsync(gate, pool);
		drain(Duration.ZERO, pool);
		RejectionTests.assertRejected(queued);
		RejectionTests.assertRejected(foreign);
		gate.awaitInterrupted(1);
		assertThat(log).contains("stopped at its deadline", "rejected=2", "never ran: {Gate=2}");
	}

	@Test
	void aTaskThatIgnoresTheInterruptIsReportedAndItsFutureFails(CapturedOutput log) throws Exception {
		GovernedExecutor pool = pools.create(1, 1, 1);
		Future<?> survivor = pool.submit(gate::runUninterruptibly);
		gate.awaitEntered(1);
		drain(Duration.ZERO, pool);
		assertThatThrownBy(survivor::get).hasMessageContaining("was still running");
		assertThat(log).contains("still running after an interrupt: {DrainTests.");
	}

	@Test
	void theHandlerGetsWhatNeverRanAndCannotHoldUpShutdown() {
		List<Object> handled = new CopyOnWriteArrayList<>();
		pools.handler = (task, rejection) -> {
			handled.add(rejection.reason());
			gate.runUninterruptibly();
		};
		GovernedExecutor pool = pools.blocked(1, (settings) -> settings.rejectionHandler("handler"));
		pool.execute(gate);
		drain(Duration.ZERO, pool);
		await().until(() -> handled.equals(List.of(RejectionReason.SHUTDOWN)));
	}

	@Test
	void aTaskThatClosesTheApplicationDoesNotWaitForItself() throws Exception {
		GovernedExecutor pool = pools.create(1, 1, 1);
		assertThat(pool.submit(() -> {
			drain(Duration.ofHours(1), pool);
			return Thread.interrupted();
		}).get()).isFalse();
	}

	@Test
	void aLateTaskThatComesJustAsAllPoolsAreIdleIsNeitherWaitedForNorInterrupted() {
		GovernedExecutor executor = pools.create(1, 1, 1);
		Pool pool = spy(pools.of(executor));
		pool.shutdown().takeLateTasksIf(true);
		// The drain counts submissions before and after it finds the pools idle.
		willCallRealMethod().willAnswer((call) -> {
			Object idle = call.callRealMethod();
			executor.execute(gate);
			return idle;
		}).willCallRealMethod().given(pool).snapshot();

		new PoolDrain(List.of(pool), Duration.ofSeconds(2)).run();

		gate.awaitEntered(1);
		assertThat(pools.counts(executor).running()).isOne();
		assertThat(executor.getThreadPoolExecutor().isShutdown()).isFalse();
	}

	private void drain(Duration timeout, GovernedExecutor... executors) {
		new PoolDrain(Stream.of(executors).map(pools::of).toList(), timeout).run();
	}

}
