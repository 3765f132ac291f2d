package io.github.governedpool.internal.settings;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import io.github.governedpool.internal.config.PoolSettings;
import io.github.governedpool.internal.config.PoolSettings.Policy;
import io.github.governedpool.internal.config.PoolSettings.Threads;
import io.github.governedpool.internal.config.SettingDescriptor;
import io.github.governedpool.internal.settings.PoolSettingsResolver.Layer;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/**
 * What is special about the settings of the pool named {@code default}, which stands in
 * for Boot's executor and must take whatever that took.
 */
public final class DefaultPool {

	private static final String BOOT = "spring.task.execution";

	/** Stands in where Boot would set no limit on its queue, or on virtual threads. */
	public static final int MANY_TASKS = 100_000;

	/** Stands in where Boot would set no limit on platform threads. */
	public static final int MANY_THREADS = 1000;

	/** How long a submitter waits for a place while no task ends. */
	public static final Duration PATIENCE = Duration.ofSeconds(10);

	private static final Duration SPRINGS_PHASE = Duration.ofSeconds(30);

	private static final Duration FOR_EVER = Duration.ofDays(3650);

	private final Binder boot;

	private final List<Layer> own;

	/** Every place that gives it settings, most specific first. */
	private final List<Layer> given;

	private final boolean inPlaceOfThreadPerCall;

	/** Read once, since a refresh changes the environment under the old settings too. */
	private final boolean bootIsVirtual;

	private final boolean bootsQueueIsBounded;

	DefaultPool(Environment environment, List<Layer> own, Layer defaults, boolean inPlaceOfThreadPerCall) {
		this.boot = Binder.get(environment);
		this.own = own;
		this.inPlaceOfThreadPerCall = inPlaceOfThreadPerCall;
		this.bootIsVirtual = boot.bind("spring.threads.virtual.enabled", Boolean.class).orElse(false)
				&& Runtime.version().feature() >= 21;
		this.bootsQueueIsBounded = !bootIsVirtual && bootsQueue().isPresent();
		this.given = new ArrayList<>(own);
		given.add(bootIsVirtual ? fromBootsVirtual(defaults) : fromBootsPool());
		given.add(inheritable(defaults));
	}

	/**
	 * As Boot's do, its idle threads end, so that they do not keep a finished program
	 * alive.
	 */
	static PoolSettings builtIn() {
		return PoolSettings.named(PoolSettings.DEFAULT).allowCoreThreadTimeout(true).queueCapacity(MANY_TASKS).build();
	}

	/** Returns the given layers, and below them what they imply. */
	List<Layer> layers() {
		Map<String, Object> implied = new HashMap<>();
		if (!isGiven("queue-capacity") && !isGiven("rejection")) {
			implied.putAll(Map.of("rejection", Policy.WAIT, "rejection-wait", PATIENCE));
		}
		if (bootsQueueIsBounded && !inPlaceOfThreadPerCall && !isGiven("max-size")) {
			implied.putAll(noMaximum(MANY_THREADS));
		}
		if (inPlaceOfThreadPerCall
				&& Stream.of("core-size", "max-size", "queue-capacity", "growth", "threads").noneMatch(this::isGiven)) {
			// Calls that had a thread each may wait for each other.
			implied.putAll(Map.of("max-size", MANY_THREADS, "growth", PoolSettings.Growth.THREADS_FIRST));
		}
		if (inPlaceOfThreadPerCall) {
			// Their threads did not keep a finished program alive.
			implied.put("keep-alive", Duration.ofSeconds(1));
		}
		List<Layer> layers = new ArrayList<>(given);
		layers.add(new Layer(BOOT + ".pool", implied));
		return layers;
	}

	/**
	 * Boot's executor meets a full queue with more threads, without limit. So a queue
	 * that the user bounded must not start rejecting at the core size. Nor may isolation
	 * grow the pool sooner, toward a maximum that nobody chose.
	 */
	private static Map<String, Object> noMaximum(int threads) {
		return Map.of("max-size", threads, "isolation", false);
	}

	private boolean isGiven(String key) {
		return given.stream().anyMatch((layer) -> layer.values().containsKey(key));
	}

	/** Whether Boot's executor would make a virtual thread for each task. */
	public boolean isBootVirtual() {
		return bootIsVirtual;
	}

	/** Returns -1 for none. */
	public int bootConcurrencyLimit() {
		return finite("simple.concurrency-limit", 1, Threads.VIRTUAL.limit()).orElse(-1);
	}

	public boolean bootRejectsAtItsLimit() {
		return isOn("simple.reject-tasks-when-limit-reached");
	}

	private Layer fromBootsVirtual(Layer defaults) {
		Map<String, Object> values = withPrefix();
		values.put("threads", (defaults.values().get("threads") == Threads.CALLER) ? Threads.CALLER : Threads.VIRTUAL);
		values.putAll(concurrencyLimit(bootConcurrencyLimit(), bootRejectsAtItsLimit()));
		if (own.stream()
			.anyMatch((layer) -> layer.values().getOrDefault("threads", Threads.VIRTUAL) != Threads.VIRTUAL)) {
			values.computeIfPresent("max-size", (key, size) -> Math.min((Integer) size, MANY_THREADS));
		}
		return new Layer(BOOT + ".simple", values);
	}

	/**
	 * At its limit, Boot's executor has no queue: it rejects, or blocks the caller for as
	 * long as it takes.
	 */
	public static Map<String, Object> concurrencyLimit(int limit, boolean rejects) {
		if (limit < 1) {
			return Map.of("max-size", MANY_TASKS);
		}
		return Map.of("max-size", Math.min(limit, Threads.VIRTUAL.limit()), "queue-capacity", 0, "isolation", false,
				"rejection", rejects ? Policy.ABORT : Policy.WAIT, "rejection-wait", FOR_EVER);
	}

	/** Returns the finite values that the user gave Boot's pool. */
	private Layer fromBootsPool() {
		Map<String, Object> values = withPrefix();
		if (inPlaceOfThreadPerCall) {
			// Spring ignored these sizes.
			return new Layer(BOOT + ".pool", values);
		}
		Integer core = finite("pool.core-size", 0, Threads.POOLED.limit()).orElse(null);
		putIfSet(values, "core-size", core);
		// Boot's executor runs one thread when its core size is zero.
		putIfSet(values, "max-size",
				finite("pool.max-size", 1, Threads.POOLED.limit()).orElse((core != null && core == 0) ? 1 : null));
		putIfSet(values, "queue-capacity", bootsQueue().orElse(null));
		putIfSet(values, "keep-alive", bootsValue("pool.keep-alive", Duration.class));
		putIfSet(values, "allow-core-thread-timeout", bootsValue("pool.allow-core-thread-timeout", Boolean.class));
		return new Layer(BOOT + ".pool", values);
	}

	private Map<String, Object> withPrefix() {
		Map<String, Object> values = new HashMap<>();
		putIfSet(values, "thread-name-prefix", bootsValue("thread-name-prefix", String.class));
		return values;
	}

	private static void putIfSet(Map<String, Object> values, String key, @Nullable Object value) {
		if (value != null) {
			values.put(key, value);
		}
	}

	/**
	 * This pool also serves web requests, which would hang if their tasks were dropped or
	 * cut short.
	 */
	private static Layer inheritable(Layer defaults) {
		Map<String, Object> values = new LinkedHashMap<>(defaults.values());
		values.entrySet()
			.removeIf((setting) -> !SettingDescriptor.of(setting.getKey()).forDefaultPool()
					|| (setting.getValue() instanceof Policy policy && policy.drops()));
		return new Layer(defaults.prefix(), values);
	}

	/** Returns the pool with what follows from the settings that code has given it. */
	private PoolSettings withImplied(PoolSettings pool, Set<String> setByCode) {
		Map<String, Object> implied = new HashMap<>();
		if (staysAtCoreSize(setByCode)) {
			implied.put("max-size", Math.max(1, pool.coreSize()));
		}
		else if (setByCode.contains("queue-capacity")) {
			implied.put("rejection", Policy.ABORT);
			if (!setByCode.contains("max-size") && !isGiven("max-size")) {
				implied.putAll(noMaximum(Math.max(MANY_THREADS, pool.maxSize())));
			}
		}
		implied.keySet().removeIf((key) -> setByCode.contains(key) || isGiven(key));
		PoolSettings.Builder changed = pool.toBuilder();
		implied.forEach(changed::set);
		return changed.build();
	}

	/**
	 * Whether Spring would have found no executor, and started a thread for each call.
	 */
	public boolean isInPlaceOfThreadPerCall() {
		return inPlaceOfThreadPerCall;
	}

	/** With no bound on its queue, Boot's executor never grows past its core size. */
	public boolean staysAtCoreSize(Set<String> setByCode) {
		return !bootIsVirtual && !bootsQueueIsBounded && !isGiven("max-size") && !setByCode.contains("max-size")
				&& !setByCode.contains("queue-capacity");
	}

	/** A negative capacity means no queue, as zero does. */
	private Optional<Integer> bootsQueue() {
		return finite("pool.queue-capacity", Integer.MIN_VALUE, PoolSettings.MAX_QUEUE_CAPACITY)
			.map((capacity) -> Math.max(0, capacity));
	}

	/** Returns the keys under {@code governed.pools.default}. */
	public Map<String, Object> ownValues() {
		Map<String, Object> values = new HashMap<>();
		own.forEach((layer) -> values.putAll(layer.values()));
		return values;
	}

	/**
	 * Returns the configured pool with what code has set, and its own keys over that.
	 * @param outranked own keys that yield to code for as long as they keep these values
	 */
	public PoolSettings customized(PoolSettings configured, Map<String, Object> fromCode,
			Map<String, Object> outranked) {
		Map<String, Object> overCode = ownValues();
		overCode.entrySet().removeAll(outranked.entrySet());
		return withImplied(overlay(overlay(configured, fromCode).build(), overCode).build(), fromCode.keySet());
	}

	/**
	 * A size that is given moves the other one if need be, and a policy replaces a
	 * handler.
	 */
	public static PoolSettings.Builder overlay(PoolSettings pool, Map<String, Object> values) {
		PoolSettings.Builder changed = pool.toBuilder();
		int core = (Integer) values.getOrDefault("core-size", pool.coreSize());
		int max = (Integer) values.getOrDefault("max-size", Math.max(core, pool.maxSize()));
		if (values.containsKey("rejection")) {
			changed.rejectionHandler(null);
		}
		values.forEach(changed::set);
		return changed.coreSize(Math.min(core, max)).maxSize(max);
	}

	/** Whether Boot's executor would be left running until its bean is destroyed. */
	public boolean bootShutsDownLate() {
		return isOn("shutdown.await-termination") || isOn("pool.shutdown.accept-tasks-after-context-close");
	}

	public boolean bootCancelsOnClose() {
		return isOn("simple.cancel-remaining-tasks-on-close");
	}

	/** Returns how long the user told Boot's executor to wait at shutdown. */
	public Duration awaitedByBoot() {
		return boot.bind(BOOT + ".shutdown.await-termination-period", Duration.class).orElse(Duration.ZERO);
	}

	/** Returns how long Spring lets its executors run their tasks as it closes. */
	public Duration awaitedBySpring() {
		return boot.bind("spring.lifecycle.timeout-per-shutdown-phase", Duration.class).orElse(SPRINGS_PHASE);
	}

	private boolean isOn(String name) {
		return boot.bind(BOOT + "." + name, Boolean.class).orElse(false);
	}

	private Optional<Integer> finite(String name, int min, int max) {
		Integer value = bootsValue(name, Integer.class);
		return (value != null && value >= min && value < Integer.MAX_VALUE) ? Optional.of(Math.min(value, max))
				: Optional.empty();
	}

	private <T> @Nullable T bootsValue(String name, Class<T> type) {
		return boot.bind(BOOT + "." + name, type).orElse(null);
	}

}
