package io.github.governedpool.internal.config;

import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

import io.github.governedpool.internal.text.Formats;
import org.jspecify.annotations.Nullable;

import static com.google.common.base.Preconditions.checkArgument;

/**
 * A pool's settings, complete and valid. The components are those of
 * {@code governed.pools.<name>}. A timeout of zero is none, and kinds are keyed by their
 * ids.
 */
public record PoolSettings(String name, int coreSize, int maxSize, int queueCapacity, Duration keepAlive,
		boolean allowCoreThreadTimeout, String threadNamePrefix, Growth growth, Threads threads, Policy rejection,
		Duration rejectionWait, @Nullable String rejectionHandler, boolean afterCommit, Duration queueTimeout,
		Duration runTimeout, boolean isolation, @Nullable Boolean cutOff, boolean adopt,
		Map<String, KindSettings> kinds, AlertThresholds alerts) implements Limits {

	/** The name of the pool that stands in for Boot's executor. */
	public static final String DEFAULT = "default";

	public static final int MAX_QUEUE_CAPACITY = 10_000_000;

	public PoolSettings {
		checkArgument(maxSize >= 1 && maxSize <= threads.limit(), "Pool '%s': max-size must be from 1 to %s, not %s",
				name, threads.limit(), maxSize);
		checkArgument(coreSize >= 0 && coreSize <= maxSize,
				"Pool '%s': core-size must be from 0 to max-size (%s), not %s", name, maxSize, coreSize);
		checkArgument(queueCapacity >= 0 && queueCapacity <= MAX_QUEUE_CAPACITY,
				"Pool '%s': queue-capacity must be from 0 to %s, not %s", name, MAX_QUEUE_CAPACITY, queueCapacity);
		checkArgument(queueCapacity > 0 || !afterCommit, "Pool '%s': after-commit needs a queue-capacity above 0",
				name);
		checkArgument(!keepAlive.isNegative() && !(keepAlive.isZero() && allowCoreThreadTimeout),
				"Pool '%s': keep-alive must not be negative, nor zero when core threads time out", name);
	}

	/** Starts from the built-in defaults. */
	public static Builder named(String name) {
		return new Builder(name, new HashMap<>()).set("max-size", SettingDescriptor.of("core-size").defaultValue())
			.threadNamePrefix(name + "-");
	}

	/**
	 * Returns what is left of a name when case, dashes and underscores are ignored. Names
	 * with the same id are one name.
	 */
	public static String id(String name) {
		return name.replace("-", "").replace("_", "").toLowerCase(Locale.ROOT);
	}

	public boolean isDefault() {
		return name.equals(DEFAULT);
	}

	/**
	 * Whether a waiting submitter gives up only if no task ends for
	 * {@code rejection-wait}.
	 */
	public boolean waitsWhileTasksEnd() {
		return isDefault();
	}

	@Override
	public KindSettings kind(String kind) {
		return kinds.isEmpty() ? KindSettings.NONE : kinds.getOrDefault(KindSettings.id(kind), KindSettings.NONE);
	}

	public boolean hasTimeouts() {
		return !queueTimeout.isZero() || !runTimeout.isZero()
				|| kinds.values().stream().anyMatch((kind) -> kind.runTimeout() != null);
	}

	/**
	 * Returns what these settings ask for on rejection. Circumstances may call for
	 * something else.
	 */
	@Override
	public RejectionAction action() {
		return (rejectionHandler != null) ? RejectionAction.HANDLER : rejection.action;
	}

	/**
	 * Returns the maximum for a new core size, where it only stands for the core size.
	 * One that is already above that is never lowered.
	 */
	public int maxSizeFollowing(int core) {
		return Math.max(core, (maxSize <= Math.max(1, coreSize)) ? 1 : maxSize);
	}

	/**
	 * Whether it is the default pool on virtual threads, and no task need queue behind a
	 * few long ones.
	 */
	public boolean standsInForVirtualExecutor() {
		return isDefault() && threads == Threads.VIRTUAL && (maxSize >= 100 || queueCapacity == 0);
	}

	public Builder toBuilder() {
		return new Builder(name, SettingValues.of(this));
	}

	@Override
	public int eagerSize() {
		return queuesBeforeGrowing() ? Math.max(1, coreSize) : maxSize;
	}

	@Override
	public boolean queuesBeforeGrowing() {
		return growth == Growth.QUEUE_FIRST && threads == Threads.POOLED;
	}

	/** Describes the sizes, and what happens on rejection. */
	public String describe() {
		String sizes = switch (threads) {
			case POOLED ->
				"core " + coreSize + ", max " + maxSize + (growth == Growth.THREADS_FIRST ? " (threads first)" : "");
			case FRESH -> "max " + maxSize + " (a fresh thread per task)";
			case VIRTUAL -> "max " + maxSize + " (virtual threads)";
			case CALLER -> "tasks run on their submitters (threads: caller, for tests)";
		};
		String whenFull = switch (rejection) {
			case ABORT -> "abort (throws TaskRejectedException)";
			case CALLER_RUNS -> "caller-runs (the submitting thread runs the task)";
			case WAIT -> "wait (up to " + Formats.millis(rejectionWait) + ", then abort)";
			case DISCARD -> "discard (drops the new task)";
			case DISCARD_OLDEST -> "discard-oldest (drops the task that has waited longest)";
		};
		return sizes + ", queue " + queueCapacity + "; on rejection: "
				+ (rejectionHandler != null ? "handler '" + rejectionHandler + "'" : whenFull);
	}

	/** The order in which a pool uses its queue and its threads above the core size. */
	public enum Growth {

		/** The JDK's order: core threads, the queue, then threads up to the maximum. */
		QUEUE_FIRST,

		/** Threads up to the maximum, then the queue. */
		THREADS_FIRST

	}

	/** Where a task's thread comes from. */
	public enum Threads {

		/** Threads are reused. */
		POOLED,

		/** Each task gets a new platform thread. */
		FRESH,

		/** Each task gets a new virtual thread. Needs Java 21. */
		VIRTUAL,

		/**
		 * For tests: each task runs on its submitter. One that cannot start at once gets
		 * a new platform thread.
		 */
		CALLER;

		/** Returns the largest {@code max-size} that is still a bound in practice. */
		public int limit() {
			return (this == VIRTUAL || this == CALLER) ? 1_000_000 : 10_000;
		}

	}

	/** What a pool does with a task that it has no place for. */
	public enum Policy {

		/** Throw {@code TaskRejectedException}. */
		ABORT(RejectionAction.ABORT),

		/** Run the task on the submitting thread. */
		CALLER_RUNS(RejectionAction.CALLER_RUNS),

		/** Wait for a place for {@code rejection-wait}, then abort. */
		WAIT(RejectionAction.WAIT),

		/** Drop the new task. */
		DISCARD(RejectionAction.DISCARD),

		/** Drop the task that has waited longest. */
		DISCARD_OLDEST(RejectionAction.DISCARD_OLDEST);

		private final RejectionAction action;

		Policy(RejectionAction action) {
			this.action = action;
		}

		public boolean drops() {
			return this == DISCARD || this == DISCARD_OLDEST;
		}

	}

	/**
	 * A changeable copy. Nothing is checked until {@link #build()}, so changes may come
	 * in any order. {@link #set} reaches every setting; the other methods are shorthand.
	 */
	public static final class Builder {

		private final Map<String, @Nullable Object> values;

		private Builder(String name, Map<String, @Nullable Object> values) {
			this.values = values;
			values.put("name", name);
		}

		/** Sets the value for a key below the pool. A kind is named by its id. */
		public Builder set(String key, @Nullable Object value) {
			checkArgument(SettingDescriptor.of(key).defaultValue() == null || value != null, "%s needs a value", key);
			values.put(key, value);
			return this;
		}

		public Builder coreSize(int value) {
			return set("core-size", value);
		}

		public Builder maxSize(int value) {
			return set("max-size", value);
		}

		public Builder queueCapacity(int value) {
			return set("queue-capacity", value);
		}

		public Builder keepAlive(Duration value) {
			return set("keep-alive", value);
		}

		public Builder allowCoreThreadTimeout(boolean value) {
			return set("allow-core-thread-timeout", value);
		}

		public Builder threadNamePrefix(String value) {
			return set("thread-name-prefix", value);
		}

		public Builder growth(Growth value) {
			return set("growth", value);
		}

		public Builder threads(Threads value) {
			return set("threads", value);
		}

		public Builder rejection(Policy value) {
			return set("rejection", value);
		}

		public Builder rejectionWait(Duration value) {
			return set("rejection-wait", value);
		}

		public Builder rejectionHandler(@Nullable String value) {
			return set("rejection-handler", value);
		}

		public Builder afterCommit(boolean value) {
			return set("after-commit", value);
		}

		public Builder queueTimeout(Duration value) {
			return set("queue-timeout", value);
		}

		public Builder runTimeout(Duration value) {
			return set("run-timeout", value);
		}

		public Builder isolation(boolean value) {
			return set("isolation", value);
		}

		public Builder kind(String kind, KindSettings value) {
			SettingValues.collect(value, "kinds." + KindSettings.id(kind) + ".", values);
			return this;
		}

		public Builder alerts(AlertThresholds value) {
			SettingValues.collect(value, "alerts.", values);
			return this;
		}

		public PoolSettings build() {
			return SettingValues.create(PoolSettings.class, "", values);
		}

	}

}
