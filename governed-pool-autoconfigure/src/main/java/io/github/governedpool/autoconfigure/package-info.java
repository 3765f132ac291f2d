/**
 * Makes the beans. Nothing else in the library uses this package.
 */
@NullMarked
package io.github.governedpool.autoconfigure;

import org.jspecify.annotations.NullMarked;
