package io.github.governedpool.internal.pool;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

import com.google.common.base.Ticker;
import io.github.governedpool.PoolAlert;
import io.github.governedpool.internal.alert.Alerts;
import io.github.governedpool.internal.alert.channel.Deliveries;
import io.github.governedpool.internal.config.KindSettings;
import io.github.governedpool.internal.config.PoolSettings.Policy;
import io.github.governedpool.internal.diagnostics.PoolHistories;
import io.github.governedpool.internal.diagnostics.PoolHistory;
import io.github.governedpool.internal.diagnostics.ThreadSampler;
import io.github.governedpool.internal.executor.GovernedExecutor;
import io.github.governedpool.internal.runtime.PoolView;
import io.github.governedpool.internal.runtime.Watchdog;
import io.github.governedpool.internal.runtime.WorkRegistry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;

/** What the threads that look at pools must not miss, though they skip what they can. */
class MonitoringTests {

	@RegisterExtension
	final TestPools pools = new TestPools();

	@ParameterizedTest
	@ValueSource(ints = { 1, 2 })
	void aRejectionWhoseTaskCompletedIsAlertedAtTheNextLook(int looksBefore) {
		GovernedExecutor pool = pools.blocked(0, Policy.CALLER_RUNS);
		PoolHistories histories = historiesOf(pool);
		IntStream.range(0, looksBefore).forEach((i) -> histories.all().get(0).look(Instant.EPOCH));
		pool.execute(Thread::yield);
		pools.gate.open();
		pools.atRest(pool);

		Alerts alerts = new Alerts(histories, List.of(), Duration.ofMinutes(2), new Deliveries(Thread::new),
				Thread::new, Clock.systemUTC());
		alerts.close();

		assertThat(alerts.recent()).extracting(PoolAlert::type).containsExactly(PoolAlert.Type.REJECTION);
	}

	@Test
	void aChangeOfSettingsIsSeenInAnIdlePool() {
		GovernedExecutor pool = pools.create(1, 1, 10);
		pool.ofKind("send").execute(Thread::yield);
		pools.atRest(pool);
		PoolHistory history = historiesOf(pool).all().get(0);
		history.look(Instant.EPOCH);

		pools.of(pool).update((settings) -> settings.kind("send", new KindSettings(1, null, true)));
		history.look(Instant.EPOCH);

		assertThat(history.window().last().kind("send").paused()).isTrue();
	}

	@Test
	void aCheckThatFailsDoesNotKeepTheWatchdogFromTheNext() throws InterruptedException {
		CountDownLatch checked = new CountDownLatch(1);
		try (Watchdog watchdog = new Watchdog(List.of(), pools.threads)) {
			watchdog.everyTick(() -> {
				throw new IllegalStateException();
			});
			watchdog.everyTick(checked::countDown);
			assertThat(checked.await(30, TimeUnit.SECONDS)).isTrue();
		}
	}

	private PoolHistories historiesOf(GovernedExecutor pool) {
		WorkRegistry work = new WorkRegistry();
		work.add(new PoolView(pools.of(pool)));
		return new PoolHistories(work, new ThreadSampler(List.of()), Ticker.systemTicker());
	}

}
