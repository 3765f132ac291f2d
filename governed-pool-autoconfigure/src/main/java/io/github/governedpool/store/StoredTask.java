package io.github.governedpool.store;

import java.time.Instant;

import org.jspecify.annotations.Nullable;

/**
 * One call of a replayable task.
 *
 * @param id 36 characters that sort roughly by time
 * @param name the task's stable name
 * @param pool the pool that it was submitted to
 * @param arguments a JSON array, in ASCII
 * @param context a JSON object, in ASCII
 * @param submittedAt when it was submitted, to the millisecond
 * @param attempts how many times it has failed
 * @param lastError what it last failed with
 * @param state where it stands
 */
public record StoredTask(String id, String name, String pool, String arguments, String context, Instant submittedAt,
		int attempts, @Nullable String lastError, State state) {

	/** Returns the bytes that the arguments and the context take. */
	public int size() {
		return arguments.length() + context.length();
	}

	/** Leaves out the arguments and the context, which may be personal. */
	@Override
	public String toString() {
		return name + " " + id;
	}

	/** Where a task stands. */
	public enum State {

		/** Waits for room, or for its next attempt. */
		WAITING,

		/** Queued or running in some instance. */
		LEASED,

		/** Has used up its attempts, and stays until it is retried or deleted. */
		DEAD

	}

}
