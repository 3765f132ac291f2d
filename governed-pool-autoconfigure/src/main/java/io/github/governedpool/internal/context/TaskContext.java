package io.github.governedpool.internal.context;

import java.util.Arrays;
import java.util.List;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.util.CollectionUtils;

/**
 * The context of one submission. Immutable, so any thread may enter it, any number of
 * times. Where entering hides nothing, it is its own scope, so that a worker allocates
 * nothing.
 */
public final class TaskContext implements ContextScope {

	private static final Logger logger = LoggerFactory.getLogger(TaskContext.class);

	final Carrier[] carriers;

	/** One value for each carrier, or null when no carrier had any. */
	private final @Nullable Object @Nullable [] values;

	private final @Nullable ThreadLocalCarrier threadLocals;

	TaskContext(List<Carrier> carriers) {
		this.threadLocals = CollectionUtils.findValueOfType(carriers, ThreadLocalCarrier.class);
		this.carriers = carriers.toArray(Carrier[]::new);
		this.values = null;
	}

	private TaskContext(TaskContext empty, @Nullable Object[] values) {
		this.threadLocals = empty.threadLocals;
		this.carriers = empty.carriers;
		this.values = values;
	}

	/** Called on the empty context: returns this thread's. */
	TaskContext capture() {
		@Nullable Object[] captured = null;
		for (int i = 0; i < carriers.length; i++) {
			captured = put(captured, i, carriers[i].capture());
		}
		return (captured != null) ? new TaskContext(this, captured) : this;
	}

	/**
	 * Called on the empty context: returns one with these values for its first carriers.
	 */
	TaskContext with(List<@Nullable Object> first) {
		return new TaskContext(this, Arrays.copyOf(first.toArray(), carriers.length));
	}

	/**
	 * Replaces this thread's context until the scope is closed. If that fails, the thread
	 * is left unchanged.
	 */
	public ContextScope enter() {
		return enter(false);
	}

	ContextScope enter(boolean threadIsEmpty) {
		@Nullable Object[] undo = null;
		int entered = 0;
		try {
			for (; entered < carriers.length; entered++) {
				Object value = at(values, entered);
				if (value != null || !threadIsEmpty || carriers[entered].alwaysEntered) {
					undo = put(undo, entered, carriers[entered].enter(value));
				}
			}
		}
		catch (Throwable ex) {
			exit(undo, entered);
			throw ex;
		}
		@Nullable Object @Nullable [] tokens = undo;
		return (tokens != null) ? () -> exit(tokens, carriers.length) : this;
	}

	@Override
	public void close() {
		exit(null, carriers.length);
	}

	/**
	 * Clears the application's own thread-locals. Only for a thread of the pool, once it
	 * has left this context and is between tasks. Never throws.
	 */
	public void clearThread() {
		if (threadLocals != null) {
			threadLocals.clearThread();
		}
	}

	/**
	 * Takes the application's own thread-locals off another submitter's thread, until the
	 * scope is closed. Entering alone leaves them, as they might be the task's own.
	 */
	public ContextScope hideThread() {
		return (threadLocals != null) ? threadLocals.hideThread() : ContextScope.NONE;
	}

	/**
	 * Takes off only those that a context carries, and leaves the others for decorators.
	 */
	public ContextScope hideInheritable() {
		return (threadLocals != null) ? threadLocals.hideInheritable() : ContextScope.NONE;
	}

	/** If the task has cleared the MDC, puts it back until the scope is closed. */
	public ContextScope restoreClearedMdc() {
		for (int i = 0; i < carriers.length; i++) {
			Carrier carrier = carriers[i];
			Object entries = at(values, i);
			if (entries != null && MdcCarrier.carriesMdc(carrier) && carrier.capture() == null) {
				Object undo = carrier.enter(entries);
				return () -> exit(carrier, entries, undo);
			}
		}
		return ContextScope.NONE;
	}

	/** Takes off this thread whatever a task with no context would not hide. */
	void clearCarriers() {
		for (Carrier carrier : carriers) {
			if (!carrier.alwaysEntered) {
				exit(carrier, null, null);
			}
		}
	}

	private void exit(@Nullable Object @Nullable [] undo, int entered) {
		for (int i = entered - 1; i >= 0; i--) {
			exit(carriers[i], at(values, i), at(undo, i));
		}
	}

	private static void exit(Carrier carrier, @Nullable Object value, @Nullable Object undo) {
		try {
			carrier.exit(value, undo);
		}
		catch (Throwable ex) {
			logger.error("Could not restore part of this thread's context after a task", ex);
		}
	}

	private static @Nullable Object at(@Nullable Object @Nullable [] array, int index) {
		return (array != null) ? array[index] : null;
	}

	/** Stores into an array that is allocated only once there is something to store. */
	private @Nullable Object @Nullable [] put(@Nullable Object @Nullable [] array, int index, @Nullable Object value) {
		if (value == null) {
			return array;
		}
		@Nullable Object[] target = (array != null) ? array : new Object[carriers.length];
		target[index] = value;
		return target;
	}

}
