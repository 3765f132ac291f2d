package io.github.governedpool.internal.alert;

import java.time.Duration;
import java.time.Instant;
import java.util.List;

import io.github.governedpool.PoolAlert;
import io.github.governedpool.PoolSnapshot;
import io.github.governedpool.PoolSnapshot.RejectionCount;
import io.github.governedpool.RejectionReason;
import io.github.governedpool.TaskCounts;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class RejectionRuleTests {

	private final RejectionRule rule = new RejectionRule(Duration.ofMinutes(2));

	@Test
	void repeatsAreHeldBackAndCountedInTheNextAlert() {
		assertThat(check(0, false, full(1))).extracting(PoolAlert::count).containsExactly(1L);
		assertThat(check(119, false, full(50))).isEmpty();
		assertThat(check(120, false, full(50))).singleElement().satisfies((alert) -> {
			assertThat(alert.count()).isEqualTo(49);
			assertThat(alert.message())
				.startsWith("Pool 'orders' rejected 49 more tasks {abort=49} since the last alert: it was full");
		});
		assertThat(check(1000, false, full(50))).isEmpty();
	}

	@Test
	void anotherReasonIsNotHeldBack() {
		check(0, false, full(1));
		assertThat(check(1, false, full(2), new RejectionCount(RejectionReason.NO_THREAD, "abort", 1))).singleElement()
			.extracting(PoolAlert::message)
			.asString()
			.contains("no thread");
	}

	@Test
	void theLastLookHoldsNothingBack() {
		check(0, false, full(1));
		assertThat(check(1, true, full(3))).extracting(PoolAlert::count).containsExactly(2L);
	}

	private static RejectionCount full(long count) {
		return new RejectionCount(RejectionReason.FULL, "abort", count);
	}

	private List<PoolAlert> check(long second, boolean last, RejectionCount... rejections) {
		return rule.check(new PoolSnapshot("orders", 1, 1, 0, 1, 1, TaskCounts.NONE, List.of(), List.of(rejections)),
				Instant.ofEpochSecond(second), last);
	}

}
