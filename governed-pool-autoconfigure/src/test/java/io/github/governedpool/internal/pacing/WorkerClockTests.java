package io.github.governedpool.internal.pacing;

import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

import com.google.common.base.Ticker;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class WorkerClockTests {

	private final AtomicLong nanos = new AtomicLong();

	private final WakingLock lock = new WakingLock();

	private Runnable whileStandingBy;

	private final Pacer pacer = new Pacer(lock, new PollingSleep(), () -> whileStandingBy.run(), () -> false);

	private final WorkerClock clock = new WorkerClock(new Ticker() {
		@Override
		public long read() {
			return nanos.get();
		}
	}, pacer, () -> this.nextIsAlike);

	private boolean nextIsAlike = true;

	private long start;

	@Test
	void withNoStandbyEachTaskGetsItsOwnTime() {
		assertThat(List.of(timeOf(10, true), timeOf(20, true), timeOf(30, false))).containsExactly(10L, 20L, 30L);
	}

	@Test
	void theLastOfAKindGetsTheTimeOfThoseBeforeIt() {
		withStandby(() -> assertThat(List.of(timeOf(10, true), timeOf(20, true), timeOf(30, false), timeOf(40, false)))
			.containsExactly(0L, 0L, 60L, 40L));
	}

	@Test
	void aLongStreamIsTimedInEqualParts() {
		int part = WorkerClock.TIMED_TOGETHER;
		withStandby(() -> assertThat(Stream.generate(() -> timeOf(10, true)).limit(3 * part).filter((time) -> time > 0))
			.containsExactly(10L * part, 10L * part, 10L * part));
	}

	@Test
	void aTaskThatOutlastsTheStandByGetsItsOwnTime() {
		withStandby(clock::tookTask);
		nanos.addAndGet(5_000_000);
		withStandby(() -> assertThat(endOfTask(true)).isEqualTo(5_000_000));
	}

	@Test
	void soDoesOneThatAnotherKindHasComeToFollow() {
		withStandby(() -> {
			clock.tookTask();
			nanos.addAndGet(300_000);
			assertThat(endOfTask(false)).isEqualTo(300_000);
		});
	}

	private long endOfTask(boolean alike) {
		nextIsAlike = alike;
		clock.taskReturned();
		return clock.endOfTask();
	}

	private long timeOf(long taskNanos, boolean alike) {
		nextIsAlike = alike;
		clock.tookTask();
		nanos.addAndGet(taskNanos);
		long time = endOfTask(alike) - start;
		start += time;
		return time;
	}

	private void withStandby(Runnable action) {
		whileStandingBy = action;
		lock.lock();
		try {
			pacer.standBy(new CurrentThread(), 1);
		}
		finally {
			lock.unlock();
		}
	}

}
