package io.github.governedpool.internal.pool;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;

import io.github.governedpool.GovernedTask;
import io.github.governedpool.internal.config.PoolSettings;
import io.github.governedpool.internal.executor.GovernedExecutor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import org.springframework.core.task.TaskRejectedException;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

class CutOffTests {

	private static final Duration SECOND = Duration.ofSeconds(1);

	@RegisterExtension
	final TestPools pools = new TestPools();

	private final Consumer<Duration> passTime = pools.manualTime();

	@Test
	void aFailingKindIsRefusedButForAProbeASecondAndThreeGoodOnesResumeIt() {
		GovernedExecutor pool = cutOffPool();
		assertThatExceptionOfType(TaskRejectedException.class).isThrownBy(() -> succeed(pool))
			.withMessageContaining("cut off");
		assertThat(pool.submitCompletable(GovernedTask.ofCallable("send", () -> "ran").fallback(() -> "fell back")))
			.isCompletedWithValue("fell back");
		pool.submitCompletable(GovernedTask.of("other", Thread::yield)).join();
		for (int probe = 0; probe < 3; probe++) {
			passTime.accept(SECOND);
			assertThat(room(pool)).isOne();
			succeed(pool);
			assertThat(room(pool)).isZero();
		}
		passTime.accept(SECOND);
		assertThat(isCutOff(pool)).isFalse();
		assertThat(room(pool)).isGreaterThan(1);
	}

	@Test
	void aPauseOutranksACutOff() {
		GovernedExecutor pool = cutOffPool();
		pools.of(pool).update((settings) -> settings.set("kinds.send.paused", true));
		passTime.accept(SECOND.multipliedBy(5));
		assertThat(isCutOff(pool)).isFalse();
		assertThatExceptionOfType(TaskRejectedException.class).isThrownBy(() -> succeed(pool))
			.withMessageContaining("paused");
	}

	@Test
	void aKindsOwnSettingOutranksThePools() {
		GovernedExecutor pool = cutOffPool();
		pools.of(pool).update((settings) -> settings.set("kinds.send.cut-off", false));
		fail(pool, 30);
		assertThat(isCutOff(pool)).isFalse();
	}

	@Test
	void anOrdinaryKindIsNotCutOffUnlessAsked() {
		GovernedExecutor pool = pools.create(4, 4, 100);
		fail(pool, 30);
		assertThat(isCutOff(pool)).isFalse();
	}

	@Test
	void aReplayableKindThatHangsIsCutOffAndItsQueuedTasksGoBackUnrun() {
		GovernedExecutor pool = pools.create(4, 4, 100);
		AtomicInteger returned = new AtomicInteger();
		IntStream.range(0, 20).forEach((i) -> submitDurable(pool, Thread::yield, returned));
		pools.atRest(pool);
		passTime.accept(SECOND);
		IntStream.range(0, 10).forEach((i) -> submitDurable(pool, pools.gate, returned));
		pools.gate.awaitEntered(4);
		IntStream.range(0, 15).forEach((i) -> passTime.accept(Duration.ofMillis(100)));
		assertThat(isCutOff(pool)).isFalse();
		IntStream.range(0, 10).forEach((i) -> passTime.accept(Duration.ofMillis(100)));
		assertThat(isCutOff(pool)).isTrue();
		assertThat(returned).hasValue(6);
		assertThat(pools.of(pool).kinds().named("send").stats().isCutOff()).isTrue();
	}

	@Test
	void aKindThatSometimesSucceedsIsNotCutOff() {
		Simulation pool = new Simulation(PoolSettings.named("p").set("cut-off", true).build());
		AtomicInteger ended = new AtomicInteger();
		pool.add("send", 1, (time) -> 100, (time) -> 0.01);
		pool.failWhen((kind) -> ended.incrementAndGet() % 10 != 0);
		assertThat(pool.runUntil(60).kind("send").tasks().rejected()).isZero();
	}

	@Test
	void aKindThatHasBecomeSlowerForGoodButWorksIsResumed() {
		Simulation pool = new Simulation(
				PoolSettings.named("p").coreSize(100).maxSize(100).set("cut-off", true).build());
		pool.add("send", 1, (time) -> 10, (time) -> (time < 20) ? 0.05 : 8);
		assertThat(pool.runUntil(35).kind("send").cutOff()).isTrue();
		long rejected = pool.runUntil(100).kind("send").tasks().rejected();
		assertThat(pool.runUntil(200).kind("send").tasks().rejected()).isEqualTo(rejected);
	}

	@Test
	void tasksThatHangForEverDoNotCutOffAKindThatWorksAgain() {
		Simulation pool = new Simulation(
				PoolSettings.named("p").coreSize(100).maxSize(100).set("cut-off", true).build());
		pool.add("send", 1, (time) -> (time < 50) ? 10 : 0, (time) -> (time >= 20 && time < 30) ? 1e6 : 0.05);
		assertThat(pool.runUntil(29).kind("send").cutOff()).isTrue();
		assertThat(pool.runUntil(100).kind("send").cutOff()).isFalse();
	}

	private GovernedExecutor cutOffPool() {
		GovernedExecutor pool = pools.create(4, 4, 100, (settings) -> settings.set("cut-off", true));
		fail(pool, 20);
		assertThat(isCutOff(pool)).isTrue();
		return pool;
	}

	private void fail(GovernedExecutor pool, int tasks) {
		IntStream.range(0, tasks).forEach((i) -> pool.execute(GovernedTask.of("send", () -> {
			throw new IllegalStateException("down");
		})));
		pools.atRest(pool);
		passTime.accept(SECOND);
	}

	private static void succeed(GovernedExecutor pool) {
		pool.submitCompletable(GovernedTask.of("send", Thread::yield)).join();
	}

	private boolean isCutOff(GovernedExecutor pool) {
		return pools.of(pool).isCutOff(pools.of(pool).kinds().named("send"));
	}

	private int room(GovernedExecutor pool) {
		return pools.of(pool).room(pools.of(pool).kinds().named("send"), TaskOptions.NONE, 1);
	}

	private void submitDurable(GovernedExecutor pool, Runnable body, AtomicInteger returned) {
		DurableTask durable = new DurableTask() {
			@Override
			public boolean claimStart() {
				return true;
			}

			@Override
			public boolean run(Object work) {
				body.run();
				return true;
			}

			@Override
			public void afterRun(boolean ran, Throwable failure, Throwable interruption) {
			}

			@Override
			public void returned() {
				returned.incrementAndGet();
			}
		};
		pools.of(pool)
			.submitWhenThereIsRoom(new Task(durable, pools.of(pool).kinds().named("send"), TaskOptions.NONE,
					pools.propagation.capture(), durable));
	}

}
