/**
 * Races inside the executor, for jcstress.
 */
@NullMarked
package io.github.governedpool.internal.pool;

import org.jspecify.annotations.NullMarked;
