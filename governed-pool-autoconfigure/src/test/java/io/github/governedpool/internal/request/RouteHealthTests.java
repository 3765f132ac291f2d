package io.github.governedpool.internal.request;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import org.springframework.core.task.VirtualThreadTaskExecutor;

import static org.assertj.core.api.Assertions.assertThat;

/** How one route is judged, with no server around it. */
class RouteHealthTests {

	@ParameterizedTest
	@CsvSource({ "true, 4, HEALTHY", "true, 5, STALLED", "false, 9, HEALTHY", "false, 10, STALLED" })
	void aRouteThatKeepsEndingRequestsStallsOnlyByKeepingTheQueueLong(boolean slow, double overloadSeconds,
			RouteHealth.State expected) {
		RouteHealth health = new RouteHealth();
		health.tick(0.1, 0.05, false, false);
		health.ended(0.6, true);
		health.judge(new RequestAges(200, 0, 0, 120, 0), new Capacity(200, true), slow,
				new ServerBacklog.Trend(5000, overloadSeconds, overloadSeconds, overloadSeconds),
				new Neighbours(true, false, 0));
		assertThat(health.state()).isEqualTo(expected);
	}

	@Test
	@EnabledForJreRange(min = JRE.JAVA_21)
	void requestsThatComputeOnVirtualThreadsAreNotOverdue() {
		AtomicBoolean done = new AtomicBoolean();
		CompletableFuture<Request> computing = new CompletableFuture<>();
		new VirtualThreadTaskExecutor().execute(() -> {
			computing.complete(new Request() {
				@Override
				boolean isSending() {
					return false;
				}
			});
			while (!done.get()) {
				Thread.onSpinWait();
			}
		});
		Request request = computing.join();
		request.age(5_000_000_000L, 5_000_000_000L);
		RequestAges ages = RequestAges.of(List.of(request), new RouteHealth.Patience(3, 10));
		done.set(true);
		assertThat(ages.overdue()).isZero();
	}

}
