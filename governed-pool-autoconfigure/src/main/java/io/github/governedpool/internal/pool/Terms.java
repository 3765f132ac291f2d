package io.github.governedpool.internal.pool;

import java.util.concurrent.Callable;

import io.github.governedpool.GovernedTask;
import org.jspecify.annotations.Nullable;

/**
 * What is unusual about a task. Most share {@link #NONE}, which keeps their envelopes
 * small.
 *
 * @param fallback a {@link Runnable} or a {@link Callable}, as the task's work is
 * @param custody set for a task that has somewhere to go if the pool cannot keep it
 */
record Terms(int priority, @Nullable Key key, @Nullable Object fallback, @Nullable Custody custody) {

	static final Terms NONE = new Terms(0, null, null, null);

	static Terms of(GovernedTask.Parts<?> parts) {
		Object key = parts.key();
		if (key == null && parts.priority() == 0 && parts.fallback() == null) {
			return NONE;
		}
		return new Terms(parts.priority(), (key != null) ? new Key(key) : null, parts.fallback(), null);
	}

	/**
	 * One task's ordering key. Its hash is fixed and it is looked up only once, so a key
	 * that changes later does no harm.
	 */
	static final class Key {

		private final Object value;

		private final int hash;

		/** The line that the task joined. Guarded by the pool's lock. */
		Backlog.@Nullable KeyLine line;

		Key(Object value) {
			this.value = value;
			this.hash = value.hashCode();
		}

		@Override
		public boolean equals(@Nullable Object other) {
			return other instanceof Key key && value.equals(key.value);
		}

		@Override
		public int hashCode() {
			return hash;
		}

	}

}
