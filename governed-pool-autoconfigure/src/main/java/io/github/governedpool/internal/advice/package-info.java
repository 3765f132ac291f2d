/**
 * Explains a pool: its recent history, what its threads are doing, and how large it
 * should be. It only reads, and never on a task's path.
 */
@NullMarked
package io.github.governedpool.internal.advice;

import org.jspecify.annotations.NullMarked;
