package io.github.governedpool.internal.context;

import io.micrometer.context.ThreadLocalAccessor;
import org.jspecify.annotations.Nullable;

/** Carries a thread-local through its context-propagation accessor. */
final class AccessorCarrier extends Carrier {

	/** Bounds the unwinding for accessors that never read as empty. */
	private static final int MAX_LEAKED_SCOPES = 32;

	private final ThreadLocalAccessor<Object> accessor;

	@SuppressWarnings("unchecked")
	AccessorCarrier(ThreadLocalAccessor<?> accessor) {
		// An accessor may be unable to remove what a task left, and can then only hide
		// it.
		super(true);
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
		}
		else if (previous != null) {
			accessor.setValue();
		}
		return previous;
	}

	@Override
	public void exit(@Nullable Object value, @Nullable Object undo) {
		if (undo != null) {
			accessor.restore(undo);
			return;
		}
		if (value != null) {
			accessor.restore();
		}
		// Some accessors are stacks, and restore() pops only one of the scopes a task
		// left open.
		for (int i = 0; i < MAX_LEAKED_SCOPES && accessor.getValue() != null; i++) {
			accessor.restore();
		}
	}

}
