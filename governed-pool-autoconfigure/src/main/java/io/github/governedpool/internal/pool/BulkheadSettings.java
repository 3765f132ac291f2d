package io.github.governedpool.internal.pool;

import java.time.Duration;

import static com.google.common.base.Preconditions.checkArgument;

/** The settings under {@code governed.bulkheads.<name>}, complete and valid. */
public record BulkheadSettings(String name, int maxConcurrency, Duration maxWait) {

	public BulkheadSettings {
		checkArgument(maxConcurrency >= 1 && maxConcurrency <= SemaphoreBulkhead.MAX_CONCURRENCY,
				"Bulkhead '%s': max-concurrency must be from 1 to %s, not %s", name, SemaphoreBulkhead.MAX_CONCURRENCY,
				maxConcurrency);
	}

}
