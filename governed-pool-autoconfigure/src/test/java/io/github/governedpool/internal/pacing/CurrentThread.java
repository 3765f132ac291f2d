package io.github.governedpool.internal.pacing;

/** The test's own thread, as a worker with no task. */
final class CurrentThread extends PacedWorker {

	@Override
	protected Thread thread() {
		return Thread.currentThread();
	}

	@Override
	protected boolean isBusy() {
		return false;
	}

}
