package io.github.governedpool.internal.metrics;

import java.util.function.ToDoubleFunction;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;

/** Registers the meters under {@code governed.pool}. */
final class Meters {

	static final String PREFIX = "governed.pool.";

	private Meters() {
	}

	static <T> Meter counter(MeterRegistry registry, String name, String description, Tags tags, T source,
			ToDoubleFunction<T> value) {
		return FunctionCounter.builder(PREFIX + name, source, value)
			.description(description)
			.tags(tags)
			.register(registry);
	}

	static <T> Meter gauge(MeterRegistry registry, String name, String description, Tags tags, T source,
			ToDoubleFunction<T> value) {
		return Gauge.builder(PREFIX + name, source, value).description(description).tags(tags).register(registry);
	}

}
