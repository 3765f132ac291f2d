package io.github.governedpool.internal.executor;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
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

	private static final Set<String> SIZES = Set.of("core-size", "max-size");

	volatile Duration awaitTermination = Duration.ZERO;

	volatile @Nullable TaskDecorator decorator;

	/** Whether the maximum size was made up, to stand for the core size. */
	volatile boolean maximumFollowsCore;

	private final Set<String> keys = ConcurrentHashMap.newKeySet();

	/** Notes that code has given a setting a value, perhaps the one that it had. */
	public void noteSet(String key) {
		keys.add(key);
	}

	/**
	 * Returns what code has set in making one pool of another. A size that only moved to
	 * suit the other one is left out.
	 */
	public Map<String, Object> valuesSet(PoolSettings before, PoolSettings after) {
		Map<String, @Nullable Object> earlier = SettingValues.of(before);
		Map<String, Object> values = new HashMap<>();
		SettingValues.of(after).forEach((key, value) -> {
			if (value != null && (keys.contains(key) || (!SIZES.contains(key) && !value.equals(earlier.get(key))))) {
				values.put(key, value);
			}
		});
		return values;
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

}
