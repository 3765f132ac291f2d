package io.github.governedpool.internal.stats;

/**
 * What an executor's getters tell. Code may ask before each task, so it is cheap to make.
 */
public record PoolSizes(int threads, int largestThreads, int running, int queued) {
}
