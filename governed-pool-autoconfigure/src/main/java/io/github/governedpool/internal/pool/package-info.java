/**
 * The executor. A task flows one way: {@code GovernedExecutor} captures it in a
 * {@code Task}, {@code Pool} admits or rejects it, {@code Scheduler} gives it a place, a
 * {@code Worker} runs it, and its {@code Kind} counts how it ended. Start reading at
 * {@code PoolState}.
 */
@NullMarked
package io.github.governedpool.internal.pool;

import org.jspecify.annotations.NullMarked;
