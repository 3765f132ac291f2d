package io.github.governedpool.internal.jdk;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

import org.jspecify.annotations.Nullable;

import org.springframework.util.ClassUtils;

/**
 * A lock that the watchdog may share with virtual threads. A release wakes only the first
 * thread that waits. If that is a virtual thread with no carrier, those behind it would
 * sleep on a free lock, so platform threads try again every millisecond.
 */
public class RetryingLock extends ReentrantLock {

	private static final @Nullable Class<?> VIRTUAL_THREAD = (Runtime.version().feature() >= 21)
			? ClassUtils.resolveClassName("java.lang.VirtualThread", null) : null;

	@Override
	public final void lock() {
		if (VIRTUAL_THREAD == null || VIRTUAL_THREAD.isInstance(Thread.currentThread())) {
			super.lock();
			return;
		}
		boolean interrupted = false;
		for (boolean held = tryLock(); !held;) {
			try {
				held = tryLock(1, TimeUnit.MILLISECONDS);
			}
			catch (InterruptedException ex) {
				interrupted = true;
			}
		}
		if (interrupted) {
			Thread.currentThread().interrupt();
		}
	}

}
