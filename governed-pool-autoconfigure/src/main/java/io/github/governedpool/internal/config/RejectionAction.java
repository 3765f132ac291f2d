package io.github.governedpool.internal.config;

/** What was done about one rejection. */
public enum RejectionAction {

	/** The submitter got an exception. */
	ABORT,

	/** The submitter ran the task. */
	CALLER_RUNS,

	/** The submitter waited, and the task then got a place. */
	WAIT,

	/** The new task was dropped. */
	DISCARD,

	/** An older task was dropped to make room. */
	DISCARD_OLDEST,

	/** The task is replayable, and waits in the store. */
	STORE,

	/** The task's fallback ran in its place. */
	FALLBACK,

	/** The application's handler got the task. */
	HANDLER,

	/** The task was already queued; it was taken out and its future failed. */
	ABANDON;

	public String label() {
		return SettingDescriptor.text(this);
	}

}
