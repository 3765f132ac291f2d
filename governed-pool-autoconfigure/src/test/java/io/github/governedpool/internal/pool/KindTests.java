package io.github.governedpool.internal.pool;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.stream.IntStream;

import io.github.governedpool.GovernedTask;
import io.github.governedpool.Replayable;
import io.github.governedpool.TaskCounts;
import io.github.governedpool.TaskKind;
import io.github.governedpool.internal.config.KindSettings;
import io.github.governedpool.internal.executor.GovernedExecutor;
import io.github.governedpool.internal.metrics.PoolMeters;
import io.github.governedpool.internal.runtime.PoolView;
import io.github.governedpool.internal.runtime.WorkRegistry;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

class KindTests {

	@RegisterExtension
	final TestPools pools = new TestPools();

	@Test
	void aClassIsNamedForItselfAndALambdaForWhereItIsSubmitted() {
		GovernedExecutor pool = pools.create(1, 1, 10);
		pool.execute(pools.gate);
		int line = new Throwable().getStackTrace()[0].getLineNumber() + 1;
		pool.execute(Thread::yield);
		assertThat(pools.of(pool).kinds().all()).extracting(Kind::name)
			.containsExactly("Gate", "KindTests.aClassIsNamedForItselfAndALambdaForWhereItIsSubmitted:" + line);
	}

	@Test
	void aLambdaIsNamedPastHelpersThatPassItOnAndFactoriesThatMakeIt() {
		GovernedExecutor pool = pools.create(1, 1, 10);
		int line = new Throwable().getStackTrace()[0].getLineNumber();
		passOn(pool, Thread::yield);
		passOn(pool, Thread::onSpinWait);
		pool.execute(Factory.make());
		assertThat(pools.of(pool).kinds().all()).extracting((kind) -> kind.name().replaceAll("\\.aLambda\\w+", ""))
			.containsExactly("KindTests:" + (line + 1), "KindTests:" + (line + 2), "KindTests:" + (line + 3));
	}

	private static void passOn(Executor pool, Runnable task) {
		pool.execute(task);
	}

	@Test
	void aWrappedLambdaIsNamedForItsOwnLine() {
		GovernedExecutor pool = pools.create(1, 1, 10);
		int line = new Throwable().getStackTrace()[0].getLineNumber();
		wrap(pool, () -> Thread.yield());
		wrap(pool, () -> Thread.yield());
		assertThat(pools.of(pool).kinds().all()).extracting((kind) -> kind.name().replaceAll("\\.aWrapped\\w+", ""))
			.containsExactly("KindTests:" + (line + 1), "KindTests:" + (line + 2));
	}

	private static void wrap(Executor pool, Runnable task) {
		pool.execute(() -> task.run());
	}

	@Test
	void aKindThatIsDeclaredOutranksOneThatIsGiven() {
		GovernedExecutor pool = pools.create(1, 1, 10);
		pool.execute(GovernedTask.of("given", new Declared()));
		pool.ofKind("given").execute(new Declared());
		assertThat(pools.of(pool).kinds().all()).extracting(Kind::name).containsExactly("declared");
	}

	@Test
	void lambdasSubmittedFromOnePlaceAreStillDifferentKinds() {
		GovernedExecutor pool = pools.create(1, 1, 10);
		List.<Runnable>of(Thread::yield, Thread::onSpinWait).forEach(pool::execute);
		assertThat(pools.of(pool).kinds().all()).extracting(Kind::name).doesNotHaveDuplicates().hasSize(2);
	}

	@Test
	void kindsBeyondTheLimitShareOne() {
		KindTable kinds = new KindTable(Thread::yield, "kind-4000"::equals);
		IntStream.range(0, 5000).forEach((i) -> kinds.named("kind-" + i));
		assertThat(kinds.all()).hasSize(KindTable.LIMIT + 2);
		assertThat(kinds.named("kind-3").name()).isEqualTo("kind-3");
		assertThat(kinds.named("kind-4000").name()).isEqualTo("kind-4000");
		assertThat(kinds.named("kind-4999").name()).isEqualTo("other");
	}

	@ParameterizedTest
	@ValueSource(strings = { "Other", "OTHER", "other." })
	void otherIsOneKindHoweverItIsSpelled(String spelling) {
		GovernedExecutor pool = poolWithEveryPlaceTaken();
		pool.ofKind(spelling).execute(Thread::yield);
		pool.ofKind("late").execute(Thread::yield);
		pools.atRest(pool);
		assertThat(pools.of(pool).kinds().named("other").stats().submitted()).isEqualTo(2);
	}

	@Test
	void aClassIsOfTheKindWithItsNameEvenIfThatWasGivenFirst() {
		GovernedExecutor pool = pools.create(1, 1, 10);
		pool.ofKind("gate").execute(Thread::yield);
		pool.execute(pools.gate);
		assertThat(pools.of(pool).kinds().all()).extracting(Kind::name).containsExactly("gate");
	}

	@Test
	void tasksThatAreGivenAKindEarnTheirClassNoPlace() {
		Consumer<Duration> time = pools.manualTime();
		GovernedExecutor pool = poolWithEveryPlaceTaken();
		pools.gate.open();
		pool.execute(pools.gate);
		IntStream.range(0, 5).forEach((i) -> pool.ofKind("other").execute(pools.gate));
		pools.atRest(pool);
		time.accept(Duration.ofSeconds(2));
		assertThat(pools.of(pool).kinds().all()).extracting(Kind::name).doesNotContain("Gate");
	}

	@Test
	void aKindThatFellIntoOtherObeysALimitThatItIsGivenLater() {
		GovernedExecutor pool = poolWithEveryPlaceTaken();
		pool.ofKind("late").execute(Thread::yield);
		pools.atRest(pool);

		pools.of(pool).update((settings) -> settings.kind("late", new KindSettings(1, null, false)));
		IntStream.range(0, 3).forEach((i) -> pool.ofKind("late").execute(pools.gate));

		assertThat(pools.counts(pool)).extracting(TaskCounts::running, TaskCounts::queued).containsExactly(1L, 2L);
	}

	@ParameterizedTest
	@CsvSource({ "3, 2, true", "2, 2, false", "1, 601, true" })
	void anIdleKindGivesItsPlaceToOneInOtherAndTheTotalsStay(int tasks, int seconds, boolean replaced) {
		Consumer<Duration> time = pools.manualTime();
		GovernedExecutor pool = poolWithEveryPlaceTaken();
		IntStream.range(0, tasks).forEach((i) -> pool.ofKind("late").execute(Thread::yield));
		pools.atRest(pool);

		time.accept(Duration.ofSeconds(seconds));
		pool.ofKind("late").execute(Thread::yield);

		assertThat(pools.atRest(pool).completed()).isEqualTo(KindTable.LIMIT + tasks + 1);
		assertThat(pools.of(pool).kinds().all()).hasSize(KindTable.LIMIT + 1);
		assertThat(pools.of(pool).kinds().named("late").name()).isEqualTo(replaced ? "late" : "other");
	}

	@Test
	void kindsThatAFilterMergesAreAddedUpAndOutliveOneOfThem() {
		Consumer<Duration> time = pools.manualTime();
		GovernedExecutor pool = poolWithEveryPlaceTaken();
		WorkRegistry work = new WorkRegistry();
		work.add(new PoolView(pools.of(pool)));
		MeterRegistry registry = new SimpleMeterRegistry();
		registry.config().meterFilter(MeterFilter.ignoreTags("kind"));
		try (PoolMeters meters = new PoolMeters(work, true, Thread::new)) {
			meters.bindTo(registry);
			pool.ofKind("late").execute(Thread::yield);
			pools.atRest(pool);
			time.accept(Duration.ofHours(1));
			pool.ofKind("late").execute(Thread::yield);
			pools.atRest(pool);
			work.changed();
			await().untilAsserted(() -> assertThat(List.of(
					registry.get("governed.pool.submitted").functionCounter().count(),
					registry.get("governed.pool.task.run").functionTimer().count(),
					registry.get("governed.pool.task.run.histogram").tag("le", "+Inf").functionCounter().count()))
				.containsOnly(KindTable.LIMIT + 2.0));
		}
	}

	@Test
	void aRetiredKindLosesItsMeters() {
		Consumer<Duration> time = pools.manualTime();
		GovernedExecutor pool = poolWithEveryPlaceTaken();
		WorkRegistry work = new WorkRegistry();
		work.add(new PoolView(pools.of(pool)));
		MeterRegistry registry = new SimpleMeterRegistry();
		try (PoolMeters meters = new PoolMeters(work, false, Thread::new)) {
			meters.bindTo(registry);
			pool.ofKind("late").execute(Thread::yield);
			pools.atRest(pool);
			time.accept(Duration.ofHours(1));
			work.changed();

			await().untilAsserted(() -> assertThat(registry.get("governed.pool.submitted").meters())
				.extracting((meter) -> meter.getId().getTag("kind"))
				.hasSize(KindTable.LIMIT + 1)
				.contains("late"));
			assertThat(registry.get("governed.pool.task.run.histogram").tag("le", "+Inf").functionCounter().count())
				.isEqualTo(KindTable.LIMIT + 1);
		}
	}

	private GovernedExecutor poolWithEveryPlaceTaken() {
		GovernedExecutor pool = pools.create(4, 4, 100);
		IntStream.range(0, KindTable.LIMIT).forEach((i) -> pool.ofKind("once-" + i).execute(Thread::yield));
		pools.atRest(pool);
		return pool;
	}

	@Test
	void anAnnotationOnATasksMethodNamesItsKindOrIsRefused() {
		GovernedExecutor pool = pools.create(1, 1, 10);
		pool.execute(new Runnable() {
			@Override
			@TaskKind("on-run")
			public void run() {
			}
		});
		assertThat(pools.of(pool).kinds().all()).extracting(Kind::name).containsExactly("on-run");
		assertThatThrownBy(() -> pool.execute(new Runnable() {
			@Override
			@Replayable("never-stored")
			public void run() {
			}
		})).hasMessageContaining("@Replayable has no effect");
	}

	@Test
	void aNameCannotForgeALogLine() {
		assertThat(
				new KindTable(Thread::yield, (name) -> false).named("a\r\nERROR \u001b[31m" + "x".repeat(500)).name())
			.startsWith("a??ERROR ?[31m")
			.hasSize(100);
	}

	static final class Factory {

		private Factory() {
		}

		static Runnable make() {
			return Thread::yield;
		}

	}

	@TaskKind("declared")
	static class Declared implements Runnable {

		@Override
		public void run() {
		}

	}

}
