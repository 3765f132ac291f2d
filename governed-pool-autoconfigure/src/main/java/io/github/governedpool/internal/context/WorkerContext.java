package io.github.governedpool.internal.context;

import org.jspecify.annotations.Nullable;

/**
 * Enters one task's context after another on a thread of a pool. For most carriers,
 * leaving a context takes everything off such a thread, so the next task has nothing to
 * hide, and enters them only if it came with a value.
 */
public final class WorkerContext {

	/** The carriers of which the thread is known to have nothing. */
	private Carrier @Nullable [] cleared;

	public ContextScope enter(TaskContext context) {
		if (context.carriers != cleared) {
			// A thread factory or an agent may have given it its creator's values.
			context.clearCarriers();
			context.clearThread();
			cleared = context.carriers;
		}
		try {
			return context.enter(true);
		}
		catch (Throwable ex) {
			// The task's callbacks will now run outside any scope.
			cleared = null;
			throw ex;
		}
	}

}
