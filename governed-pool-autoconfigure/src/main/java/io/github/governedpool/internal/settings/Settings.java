package io.github.governedpool.internal.settings;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import com.google.common.collect.Sets;
import io.github.governedpool.internal.config.BulkheadSettings;
import io.github.governedpool.internal.config.ChannelSettings;
import io.github.governedpool.internal.config.PoolSettings;
import io.github.governedpool.internal.settings.PoolSettingsResolver.Layer;

import org.springframework.core.env.ConfigurableEnvironment;

import static java.util.Objects.requireNonNullElse;

/**
 * The application's settings, merged and checked. Use them only if there are no
 * {@link #problems()}.
 */
public final class Settings {

	public static final String DEFAULT_POOL = "default";

	private static final Duration SHUTDOWN_TIMEOUT = Duration.ofSeconds(20);

	private static final Pattern NAME = Pattern.compile("\\p{L}[\\p{L}\\p{M}\\p{N}_-]{0,63}");

	private final List<Problem> problems = new ArrayList<>();

	private final SettingsReader reader;

	private final GovernedProperties properties;

	private final SortedMap<String, PoolSettings> pools = new TreeMap<>();

	private final List<BulkheadSettings> bulkheads = new ArrayList<>();

	private final List<ChannelSettings> channels = new ArrayList<>();

	private final boolean defaultPoolDeclared;

	private final DefaultPool defaultPool;

	private final Duration shutdownTimeout;

	public Settings(ConfigurableEnvironment environment) {
		this(environment, false);
	}

	/**
	 * Reads the settings.
	 * @param threadPerCall whether Spring would find no executor for {@code @Async}
	 */
	public Settings(ConfigurableEnvironment environment, boolean threadPerCall) {
		reader = new SettingsReader(RawSetting.in(environment), problems);
		properties = reader.bind();
		Layer defaults = new Layer("governed.defaults", reader.valuesUnder("defaults"));
		List<Layer> ofDefaultPool = new ArrayList<>();
		List<String> declared = reader.namesUnder("pools");
		for (String name : declared) {
			if (isDefault(name)) {
				ofDefaultPool.addAll(ownLayer(name));
			}
			else if (isUsable("governed.pools", name)) {
				List<Layer> own = ownLayer(name);
				boolean adopted = Boolean.TRUE.equals(own.get(0).values().get("adopt"));
				resolve(PoolSettings.named(name).build(), own, adopted ? List.of() : List.of(defaults));
			}
		}
		defaultPool = new DefaultPool(environment, ofDefaultPool, defaults, threadPerCall);
		resolve(DefaultPool.builtIn(), defaultPool.layers(), List.of());
		for (String name : reader.namesUnder("bulkheads")) {
			if (isUsable("governed.bulkheads", name)) {
				addBulkhead(name);
			}
		}
		for (String name : reader.namesUnder("alerts.channels")) {
			Channels.resolve(name, properties.alerts().channels().get(name), this, problems).ifPresent(channels::add);
		}

		defaultPoolDeclared = !ofDefaultPool.isEmpty();
		shutdownTimeout = requireNonNullElse(properties.shutdownTimeout(),
				Collections.max(List.of(SHUTDOWN_TIMEOUT, defaultPool.awaitedByBoot())));
	}

	/**
	 * Returns what is written, for those who need no pool and come before the settings
	 * are checked. A value that cannot be read is at its default.
	 */
	public static GovernedProperties propertiesIn(ConfigurableEnvironment environment) {
		return new SettingsReader(RawSetting.in(environment), new ArrayList<>()).bind();
	}

	private void addBulkhead(String name) {
		GovernedProperties.Bulkhead own = properties.bulkheads().get(name);
		String key = "governed.bulkheads." + name;
		if (own != null && own.maxConcurrency() != null) {
			bulkheads.add(
					new BulkheadSettings(name, own.maxConcurrency(), requireNonNullElse(own.maxWait(), Duration.ZERO)));
		}
		else if (reader.originOf(key + ".max-concurrency") == null) {
			problems.add(problem(key, "It has no limit", "Set " + key + ".max-concurrency"));
		}
	}

	private static boolean isDefault(String name) {
		return PoolSettings.id(name).equals(DEFAULT_POOL);
	}

	public static boolean canNameAPool(String name) {
		return NAME.matcher(name).matches() && !isDefault(name);
	}

	private boolean isUsable(String group, String name) {
		if (NAME.matcher(name).matches()) {
			return true;
		}
		problems.add(problem(group + "." + name, "'" + name + "' cannot be a name",
				name.matches("\\d+") ? "Write a map from names to settings, not a list"
						: "Start with a letter, and use at most 64 letters, digits, dashes and underscores"
								+ (name.contains(".") ? ", as in " + name.replace('.', '-') : "")));
		return false;
	}

	private List<Layer> ownLayer(String name) {
		return List.of(new Layer("governed.pools." + name, reader.valuesUnder("pools", name)));
	}

	private void resolve(PoolSettings builtIn, List<Layer> own, List<Layer> inherited) {
		List<Layer> layers = new ArrayList<>(own);
		layers.addAll(inherited);
		pools.put(builtIn.name(), new PoolSettingsResolver(layers, reader::originOf, problems).resolve(builtIn));
	}

	public List<Problem> problems() {
		return List.copyOf(problems);
	}

	/** Describes a problem with a key, along with where it was written. */
	public Problem problem(String key, String fault, String fix) {
		return new Problem(key, reader.originOf(key), fault, fix);
	}

	/**
	 * Returns the key from which a pool took a setting: its own, or the one in the
	 * defaults.
	 */
	public String keyOf(String pool, String setting) {
		String own = "governed.pools." + pool + "." + setting;
		return (reader.originOf(own) != null) ? own : "governed.defaults." + setting;
	}

	/**
	 * Returns the settings that code gave a pool, with the pool's own keys over them.
	 * @param hasOneSize whether its maximum only stands for its core size
	 */
	public PoolSettings withOwnSettings(PoolSettings fromCode, boolean hasOneSize) {
		Map<String, Object> own = new HashMap<>(reader.valuesUnder("pools", fromCode.name()));
		if (hasOneSize && own.get("core-size") instanceof Integer core) {
			own.putIfAbsent("max-size", Math.max(1, core));
		}
		return DefaultPool.overlay(fromCode, own).build();
	}

	/** Whether any of these keys is written below a pool's own name. */
	public boolean setsAny(String pool, String... keys) {
		return Stream.of(keys).anyMatch(reader.valuesUnder("pools", pool)::containsKey);
	}

	/** Returns every pool, the default one too, in order of name. */
	public List<PoolSettings> pools() {
		return List.copyOf(pools.values());
	}

	public Optional<PoolSettings> pool(String name) {
		return pools.values()
			.stream()
			.filter((pool) -> PoolSettings.id(pool.name()).equals(PoolSettings.id(name)))
			.findAny();
	}

	public List<BulkheadSettings> bulkheads() {
		return List.copyOf(bulkheads);
	}

	public List<ChannelSettings> channels() {
		return List.copyOf(channels);
	}

	/**
	 * Returns the keys, other than the settings of pools and bulkheads that both have, in
	 * which these differ from others.
	 */
	public List<String> differencesNeedingRestart(Settings other) {
		Stream<String> whole = Stream.of("pools", "bulkheads")
			.flatMap((group) -> Sets
				.symmetricDifference(Set.copyOf(reader.namesUnder(group)), Set.copyOf(other.reader.namesUnder(group)))
				.stream()
				.filter((name) -> !isDefault(name))
				.map((name) -> "governed." + group + "." + name));
		Map<String, String> mine = reader.texts();
		Map<String, String> theirs = other.reader.texts();
		Stream<String> single = Sets.union(mine.keySet(), theirs.keySet())
			.stream()
			.filter((key) -> !key.matches("governed\\.(pools|defaults|bulkheads)\\..*")
					&& !Objects.equals(mine.get(key), theirs.get(key)));
		return Stream.concat(whole, single).sorted().toList();
	}

	public boolean isDefaultPoolDeclared() {
		return defaultPoolDeclared;
	}

	public DefaultPool defaultPool() {
		return defaultPool;
	}

	public Duration shutdownTimeout() {
		return shutdownTimeout;
	}

	/** Returns a wait that code has asked for, or zero if the setting overrules it. */
	public Duration unlessShutdownTimeoutIsSet(Duration wait) {
		return (properties.shutdownTimeout() == null) ? wait : Duration.ZERO;
	}

	public GovernedProperties properties() {
		return properties;
	}

	/** Returns the candidate that a mistyped name was most likely meant to be. */
	public static Optional<String> nearest(String name, Collection<String> candidates) {
		return candidates.stream()
			.min(Comparator
				.comparingInt((candidate) -> SettingPath.distance(PoolSettings.id(name), PoolSettings.id(candidate))));
	}

	public static boolean isTypoOf(String name, String other) {
		return name.length() > 4 && !name.replaceAll("\\d", "").equals(other.replaceAll("\\d", ""))
				&& SettingPath.distance(name, other) <= 2;
	}

}
