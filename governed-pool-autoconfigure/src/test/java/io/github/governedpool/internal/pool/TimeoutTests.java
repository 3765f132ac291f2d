package io.github.governedpool.internal.pool;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.IntStream;

import io.github.governedpool.Bulkhead;
import io.github.governedpool.Gate;
import io.github.governedpool.GovernedTask;
import io.github.governedpool.TaskCounts;
import io.github.governedpool.internal.bulkhead.LimitedBulkhead;
import io.github.governedpool.internal.config.BulkheadSettings;
import io.github.governedpool.internal.config.KindSettings;
import io.github.governedpool.internal.config.PoolSettings.Policy;
import io.github.governedpool.internal.executor.GovernedExecutor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;

import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.task.TaskRejectedException;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

@ExtendWith(OutputCaptureExtension.class)
class TimeoutTests {

	private static final Duration SECOND = Duration.ofSeconds(1);

	@RegisterExtension
	final TestPools pools = new TestPools();

	private final Gate gate = pools.gate;

	private final Consumer<Duration> time = pools.manualTime();

	@Test
	void aTaskExpiresOnTimeWhileEveryWorkerIsStuck() {
		GovernedExecutor pool = pools.blocked(5, (settings) -> settings.queueTimeout(SECOND));
		CompletableFuture<Integer> foreign = new CompletableFuture<>();
		pool.execute(() -> foreign.complete(1));
		CompletableFuture<String> old = pool.submitCompletable(() -> "ran");
		CompletableFuture<String> callbackThread = old.handle((result, failure) -> Thread.currentThread().getName());
		time.accept(Duration.ofMillis(999));
		Future<?> young = pool.submit(gate);
		assertThat(pool.getQueueSize()).isEqualTo(3);
		time.accept(Duration.ofMillis(1));
		assertThat(pool.getQueueSize()).isEqualTo(2);
		assertThat(callbackThread.join()).startsWith("governed-helper-");
		assertThatThrownBy(old::join).hasMessageContaining("queue-timeout");
		assertThat(young).isNotDone();
		gate.open();
		assertThat(foreign.join()).isOne();
	}

	@Test
	void aTaskWhoseSubmitterWaitsForAPlaceExpiresToo() {
		GovernedExecutor pool = pools.blocked(0,
				(settings) -> settings.rejection(Policy.WAIT)
					.rejectionWait(Duration.ofSeconds(30))
					.queueTimeout(Duration.ofMillis(10)));
		assertThatThrownBy(() -> pool.execute(gate)).isInstanceOf(TaskRejectedException.class)
			.hasMessageContaining("queue-timeout");
	}

	@Test
	void aTaskThatHasASlotButNoThreadYetExpiresToo() {
		GovernedExecutor pool = pools.create(1, 1, 0, (settings) -> settings.queueTimeout(SECOND));
		Gate body = new Gate();
		pool.submitCompletable(body).thenRun(gate);
		body.open();
		gate.awaitEntered(1);
		Future<?> ready = pool.submit(body);

		time.accept(SECOND);
		assertThatThrownBy(ready::get).hasMessageContaining("queue-timeout");
	}

	@Test
	void anOverrunningTaskIsInterruptedAndItsFutureFails(CapturedOutput log) {
		GovernedExecutor pool = pools.create(1, 1, 1, (settings) -> settings.runTimeout(SECOND));
		Future<?> future = pool.submit(gate);
		gate.awaitEntered(1);
		time.accept(SECOND.plusMillis(1));
		assertThatThrownBy(future::get).hasCauseInstanceOf(TimeoutException.class);
		gate.awaitInterrupted(1);
		assertThat(pools.atRest(pool)).isEqualTo(new TaskCounts(1, 0, 0, 1, 0, 0, 0, 0));
		assertThat(log).containsOnlyOnce("ran for longer than 1000 ms");
	}

	@Test
	void aTaskThatOutlivesItsTimeoutHoldsItsSlotAndKeyAndIsShownAsStuck() {
		GovernedExecutor pool = pools.create(2, 2, 5,
				(settings) -> settings.kind("risk", new KindSettings(1, SECOND, false)));
		Future<?> deaf = pool.submit(GovernedTask.of("risk", gate::runUninterruptibly).orderedBy("a"));
		gate.awaitEntered(1);
		time.accept(SECOND.plusMillis(1));
		assertThatThrownBy(deaf::get).hasCauseInstanceOf(TimeoutException.class);
		pool.execute(GovernedTask.of("risk", Thread::yield));
		pool.execute(GovernedTask.of("other", Thread::yield).orderedBy("a"));
		time.accept(SECOND);
		assertThat(pools.counts(pool)).isEqualTo(new TaskCounts(3, 0, 0, 0, 0, 0, 2, 1));
		assertThat(pools.of(pool).snapshot().kinds().get(0).stuck()).isOne();
		gate.open();
		assertThat(pools.atRest(pool)).isEqualTo(new TaskCounts(3, 2, 0, 1, 0, 0, 0, 0));
	}

	@Test
	void aTimeoutThatFiresAsItsTaskEndsNeverReachesTheNext() {
		GovernedExecutor pool = pools.create(1, 1, 5,
				(settings) -> settings.kind("timed", new KindSettings(1, SECOND, false)));
		for (int i = 0; i < 2000; i++) {
			AtomicBoolean started = new AtomicBoolean();
			// Its length varies, so that the timeout comes before, at and after its end.
			int spins = (i % 100) * (i % 100);
			pool.execute(GovernedTask.of("timed", () -> {
				started.set(true);
				for (int spin = 0; spin < spins && !Thread.currentThread().isInterrupted(); spin++) {
					Thread.yield();
				}
			}));
			CompletableFuture<Boolean> next = pool.submitCompletable(() -> {
				Thread.yield();
				return Thread.currentThread().isInterrupted();
			});
			while (!started.get()) {
				Thread.yield();
			}
			time.accept(SECOND.multipliedBy(2));
			assertThat(next.join()).isFalse();
			while (!pools.of(pool).shutdown().isIdle()) {
				Thread.yield();
			}
		}
		assertThat(pools.counts(pool).timedOut()).isPositive();
	}

	@Test
	void aTaskThatOutlivesItsTimeoutHoldsItsPermit() {
		Bulkhead bank = new LimitedBulkhead(new BulkheadSettings("bank", 1, Duration.ZERO), pools.ticker);
		GovernedExecutor pool = pools.create(1, 1, 1, (settings) -> settings.runTimeout(SECOND));
		Future<?> deaf = pool.submit(() -> bank.call(() -> {
			gate.runUninterruptibly();
			return "late";
		}));
		gate.awaitEntered(1);
		time.accept(SECOND.plusMillis(1));
		assertThatThrownBy(deaf::get).hasCauseInstanceOf(TimeoutException.class);
		assertThat(bank.call(() -> "in", () -> "full")).isEqualTo("full");
		gate.open();
		pools.atRest(pool);
		assertThat(bank.call(() -> "in", () -> "full")).isEqualTo("in");
	}

	@Test
	void slowFallbacksDelayNoFutureAndCannotPileUpWithoutBound() {
		GovernedExecutor pool = pools.blocked(10, (settings) -> settings.queueTimeout(SECOND));
		Runnable withFallback = GovernedTask.of("k", Thread::yield).fallback(gate);
		IntStream.range(0, 9).forEach((i) -> pool.execute(withFallback));
		Future<?> plain = pool.submit(gate);
		time.accept(SECOND);
		assertThatThrownBy(plain::get).hasCauseInstanceOf(TaskRejectedException.class);
		await().until(() -> !pools.of(pool).shutdown().hasPendingFutures());
		IntStream.range(0, 10).forEach((i) -> pool.execute(withFallback));
		time.accept(SECOND);
		assertThatThrownBy(() -> pool.execute(GovernedTask.of("k", gate))).isInstanceOf(TaskRejectedException.class);
		pool.execute(GovernedTask.of("another", gate));
	}

	@Test
	void aTaskThatWasCancelledWithoutAnInterruptStillTimesOut() {
		GovernedExecutor pool = pools.create(1, 1, 1, (settings) -> settings.runTimeout(SECOND));
		Future<?> future = pool.submit(gate);
		gate.awaitEntered(1);
		future.cancel(false);
		time.accept(SECOND.multipliedBy(2));
		gate.awaitInterrupted(1);
		assertThat(pools.atRest(pool).cancelled()).isOne();
	}

	@Test
	void slowCallbacksDoNotKeepOtherFuturesFromFailing() {
		GovernedExecutor pool = pools.blocked(50, (settings) -> settings.queueTimeout(SECOND));
		IntStream.range(0, 20)
			.forEach((i) -> pool.submitCompletable(gate).whenComplete((result, failure) -> gate.run()));
		Future<?> last = pool.submit(gate);
		await().until(() -> {
			time.accept(SECOND);
			return last.isDone();
		});
	}

}
