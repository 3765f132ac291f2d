package io.github.governedpool.internal.pool;

import java.util.function.BiConsumer;
import java.util.function.Supplier;

import io.github.governedpool.ReplayableTask;
import io.github.governedpool.internal.context.Propagation;

/**
 * What submitting a task needs from the application around the pool.
 *
 * @param propagation captures context
 * @param labels says which {@code @Async} method a callable is
 * @param transactions finds the submitter's transaction
 * @param replay takes over the calls of replayable tasks
 */
public record SubmissionServices(Supplier<Propagation> propagation, CallLabels labels, Transactions transactions,
		BiConsumer<CustodyDesk, ReplayableTask.Call<?>> replay) {
}
