package io.github.governedpool.internal.settings;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

import io.github.governedpool.internal.config.PoolSettings;

/**
 * Remembers how a pool's settings follow from the configuration where code has a say in
 * them too, so that a refresh takes the same steps as start-up did. Thread-safe.
 */
public final class PoolShapes {

	private final Map<String, Function<Settings, PoolSettings>> shapes = new ConcurrentHashMap<>();

	/** Notes a pool's shape, and returns what that makes of the given configuration. */
	public PoolSettings define(String pool, Settings settings, Function<Settings, PoolSettings> shape) {
		shapes.put(PoolSettings.id(pool), shape);
		return shape.apply(settings);
	}

	/** Whether the pool exists even if no key declares it. */
	public boolean isDefined(String pool) {
		return shapes.containsKey(PoolSettings.id(pool));
	}

	/** Returns what a configuration makes of a pool, unless it has no such pool. */
	public Optional<PoolSettings> settingsOf(String pool, Settings settings) {
		return Optional.ofNullable(shapes.get(PoolSettings.id(pool)))
			.map((shape) -> shape.apply(settings))
			.or(() -> settings.pool(pool));
	}

}
