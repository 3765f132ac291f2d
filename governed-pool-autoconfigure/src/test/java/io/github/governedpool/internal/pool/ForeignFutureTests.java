package io.github.governedpool.internal.pool;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;

import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.ListenableFuture;
import com.google.common.util.concurrent.MoreExecutors;
import io.github.governedpool.Gate;
import io.github.governedpool.GovernedTask;
import io.github.governedpool.ReplayableTask;
import io.github.governedpool.TaskCounts;
import io.github.governedpool.internal.config.KindSettings;
import io.github.governedpool.internal.config.PoolSettings.Policy;
import io.github.governedpool.internal.drill.Drill;
import io.github.governedpool.internal.executor.GovernedExecutor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.task.TaskRejectedException;
import org.springframework.security.concurrent.DelegatingSecurityContextExecutor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** The promises, for tasks whose futures the pool did not make. */
@ExtendWith(OutputCaptureExtension.class)
class ForeignFutureTests {

	private static final Duration SECOND = Duration.ofSeconds(1);

	@RegisterExtension
	final TestPools pools = new TestPools();

	private final Gate gate = pools.gate;

	private final Consumer<Duration> time = pools.manualTime();

	private final AtomicInteger runs = new AtomicInteger();

	@ParameterizedTest
	@EnumSource
	void eachLambdaIsAKindNamedForItsLine(WayOfSubmitting way) throws Exception {
		GovernedExecutor pool = pools.create(1, 1, 10);
		int line = new Throwable().getStackTrace()[0].getLineNumber();
		assertThat(way.submit(pool, () -> 1).get()).isEqualTo(1);
		assertThat(way.submit(pool, () -> 2).get()).isEqualTo(2);

		assertThat(pools.atRest(pool).completed()).isEqualTo(2);
		assertThat(kinds(pool)).containsExactly("ForeignFutureTests.eachLambdaIsAKindNamedForItsLine:" + (line + 1),
				"ForeignFutureTests.eachLambdaIsAKindNamedForItsLine:" + (line + 2));
	}

	@ParameterizedTest
	@EnumSource
	void aFailureIsLoggedOnceAndCounted(WayOfSubmitting way, CapturedOutput log) {
		GovernedExecutor pool = pools.create(1, 1, 10);
		Future<?> future = way.submit(pool, () -> {
			throw new IllegalStateException("no stock");
		});

		assertThat(pools.atRest(pool)).isEqualTo(new TaskCounts(1, 0, 1, 0, 0, 0, 0, 0));
		assertThat(log).containsOnlyOnce("failed in pool 'test'").contains("no stock");
		assertThatThrownBy(future::get).hasRootCauseMessage("no stock");
	}

	@ParameterizedTest
	@EnumSource
	void theFutureOfATaskThatExpiresFails(WayOfSubmitting way) {
		GovernedExecutor pool = pools.blocked(5, (settings) -> settings.queueTimeout(SECOND));
		Future<?> future = way.submit(pool, runs::incrementAndGet);
		time.accept(SECOND);
		assertRejectedUnrun(pool, future, "queue-timeout");
	}

	@ParameterizedTest
	@EnumSource
	void theFutureOfATaskWhoseKindIsPausedFails(WayOfSubmitting way) {
		GovernedExecutor pool = pools.blocked(5, Policy.ABORT);
		Future<?> future = way.submit(pool, runs::incrementAndGet);
		pools.of(pool).update((settings) -> settings.kind(kinds(pool).get(1), new KindSettings(1, null, true)));
		assertRejectedUnrun(pool, future, "paused");
	}

	@ParameterizedTest
	@EnumSource
	void theFutureOfATaskThatIsDiscardedFails(WayOfSubmitting way) {
		GovernedExecutor pool = pools.blocked(0, Policy.DISCARD);
		assertRejectedUnrun(pool, way.submit(pool, runs::incrementAndGet), "is full");
	}

	@ParameterizedTest
	@EnumSource
	void theFutureOfATaskThatIsQueuedAtTheShutdownDeadlineFails(WayOfSubmitting way) {
		GovernedExecutor pool = pools.blocked(5, Policy.ABORT);
		Future<?> future = way.submit(pool, runs::incrementAndGet);
		pools.of(pool).shutdown().atDeadline();
		assertRejectedUnrun(pool, future, "has shut down");
	}

	private void assertRejectedUnrun(GovernedExecutor pool, Future<?> future, String reason) {
		assertThatThrownBy(future::get).rootCause()
			.isInstanceOf(TaskRejectedException.class)
			.hasMessageContaining(reason);
		gate.open();
		assertThat(pools.atRest(pool).rejected()).isOne();
		assertThat(runs).hasValue(0);
	}

	@ParameterizedTest
	@EnumSource
	void aTaskThatOverrunsFailsWithATimeoutAndIsInterrupted(WayOfSubmitting way) {
		GovernedExecutor pool = pools.create(1, 1, 5, (settings) -> settings.runTimeout(SECOND));
		Future<?> future = way.submit(pool, () -> {
			gate.run();
			return "an answer to the interrupt";
		});
		gate.awaitEntered(1);

		time.accept(SECOND.multipliedBy(2));
		assertThatThrownBy(future::get).hasRootCauseInstanceOf(TimeoutException.class);
		time.accept(SECOND);
		gate.awaitInterrupted(1);
		assertThat(pools.atRest(pool).timedOut()).isOne();
	}

	@ParameterizedTest
	@EnumSource
	void aDrillFailsTheFuture(WayOfSubmitting way) {
		GovernedExecutor pool = pools.blocked(5, Policy.ABORT);
		Future<?> future = way.submit(pool, runs::incrementAndGet);
		pools.of(pool).kinds().all().get(1).drill(new Drill(Duration.ZERO, true, Duration.ofMinutes(5)));
		gate.open();

		assertThatThrownBy(future::get).hasMessageContaining("drill");
		assertThat(pools.atRest(pool).failed()).isOne();
		assertThat(runs).hasValue(0);
	}

	@ParameterizedTest
	@EnumSource
	void cancellingTheFutureFreesItsPlaceInTheQueue(WayOfSubmitting way) {
		GovernedExecutor pool = pools.blocked(1, Policy.ABORT);
		way.submit(pool, runs::incrementAndGet).cancel(false);
		time.accept(SECOND);
		assertThat(pools.counts(pool)).isEqualTo(new TaskCounts(2, 0, 0, 0, 1, 0, 0, 1));
	}

	@Test
	void aCancelledFutureMakesWayForANewTaskAtOnce() {
		GovernedExecutor pool = pools.blocked(1, Policy.ABORT);
		CompletableFuture.runAsync(gate, pool).cancel(false);
		pool.execute(gate);
		assertThat(pools.counts(pool)).isEqualTo(new TaskCounts(3, 0, 0, 0, 1, 0, 1, 1));
	}

	@Test
	void everyAsyncStageIsNamedForItsLineWhicheverThreadSubmitsIt() {
		GovernedExecutor pool = pools.create(1, 1, 50);
		CompletableFuture<Integer> one = new CompletableFuture<>();
		CompletableFuture<Integer> failing = new CompletableFuture<>();
		int line = new Throwable().getStackTrace()[0].getLineNumber();
		CompletableFuture.runAsync(() -> fail(), pool);
		one.thenApplyAsync((a) -> fail(), pool);
		one.thenAcceptAsync((a) -> fail(), pool);
		one.thenRunAsync(() -> fail(), pool);
		one.thenComposeAsync((a) -> fail(), pool);
		one.handleAsync((a, b) -> fail(), pool);
		one.whenCompleteAsync((a, b) -> fail(), pool);
		one.thenCombineAsync(one.copy(), (a, b) -> fail(), pool);
		one.thenAcceptBothAsync(one.copy(), (a, b) -> fail(), pool);
		one.runAfterBothAsync(one.copy(), () -> fail(), pool);
		one.applyToEitherAsync(new CompletableFuture<>(), (a) -> fail(), pool);
		one.acceptEitherAsync(new CompletableFuture<>(), (a) -> fail(), pool);
		one.runAfterEitherAsync(new CompletableFuture<>(), () -> fail(), pool);
		failing.exceptionallyAsync((a) -> fail(), pool);
		failing.exceptionallyComposeAsync((a) -> fail(), pool);
		one.minimalCompletionStage().thenRunAsync(() -> fail(), pool);

		CompletableFuture.runAsync(() -> List.of(one.complete(1), failing.completeExceptionally(new IOException())))
			.join();

		assertThat(pools.atRest(pool)).isEqualTo(new TaskCounts(16, 0, 16, 0, 0, 0, 0, 0));
		assertThat(kinds(pool)).extracting((kind) -> kind.replaceAll(".*\\.everyAsyncStage\\w+:", ""))
			.containsExactlyInAnyOrderElementsOf(
					IntStream.rangeClosed(line + 1, line + 16).mapToObj(String::valueOf).toList());
	}

	private static <T> T fail() {
		throw new IllegalStateException();
	}

	@Test
	void aStageThatOnlyPassesOnItsSourcesFailureIsNoNewFailure(CapturedOutput log) {
		GovernedExecutor pool = pools.create(1, 1, 10);
		CompletableFuture<?> end = CompletableFuture.supplyAsync(() -> {
			gate.run();
			throw new IllegalStateException("at the source");
		}, pool).whenCompleteAsync((a, b) -> runs.incrementAndGet(), pool).thenApplyAsync((a) -> a, pool);
		ListenableFuture<?> guavas = Futures.transform(Futures.immediateFailedFuture(new IOException()), (a) -> a,
				pool);
		gate.open();

		assertThatThrownBy(end::join).hasRootCauseMessage("at the source");
		assertThatThrownBy(guavas::get).hasRootCauseInstanceOf(IOException.class);
		assertThat(pools.atRest(pool).failed()).isOne();
		assertThat(log).containsOnlyOnce("failed in pool");
	}

	@Test
	void aTimeoutOfTheCallersOwnIsNotTheTasksFailure(CapturedOutput log) {
		GovernedExecutor pool = pools.create(1, 1, 10);
		CompletableFuture<Void> future = CompletableFuture.runAsync(gate, pool);
		gate.awaitEntered(1);
		future.completeExceptionally(new TimeoutException());
		gate.open();

		assertThat(pools.atRest(pool).completed()).isOne();
		assertThat(log).doesNotContain("failed in pool");
	}

	@Test
	void aWrapperStillGivesBackItsPermitWhenItsTaskIsDropped() {
		GovernedExecutor pool = pools.blocked(5, (settings) -> settings.queueTimeout(SECOND));
		Semaphore permits = new Semaphore(2);
		Executor throttled = (task) -> {
			permits.acquireUninterruptibly();
			pool.execute(() -> {
				task.run();
				permits.release();
			});
		};
		CompletableFuture.supplyAsync(runs::incrementAndGet, throttled).cancel(false);
		CompletableFuture.supplyAsync(runs::incrementAndGet, throttled);
		time.accept(SECOND);

		gate.open();
		pools.atRest(pool);
		assertThat(permits.availablePermits()).isEqualTo(2);
		assertThat(runs).hasValue(0);
	}

	@Test
	void aGovernedTaskKeepsItsOptionsBehindAWrapper() throws Exception {
		GovernedExecutor pool = pools.blocked(2, Policy.ABORT);
		List<String> ran = new CopyOnWriteArrayList<>();
		Executor wrapping = new DelegatingSecurityContextExecutor(pool);
		wrapping.execute(GovernedTask.of("low", () -> ran.add("low")));
		wrapping.execute(GovernedTask.of("high", () -> ran.add("high")).priority(1));

		assertThat(MoreExecutors.listeningDecorator(pool.getThreadPoolExecutor())
			.submit(GovernedTask.ofCallable("full", () -> "body").fallback(() -> "fallback"))
			.get()).isEqualTo("fallback");
		gate.open();
		pools.atRest(pool);
		assertThat(ran).containsExactly("high", "low");
		assertThat(kinds(pool)).containsExactly("Gate", "low", "high", "full");
	}

	@Test
	void aReplayableCallBehindAWrapperIsRefused() {
		GovernedExecutor pool = pools.create(1, 1, 1);
		Runnable call = ReplayableTask.of("sms", String.class, (text) -> runs.incrementAndGet()).with("hello");

		assertThatThrownBy(() -> new DelegatingSecurityContextExecutor(pool).execute(call))
			.hasMessageContaining("Pass it directly");
		assertThatThrownBy(() -> CompletableFuture.runAsync(call, pool)).hasMessageContaining("Pass it directly");
		assertThat(runs).hasValue(0);
	}

	@Test
	void aClassWithACallbackOrWithSettingsIsItsOwnKind() {
		GovernedExecutor pool = pools.create(1, 1, 5,
				(settings) -> settings.kind("ForeignFutureTests.Configured", new KindSettings(1, null, false)));
		pool.execute(new WithCallback(Thread::yield));
		pool.execute(new Configured(Thread::yield));
		assertThat(kinds(pool)).containsExactly("ForeignFutureTests.WithCallback", "ForeignFutureTests.Configured");
	}

	@Test
	void aCombinedFutureFailsWhenItsTaskExpires() {
		GovernedExecutor pool = pools.blocked(5, (settings) -> settings.queueTimeout(SECOND));
		Future<Integer> combined = Futures.whenAllSucceed(Futures.immediateFuture(1)).call(runs::incrementAndGet, pool);
		time.accept(SECOND);
		assertThat(combined).failsWithin(Duration.ofSeconds(30))
			.withThrowableThat()
			.withMessageContaining("queue-timeout");
	}

	@Test
	void aDelayedTaskThatMeetsAFullPoolFailsItsFuture() {
		Executor delayed = CompletableFuture.delayedExecutor(1, TimeUnit.MILLISECONDS, pools.blocked(0, Policy.ABORT));
		assertThat(CompletableFuture.supplyAsync(runs::incrementAndGet, delayed)).failsWithin(Duration.ofSeconds(30))
			.withThrowableThat()
			.withCauseInstanceOf(TaskRejectedException.class);
	}

	@Test
	void aWrapperMayRunADelayedTaskThatWasRejected() {
		GovernedExecutor pool = pools.blocked(0, Policy.ABORT);
		Executor delayed = CompletableFuture.delayedExecutor(1, TimeUnit.MILLISECONDS, (task) -> {
			try {
				pool.execute(task);
			}
			catch (TaskRejectedException ex) {
				task.run();
			}
		});
		assertThat(CompletableFuture.supplyAsync(runs::incrementAndGet, delayed).join()).isOne();
	}

	@Test
	void aSubmitterThatIsToldOfARejectionMayStillRunTheFuture() throws Exception {
		GovernedExecutor pool = pools.blocked(0, Policy.ABORT);
		FutureTask<Integer> task = new FutureTask<>(runs::incrementAndGet);
		assertThatThrownBy(() -> pool.execute(task)).isInstanceOf(TaskRejectedException.class);
		task.run();
		assertThat(task.get()).isOne();
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void tasksThatShareAFutureWhichRunsOnceAllRunInTurn(boolean ranBefore) {
		GovernedExecutor pool = pools.blocked(5, Policy.ABORT);
		Runnable once = new FutureTask<>(() -> 1);
		if (ranBefore) {
			once.run();
		}
		pool.execute(() -> {
			once.run();
			runs.incrementAndGet();
		});
		CompletableFuture<Integer> second = CompletableFuture.supplyAsync(() -> {
			once.run();
			return runs.incrementAndGet();
		}, pool);
		once.run();
		time.accept(SECOND);
		assertThat(pool.getQueueSize()).isEqualTo(2);
		gate.open();
		assertThat(second.join()).isEqualTo(2);
		assertThat(pools.atRest(pool).completed()).isEqualTo(3);
	}

	@Test
	void cancellingAFutureThatATaskOnlyHoldsLeavesThatTask() {
		GovernedExecutor pool = pools.blocked(5, Policy.ABORT);
		Runnable held = new FutureTask<>(() -> 1);
		CompletableFuture<Void> holder = CompletableFuture.runAsync(() -> held.run(), pool);
		((Future<?>) held).cancel(false);
		time.accept(SECOND);
		gate.open();
		assertThat(holder).succeedsWithin(Duration.ofSeconds(30));
	}

	@ParameterizedTest
	@EnumSource
	void shutdownNowHandsBackTheWholeOfATaskThatHoldsAnother(WayOfSubmitting way) {
		GovernedExecutor pool = pools.blocked(5, Policy.ABORT);
		Runnable step = runs::incrementAndGet;
		way.submit(pool, () -> {
			step.run();
			return runs.addAndGet(10);
		});
		pool.getThreadPoolExecutor().shutdownNow().forEach(Runnable::run);
		assertThat(runs).hasValue(11);
	}

	@Test
	void itAlsoHandsBackWorkBehindTwoFuturesOrInAnAsyncCallable() {
		GovernedExecutor pool = pools.blocked(5, Policy.ABORT);
		CompletableFuture.runAsync(WayOfSubmitting.withMdc(new FutureTask<>(runs::incrementAndGet)), pool);
		Futures.whenAllSucceed(Futures.immediateFuture(1))
			.callAsync(() -> Futures.immediateFuture(runs.incrementAndGet()), pool);
		pool.getThreadPoolExecutor().shutdownNow().forEach(Runnable::run);
		assertThat(runs).hasValue(2);
	}

	private List<String> kinds(GovernedExecutor pool) {
		return pools.of(pool).kinds().all().stream().map(Kind::name).toList();
	}

	record WithCallback(Runnable onDone) implements Runnable {

		@Override
		public void run() {
			onDone.run();
		}

	}

	record Configured(Runnable step) implements Runnable {

		@Override
		public void run() {
			step.run();
		}

	}

}
