package io.github.governedpool.internal.pacing;

import java.util.function.IntUnaryOperator;

import com.google.common.base.Ticker;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class SpinnerTests {

	private static final int WAITS = 100_000;

	private long micros;

	/** Each look at the clock takes a microsecond. */
	private final Spinner spinner = new Spinner(new Ticker() {
		@Override
		public long read() {
			return 1000 * micros++;
		}
	});

	@Test
	void spinsThroughShortWaits() {
		assertThat(spunThrough((wait) -> 5)).isEqualTo(WAITS);
	}

	@Test
	void spinsThroughAnOccasionalWakeUp() {
		assertThat(spunThrough((wait) -> (wait % 3 == 0) ? 25 : 5)).isEqualTo(WAITS);
	}

	@Test
	void spendsNextToNothingWhereEveryWaitCostsMoreThanParking() {
		spunThrough((wait) -> 25);
		assertThat(micros).isLessThan(WAITS / 25);
	}

	@Test
	void spendsNextToNothingOnLongWaits() {
		assertThat(spunThrough((wait) -> 1000)).isZero();
		assertThat(micros).isLessThan(WAITS / 25);
	}

	/** Returns how many waits of these lengths, in microseconds, needed no parking. */
	private int spunThrough(IntUnaryOperator lengths) {
		int spun = 0;
		for (int wait = 0; wait < WAITS; wait++) {
			long end = micros + lengths.applyAsInt(wait);
			if (spinner.isWorthTrying()) {
				spinner.spinUntil(() -> micros >= end);
				spun += (micros >= end) ? 1 : 0;
			}
		}
		return spun;
	}

}
