/**
 * Captures a submitter's context, puts it in place on the thread that runs the task, and
 * leaves that thread as it was found.
 */
@NullMarked
package io.github.governedpool.internal.context;

import org.jspecify.annotations.NullMarked;
