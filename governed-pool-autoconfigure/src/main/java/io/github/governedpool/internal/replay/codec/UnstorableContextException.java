package io.github.governedpool.internal.replay.codec;

/**
 * Part of a caller's context would not reach the task. The message never has its value.
 */
public final class UnstorableContextException extends RuntimeException {

	UnstorableContextException(String fault, String fix) {
		this(fault + ". " + fix + ", or set asCaller to false if the task does not need it");
	}

	UnstorableContextException(String message) {
		super(message);
	}

}
