package io.github.governedpool.internal.pacing;

/** A worker, as far as its {@link Pacer} is concerned. */
public abstract class PacedWorker {

	/** Whether it has yet to look for its first task. */
	boolean starting;

	/** Whether it was woken, and has not yet looked for a task. */
	boolean waking;

	/** Whether it has run a task since it last spun. */
	boolean maySpin;

	/** Ends its wait while it spins for a task. */
	volatile boolean wanted;

	protected abstract Thread thread();

	/** Whether it is running a task, or the callbacks that follow one. */
	protected abstract boolean isBusy();

}
