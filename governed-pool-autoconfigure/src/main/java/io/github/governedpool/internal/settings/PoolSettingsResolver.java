package io.github.governedpool.internal.settings;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

import io.github.governedpool.internal.config.PoolSettings;
import io.github.governedpool.internal.config.PoolSettings.Policy;
import io.github.governedpool.internal.config.PoolSettings.Threads;
import org.jspecify.annotations.Nullable;

import static java.util.Objects.requireNonNull;

/**
 * The places from which one pool takes its settings, most specific first. Merges them and
 * checks the pairs.
 */
final class PoolSettingsResolver {

	private final List<Layer> layers;

	private final Function<String, @Nullable String> origins;

	private final List<Problem> problems;

	PoolSettingsResolver(List<Layer> layers, Function<String, @Nullable String> origins, List<Problem> problems) {
		this.layers = layers;
		this.origins = origins;
		this.problems = problems;
	}

	/**
	 * Returns the settings. Where it reports a problem, it goes on with the built-in
	 * value.
	 */
	PoolSettings resolve(PoolSettings builtIn) {
		PoolSettings.Builder settings = builtIn.toBuilder();
		for (int depth = layers.size() - 1; depth >= 0; depth--) {
			layers.get(depth).values().forEach(settings::set);
		}
		sizes(settings, builtIn);
		keepAlive(settings, builtIn);
		rejection(settings);
		afterCommit(settings);
		return settings.build();
	}

	private void sizes(PoolSettings.Builder settings, PoolSettings builtIn) {
		Threads threads = threads();
		Found<Integer> core = find("core-size", Integer.class);
		Found<Integer> max = find("max-size", Integer.class);
		Found<Integer> limit = (max != null) ? max : core;
		int maxSize = (limit != null) ? limit.value() : builtIn.maxSize();
		settings.threads(builtIn.threads()).maxSize(builtIn.maxSize()).coreSize(builtIn.coreSize());
		if (maxSize == 0) {
			report(requireNonNull(limit), "With no max-size, a core-size of 0 would allow no task to run",
					"Set max-size as well");
		}
		else if (maxSize > threads.limit()) {
			report(requireNonNull(limit), maxSize + " platform threads are more than a pool may have",
					"Use at most " + threads.limit() + ", or set threads: virtual");
		}
		else if (core != null && max != null && core.value() > maxSize && core.depth() <= max.depth()) {
			report(core, core.value() + " is more than " + max.key() + ", which is " + maxSize,
					"Lower core-size, or raise this pool's max-size");
		}
		else {
			settings.threads(threads)
				.maxSize(maxSize)
				.coreSize(Math.min(maxSize, (core != null) ? core.value() : builtIn.coreSize()));
		}
	}

	private Threads threads() {
		Found<Threads> threads = find("threads", Threads.class);
		if (threads != null && threads.value() == Threads.VIRTUAL && Runtime.version().feature() < 21) {
			report(threads, "Virtual threads need Java 21 or later, and this is Java " + Runtime.version().feature(),
					"Use pooled or fresh, or run on a newer Java");
		}
		return (threads != null) ? threads.value() : Threads.POOLED;
	}

	private void keepAlive(PoolSettings.Builder settings, PoolSettings builtIn) {
		Found<Duration> keepAlive = find("keep-alive", Duration.class);
		if (keepAlive != null && keepAlive.value().isZero()) {
			if (is("allow-core-thread-timeout", Boolean.class, true)) {
				report(keepAlive, "It cannot be zero when core threads time out",
						"Give a longer duration, or set allow-core-thread-timeout: false");
				settings.keepAlive(builtIn.keepAlive());
			}
			else {
				settings.allowCoreThreadTimeout(false);
			}
		}
	}

	/**
	 * A handler replaces a policy, but a pool's own policy replaces the handler in the
	 * defaults.
	 */
	private void rejection(PoolSettings.Builder settings) {
		Found<Policy> policy = find("rejection", Policy.class);
		Found<String> handler = find("rejection-handler", String.class);
		if (policy != null && handler != null && policy.depth() < handler.depth()) {
			settings.rejectionHandler(null);
		}
	}

	private void afterCommit(PoolSettings.Builder settings) {
		Found<Boolean> afterCommit = find("after-commit", Boolean.class);
		if (afterCommit != null && afterCommit.value() && is("queue-capacity", Integer.class, 0)) {
			report(afterCommit, "Tasks wait for their commit in the queue, and this pool has none",
					"Set queue-capacity above 0");
			settings.afterCommit(false);
		}
	}

	private <T> boolean is(String key, Class<T> type, T value) {
		Found<T> found = find(key, type);
		return found != null && found.value().equals(value);
	}

	private <T> @Nullable Found<T> find(String key, Class<T> type) {
		for (int depth = 0; depth < layers.size(); depth++) {
			Object value = layers.get(depth).values().get(key);
			if (value != null) {
				return new Found<>(type.cast(value), layers.get(depth).prefix() + "." + key, depth);
			}
		}
		return null;
	}

	private void report(Found<?> setting, String fault, String fix) {
		problems.add(new Problem(setting.key(), origins.apply(setting.key()), fault, fix));
	}

	/** The values that one place gives, by key below the pool. */
	record Layer(String prefix, Map<String, Object> values) {
	}

	private record Found<T>(T value, String key, int depth) {
	}

}
