package io.github.governedpool.internal.request;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.github.governedpool.TaskCounts;
import io.github.governedpool.internal.stats.Outcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/** Routes beside responses that hold their threads while they are sent. */
class StreamingRoutesTests extends RoutesFixture {

	@Test
	void anotherRoutesStreamsAreNoReasonToRefuse() {
		server(200, false);
		learned(orders, 0.005);
		besideStreams(routes.route("feed"), 150, () -> {
			send(orders, 160, gate);
			pass(3);
			assertCounts(orders, 160, 0, 0);
		});
	}

	@ParameterizedTest
	@CsvSource({ "true, 100, 60, 20", "false, 850, 50, 50" })
	void aStalledRouteDoesNotWaitOnTheThreadsThatStreamsLeave(boolean configured, int streams, int room, int excess) {
		server(200, configured);
		learned(orders, 0.005);
		besideStreams(routes.route("feed"), streams, () -> {
			send(orders, room + excess, gate);
			pass(3);
			TaskCounts tasks = orders.status().snapshot().tasks();
			await().until(() -> orders.stats().queued() == 0);
			assertThat(orders.stats().ended(Outcome.REJECTED)).isPositive();
			assertThat(tasks.running()).isBetween((long) room, room + 2L);
		});
	}

	@Test
	void aRoutesOwnStreamsDoNotHideItsStall() {
		server(200, false);
		learned(routes.route("stock"), 0.005);
		learned(orders, 0.005);
		besideStreams(orders, 120, () -> {
			send(orders, 100, gate);
			pass(3);
			await().until(() -> orders.stats().queued() == 0);
			assertThat(orders.stats().ended(Outcome.REJECTED)).isGreaterThan(15);
		});
	}

	@Test
	void streamsThatAreSlowToBeginAreNoStallWhileTheyDoBegin() {
		server(200, false);
		learned(routes.route("stock"), 0.005);
		learned(orders, 0.005);
		besideStreams(orders, 100, () -> {
			send(orders, 30, gate);
			List<Request> begun = Stream.generate(() -> request(() -> true)).limit(40).toList();
			for (Request stream : begun) {
				orders.enter(stream, true);
				pass(0.1);
			}
			assertThat(orders.status().troubled()).isFalse();
			begun.forEach((stream) -> orders.exit(stream, Outcome.COMPLETED));
		});
	}

	@ParameterizedTest
	@CsvSource({ "true, 1000", "true, 10", "false, 10", "false, 3" })
	void streamsThatHaveJustBegunDoNotHideAStall(boolean configured, int oneIn) {
		server(200, configured);
		learned(routes.route("stock"), 0.005);
		learned(orders, 0.005);
		List<Request> streams = new ArrayList<>();
		for (int i = 0; i < 170; i++) {
			if (i < 110 || i % oneIn == 0) {
				streams.add(request(() -> true));
				orders.enter(streams.get(streams.size() - 1), true);
			}
			else {
				send(orders, 1, gate);
			}
			pass(0.1);
		}
		assertThat(orders.status().troubled()).isTrue();
		streams.forEach((stream) -> orders.exit(stream, Outcome.COMPLETED));
	}

	@Test
	void aBurstIsNoStallWhileItWaitsAsLongAsTheStreamsDid() {
		server(200, true);
		learned(routes.route("stock"), 0.005);
		learned(orders, 0.005);
		AtomicBoolean begun = new AtomicBoolean();
		List<Request> streams = Stream.generate(() -> request(begun::get)).limit(70).toList();
		streams.forEach((stream) -> orders.enter(stream, true));
		pass(3);
		begun.set(true);
		pass(10);

		send(orders, 60, gate);
		pass(4);
		assertThat(orders.status().troubled()).isFalse();
		pass(1);
		assertThat(orders.status().troubled()).isTrue();
		streams.forEach((stream) -> orders.exit(stream, Outcome.COMPLETED));
	}

	@Test
	void oneStreamThatWasSlowToBeginDoesNotExcuseAStall() {
		server(200, true);
		learned(routes.route("stock"), 0.005);
		learned(orders, 0.005);
		besideStreams(orders, 100, () -> {
			AtomicBoolean begun = new AtomicBoolean();
			Request slow = request(begun::get);
			orders.enter(slow, true);
			pass(15);
			begun.set(true);

			send(orders, 50, gate);
			pass(3);
			assertThat(orders.status().troubled()).isTrue();
			orders.exit(slow, Outcome.COMPLETED);
		});
	}

	@Test
	void waitingRequestsGoOnInTheOrderInWhichTheyCame() {
		server(200, false);
		List<Request> streams = Stream.generate(() -> request(() -> true)).limit(200).toList();
		streams.forEach((stream) -> orders.enter(stream, true));
		pass(1.2);
		List<Integer> order = new CopyOnWriteArrayList<>();
		IntStream.range(0, 20).forEach((i) -> send(orders, 1, () -> {
			order.add(i);
			gate.run();
		}));
		for (int i = 0; i < 20; i++) {
			int admitted = i + 1;
			orders.exit(streams.get(i), Outcome.COMPLETED);
			await().pollInterval(Duration.ofMillis(5)).until(() -> order.size() == admitted);
		}
		assertThat(order).isSorted();
		streams.stream().skip(20).forEach((stream) -> orders.exit(stream, Outcome.COMPLETED));
	}

	private void besideStreams(Route route, int count, Runnable test) {
		List<Request> streams = Stream.generate(() -> request(() -> true)).limit(count).toList();
		streams.forEach((stream) -> route.enter(stream, true));
		pass(1.2);
		test.run();
		streams.forEach((stream) -> route.exit(stream, Outcome.COMPLETED));
	}

}
