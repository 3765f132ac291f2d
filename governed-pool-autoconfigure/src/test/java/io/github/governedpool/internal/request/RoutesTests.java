package io.github.governedpool.internal.request;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;

import io.github.governedpool.Gate;
import io.github.governedpool.TaskCounts;
import io.github.governedpool.internal.runtime.WorkSource;
import io.github.governedpool.internal.stats.KindStats;
import io.github.governedpool.internal.stats.Outcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

class RoutesTests extends RoutesFixture {

	@Test
	void aStalledRouteCannotTakeTheLastThreadsEvenInOneInstant() {
		Server server = server(20, true);
		Route stock = learned(routes.route("stock"), 0.005);
		learned(orders, 0.005);
		send(orders, 20, gate);
		assertCounts(orders, 16, 4, 0);
		pass(0.4);
		assertCounts(orders, 16, 2, 2);
		assertThat(call(stock, 0.005)).isTrue();
		pass(2);
		assertCounts(orders, 17, 0, 3);
		assertThat(call(orders, 0.005)).isFalse();
		assertThat(server.max).isEqualTo(20);
		assertThat(routes.concerns()).extracting(WorkSource.Concern::kind).containsExactly("orders");
	}

	@Test
	void withTheDefaultSizeOnlyRequestsThatThePlainServerHadNoThreadForAreRefused() {
		Server server = server(200, false);
		learned(routes.route("stock"), 0.005);
		learned(orders, 0.005);
		send(orders, 199, gate);
		pass(5);
		assertThat(server.max).isEqualTo(400);
		send(orders, 11, gate);
		assertCounts(orders, 201, 0, 9);
		gate.open();
		assertCounts(orders, 0, 0, 9);
		pass(0.1);
		assertThat(server.max).isEqualTo(200);
	}

	@Test
	void aBusyHealthyRouteDoesNotWaitForTheVerdictOnANewOne() {
		server(200, false);
		Route stock = learned(routes.route("stock"), 0.005);
		send(orders, 210, gate);
		pass(1);
		assertThat(call(stock, 0.005)).isTrue();
		send(stock, 50, gate);
		assertCounts(stock, 50, 0, 0);
		assertCounts(orders, 200, 10, 0);
	}

	@Test
	void aPauseIsWaitedOutWhileOtherRoutesAreServed() {
		Server server = server(200, false);
		Route stock = learned(routes.route("stock"), 0.005);
		learned(orders, 0.005);
		send(orders, 200, gate);
		pass(0.5);
		send(orders, 250, gate);
		pass(1);
		assertCounts(orders, 200, 250, 0);
		assertThat(server.max).isEqualTo(1000);
		assertThat(call(stock, 0.005)).isTrue();
		gate.open();
		assertCounts(orders, 0, 0, 0);
		pass(0.1);
		assertThat(server.max).isEqualTo(200);
	}

	@Test
	void aPauseThatFillsAServerOfFixedSizeIsWaitedOutIfNoOtherRouteIsInUse() {
		server(20, true);
		learned(routes.route("stock"), 0.005);
		pass(2);
		learned(orders, 0.005);
		send(orders, 20, gate);
		pass(1.8);
		assertCounts(orders, 16, 4, 0);
		pass(0.5);
		assertCounts(orders, 17, 0, 3);
	}

	/** As behind a pool of connections, after a pause or on a saturated processor. */
	@ParameterizedTest
	@CsvSource({ "0.1", "1.5" })
	void aRouteThatWorksOffACrowdSlowlyIsNotStalled(double firstEndSeconds) {
		RouteHealth health = new RouteHealth();
		for (int tick = 1; tick <= 100; tick++) {
			double now = tick / 10.0;
			// On a starved processor, ends come in fits and starts.
			if (now >= firstEndSeconds && tick % 5 == 0) {
				health.ended(Math.min(now, 5), true);
			}
			health.tick(0.1, 0.02, false, false);
			health.judge(new RequestAges(200, 0, 0, (now > 0.25) ? 190 : 0, (now > 2) ? 120 : 0),
					new Capacity(200, true), true, ServerBacklog.Trend.NONE, new Neighbours(true, false, 0));
			assertThat(health.state()).isNotEqualTo(RouteHealth.State.STALLED);
		}
		assertThat(health.isStuck()).isTrue();
	}

	@Test
	void aMaximumThatSomeoneChangesDuringAStallStands() {
		Server server = server(200, false);
		send(orders, 120, gate);
		pass(1);
		assertThat(server.max).isEqualTo(400);
		server.max = 300;
		gate.open();
		assertCounts(orders, 0, 0, 0);
		pass(1);
		assertThat(server.max).isEqualTo(300);
	}

	@Test
	void aRouteWhoseOldRequestsNeverEndStillComesBack() {
		server(40, true);
		learned(routes.route("stock"), 0.005);
		learned(orders, 0.005);
		send(orders, 32, gate);
		pass(3);
		send(orders, 2, gate);
		assertCounts(orders, 33, 0, 1);
		pass(1.1);
		for (int i = 0; i < 100; i++) {
			assertThat(call(orders, 0.005)).isTrue();
			pass(0.1);
		}
	}

	@Test
	void aRouteThatHangsForSomeRequestsOnlyIsLimitedToo() {
		server(40, true);
		learned(routes.route("stock"), 0.005);
		learned(orders, 0.005);
		for (int i = 0; i < 31; i++) {
			send(orders, 1, gate);
			call(orders, 0.005);
			pass(0.2);
		}
		call(orders, 0.005);
		send(orders, 20, gate);
		assertCounts(orders, 36, 0, 15);
	}

	@Test
	void manyRoutesThatStallTogetherAreLimitedTogether() {
		server(100, true);
		List<Route> stalled = IntStream.range(0, 20).mapToObj((i) -> learned(routes.route("r" + i), 0.005)).toList();
		stalled.forEach((route) -> send(route, 4, gate));
		pass(3);
		stalled.forEach((route) -> send(route, 2, gate));
		assertThat(routes.snapshot().tasks().running()).isEqualTo(90);
		assertThat(call(orders, 0.005)).isTrue();
	}

	@Test
	void aBurstOnANewRouteIsNotRefused() {
		server(20, true);
		learned(routes.route("stock"), 0.005);
		send(orders, 20, gate);
		pass(2.5);
		gate.open();
		assertCounts(orders, 0, 0, 0);
	}

	@Test
	void aNewRouteThatNeverAnswersIsNamedAndThenRefused() {
		server(20, true);
		learned(routes.route("stock"), 0.005);
		send(orders, 20, gate);
		pass(3.2);
		assertCounts(orders, 16, 2, 2);
		assertThat(routes.concerns()).hasSize(1);
	}

	@Test
	void onAServerWithNoLimitItIsNamedAndNeverRefused() {
		send(orders, 100, gate);
		pass(2.5);
		assertThat(routes.concerns()).isEmpty();
		pass(10);
		assertThat(routes.concerns()).singleElement().matches((concern) -> !concern.text().contains("503"));
		send(orders, 10, gate);
		assertCounts(orders, 110, 0, 0);
	}

	@Test
	void aNewRouteThatFillsTheServerSlowlyIsNamedBeforeMostOfItsRequestsAreOverdue() {
		server(200, false);
		for (int second = 0; second < 4; second++) {
			send(orders, 30, gate);
			assertThat(routes.concerns()).isEmpty();
			pass(0.9);
		}
		assertThat(routes.concerns()).hasSize(1);
		assertCounts(orders, 120, 0, 0);
	}

	@Test
	void aRefusedRouteThatProvesSlowByNatureIsRefusedAgainSoonIfItsQueueReturns() {
		Server server = server(20, true);
		routes.noteHealthCheck();
		Gate first = new Gate();
		send(orders, 20, first);
		pass(8);
		assertCounts(orders, 16, 2, 2);
		assertThat(call(orders, 8)).isFalse();
		first.open();
		assertCounts(orders, 0, 0, 3);
		pass(0.1);
		send(orders, 20, gate);
		assertCounts(orders, 20, 0, 3);
		for (int second = 0; second < 6; second++) {
			assertThat(routes.concerns()).isEmpty();
			server.queued += 5;
			pass(1);
		}
		assertThat(routes.concerns()).hasSize(1);
	}

	@Test
	void anApplicationWithOneRouteRidesOutAStallOfSeconds() {
		server(20, true);
		learned(orders, 0.005);
		send(orders, 20, gate);
		pass(2.5);
		assertCounts(orders, 16, 4, 0);
	}

	@Test
	void aRouteThatIsSlowByNatureHasEveryThread() {
		server(20, true);
		learned(routes.route("stock"), 0.005);
		learned(orders, 20);
		send(orders, 20, gate);
		pass(30);
		assertCounts(orders, 20, 0, 0);
		assertThat(routes.concerns()).isEmpty();
	}

	@Test
	void aRouteThatIsSlowFromItsFirstRequestIsRefusedOnceItsQueueKeepsGrowing() {
		server(200, false);
		Route stock = learned(routes.route("stock"), 0.005);
		Gate first = new Gate();
		send(orders, 1, first);
		pass(10);
		first.open();
		assertCounts(orders, 0, 0, 0);
		send(orders, 200, gate);
		for (int second = 0; second < 9; second++) {
			send(orders, 30, gate);
			pass(1);
		}
		assertCounts(orders, 200, 270, 0);
		pass(1);
		send(orders, 30, gate);
		pass(0.1);
		await().untilAsserted(() -> assertThat(orders.stats().queued()).isZero());
		assertThat(orders.stats().ended(Outcome.REJECTED)).isGreaterThan(290);
		pass(5);
		assertThat(routes.concerns()).extracting(WorkSource.Concern::kind).containsExactly("orders");
		assertThat(call(stock, 0.005)).isTrue();
	}

	@Test
	void aBurstOnASlowRouteWaitsButLeavesTheLastThreads() {
		Server server = server(200, false);
		learned(orders, 10);
		send(orders, 900, gate);
		pass(30);
		assertCounts(orders, 200, 700, 0);
		send(orders, 50, gate);
		assertCounts(orders, 200, 700, 50);
		assertThat(server.max).isEqualTo(1000);
	}

	@Test
	void aSlowRouteThatEndsRequestsSteadilyLeavesThreadsForOthers() {
		Server server = server(200, false);
		learned(orders, 10);
		send(orders, 199, gate);
		for (int tick = 0; tick < 5; tick++) {
			call(orders, 10);
			pass(0.1);
		}
		assertThat(server.max).isEqualTo(400);
	}

	@Test
	void aSlowRouteGivesWayOnAServerOfFixedSizeWhenOthersQueueBehindIt() {
		Server server = server(20, true);
		learned(orders, 10);
		learned(routes.route("stock"), 0.005);
		send(orders, 20, gate);
		for (int second = 0; second < 6; second++) {
			assertThat(routes.concerns()).isEmpty();
			server.queued += 5;
			pass(1);
		}
		assertThat(routes.concerns()).hasSize(1);
		assertThat(call(orders, 10)).isFalse();
	}

	@ParameterizedTest
	@CsvSource({ "true, 1", "false, 0" })
	void theOnlyRouteIsStalledByItsQueueIfHealthChecksWaitInItToo(boolean healthChecks, int concerns) {
		Server server = server(20, true);
		learned(orders, 10);
		if (healthChecks) {
			routes.noteHealthCheck();
		}
		send(orders, 20, gate);
		for (int second = 0; second < 11; second++) {
			assertThat(routes.concerns()).isEmpty();
			server.queued += 5;
			pass(1);
		}
		assertThat(routes.concerns()).hasSize(concerns);
	}

	@Test
	void figuresThatAMeterHoldsAreCurrentAfterATick() {
		KindStats figures = orders.stats();
		IntStream.range(0, 1000).forEach((i) -> call(orders, 0.001));
		pass(0.1);
		assertThat(figures.counts()).isEqualTo(new TaskCounts(1000, 1000, 0, 0, 0, 0, 0, 0));
		assertThat(figures.waits().count()).isEqualTo(1000);
		assertThat(figures.runs().mean()).hasMillis(1);
	}

	@Test
	void theMaximumShownIsTheOneInForce() {
		server(200, false);
		assertThat(routes.snapshot().maxSize()).isEqualTo(200);
		learned(orders, 0.005);
		send(orders, 200, gate);
		pass(1);
		send(learned(routes.route("stock"), 0.005), 2, gate);
		assertThat(routes.snapshot().tasks().running()).isEqualTo(202);
		assertThat(routes.snapshot().maxSize()).isEqualTo(400);
		sending.set(true);
		pass(1);
		assertThat(routes.snapshot().maxSize()).isEqualTo(400);
		gate.open();
		await().until(() -> routes.snapshot().tasks().running() == 0);
		pass(0.1);
		assertThat(routes.snapshot().maxSize()).isEqualTo(200);
	}

	@Test
	void requestsThatAreSendingTheirResponsesAreNeverLate() {
		server(20, true);
		learned(routes.route("stock"), 0.005);
		learned(orders, 0.005);
		sending.set(true);
		send(orders, 20, gate);
		pass(60);
		assertCounts(orders, 20, 0, 0);
		assertThat(routes.concerns()).isEmpty();
	}

	@Test
	void aSaturatedProcessorIsNoStall() {
		server(4, true);
		learned(routes.route("stock"), 0.005);
		learned(orders, 0.005);
		AtomicBoolean done = new AtomicBoolean();
		try {
			send(orders, 4, () -> {
				while (!done.get()) {
					Thread.onSpinWait();
				}
			});
			pass(15);
			assertCounts(orders, 4, 0, 0);
		}
		finally {
			done.set(true);
		}
	}

	@Test
	void aLongPauseOfTheJvmIsNoStall() {
		server(20, true);
		learned(routes.route("stock"), 0.005);
		learned(orders, 0.005);
		send(orders, 20, gate);
		nanos.addAndGet(TimeUnit.SECONDS.toNanos(30));
		assertThat(routes.inspect().running()).allMatch((request) -> request.seconds() < 1);
		routes.tick();
		gate.open();
		assertCounts(orders, 0, 0, 0);
	}

	@Test
	void anExemptRequestIsNeitherHeldBackNorRefused() {
		server(20, true);
		learned(routes.route("stock"), 0.005);
		learned(orders, 0.005);
		send(orders, 16, gate);
		pass(3);
		send(orders, 1, gate);
		assertCounts(orders, 17, 0, 0);
		Request request = request(() -> false);
		assertThat(orders.enter(request, false)).isFalse();
		assertThat(orders.enter(request, true)).isTrue();
		orders.exit(request, Outcome.COMPLETED);
	}

	@Test
	void withNoKnownServerRoutesAreOnlyWatched() {
		learned(routes.route("stock"), 0.005);
		learned(orders, 0.005);
		send(orders, 50, gate);
		pass(20);
		send(orders, 50, gate);
		assertCounts(orders, 100, 0, 0);
	}

	@Test
	void aQueueIsOverloadOnlyWhileItIsLongAndNotDraining() {
		ServerBacklog burst = new ServerBacklog();
		ServerBacklog overload = new ServerBacklog();
		double worst = 0;
		double last = 0;
		for (int tick = 1; tick <= 100; tick++) {
			worst = Math.max(worst, burst.tick(0.1, 5000 - 50 * tick, 50L * tick).overloadSeconds());
			last = overload.tick(0.1, 50 * tick, 50L * tick).overloadSeconds();
		}
		assertThat(worst).isLessThan(3);
		assertThat(last).isGreaterThan(9);
	}

	@Test
	void aRouteWithSlowAndQuickRequestsIsNotRefusedWhileThereAreThreads() {
		server(200, false);
		learned(routes.route("stock"), 0.005);
		learned(orders, 0.005);
		for (int tick = 0; tick < 20; tick++) {
			call(orders, 0.005);
			send(orders, 10, gate);
			pass(0.1);
		}
		send(orders, 30, gate);
		assertCounts(orders, 200, 30, 0);

		pass(1.5);

		assertCounts(orders, 230, 0, 0);
		assertThat(call(orders, 0.005)).isTrue();
	}

	@Test
	void streamsLeaveThreadsForOtherRoutesAndAreNamedIfTheyCannot() {
		Server server = server(200, false);
		sending.set(true);
		send(orders, 200, gate);
		pass(1.2);
		assertThat(server.max).isEqualTo(400);
		assertThat(routes.concerns()).isEmpty();

		send(orders, 800, gate);
		server.queued = 1;
		pass(0.2);
		assertCounts(orders, 200, 800, 0);
		assertThat(routes.concerns()).extracting(WorkSource.Concern::kind).containsExactly("orders");
	}

}
