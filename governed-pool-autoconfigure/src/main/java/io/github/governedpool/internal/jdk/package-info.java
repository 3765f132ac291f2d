/**
 * The one place that reaches the JDK's private members, or works around its ways.
 */
@NullMarked
package io.github.governedpool.internal.jdk;

import org.jspecify.annotations.NullMarked;
