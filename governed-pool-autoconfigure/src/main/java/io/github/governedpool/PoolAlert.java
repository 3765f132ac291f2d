package io.github.governedpool;

import java.time.Instant;

/**
 * Something an operator should know about a pool. Alerts are logged, and published as
 * application events on a thread of their own.
 *
 * @param pool the pool's name, or empty if the alert is about no one pool
 * @param type what happened
 * @param message what happened and what to do, in plain text
 * @param count how many occurrences this alert stands for, including those held back
 * since the last one
 * @param time when the alert was raised
 */
public record PoolAlert(String pool, Type type, String message, long count, Instant time) {

	/** What an alert is about. Later releases may add types. */
	public enum Type {

		/** The pool rejected tasks. */
		REJECTION,

		/** A replayable task used up its attempts. */
		DEAD_TASK,

		/** The task store cannot be reached, or is full. */
		STORE_TROUBLE

	}

}
