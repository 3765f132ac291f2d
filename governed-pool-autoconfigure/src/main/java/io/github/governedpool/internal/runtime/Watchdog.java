package io.github.governedpool.internal.runtime;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

import io.github.governedpool.internal.context.ThreadSource;
import io.github.governedpool.internal.isolation.Limiter;
import io.github.governedpool.internal.pool.Pool;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one thread that looks after every pool between tasks, in place of a timer per task.
 * It runs none of the user's code.
 */
public final class Watchdog implements AutoCloseable {

	private static final Logger logger = LoggerFactory.getLogger(Watchdog.class);

	/** How late a timeout may be. */
	private static final long PRECISION_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

	private final List<Pool> pools;

	private final List<Runnable> others = new CopyOnWriteArrayList<>();

	private final Thread thread;

	/** Whether it is going to sweep again soon in any case. */
	private volatile boolean frequent;

	public Watchdog(List<Pool> pools, ThreadSource threads) {
		this.pools = pools;
		this.thread = threads.daemons("watchdog").newThread(this::watch);
		pools.forEach((pool) -> pool.whenSweepIsWanted(this::wake));
		thread.start();
	}

	private void wake() {
		if (!frequent) {
			LockSupport.unpark(thread);
		}
	}

	/** Adds a check to run every {@link Limiter#TICK_NANOS}. It must not block. */
	public void everyTick(Runnable check) {
		others.add(check);
	}

	private void watch() {
		long tickedAt = System.nanoTime();
		while (!thread.isInterrupted()) {
			boolean soon = false;
			for (Pool pool : pools) {
				soon |= sweep(pool);
			}
			if (System.nanoTime() - tickedAt >= Limiter.TICK_NANOS) {
				tickedAt = System.nanoTime();
				others.forEach(Watchdog::check);
			}
			// A request that came during this sweep woke nobody if "frequent" was set.
			boolean wasFrequent = frequent;
			frequent = soon;
			LockSupport.parkNanos((soon || wasFrequent) ? PRECISION_NANOS : Limiter.TICK_NANOS);
		}
	}

	private static boolean sweep(Pool pool) {
		try {
			return pool.sweep();
		}
		catch (RuntimeException | Error ex) {
			logger.error("The watchdog failed on pool '{}', and will try again", pool.name(), ex);
			return false;
		}
	}

	private static void check(Runnable check) {
		try {
			check.run();
		}
		catch (RuntimeException | Error ex) {
			logger.error("A check of the watchdog's failed, and will be tried again", ex);
		}
	}

	@Override
	public void close() {
		thread.interrupt();
	}

}
