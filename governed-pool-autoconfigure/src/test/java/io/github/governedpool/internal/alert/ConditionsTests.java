package io.github.governedpool.internal.alert;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleFunction;
import java.util.stream.IntStream;

import com.google.common.primitives.ImmutableLongArray;
import io.github.governedpool.PoolAlert.Type;
import io.github.governedpool.TaskCounts;
import io.github.governedpool.internal.config.PoolSettings;
import io.github.governedpool.internal.diagnostics.Sample;
import io.github.governedpool.internal.diagnostics.Window;
import io.github.governedpool.internal.runtime.Wording;
import io.github.governedpool.internal.stats.Histogram;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Each case is a minute of a pool of 8 threads and 1,000 places, with one kind that
 * normally takes 50 ms.
 */
class ConditionsTests {

	private double normal = 0.05;

	private double youngest;

	private PoolSettings pool = PoolSettings.named("p").build();

	@Test
	void aHealthyBusyPoolStaysQuiet() {
		assertThat(findings((t) -> new Moment(160 * t, 0, 8, 5 + t % 3, 0.05, 0, 0.03))).isEmpty();
	}

	@Test
	void aBurstThatIsDrainingStaysQuiet() {
		assertThat(findings((t) -> new Moment(160 * t, 0, 8, (t < 58) ? 0 : 950 - 160 * (t - 58), 0.05, 0, 0.1)))
			.isEmpty();
	}

	@Test
	void aBatchOfLongTasksIsNoStall() {
		normal = 20;
		assertThat(findings((t) -> new Moment(8 * Math.floor(t / 21), 0, 8, 50 - 8 * Math.floor(t / 21), 20, 0, 20)))
			.isEmpty();
	}

	@Test
	void aFillingQueueGivesTheTimeLeft() {
		assertOne(Type.QUEUE_FILLING, "400 of 1000, growing by 40/s. At this rate it is full in 15 s",
				(t) -> new Moment(160 * t, 0, 8, Math.max(0, 40 * (t - 50)), 0.05, 0, 0));
	}

	@Test
	void theDefaultPoolsBacklogIsJudgedByHowLongTasksWait() {
		pool = PoolSettings.named("default").queueCapacity(100_000).build();
		assertThat(findings((t) -> new Moment(160 * t, 0, 8, Math.max(0, 40 * (t - 50)), 0.05, 0, 0))).isEmpty();
		assertOne(Type.QUEUE_FILLING, "A new one waits about 10 s",
				(t) -> new Moment(160 * t, 0, 8, Math.max(0, 160 * (t - 50)), 0.05, 0, 0));
	}

	@Test
	void aStandingBacklogMeansThatAllThreadsAreBusy() {
		assertOne(Type.ALL_THREADS_BUSY, "all 8 threads busy for 30 s, and tasks wait 3 s",
				(t) -> new Moment(160 * t, 0, 8, 480, 0.05, 0, 3));
	}

	@Test
	void noTaskEndingWhileOthersWaitIsAStall() {
		normal = Double.NaN;
		assertOne(Type.STALL, "no task has ended for 5 s", (t) -> new Moment(0, 0, 8, 3, 0, 0, 0));
	}

	@Test
	void tasksThatUsuallyTakeLongCanStallToo() {
		normal = Double.NaN;
		DoubleFunction<Moment> hung = (t) -> new Moment(4, 0, 8, 3, 20, 0, 0);
		youngest = 79;
		assertThat(findings(hung)).isEmpty();
		youngest = 81;
		assertOne(Type.STALL, "no task has ended for 80 s", hung);
	}

	@Test
	void failuresCountOnlyWhenTheyAreMany() {
		assertThat(findings((t) -> new Moment(100 * t, 2 * t, 5, 0, 0.05, 0, 0))).isEmpty();
		assertOne(Type.FAILURES, "200 of the last 1000", (t) -> new Moment(100 * t, 20 * t, 5, 0, 0.05, 0, 0));
	}

	private void assertOne(Type type, String text, DoubleFunction<Moment> history) {
		assertThat(findings(history)).singleElement().satisfies((finding) -> {
			assertThat(finding.type()).isEqualTo(type);
			assertThat(finding.text().apply(1)).contains(text);
		});
	}

	private List<Finding> findings(DoubleFunction<Moment> history) {
		return Conditions.in(new Window(
				IntStream.rangeClosed(0, 120).mapToObj((i) -> sample(i / 2.0, history.apply(i / 2.0))).toList()),
				Map.of(), pool, Wording.POOL);
	}

	private Sample sample(double time, Moment moment) {
		long ended = (long) moment.ended();
		long failed = (long) moment.failed();
		TaskCounts tasks = new TaskCounts(ended + moment.running() + (long) moment.queued(), ended - failed, failed, 0,
				0, 0, (long) moment.queued(), moment.running());
		ImmutableLongArray buckets = ImmutableLongArray.copyOf(Collections.nCopies(Histogram.BOUNDS.size() + 1, ended));
		return new Sample(time, 8, tasks,
				Map.of("k",
						new Sample.OfKind(tasks, ended, ended * moment.meanRun(), normal, moment.meanRun(), false,
								false, moment.overdue(), false, false)),
				buckets, buckets, ended * moment.meanWait(), youngest);
	}

	private record Moment(double ended, double failed, int running, double queued, double meanRun, int overdue,
			double meanWait) {
	}

}
