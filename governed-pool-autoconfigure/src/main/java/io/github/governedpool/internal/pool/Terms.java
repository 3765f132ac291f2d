package io.github.governedpool.internal.pool;

import java.util.Objects;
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
		return new Terms(parts.priority(), (key != null) ? new Key(key, key.hashCode()) : null, parts.fallback(), null);
	}

	/**
	 * An ordering key with its hash fixed, so that a key that changes cannot block its
	 * line for ever.
	 */
	record Key(Object value, int hash) {

		@Override
		public boolean equals(@Nullable Object other) {
			return other instanceof Key key && Objects.equals(value, key.value);
		}

		@Override
		public int hashCode() {
			return hash;
		}

	}

}
