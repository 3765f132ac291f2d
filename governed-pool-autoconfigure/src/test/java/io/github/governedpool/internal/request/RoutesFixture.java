package io.github.governedpool.internal.request;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

import com.google.common.base.Ticker;
import io.github.governedpool.Gate;
import io.github.governedpool.TaskCounts;
import io.github.governedpool.internal.isolation.Limiter;
import io.github.governedpool.internal.stats.Outcome;
import org.junit.jupiter.api.AfterEach;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/** Routes with real threads for their requests, and a clock that the test moves. */
abstract class RoutesFixture {

	final AtomicLong nanos = new AtomicLong();

	final Routes routes = new Routes("requests", () -> {
	}, new Ticker() {
		@Override
		public long read() {
			return nanos.get();
		}
	});

	final Route orders = routes.route("orders");

	final Gate gate = new Gate();

	final AtomicBoolean sending = new AtomicBoolean();

	private final List<Thread> threads = new ArrayList<>();

	@AfterEach
	void everyPlaceComesBack() {
		gate.open();
		await().untilAsserted(() -> {
			pass(0.1);
			assertThat(threads).noneMatch(Thread::isAlive);
		});
		TaskCounts all = routes.snapshot().tasks();
		assertThat(all.running() + all.queued()).isZero();
		assertThat(all.submitted()).isEqualTo(all.completed() + all.rejected());
	}

	Server server(int max, boolean configured) {
		Server server = new Server(max, configured);
		routes.setServer(server);
		return server;
	}

	Route learned(Route route, double seconds) {
		IntStream.range(0, 30).forEach((i) -> call(route, seconds));
		pass(0.5);
		return route;
	}

	boolean call(Route route, double seconds) {
		Request request = request(() -> false);
		boolean admitted = route.tryEnter(request) || route.enter(request, false);
		if (admitted) {
			nanos.addAndGet((long) (seconds * 1e9));
			route.exit(request, Outcome.COMPLETED);
		}
		return admitted;
	}

	/** Returns when each request is in its handler, waiting or refused. */
	void send(Route route, int count, Runnable handler) {
		for (int i = 0; i < count; i++) {
			long before = route.stats().submitted();
			Thread thread = new Thread(() -> {
				Request request = request(sending::get);
				if (route.tryEnter(request) || route.enter(request, false)) {
					handler.run();
					route.exit(request, Outcome.COMPLETED);
				}
			});
			threads.add(thread);
			thread.start();
			while (route.stats().submitted() == before
					|| (handler instanceof Gate && thread.getState() == Thread.State.RUNNABLE)) {
				LockSupport.parkNanos(100_000);
			}
		}
	}

	static Request request(BooleanSupplier sending) {
		return new Request() {
			@Override
			boolean isSending() {
				return sending.getAsBoolean();
			}
		};
	}

	void pass(double seconds) {
		for (int i = 0; i < Math.round(seconds * 10); i++) {
			nanos.addAndGet(Limiter.TICK_NANOS);
			routes.tick();
		}
	}

	static void assertCounts(Route route, long running, long waiting, long refused) {
		await().untilAsserted(() -> assertThat(route.status().snapshot().tasks())
			.extracting(TaskCounts::running, TaskCounts::queued, TaskCounts::rejected)
			.containsExactly(running, waiting, refused));
	}

	static final class Server extends ServerThreads {

		int max;

		int queued;

		Server(int max, boolean configured) {
			super(configured);
			this.max = max;
		}

		@Override
		int max() {
			return max;
		}

		@Override
		void setMax(int max) {
			this.max = max;
		}

		@Override
		int alive() {
			return 0;
		}

		@Override
		int queued() {
			return queued;
		}

	}

}
