/**
 * Turns snapshots into alerts and delivers them. Nothing here runs on a submitter's or a
 * worker's thread.
 */
@NullMarked
package io.github.governedpool.internal.alert;

import org.jspecify.annotations.NullMarked;
