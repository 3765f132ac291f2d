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

	/** A hint, which needs no lock. */
	private volatile boolean spunInVain;

	/**
	 * The lock is held for less time than it takes to park and be woken, so a thread that
	 * finds it taken first spins, twice as long each time.
	 * <p>
	 * If that fails, the holder has lost its core, and more spinning would only keep it
	 * from one. So nobody spins again until a thread has found the lock free.
	 */
	public void spinThenLock() {
		for (long pause = FIRST_PAUSE_NANOS; !tryLock(); pause *= 2) {
			if (spunInVain || pause > LAST_PAUSE_NANOS) {
				spunInVain = true;
				lock();
				return;
			}
			for (long start = System.nanoTime(); System.nanoTime() - start < pause;) {
				Thread.onSpinWait();
			}
		}
		if (spunInVain) {
			spunInVain = false;
		}
	}

	/** For the holder. The wake-up must not throw. */
	public void wakeOnRelease(Runnable wakeUp) {
		if (wakeUps == null) {
			wakeUps = new ArrayList<>();
		}
		wakeUps.add(wakeUp);
	}

	/** For the holder. Whether it has asked for this wake-up since it took the lock. */
	public boolean isDue(Runnable wakeUp) {
		return wakeUps != null && wakeUps.contains(wakeUp);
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
