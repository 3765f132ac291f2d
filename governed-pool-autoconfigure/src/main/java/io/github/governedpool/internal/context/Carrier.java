package io.github.governedpool.internal.context;

import org.jspecify.annotations.Nullable;

/** Moves one piece of thread-bound context from one thread to another. */
public interface Carrier {

	/**
	 * Returns this thread's value in a form that later changes to the thread do not
	 * affect, or null if it has none.
	 */
	@Nullable Object capture();

	/**
	 * Puts a captured value in place on this thread. Null hides whatever the thread has.
	 * @return what {@link #exit} needs to undo this
	 */
	@Nullable Object enter(@Nullable Object value);

	/** Undoes the {@link #enter} of a value, and anything that the task left behind. */
	void exit(@Nullable Object value, @Nullable Object undo);

}
