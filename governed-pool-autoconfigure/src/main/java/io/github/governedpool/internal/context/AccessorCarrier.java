package io.github.governedpool.internal.context;

import io.micrometer.context.ThreadLocalAccessor;
import org.jspecify.annotations.Nullable;

import static java.util.Objects.requireNonNullElse;

/** Carries a thread-local through its context-propagation accessor. */
final class AccessorCarrier implements Carrier {

	/** The undo token of a thread that had no value before it was given one. */
	private static final Object WAS_EMPTY = new Object();

	/** Bounds the unwinding for accessors that never read as empty. */
	private static final int MAX_LEAKED_SCOPES = 32;

	private final ThreadLocalAccessor<Object> accessor;

	@SuppressWarnings("unchecked")
	AccessorCarrier(ThreadLocalAccessor<?> accessor) {
		this.accessor = (ThreadLocalAccessor<Object>) accessor;
	}

	@Override
	public @Nullable Object capture() {
		return accessor.getValue();
	}

	@Override
	public @Nullable Object enter(@Nullable Object value) {
		Object previous = accessor.getValue();
		if (value != null) {
			accessor.setValue(value);
			return requireNonNullElse(previous, WAS_EMPTY);
		}
		if (previous != null) {
			accessor.setValue();
		}
		return previous;
	}

	@Override
	public void exit(@Nullable Object undo) {
		if (undo != null && undo != WAS_EMPTY) {
			accessor.restore(undo);
			return;
		}
		if (undo != null) {
			accessor.restore();
		}
		// Some accessors are stacks, and restore() pops only one of the scopes a task
		// left open.
		for (int i = 0; i < MAX_LEAKED_SCOPES && accessor.getValue() != null; i++) {
			accessor.restore();
		}
	}

}
