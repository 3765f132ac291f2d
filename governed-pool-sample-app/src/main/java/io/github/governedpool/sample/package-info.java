/**
 * An order service whose work runs on governed pools.
 */
@NullMarked
package io.github.governedpool.sample;

import org.jspecify.annotations.NullMarked;
