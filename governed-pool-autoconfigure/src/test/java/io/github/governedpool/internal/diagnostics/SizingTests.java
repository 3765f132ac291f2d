package io.github.governedpool.internal.diagnostics;

import java.util.List;

import io.github.governedpool.internal.config.PoolSettings;
import io.github.governedpool.internal.diagnostics.Sizing.Load;
import io.github.governedpool.internal.runtime.Wording;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class SizingTests {

	@Test
	void eightThreadsOf50MillisecondTasksAt200ASecondFillAThousandPlacesIn25Seconds() {
		Sizing sizing = advise(8, 0.1, List.of(), new Load(200, 0.05));
		assertThat(List.of(sizing.secondsUntilRejection(), sizing.threadsNeeded(), sizing.queueCapacity(),
				sizing.cpuBoundThreads(), sizing.ioBoundThreads()))
			.map(Math::round)
			.containsExactly(25L, 10L, 1200L, 5L, 40L);
		assertThat(sizing.working())
			.contains("Time until rejection = free places / (rate - service rate) = 1000 / (200 - 160)/s = 25 s");
		assertThat(sizing.verdict()).contains("Raise core-size and max-size to about 14");
	}

	@Test
	void theThreadsOfSeveralKindsAddUp() {
		Sizing sizing = advise(160, 0.1, List.of(), new Load(3500, 0.01), new Load(1500, 0.05));
		assertThat(sizing.working())
			.contains("Threads needed = rate x run time = 3500/s x 10 ms + 1500/s x 50 ms = 110");
		assertThat(sizing.verdict()).contains("large enough");
		assertThat(sizing.secondsUntilRejection()).isNaN();
	}

	@Test
	void itSaysWhenMoreThreadsWouldNotHelp() {
		assertThat(advise(8, 3.9, List.of(), new Load(200, 0.05)).verdict())
			.startsWith("More threads would not help: the tasks already use 3.9 of 4 cores");
		assertThat(advise(8, 0, List.of("risk"), new Load(200, 5)).verdict())
			.startsWith("More threads would not help: 'risk'");
	}

	@Test
	void threadsThatStartOnlyWhenTheQueueIsFullAreNotEnough() {
		PoolSettings.Builder pool = PoolSettings.named("p").coreSize(8).maxSize(16);
		Sizing.Measured traffic = new Sizing.Measured(15, 3000, List.of(new Load(200, 0.05)), 400, 0, 4, 0.1, 0.1,
				List.of(), List.of());
		assertThat(Sizing.of(traffic, pool.build(), Wording.POOL).verdict()).contains("Raise core-size to about 14");
		assertThat(Sizing.of(traffic, pool.growth(PoolSettings.Growth.THREADS_FIRST).build(), Wording.POOL).verdict())
			.contains("large enough");
	}

	@Test
	void itSaysWhenItHasTooLittleData() {
		assertThat(advise(8, 0, List.of(), new Load(1, 0.05)).verdict()).startsWith("Too little data");
	}

	private static Sizing advise(int threads, double coresUsed, List<String> stalled, Load... loads) {
		return Sizing.of(
				new Sizing.Measured(15, (long) (15 * loads[0].rate()), List.of(loads), 400, 0, 4, 0.1, coresUsed,
						stalled, List.of()),
				PoolSettings.named("p").coreSize(threads).maxSize(threads).build(), Wording.POOL);
	}

}
