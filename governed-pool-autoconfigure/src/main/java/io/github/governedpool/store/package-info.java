/**
 * The SPI for keeping replayable tasks. Declare a {@code TaskStore} bean to replace the
 * built-in stores.
 */
@NullMarked
package io.github.governedpool.store;

import org.jspecify.annotations.NullMarked;
