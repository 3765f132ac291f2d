package io.github.governedpool.internal.pacing;

import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

import org.jspecify.annotations.Nullable;

/**
 * A lock that unparks threads for its holder once it is released, so that they do not
 * wake only to find it held.
 */
public final class WakingLock extends ReentrantLock {

	private static final int ATTEMPTS = 5;

	private static final long BACK_OFF_NANOS = 10_000;

	/** Guarded by this lock. */
	private transient @Nullable Thread toUnpark;

	/**
	 * Whoever releases the lock pays to wake a thread that sleeps on it, and that may be
	 * a submitter. So a worker that finds it taken first waits a few microseconds by
	 * itself.
	 */
	public void lockWithoutQueueing() {
		for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
			if (tryLock()) {
				return;
			}
			for (long start = System.nanoTime(); System.nanoTime() - start < BACK_OFF_NANOS;) {
				Thread.onSpinWait();
			}
		}
		lock();
	}

	/** For the holder. Only the latest thread is put off; any before it are woken now. */
	public void unparkOnRelease(@Nullable Thread thread) {
		LockSupport.unpark(toUnpark);
		toUnpark = thread;
	}

	/** For a holder that is about to wait on a condition, which skips {@link #unlock}. */
	public void unparkNow() {
		unparkOnRelease(null);
	}

	@Override
	public void unlock() {
		Thread thread = toUnpark;
		if (thread == null) {
			super.unlock();
			return;
		}
		toUnpark = null;
		super.unlock();
		LockSupport.unpark(thread);
	}

}
