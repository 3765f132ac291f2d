package io.github.governedpool.internal.context;

import org.jspecify.annotations.Nullable;

/**
 * Enters one task's context after another on a thread of a pool. Leaving a context takes
 * everything off such a thread, so the next task has nothing to hide, and only the values
 * that it came with are put in place.
 */
public final class WorkerContext {

	/** The carriers of which the thread is known to have nothing. */
	private Carrier @Nullable [] cleared;

	private boolean startedEmpty;

	/**
	 * Makes one for the current thread.
	 * @param startedEmpty false if it may have inherited its creator's thread-locals
	 */
	public WorkerContext(boolean startedEmpty) {
		this.startedEmpty = startedEmpty;
	}

	public ContextScope enter(TaskContext context) {
		if (context.carriers != cleared) {
			if (!startedEmpty) {
				context.clearCarriers();
				context.clearThread();
			}
			startedEmpty = false;
			cleared = context.carriers;
		}
		return context.enter(true);
	}

}
