package io.github.governedpool.internal.alert;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

import io.github.governedpool.PoolAlert;
import io.github.governedpool.PoolAlert.Type;
import io.github.governedpool.TaskCounts;
import io.github.governedpool.internal.config.KindSettings;
import io.github.governedpool.internal.config.PoolSettings;
import io.github.governedpool.internal.pool.Simulation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;

/** What an operator is told from the start of an incident to its end. */
class AlertStoryTests {

	private final PoolSettings.Builder settings = PoolSettings.named("p").coreSize(20).maxSize(20);

	@Test
	void failuresThatPauseForABackoffHaveNotRecovered() {
		Simulation pool = new Simulation(settings.build());
		WatchedSimulation watched = new WatchedSimulation(pool);
		pool.failWhen((kind) -> pool.now() < 60);
		DoubleStream.of(1, 2, 4, 8, 16, 48, 90)
			.forEach((time) -> pool.at(time,
					() -> IntStream.range(0, 30).forEach((i) -> pool.submit("send", (t) -> 0.01))));
		pool.runUntil(89);
		assertThat(watched.alerts).extracting(PoolAlert::type).containsExactly(Type.FAILURES);
		pool.runUntil(100);
		assertThat(watched.alerts).extracting(PoolAlert::type).containsExactly(Type.FAILURES, Type.RECOVERY);
	}

	@Test
	void norHasOneFailingTaskThatTheStoreReported() {
		Simulation pool = new Simulation(settings.build());
		WatchedSimulation watched = new WatchedSimulation(pool);
		pool.failWhen((kind) -> pool.now() < 60);
		DoubleStream.of(10, 70).forEach((time) -> pool.at(time, () -> pool.submit("send", (t) -> 0.01)));
		pool.at(10.7, () -> watched.reported.add(new Finding(Type.FAILURES, "", 1, (count) -> "It will be retried.")));
		pool.runUntil(69);
		assertThat(watched.alerts).extracting(PoolAlert::type).containsExactly(Type.FAILURES);
		pool.runUntil(80);
		assertThat(watched.alerts).extracting(PoolAlert::type).containsExactly(Type.FAILURES, Type.RECOVERY);
	}

	@Test
	void aCutOffIsAlertedOnceAndRecoversOnlyWhenTheKindHasResumed() {
		Simulation pool = new Simulation(settings.set("cut-off", true).build());
		WatchedSimulation watched = new WatchedSimulation(pool);
		pool.add("send", 1, (time) -> 50, (time) -> 0.01);
		pool.failWhen((kind) -> pool.now() > 30 && pool.now() < 90);
		pool.runUntil(93);
		assertThat(watched.of(Type.CUT_OFF)).singleElement()
			.extracting(PoolAlert::message)
			.asString()
			.contains("cut off kind 'send'", "all failing");
		assertThat(watched.of(Type.RECOVERY)).isEmpty();
		pool.runUntil(120);
		assertThat(watched.of(Type.RECOVERY)).hasSize(1);
		assertThat(watched.of(Type.REJECTION)).isEmpty();
	}

	@Test
	void aPoolThatKeepsUpIsChartedInFullFromOneSampleASecond() {
		Simulation pool = new Simulation(settings.build());
		WatchedSimulation watched = new WatchedSimulation(pool);
		DoubleStream.of(2.2, 2.7, 2.8, 4.1).forEach((time) -> pool.at(time, () -> pool.submit("send", (t) -> 0.01)));
		pool.runUntil(6.1);
		assertThat(watched.history.points()).extracting((point) -> point.perSecond(TaskCounts::completed))
			.containsExactly(0.0, 0.0, 3.0, 0.0, 1.0, 0.0);
		assertThat(watched.history.window().tail(4).samples()).hasSize(5);
	}

	@Test
	void adviceOnNewTrafficIsNotWateredDownByATaskOfOverAMinuteAgo() {
		Simulation pool = new Simulation(settings.build());
		WatchedSimulation watched = new WatchedSimulation(pool);
		pool.at(1, () -> pool.submit("send", (time) -> 0.1));
		pool.add("send", 1, (time) -> (time < 80) ? 0 : 100, (time) -> 0.1);
		pool.runUntil(85);
		assertThat(watched.history.sizing().threadsNeeded()).isGreaterThan(9);
	}

	@ParameterizedTest
	@ValueSource(doubles = { 10.1, 10.6 })
	void aPoolThatHasKeptUpIsStillAlertedAtTheNextLook(double failsAt) {
		Simulation pool = new Simulation(settings.build());
		WatchedSimulation watched = new WatchedSimulation(pool);
		pool.at(5, () -> pool.submit("send", (time) -> 0.01));
		pool.failWhen((kind) -> pool.now() > failsAt);
		pool.at(failsAt, () -> IntStream.range(0, 5).forEach((i) -> pool.submit("send", (time) -> 0.01)));
		pool.runUntil(failsAt + 0.45);
		assertThat(watched.of(Type.FAILURES)).hasSize(1);
	}

	@Test
	void aCutOffThatComesAfterThePoolHasGoneIdleIsAlerted() {
		Simulation pool = new Simulation(settings.set("cut-off", true).build());
		WatchedSimulation watched = new WatchedSimulation(pool);
		pool.failWhen((kind) -> true);
		pool.at(1.2, () -> IntStream.range(0, 30).forEach((i) -> pool.submit("send", (time) -> 0.01)));
		pool.runUntil(5);
		assertThat(pool.kind("send").cutOff()).isTrue();
		assertThat(watched.of(Type.CUT_OFF)).hasSize(1);
	}

	@Test
	void theCauseIsTheStalledKindEvenIfAHealthyOneHoldsMoreThreads() {
		Simulation pool = new Simulation(settings.build());
		WatchedSimulation watched = new WatchedSimulation(pool);
		pool.add("healthy", 1, (time) -> 130, (time) -> 0.1);
		pool.add("risk", 2, (time) -> 100, (time) -> (time < 10) ? 0.01 : 60);
		pool.runUntil(30);
		assertThat(pool.kind("healthy").tasks().running()).isGreaterThan(pool.kind("risk").tasks().running());
		assertThat(Conditions.likelyCause(watched.history.window(), watched.history.slowKinds())).contains("risk");
		assertThat(watched.of(Type.SLOW_KIND)).singleElement().matches((alert) -> alert.message().contains("'risk'"));
	}

	@Test
	void aRejectionBecauseOfAReserveSaysWhoHasTheRoom() {
		Simulation pool = new Simulation(settings.build());
		WatchedSimulation watched = new WatchedSimulation(pool);
		pool.add("healthy", 1, (time) -> 100, (time) -> 0.02);
		pool.add("risk", 2, (time) -> 100, (time) -> (time < 10) ? 0.01 : 60);
		pool.runUntil(30);
		assertThat(watched.of(Type.REJECTION).get(0).message()).contains("Most were of kind 'risk'",
				"Isolation reserves", "for 'healthy'");
	}

	@ParameterizedTest
	@ValueSource(doubles = { 0.15, 0.8, 60 })
	void adviceNeverAsksForThreadsWhileASlowKindAlertIsOpen(double slowSeconds) {
		Simulation pool = new Simulation(settings.build());
		WatchedSimulation watched = new WatchedSimulation(pool);
		pool.add("risk", 1, (time) -> 200, (time) -> (time < 10 || time > 40) ? 0.05 : slowSeconds);
		List<String> verdicts = new ArrayList<>();
		pool.every(0.5, () -> {
			if (!watched.of(Type.SLOW_KIND).isEmpty() && watched.of(Type.RECOVERY).isEmpty()) {
				verdicts.add(watched.history.sizing().verdict());
			}
		});
		pool.runUntil(150);
		assertThat(watched.of(Type.RECOVERY)).hasSize(1);
		assertThat(verdicts).isNotEmpty()
			.allMatch((verdict) -> verdict.startsWith("More threads would not help: 'risk'"));
	}

	@ParameterizedTest
	@ValueSource(doubles = { 1000, 12 })
	void aSecondKindThatHangsHasAnAlertOfItsOwn(double healthyWorkEnds) {
		Simulation pool = new Simulation(settings.build());
		WatchedSimulation watched = new WatchedSimulation(pool);
		pool.add("web", 1, (time) -> (time < healthyWorkEnds) ? 50 : 0, (time) -> 0.01);
		pool.add("bank", 2, (time) -> (time < 3) ? 0 : 5, (time) -> 1000);
		pool.add("mail", 3, (time) -> (time < 20) ? 0 : 5, (time) -> 1000);
		pool.runUntil(50);
		assertThat(watched.of(Type.STALL)).extracting(PoolAlert::message)
			.satisfiesExactly((first) -> assertThat(first).contains("of 'bank' arrived"),
					(second) -> assertThat(second).contains("of 'mail' arrived"));
		assertThat(watched.history.sizing().verdict()).startsWith("No advice: 'bank' has tasks waiting");
	}

	@Test
	void aKindThatIsCutOffForFailingHidesNoStallOfAnother() {
		Simulation pool = new Simulation(settings.set("cut-off", true).build());
		WatchedSimulation watched = new WatchedSimulation(pool);
		pool.failWhen("send"::equals);
		pool.add("web", 1, (time) -> 50, (time) -> 0.01);
		pool.add("send", 2, (time) -> 50, (time) -> 0.01);
		pool.add("export", 3, (time) -> (time < 10) ? 0 : 5, (time) -> 1000);
		pool.runUntil(30);
		assertThat(watched.of(Type.CUT_OFF)).hasSize(1);
		assertThat(watched.of(Type.STALL)).singleElement().matches((alert) -> alert.message().contains("'export'"));
	}

	@Test
	void aPoolWhoseThreadsAllHangHasNotRecoveredWhenItsQueueEmpties() {
		Simulation pool = new Simulation(settings.coreSize(2).maxSize(2).queueCapacity(0).build());
		WatchedSimulation watched = new WatchedSimulation(pool);
		DoubleStream.of(1, 1, 7).forEach((time) -> pool.at(time, () -> pool.submit("bank", (t) -> 200)));
		pool.runUntil(200);
		assertThat(watched.of(Type.STALL)).hasSize(1);
		assertThat(watched.of(Type.RECOVERY)).isEmpty();
		pool.runUntil(210);
		assertThat(watched.of(Type.RECOVERY)).singleElement().matches((alert) -> !alert.message().contains("'bank'"));
	}

	@Test
	void aRecoveryWaitsAMinuteForSomeHungThreadsAndThenNamesThem() {
		Simulation pool = new Simulation(
				settings.queueCapacity(0).kind("bank", new KindSettings(2, null, false)).build());
		WatchedSimulation watched = new WatchedSimulation(pool);
		pool.add("bank", 1, (time) -> (time < 10) ? 5 : 0, (time) -> 1000);
		pool.runUntil(65);
		assertThat(watched.of(Type.RECOVERY)).isEmpty();
		pool.runUntil(90);
		assertThat(watched.of(Type.RECOVERY)).singleElement()
			.matches((alert) -> alert.message().contains("Kind 'bank' still holds 2 threads."));
	}

	@Test
	void aKindThatFailedAndNeverRunsAgainDoesNotHoldBackRecoveriesForEver() {
		Simulation pool = new Simulation(settings.build());
		WatchedSimulation watched = new WatchedSimulation(pool);
		pool.failWhen("import"::equals);
		pool.at(1, () -> IntStream.range(0, 6).forEach((i) -> pool.submit("import", (time) -> 0.01)));
		pool.runUntil(1000);
		assertThat(watched.of(Type.RECOVERY)).singleElement()
			.matches((alert) -> alert.message().contains("Kind 'import' has had no success since it failed."));
	}

	@Test
	void aFewLongTasksAmongManyQuickOnesRaiseNothing() {
		Simulation pool = new Simulation(settings.build());
		WatchedSimulation watched = new WatchedSimulation(pool);
		pool.add("report", 1, (time) -> 100, (time) -> 0.05);
		pool.at(20, () -> IntStream.range(0, 2).forEach((i) -> pool.submit("report", (time) -> 30)));
		pool.runUntil(70);
		assertThat(watched.alerts).isEmpty();
	}

}
