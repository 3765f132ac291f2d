package io.github.governedpool.internal.config;

import java.time.Duration;

import static com.google.common.base.Preconditions.checkArgument;

/** The settings under {@code governed.bulkheads.<name>}, complete and valid. */
public record BulkheadSettings(String name, int maxConcurrency, Duration maxWait) {

	public static final int MAX_CONCURRENCY = 1_000_000;

	public BulkheadSettings {
		checkArgument(maxConcurrency >= 1 && maxConcurrency <= MAX_CONCURRENCY,
				"Bulkhead '%s': max-concurrency must be from 1 to %s, not %s", name, MAX_CONCURRENCY, maxConcurrency);
	}

	public String title() {
		return "Bulkhead '" + name + "'";
	}

}
