package io.github.governedpool.internal.pacing;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;

/** Plays one worker against submitters of different habits, on a clock of its own. */
class PollingTests {

	private static final long SLEEP_NANOS = 2 * PollingSleep.NANOS;

	@Test
	void aStreamThatWakesTheWorkerForEveryFewTasksIsPolled() {
		assertThat(shareOfTimeAsleep(3, 5_000, 200)).isGreaterThan(0.95);
	}

	@ParameterizedTest
	@ValueSource(ints = { 1, 3, 10 })
	void submittersThatWaitForTheirTasksAreSeldomKeptWaiting(int tasks) {
		assertThat(shareOfTimeAsleep(tasks, 10_000, tasks)).isLessThan(0.02);
	}

	@Test
	void tasksThatAreFarApartAreNeverPolledFor() {
		assertThat(shareOfTimeAsleep(1, 100_000, 1)).isZero();
	}

	@Test
	void wakeUpsThatBringManyTasksAreKept() {
		assertThat(shareOfTimeAsleep(200, 50_000, 400)).isZero();
	}

	private static double shareOfTimeAsleep(int tasksPerWakeUp, long nanosPerWakeUp, int tasksPerSleep) {
		Polling polling = new Polling();
		long now = 0;
		long asleep = 0;
		int ended = Integer.MAX_VALUE - 1000;
		while (now < 1_000_000_000) {
			boolean sleeps = polling.shouldSleep(now, ended);
			ended += sleeps ? tasksPerSleep : tasksPerWakeUp;
			now += sleeps ? SLEEP_NANOS : nanosPerWakeUp;
			asleep += sleeps ? SLEEP_NANOS : 0;
		}
		return (double) asleep / now;
	}

}
