package io.github.governedpool.internal.pool;

import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

import org.springframework.scheduling.support.TaskUtils;

/**
 * The one thread that looks after every pool between tasks. It runs none of the user's
 * code.
 */
public final class Watchdog implements AutoCloseable {

	private static final long PERIOD_MILLIS = 100;

	private final ScheduledExecutorService timer;

	@SuppressWarnings("FutureReturnValueIgnored")
	public Watchdog(List<Pool> pools, ThreadSource threads) {
		timer = Executors.newSingleThreadScheduledExecutor(threads.daemons("watchdog"));
		timer.scheduleWithFixedDelay(
				TaskUtils.decorateTaskWithErrorHandler(() -> pools.forEach(Pool::sweep), null, true), PERIOD_MILLIS,
				PERIOD_MILLIS, TimeUnit.MILLISECONDS);
	}

	@Override
	public void close() {
		timer.shutdownNow();
	}

}
