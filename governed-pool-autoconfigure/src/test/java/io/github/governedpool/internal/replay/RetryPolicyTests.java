package io.github.governedpool.internal.replay;

import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;

import com.google.common.base.Ticker;
import io.github.governedpool.internal.settings.GovernedProperties;
import io.github.governedpool.store.StoredTask;
import io.github.governedpool.store.TaskStore;
import org.junit.jupiter.api.Test;

import org.springframework.boot.context.properties.bind.Binder;

import static org.assertj.core.api.Assertions.assertThat;

/** Under the default settings, on a clock that the test moves. */
class RetryPolicyTests {

	private final GovernedProperties.Replay defaults = new Binder().bindOrCreate("unset",
			GovernedProperties.Replay.class);

	private final RetryPolicy policy = new RetryPolicy(defaults.maxAttempts(), defaults.backoff(), List.of());

	@Test
	void aTaskOutlastsADaysOutageAndRunsWithinTenMinutesOfItsEnd() {
		for (int task = 0; task < 1000; task++) {
			Duration outage = Duration.ofDays(1).minusSeconds(86L * task);
			Duration time = Duration.ZERO;
			for (int failures = 1; time.compareTo(outage) < 0; failures++) {
				assertThat(policy.isFinal(failures, List.of())).isFalse();
				time = time.plus(policy.backoffAfter(failures));
			}
			assertThat(time.minus(outage)).isLessThan(Duration.ofMinutes(10).minusSeconds(5));
		}
	}

	@Test
	void aFailingTaskIsReportedWithinAMinuteButNotForOneFailure() {
		List<Duration> reported = new ArrayList<>();
		Duration time = Duration.ZERO;
		for (int failures = 1; reported.isEmpty(); failures++) {
			Duration now = time;
			StoreStatus status = new StoreStatus((pool, type, subject, message) -> reported.add(now),
					new ReplayClock(Ticker.systemTicker(), Clock.fixed(Instant.EPOCH.plus(now), ZoneOffset.UTC)));
			Duration backoff = policy.backoffAfter(failures);
			status.willRetry(new TaskStore.Placement(new StoredTask("id", "mail", "work", "[]", "{}", Instant.EPOCH,
					failures, "", StoredTask.State.WAITING), null, backoff), Failure.of(new IOException()));
			time = time.plus(backoff);
		}
		assertThat(reported.get(0)).isBetween(Duration.ofSeconds(5), Duration.ofSeconds(30));
	}

}
