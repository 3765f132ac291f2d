package io.github.governedpool.internal.config;

import java.time.Duration;
import java.util.Map;

import io.github.governedpool.internal.config.PoolSettings.Growth;
import io.github.governedpool.internal.config.PoolSettings.Policy;
import io.github.governedpool.internal.config.PoolSettings.Threads;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The table of a pool's settings. Each component is a row: its name gives the key, and
 * its annotations give the default, the range and whether it needs a restart. Reading,
 * layering, tuning and IDE metadata all follow from it. To add a setting, add a row here
 * and a component of the same name to {@link PoolSettings}, {@link KindSettings} or
 * {@link AlertThresholds}.
 *
 * @param coreSize Threads kept. By default 8, or max-size if that is smaller.
 * @param maxSize Most tasks running at once. By default the core size.
 * @param queueCapacity Most tasks waiting. Zero hands each task directly to a thread.
 * @param keepAlive How long a thread above the core size may be idle.
 * @param allowCoreThreadTimeout Whether idle core threads end too.
 * @param threadNamePrefix Start of each thread's name. By default the pool's name and a
 * dash.
 * @param growth Whether the queue or the threads above the core size are used first.
 * @param threads Whether threads are reused, each task gets a new one, or, in tests, each
 * task runs on its caller.
 * @param rejection What to do with a task for which there is no place.
 * @param rejectionWait How long the 'wait' policy waits before it aborts.
 * @param rejectionHandler Name of a RejectionHandler bean to use in place of a policy.
 * @param afterCommit Whether a task submitted in a transaction waits until it commits.
 * @param queueTimeout How long a task may wait before it is rejected unrun. Zero is no
 * limit.
 * @param runTimeout How long a task may run before it is interrupted. Zero is no limit.
 * @param isolation Whether to reserve threads and queue room for each kind of task.
 * @param cutOff Whether a kind whose tasks all fail or hang is stopped until it works
 * again. By default only replayable kinds are.
 * @param adopt Whether this pool takes the place of the executor bean of the same name.
 * @param kinds Limits for single kinds of task, by name.
 * @param alerts When to raise alerts about this pool.
 */
public record PoolProperties(
// @formatter:off
		@DefaultValue("8") @Range int coreSize,
		@Range(min = 1, max = 1_000_000) @Nullable Integer maxSize,
		@DefaultValue("1000") @Range(max = PoolSettings.MAX_QUEUE_CAPACITY) int queueCapacity,
		@DefaultValue("60s") Duration keepAlive,
		@DefaultValue("false") boolean allowCoreThreadTimeout,
		@NeedsRestart @Nullable String threadNamePrefix,
		@DefaultValue("queue-first") Growth growth,
		@DefaultValue("pooled") @NeedsRestart Threads threads,
		@DefaultValue("abort") Policy rejection,
		@DefaultValue("1s") Duration rejectionWait,
		@NeedsRestart @NotForDefaultPool @Nullable String rejectionHandler,
		@DefaultValue("false") @NeedsRestart @NotForDefaultPool boolean afterCommit,
		@DefaultValue("0s") @NotForDefaultPool Duration queueTimeout,
		@DefaultValue("0s") @NotForDefaultPool Duration runTimeout,
		@DefaultValue("true") boolean isolation,
		@Nullable Boolean cutOff,
		@DefaultValue("false") @NeedsRestart @NotForDefaultPool boolean adopt,
		@DefaultValue Map<String, KindProperties> kinds,
		@DefaultValue AlertProperties alerts) {
	// @formatter:on

	/**
	 * The limits of one kind of task.
	 *
	 * @param maxConcurrency Most tasks of this kind running at once.
	 * @param runTimeout Used in place of the pool's. Zero is no limit.
	 * @param paused Whether to reject every task of this kind.
	 * @param cutOff Used in place of the pool's.
	 */
	public record KindProperties(
	// @formatter:off
			@Range(min = 1, orNone = true) @Nullable Integer maxConcurrency,
			@NotForDefaultPool @Nullable Duration runTimeout,
			@DefaultValue("false") boolean paused,
			@Nullable Boolean cutOff) {
		// @formatter:on
	}

	/**
	 * When to raise alerts about a pool.
	 *
	 * @param queuePercent How full a growing queue may be.
	 * @param busyFor How long every thread may be busy while tasks wait.
	 * @param stallAfter How long no task may end while tasks wait.
	 * @param slowFactor How many times its normal run time a kind may take.
	 * @param failurePercent How many in a hundred of a kind's tasks may fail.
	 * @param tolerableBacklog How long a peak the queue should absorb, for sizing advice.
	 */
	public record AlertProperties(
	// @formatter:off
			@DefaultValue("80") @Range(min = 1, max = 100) int queuePercent,
			@DefaultValue("30s") @Range(min = 1000, max = 60_000) Duration busyFor,
			@DefaultValue("5s") @Range(min = 1000, max = 60_000) Duration stallAfter,
			@DefaultValue("10") @Range(min = 4) int slowFactor,
			@DefaultValue("10") @Range(min = 1, max = 100) int failurePercent,
			@DefaultValue("5s") Duration tolerableBacklog) {
		// @formatter:on
	}

}
