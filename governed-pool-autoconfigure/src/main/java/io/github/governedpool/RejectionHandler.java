package io.github.governedpool;

import java.util.concurrent.Callable;

/**
 * Decides what becomes of a task that a pool has no place for. Declare one as a bean and
 * name it in the pool's {@code rejection-handler}.
 */
@FunctionalInterface
public interface RejectionHandler {

	/**
	 * Called with the task's context in place, on the submitting thread or, for a task
	 * that was already queued, on a helper thread. An exception thrown on the submitting
	 * thread reaches the submitter. The task's future, if it has one, fails afterwards.
	 * @param task the {@link Runnable} or {@link Callable} that was submitted
	 * @param rejection the pool, the kind and the reason
	 */
	void rejected(Object task, Rejection rejection);

}
