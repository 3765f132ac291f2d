package io.github.governedpool.internal.pacing;

import java.util.ArrayList;
import java.util.List;

import io.github.governedpool.internal.jdk.RetryingLock;
import org.jspecify.annotations.Nullable;

/**
 * A lock that starts and unparks threads for its holder once it is released. Both are
 * slow, and the threads would wake only to find it held.
 */
public final class WakingLock extends RetryingLock {

	private static final long FIRST_PAUSE_NANOS = 200;

	private static final long LAST_PAUSE_NANOS = 25_600;

	/** Guarded by this lock, and null if there are none. */
	private transient @Nullable List<Runnable> wakeUps;

	/**
	 * Whoever releases the lock pays to wake a thread that sleeps on it, and that may be
	 * a submitter. So a worker that finds it taken first waits by itself, twice as long
	 * each time.
	 */
	public void lockWithoutQueueing() {
		for (long pause = FIRST_PAUSE_NANOS; pause <= LAST_PAUSE_NANOS; pause *= 2) {
			if (tryLock()) {
				return;
			}
			for (long start = System.nanoTime(); System.nanoTime() - start < pause;) {
				Thread.onSpinWait();
			}
		}
		lock();
	}

	/** For the holder. The wake-up must not throw. */
	public void wakeOnRelease(Runnable wakeUp) {
		if (wakeUps == null) {
			wakeUps = new ArrayList<>();
		}
		wakeUps.add(wakeUp);
	}

	boolean hasWakeUps() {
		return wakeUps != null;
	}

	/**
	 * Runs the wake-ups with the lock still held. For a holder that is about to wait on a
	 * condition, which skips {@link #unlock}.
	 */
	public void wakeNow() {
		while (wakeUps != null) {
			List<Runnable> due = wakeUps;
			wakeUps = null;
			due.forEach(Runnable::run);
		}
	}

	@Override
	public void unlock() {
		List<Runnable> due = wakeUps;
		if (due == null || getHoldCount() != 1) {
			super.unlock();
			return;
		}
		wakeUps = null;
		super.unlock();
		due.forEach(Runnable::run);
	}

}
