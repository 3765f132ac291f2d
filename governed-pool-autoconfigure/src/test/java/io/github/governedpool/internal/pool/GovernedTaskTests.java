package io.github.governedpool.internal.pool;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.github.governedpool.Gate;
import io.github.governedpool.GovernedTask;
import io.github.governedpool.PoolSnapshot;
import io.github.governedpool.RejectionReason;
import io.github.governedpool.TaskCounts;
import io.github.governedpool.TaskKind;
import io.github.governedpool.internal.config.KindSettings;
import io.github.governedpool.internal.config.PoolSettings.Policy;
import io.github.governedpool.internal.executor.GovernedExecutor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slf4j.MDC;

import org.springframework.core.task.TaskRejectedException;

import static com.google.common.base.Preconditions.checkState;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

class GovernedTaskTests {

	@RegisterExtension
	final TestPools pools = new TestPools();

	private final Gate gate = pools.gate;

	private final List<String> ran = new CopyOnWriteArrayList<>();

	private GovernedTask.OfRunnable task(String kind, String name) {
		return GovernedTask.of(kind, () -> ran.add(name));
	}

	private Consumer<Duration> passTime;

	@Test
	void higherPrioritiesStartFirstAndEqualOnesInOrder() {
		GovernedExecutor pool = pools.blocked(10, Policy.ABORT);
		Stream
			.of(task("a", "low").priority(-1), task("a", "plain 1"), task("b", "plain 2"),
					task("b", "high 1").priority(5), task("a", "high 2").priority(5), task("a", "top").priority(9))
			.forEach(pool::execute);
		gate.open();
		pools.atRest(pool);
		assertThat(ran).containsExactly("top", "high 1", "high 2", "plain 1", "plain 2", "low");
	}

	@Test
	void tenThousandPriorityOrKeyedTasksStayWithinACapacityOfTen() {
		GovernedExecutor pool = pools.blocked(10, Policy.DISCARD);
		IntStream.range(0, 10_000).forEach((i) -> pool.execute(task("k", "t").priority(i).orderedBy(i % 3)));
		assertThat(pools.counts(pool)).isEqualTo(new TaskCounts(10_001, 0, 0, 0, 0, 9990, 10, 1));
	}

	@Test
	void aKeyOutranksPriorityAcrossKindsAndSurvivesAThrowOrACancel() {
		GovernedExecutor pool = pools.create(4, 4, 10);
		pool.execute(GovernedTask.of("a", () -> {
			gate.run();
			throw new IllegalStateException();
		}).orderedBy(7L));
		pool.execute(task("b", "second").orderedBy(7L));
		Future<?> cancelled = pool.submit(task("a", "cancelled").orderedBy(7L));
		pool.execute(task("a", "third").orderedBy(7L).priority(9));
		pool.submitCompletable(task("a", "another key").orderedBy(8L)).join();
		assertThat(pool.getActiveCount()).isOne();
		cancelled.cancel(false);
		gate.open();
		pools.atRest(pool);
		assertThat(ran).containsExactly("another key", "second", "third");
	}

	/** The first task of a class is inspected, and the pool remembers what it can. */
	@Test
	void laterTasksAreTreatedAsTheFirstWas() {
		@TaskKind("declared")
		class Declared implements Runnable {

			@Override
			public void run() {
				ran.add("declared");
			}

		}
		GovernedExecutor pool = pools.create(1, 1, 100);
		for (int i = 0; i < 3; i++) {
			pool.execute(task("plain-" + i, "plain"));
			pool.execute(GovernedTask.of("unused", new Declared()));
			pool.execute(GovernedTask.of("outer", task("inner", "nested")));
			pool.execute(GovernedTask.of("future", new FutureTask<>(() -> checkState(false), null)));
		}
		pools.atRest(pool);
		assertThat(pools.of(pool).snapshot().kinds())
			.extracting((kind) -> kind.name() + " " + kind.tasks().completed() + " " + kind.tasks().failed())
			.containsExactlyInAnyOrder("plain-0 1 0", "plain-1 1 0", "plain-2 1 0", "declared 3 0", "outer 3 0",
					"future 0 3");
	}

	@Test
	void aKeyThatChangesDoesNotBreakThePool() {
		GovernedExecutor pool = pools.create(1, 1, 10);
		List<String> key = new ArrayList<>();
		pool.execute(GovernedTask.of("a", gate).orderedBy(key));
		pool.execute(task("a", "next").orderedBy(new ArrayList<>()));
		key.add("changed");
		gate.open();
		assertThat(pools.atRest(pool).completed()).isEqualTo(2);
	}

	@Test
	void aFallbackRunsOnTheSubmitterInPlaceOfThePolicyAndGivesTheResult() {
		GovernedExecutor pool = pools.blocked(0, Policy.ABORT);
		assertThat(pool.submitCompletable(
				GovernedTask.ofCallable("k", () -> "body").fallback(() -> Thread.currentThread().getName())))
			.isCompletedWithValue(Thread.currentThread().getName());
		assertThat(pool.submitCompletable(task("k", "body").fallback(() -> checkState(false))))
			.isCompletedExceptionally();
		assertThat(pools.of(pool).snapshot().rejections())
			.containsExactly(new PoolSnapshot.RejectionCount(RejectionReason.FULL, "fallback", 2));
	}

	@Test
	void anEvictedTasksFallbackRunsOnAHelperInItsOwnContext() {
		GovernedExecutor pool = pools.blocked(1, Policy.DISCARD_OLDEST);
		MDC.put("user", "ann");
		CompletableFuture<String> evicted = pool.submitCompletable(GovernedTask.ofCallable("k", () -> "body")
			.fallback(() -> MDC.get("user") + " " + Thread.currentThread().getName()));
		MDC.put("user", "bob");
		pool.execute(gate);
		assertThat(evicted.join()).startsWith("ann governed-helper-");
	}

	@Test
	void aCappedKindWaitsWithoutHoldingUpOthers() {
		GovernedExecutor pool = pools.create(4, 4, 3,
				(settings) -> settings.kind("Risk_Check", new KindSettings(2, null, false))
					.rejection(Policy.CALLER_RUNS));
		IntStream.range(0, 5).forEach((i) -> pool.ofKind((i < 2) ? "risk-check" : "riskCheck").execute(gate));
		gate.awaitEntered(2);
		assertThatThrownBy(() -> pool.ofKind("risk-check").execute(gate))
			.hasMessageContaining("all the threads and queue room that it may");
		assertThat(pool.submitCompletable(() -> Thread.currentThread().getName()).join()).startsWith("test-");
	}

	@Test
	void aWaiterOfACappedKindHoldsUpNoWaiterOfAnother() {
		GovernedExecutor pool = pools.create(2, 2, 0,
				(settings) -> settings.kind("capped", new KindSettings(1, null, false))
					.rejection(Policy.WAIT)
					.rejectionWait(Duration.ofMinutes(1)));
		Gate brief = new Gate();
		pool.execute(GovernedTask.of("capped", gate));
		pool.execute(brief);
		pools.submitAndWait(() -> pool.submit(task("capped", "capped")));
		pools.submitAndWait(() -> pool.submit(task("free", "free")));
		brief.open();
		await().until(() -> ran.equals(List.of("free")));
	}

	@ParameterizedTest
	@CsvSource({ "10, true", "0, false" })
	void callerRunsAbortsAtAnothersReserveOnlyOnceTheKindIsKnownToHaveStalled(int history, boolean aborts) {
		Consumer<Duration> time = pools.manualTime();
		GovernedExecutor pool = pools.create(2, 2, 20, (settings) -> settings.rejection(Policy.CALLER_RUNS));
		Runnable heartbeat = () -> {
			IntStream.range(0, 5)
				.forEach((i) -> pool.submitCompletable(GovernedTask.of("steady", Thread::yield)).join());
			time.accept(Duration.ofMillis(100));
		};
		IntStream.range(0, history)
			.forEach((i) -> pool.submitCompletable(GovernedTask.of("batch", Thread::yield)).join());
		IntStream.range(0, 10).forEach((i) -> heartbeat.run());
		IntStream.range(0, 18).forEach((i) -> pool.execute(GovernedTask.of("batch", gate)));
		// The stall must not pass before the first of them has a thread.
		gate.awaitEntered(1);
		IntStream.range(0, 15).forEach((i) -> heartbeat.run());
		assertThat(catchThrowable(() -> pool.execute(task("batch", "on the caller"))) instanceof TaskRejectedException)
			.isEqualTo(aborts);
		assertThat(ran).hasSize(aborts ? 0 : 1);
	}

	@Test
	void aTaskOnItsCallerCountsTowardItsKindsLimit() {
		GovernedExecutor pool = pools.blocked(0,
				(settings) -> settings.rejection(Policy.CALLER_RUNS).kind("one", new KindSettings(1, null, false)));
		assertThat(pool.submitCompletable(GovernedTask.of("one", () -> pool.execute(task("one", "within")))))
			.isCompletedExceptionally();
		pool.execute(task("one", "after"));
		assertThat(ran).containsExactly("after");
	}

	@Test
	void aThreadThatIsFinishingForASteadyKindIsNotGivenToAnother() {
		GovernedExecutor pool = poolWithASteadyKind(2, 0);
		Gate body = new Gate();
		pool.submitCompletable(GovernedTask.of("steady", body)).thenRun(gate);
		pool.execute(GovernedTask.of("stalled", gate));
		body.open();
		gate.awaitEntered(2);
		// So that the next task is not part of a burst, which may borrow.
		IntStream.range(0, 3).forEach((i) -> passTime.accept(Duration.ofMillis(100)));
		assertThatThrownBy(() -> pool.execute(GovernedTask.of("stalled", gate)))
			.isInstanceOf(TaskRejectedException.class);
	}

	@Test
	void slowCallbacksCountAgainstTheirKindAndLeaveAnothersReserveAlone() {
		GovernedExecutor pool = poolWithASteadyKind(4, 100);
		Gate body = new Gate();
		IntStream.range(0, 8).forEach((i) -> pool.submitCompletable(GovernedTask.of("chained", body)).thenRun(gate));
		body.open();
		gate.awaitEntered(3);
		assertThat(pool.submitCompletable(GovernedTask.ofCallable("steady", () -> 1)).join()).isOne();
	}

	@Test
	void callerRunsAbortsForAKeyedTask() {
		GovernedExecutor pool = pools.blocked(0, Policy.CALLER_RUNS);
		assertThatThrownBy(() -> pool.execute(task("k", "keyed").orderedBy(1)))
			.isInstanceOf(TaskRejectedException.class);
	}

	@Test
	void pausingAKindRejectsItsQueuedAndNewTasksUntilItIsResumed() {
		GovernedExecutor pool = pools.blocked(5, Policy.CALLER_RUNS);
		CompletableFuture<String> queued = pool
			.submitCompletable(GovernedTask.ofCallable("risk", () -> "body").fallback(() -> "fallback"));
		pools.of(pool).update((settings) -> settings.kind("risk", new KindSettings(1, null, true)));
		assertThat(queued.join()).isEqualTo("fallback");
		assertThatThrownBy(() -> pool.execute(task("risk", "paused"))).hasMessageContaining("is paused");
		pools.of(pool).update((settings) -> settings.kind("risk", KindSettings.NONE));
		pool.execute(task("risk", "resumed"));
		gate.open();
		pools.atRest(pool);
		assertThat(ran).containsExactly("resumed");
	}

	private GovernedExecutor poolWithASteadyKind(int threads, int capacity) {
		passTime = pools.manualTime();
		GovernedExecutor pool = pools.create(threads, threads, capacity);
		for (int i = 0; i < 50; i++) {
			pool.submitCompletable(GovernedTask.of("steady", Thread::yield)).join();
			passTime.accept(Duration.ofMillis(100));
		}
		pools.atRest(pool);
		return pool;
	}

}
