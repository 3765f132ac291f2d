package io.github.governedpool.internal.pacing;

import java.util.concurrent.locks.LockSupport;

import org.jspecify.annotations.Nullable;

/** The sleep of the one worker that is {@link Polling}. It takes no lock. */
public final class PollingSleep {

	/** The system adds about as much again. */
	static final long NANOS = 50_000;

	private volatile @Nullable Thread sleeper;

	void sleep() {
		sleeper = Thread.currentThread();
		LockSupport.parkNanos(this, NANOS);
		sleeper = null;
	}

	/**
	 * For a submitter that is about to wait, and so will send no more tasks to collect.
	 */
	public void cutShort() {
		Thread thread = sleeper;
		if (thread != null) {
			sleeper = null;
			LockSupport.unpark(thread);
		}
	}

}
