package io.github.governedpool.internal.pool;

import java.util.UUID;
import java.util.concurrent.Callable;

import io.github.governedpool.GovernedTask;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link GovernedTask} asks for. Most tasks share {@link #NONE}, which keeps them
 * small.
 *
 * @param key tasks with equal keys run one at a time and in order
 * @param fallback a {@link Runnable} or a {@link Callable}, as the task's work is
 */
public record TaskOptions(int priority, @Nullable Key key, @Nullable Object fallback) {

	public static final TaskOptions NONE = new TaskOptions(0, null, null);

	boolean isNone() {
		return priority == 0 && key == null && fallback == null;
	}

	/**
	 * Quicker than {@link #key()}, which the JIT will not inline until some task has had
	 * a key and so loaded {@link Key}.
	 */
	boolean hasKey() {
		return key != null;
	}

	public static TaskOptions of(GovernedTask.@Nullable Parts<?> parts) {
		if (parts == null || (parts.key() == null && parts.priority() == 0 && parts.fallback() == null)) {
			return NONE;
		}
		Object key = parts.key();
		return new TaskOptions(parts.priority(), (key != null) ? new Key(key) : null, parts.fallback());
	}

	/** One task's ordering key. Its hash is taken once, so a key may change later. */
	public static final class Key {

		final Object value;

		final int hash;

		/** The line that the task joined. */
		OrderingKeys.@Nullable Line line;

		Key(Object value) {
			this.value = value;
			this.hash = value.hashCode();
		}

		/** Whether comparing it runs none of the user's code, which might throw. */
		boolean isSimple() {
			return value instanceof String || value instanceof Long || value instanceof Integer || value instanceof UUID
					|| value instanceof Enum;
		}

	}

}
