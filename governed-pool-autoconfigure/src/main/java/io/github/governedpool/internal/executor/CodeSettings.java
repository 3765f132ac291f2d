package io.github.governedpool.internal.executor;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

import io.github.governedpool.internal.config.PoolSettings;
import io.github.governedpool.internal.config.SettingValues;
import org.jspecify.annotations.Nullable;

import org.springframework.core.task.TaskDecorator;

/**
 * What code has asked of an executor through Spring's setters, as far as a pool has no
 * setting for it. Whoever sets the pool up reads this afterwards.
 */
public final class CodeSettings {

	volatile Duration awaitTermination = Duration.ZERO;

	volatile @Nullable TaskDecorator decorator;

	/** Whether the maximum size was made up, to stand for the core size. */
	volatile boolean maximumFollowsCore;

	private final Set<String> keys = ConcurrentHashMap.newKeySet();

	private volatile @Nullable Shape shape;

	private volatile @Nullable Map<String, Object> customized;

	/** Notes that code has given a setting a value, perhaps the one that it had. */
	public void noteSet(String key) {
		keys.add(key);
	}

	/**
	 * Notes what code has set in making one pool of another, and returns that. A size
	 * that only moved to suit the other one is left out.
	 */
	public Map<String, Object> noteCustomized(PoolSettings before, PoolSettings after) {
		Map<String, @Nullable Object> earlier = SettingValues.of(before);
		Map<String, Object> values = new HashMap<>();
		SettingValues.of(after).forEach((key, value) -> {
			if (value != null && (keys.contains(key) || (!key.endsWith("-size") && !value.equals(earlier.get(key))))) {
				values.put(key, value);
			}
		});
		customized = values;
		return values;
	}

	/** Returns what a refresh must put over the configured settings, by key. */
	public Optional<Map<String, Object>> customized() {
		return Optional.ofNullable(customized);
	}

	/** For a pool that takes all of its settings from code, except for its own keys. */
	public void setShape(PoolSettings settings, boolean hasOneSize) {
		shape = new Shape(settings, hasOneSize);
	}

	public Optional<Shape> shape() {
		return Optional.ofNullable(shape);
	}

	/** For an executor with no bound on its queue, which never outgrows its core size. */
	public void letMaximumFollowCore() {
		maximumFollowsCore = true;
	}

	public boolean maximumFollowsCore() {
		return maximumFollowsCore;
	}

	public void setAwaitTermination(Duration wait) {
		awaitTermination = wait;
	}

	public Duration awaitTermination() {
		return awaitTermination;
	}

	public @Nullable TaskDecorator decorator() {
		return decorator;
	}

	/**
	 * What code alone makes of a pool.
	 *
	 * @param hasOneSize whether its maximum only stands for its core size
	 */
	public record Shape(PoolSettings settings, boolean hasOneSize) {
	}

}
