package io.github.governedpool.store;

import org.jspecify.annotations.Nullable;

/**
 * The store could not do what was asked. Thrown to a submitter, it means that the task is
 * not certain to run.
 */
public class TaskStoreException extends RuntimeException {

	public TaskStoreException(String message) {
		super(message);
	}

	public TaskStoreException(String message, @Nullable Throwable cause) {
		super(message, cause);
	}

}
