package io.github.governedpool.autoconfigure.settings;

import java.time.Duration;

import io.github.governedpool.internal.pool.PoolSettings;
import io.github.governedpool.internal.pool.PoolSettings.Growth;
import io.github.governedpool.internal.pool.PoolSettings.Policy;
import io.github.governedpool.internal.pool.PoolSettings.Threads;
import org.jspecify.annotations.Nullable;

/**
 * One pool's settings, or the defaults for all, as written: null is "not set".
 *
 * @param coreSize Threads kept. By default 8, or max-size if that is smaller.
 * @param maxSize Most tasks running at once. By default the core size.
 * @param queueCapacity Most tasks waiting. Zero hands each task directly to a thread.
 * @param keepAlive How long a thread above the core size may be idle.
 * @param allowCoreThreadTimeout Whether idle core threads end too.
 * @param threadNamePrefix Start of each thread's name. By default the pool's name and a
 * dash.
 * @param growth Whether the queue or the threads above the core size are used first.
 * @param threads Whether threads are reused, or each task gets a new one.
 * @param rejection What to do with a task for which there is no place.
 * @param rejectionWait How long the 'wait' policy waits before it aborts.
 * @param rejectionHandler Name of a RejectionHandler bean to use in place of a policy.
 * @param afterCommit Whether a task submitted in a transaction waits until it commits.
 */
public record PoolProperties(@Range @Nullable Integer coreSize, @Range(min = 1) @Nullable Integer maxSize,
		@Range(max = PoolSettings.MAX_QUEUE_CAPACITY) @Nullable Integer queueCapacity, @Nullable Duration keepAlive,
		@Nullable Boolean allowCoreThreadTimeout, @Nullable String threadNamePrefix, @Nullable Growth growth,
		@Nullable Threads threads, @Nullable Policy rejection, @Nullable Duration rejectionWait,
		@Nullable String rejectionHandler, @Nullable Boolean afterCommit) {
}
