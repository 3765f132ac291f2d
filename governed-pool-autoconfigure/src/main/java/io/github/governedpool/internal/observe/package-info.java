/**
 * Shows the pools' figures as meters, an endpoint, health details and a log line.
 * Everything here reads; nothing is called on a task's path.
 */
@NullMarked
package io.github.governedpool.internal.observe;

import org.jspecify.annotations.NullMarked;
