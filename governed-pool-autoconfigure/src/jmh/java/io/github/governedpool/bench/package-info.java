/**
 * Benchmarks. {@code docs/performance.md} says how to run them.
 */
@NullMarked
package io.github.governedpool.bench;

import org.jspecify.annotations.NullMarked;
