package io.github.governedpool.internal.pool;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;

import io.github.governedpool.Bulkhead;
import io.github.governedpool.Gate;
import io.github.governedpool.internal.bulkhead.LimitedBulkhead;
import io.github.governedpool.internal.config.BulkheadSettings;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import org.springframework.core.task.TaskRejectedException;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

class BulkheadTests {

	@RegisterExtension
	final TestPools pools = new TestPools();

	private final Gate gate = pools.gate;

	@Test
	void aCallWithNoPermitFallsBackOrThrows() {
		Bulkhead bank = occupied(2, Duration.ofMillis(1));
		assertThat(bank.call(() -> "work", () -> "fallback")).isEqualTo("fallback");
		assertThatThrownBy(() -> bank.call(() -> "work")).isInstanceOf(TaskRejectedException.class)
			.hasMessageContaining("all 2 permits");
		assertThat(bank.snapshot()).isEqualTo(new Bulkhead.Snapshot("bank", 2, Duration.ofMillis(1), 2, 0, 2, 2));
	}

	@Test
	void everyPermitComesBackAfterAThrowAnInterruptOrGivingUp() {
		Bulkhead bank = occupied(1, Duration.ofMillis(1));
		bank.call(() -> 1, () -> 2);
		Thread.currentThread().interrupt();
		assertThat(bank.call(() -> 1, () -> 2)).isEqualTo(2);
		assertThat(Thread.interrupted()).isTrue();
		gate.open();
		await().until(() -> bank.snapshot().active() == 0);
		assertThatThrownBy(() -> bank.call(() -> {
			throw new IOException();
		}, () -> 2)).isInstanceOf(IOException.class);
		assertThat(bank.snapshot().active()).isZero();
	}

	@Test
	void anInterruptedCallerGetsAFreePermitAndStaysInterrupted() {
		Bulkhead bank = new LimitedBulkhead(new BulkheadSettings("bank", 1, Duration.ofMinutes(1)), pools.ticker);
		Thread.currentThread().interrupt();
		assertThat(bank.call(Thread::interrupted)).isTrue();
	}

	@Test
	void aRejectionSaysWhenTheCallsHaveStalled() {
		Consumer<Duration> time = pools.manualTime();
		Bulkhead bank = new LimitedBulkhead(new BulkheadSettings("bank", 1, Duration.ZERO), pools.ticker);
		for (int i = 0; i < 200; i++) {
			bank.call(() -> {
				time.accept(Duration.ofMillis(50));
				return 1;
			});
		}
		bank.call(() -> {
			assertThatThrownBy(() -> bank.call(() -> 1)).hasMessageNotContaining("stalled");
			for (int i = 0; i < 30; i++) {
				time.accept(Duration.ofMillis(100));
				bank.call(() -> 1, () -> 2);
			}
			return assertThatThrownBy(() -> bank.call(() -> 1))
				.hasMessageContaining("stalled: they normally take 50 ms");
		});
	}

	@Test
	void aSteadyMixOfQuickAndSlowCallsIsNeverCalledStalled() {
		Consumer<Duration> time = pools.manualTime();
		Bulkhead cache = new LimitedBulkhead(new BulkheadSettings("cache", 1, Duration.ZERO), pools.ticker);
		for (int i = 0; i < 5_000; i++) {
			Duration takes = (i % 10 < 3) ? Duration.ofMillis(400) : Duration.ofNanos(100);
			cache.call(() -> {
				time.accept(takes);
				return assertThatThrownBy(() -> cache.call(() -> 1)).hasMessageNotContaining("stalled");
			});
		}
	}

	@Test
	void aStallIsSeenAfterCallsSoFrequentThatTheyAreSampled() {
		Consumer<Duration> time = pools.manualTime();
		Bulkhead cache = new LimitedBulkhead(new BulkheadSettings("cache", 1, Duration.ZERO), pools.ticker);
		for (int i = 0; i < 55_000; i++) {
			cache.call(() -> {
				time.accept(Duration.ofNanos(10_000));
				return 1;
			});
		}
		cache.call(() -> {
			for (int i = 0; i < 30; i++) {
				time.accept(Duration.ofMillis(100));
				cache.call(() -> 1, () -> 2);
			}
			return assertThatThrownBy(() -> cache.call(() -> 1))
				.hasMessageContaining("stalled: they normally take 0.01 ms");
		});
	}

	@Test
	void growingWakesAWaiterAndShrinkingDisturbsNoCall() {
		Bulkhead bank = occupied(2, Duration.ofMinutes(1));
		bank.resize(1);
		CompletableFuture<String> waiter = pools.submitAndWait(() -> bank.call(() -> "in"));
		bank.resize(2);
		assertThat(bank.snapshot()).extracting(Bulkhead.Snapshot::active, Bulkhead.Snapshot::waiting)
			.containsExactly(2, 1);
		bank.resize(3);
		assertThat(waiter.join()).isEqualTo("in");
	}

	private Bulkhead occupied(int permits, Duration maxWait) {
		Bulkhead bank = new LimitedBulkhead(new BulkheadSettings("bank", permits, maxWait), pools.ticker);
		IntStream.range(0, permits).forEach((i) -> new Thread(() -> bank.call(() -> {
			gate.run();
			return 1;
		})).start());
		gate.awaitEntered(permits);
		return bank;
	}

}
