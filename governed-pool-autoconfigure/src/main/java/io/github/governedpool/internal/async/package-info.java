/**
 * Connects Spring's {@code @Async} to the pools: where a bare one goes, which method a
 * task stands for, and whether it failed.
 */
@NullMarked
package io.github.governedpool.internal.async;

import org.jspecify.annotations.NullMarked;
