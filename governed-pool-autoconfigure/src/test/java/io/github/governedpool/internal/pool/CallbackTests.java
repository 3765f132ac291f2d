package io.github.governedpool.internal.pool;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

import com.google.common.util.concurrent.Uninterruptibles;
import io.github.governedpool.Gate;
import io.github.governedpool.GovernedTask;
import io.github.governedpool.internal.config.PoolSettings.Policy;
import io.github.governedpool.internal.config.PoolSettings.Threads;
import io.github.governedpool.internal.executor.GovernedExecutor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.core.task.TaskRejectedException;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

/** A future's callbacks hold a worker's thread, but not its slot. */
class CallbackTests {

	@RegisterExtension
	final TestPools pools = new TestPools();

	private final Gate gate = pools.gate;

	@Test
	void aCallbackMaySubmitToThePoolThatItsTaskHasJustLeft() {
		GovernedExecutor pool = pools.create(1, 1, 0);
		CompletableFuture<String> chain = pool.submitCompletable(gate)
			.thenCompose((done) -> pool.submitCompletable(() -> "second"));
		gate.open();
		assertThat(chain.join()).isEqualTo("second");
	}

	@ParameterizedTest
	@CsvSource({ "ABORT, true", "ABORT, false", "WAIT, true", "WAIT, false" })
	void aCallbackThatWaitsForItsOwnThreadIsRejectedAndDoesNotHang(Policy policy, boolean ownFuture) {
		GovernedExecutor pool = pools.create(1, 1, 0, (settings) -> settings.rejection(policy));
		CompletableFuture<Integer> chain = joinFromACallback(pool, ownFuture);
		await().until(() -> {
			pools.of(pool).sweep();
			return chain.isDone();
		});
		assertThatThrownBy(chain::join).hasRootCauseInstanceOf(TaskRejectedException.class);
	}

	@Test
	void aTaskWithNoFutureIsNotAdmittedForTheThreadThatSubmitsIt() {
		GovernedExecutor pool = pools.create(1, 1, 0);
		CountDownLatch ran = new CountDownLatch(1);
		CompletableFuture<Void> chain = pool.submitCompletable(gate).thenRun(() -> {
			pool.execute(ran::countDown);
			Uninterruptibles.awaitUninterruptibly(ran, 30, TimeUnit.SECONDS);
		});
		gate.open();
		assertThatThrownBy(chain::join).hasCauseInstanceOf(TaskRejectedException.class);
	}

	@Test
	void shutdownNowInterruptsOne() throws Exception {
		GovernedExecutor pool = pools.create(1, 1, 0);
		CountDownLatch entered = new CountDownLatch(1);
		CompletableFuture<Void> chain = pool.submitCompletable(gate).thenRun(() -> {
			entered.countDown();
			assertThatThrownBy(() -> Thread.sleep(60_000)).isInstanceOf(InterruptedException.class);
		});
		gate.open();
		entered.await();
		pool.getThreadPoolExecutor().shutdownNow();
		assertThat(chain).succeedsWithin(Duration.ofSeconds(30));
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void underCallerRunsItRunsTheTaskItself(boolean ownFuture) {
		GovernedExecutor pool = pools.create(1, 1, 0, (settings) -> settings.rejection(Policy.CALLER_RUNS));
		assertThat(joinFromACallback(pool, ownFuture)).succeedsWithin(Duration.ofSeconds(30)).isEqualTo(1);
	}

	@Test
	void underCallerRunsAnotherThreadsTaskDoesNotWaitForIt() {
		GovernedExecutor pool = pools.create(1, 1, 0, (settings) -> settings.rejection(Policy.CALLER_RUNS));
		try (Gate start = new Gate()) {
			pool.submitCompletable(start).thenRun(gate);
		}
		gate.awaitEntered(1);
		assertThat(CompletableFuture.supplyAsync(Thread::currentThread, pool))
			.isCompletedWithValue(Thread.currentThread());
	}

	@Test
	void aTaskThatCannotRunOnItsCallerStillGetsTheCallbacksThread() {
		GovernedExecutor pool = pools.create(1, 1, 0, (settings) -> settings.rejection(Policy.CALLER_RUNS));
		CompletableFuture<Void> chain = pool.submitCompletable(gate)
			.thenRun(() -> pool.submit(GovernedTask.of("keyed", Thread::yield).orderedBy(1)));
		gate.open();
		chain.join();
		assertThat(pools.atRest(pool).completed()).isEqualTo(2);
	}

	@Test
	void underWaitItGivesUpWhenTheWaitIsOver() {
		Consumer<Duration> time = pools.manualTime();
		GovernedExecutor pool = pools.create(2, 2, 0, (settings) -> settings.rejection(Policy.WAIT));
		try (Gate other = new Gate()) {
			pool.execute(other);
			CompletableFuture<Integer> chain = joinFromACallback(pool, true);
			await().until(() -> {
				time.accept(Duration.ofMillis(500));
				return chain.isDone();
			});
			assertThatThrownBy(chain::join).hasRootCauseInstanceOf(TaskRejectedException.class);
		}
	}

	@ParameterizedTest
	@CsvSource({ "POOLED, true", "POOLED, false", "FRESH, true", "FRESH, false" })
	void underWaitItGetsTheNextThreadThatComesFree(Threads threads, boolean ownFuture) {
		GovernedExecutor pool = pools.create(2, 2, 0,
				(settings) -> settings.rejection(Policy.WAIT).rejectionWait(Duration.ofMinutes(1)).threads(threads));
		CompletableFuture<Integer> chain;
		try (Gate other = new Gate()) {
			pool.execute(other);
			chain = joinFromACallback(pool, ownFuture);
			await().until(() -> pools.counts(pool).submitted() == 3);
			await().during(Duration.ofMillis(250)).until(() -> {
				pools.of(pool).sweep();
				return !chain.isDone();
			});
		}
		assertThat(chain).succeedsWithin(Duration.ofSeconds(30)).isEqualTo(1);
	}

	@Test
	void oneThatBlocksStrandsNoTaskThatCameAsAThreadWasEnding() throws Exception {
		GovernedExecutor pool = pools.create(100, 100, 100, (settings) -> settings.threads(Threads.FRESH));
		try (Gate start = new Gate()) {
			pool.submitCompletable(start).thenRun(gate);
		}
		gate.awaitEntered(1);
		for (int i = 0; i < 1000; i++) {
			assertThat(pool.submit(() -> 1).get(30, TimeUnit.SECONDS)).isOne();
		}
	}

	private CompletableFuture<Integer> joinFromACallback(GovernedExecutor pool, boolean ownFuture) {
		Supplier<CompletableFuture<Integer>> submission = () -> ownFuture ? pool.submitCompletable(() -> 1)
				: CompletableFuture.supplyAsync(() -> 1, pool);
		CompletableFuture<Integer> chain = pool.submitCompletable(gate).thenApply((done) -> submission.get().join());
		gate.open();
		return chain;
	}

}
