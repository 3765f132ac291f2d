package io.github.governedpool.internal.context;

import org.jspecify.annotations.Nullable;

/**
 * Moves one piece of thread-bound context from one thread to another. It is a class
 * because every task calls each carrier, and calls through an interface cost more.
 */
public abstract class Carrier {

	/**
	 * Whether a worker must enter it even with no value. If not, {@link #exit} with two
	 * nulls is sure to leave the thread with none, and the next task has nothing to hide.
	 */
	final boolean alwaysEntered;

	protected Carrier() {
		this(false);
	}

	Carrier(boolean alwaysEntered) {
		this.alwaysEntered = alwaysEntered;
	}

	/**
	 * Returns this thread's value in a form that later changes to the thread do not
	 * affect, or null if it has none.
	 */
	public abstract @Nullable Object capture();

	/**
	 * Puts a captured value in place on this thread. Null hides whatever the thread has.
	 * @return what {@link #exit} needs to undo this
	 */
	public abstract @Nullable Object enter(@Nullable Object value);

	/** Undoes the {@link #enter} of a value, and anything that the task left behind. */
	public abstract void exit(@Nullable Object value, @Nullable Object undo);

}
