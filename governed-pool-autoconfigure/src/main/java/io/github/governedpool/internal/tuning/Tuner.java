package io.github.governedpool.internal.tuning;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import com.google.common.base.Joiner;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.governedpool.SettingChange;
import io.github.governedpool.internal.alert.Alerts;
import io.github.governedpool.internal.bulkhead.LimitedBulkhead;
import io.github.governedpool.internal.config.BulkheadSettings;
import io.github.governedpool.internal.config.KindSettings;
import io.github.governedpool.internal.config.PoolSettings;
import io.github.governedpool.internal.config.SettingDescriptor;
import io.github.governedpool.internal.config.SettingValues;
import io.github.governedpool.internal.drill.Drill;
import io.github.governedpool.internal.pool.Kind;
import io.github.governedpool.internal.pool.Pool;
import io.github.governedpool.internal.runtime.PoolRegistry;
import io.github.governedpool.internal.settings.ChangeRequest;
import io.github.governedpool.internal.settings.PoolShapes;
import io.github.governedpool.internal.settings.Problem;
import io.github.governedpool.internal.settings.Settings;
import io.github.governedpool.internal.text.Printable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.core.env.ConfigurableEnvironment;

import static com.google.common.base.Preconditions.checkArgument;

/**
 * Makes changes while the application runs, and tells of each. This object's monitor
 * orders them.
 */
public final class Tuner implements Controls {

	private static final Logger logger = LoggerFactory.getLogger(Tuner.class);

	private static final Duration LONGEST_DRILL = Duration.ofMinutes(10);

	private final PoolRegistry registry;

	private final Alerts alerts;

	private final PoolShapes shapes;

	/** What the configuration last said, as opposed to what has been tuned since. */
	@GuardedBy("this")
	private Settings configured;

	private final boolean drillsEnabled;

	public Tuner(PoolRegistry registry, Alerts alerts, Settings settings, PoolShapes shapes) {
		this.registry = registry;
		this.shapes = shapes;
		this.alerts = alerts;
		this.configured = settings;
		this.drillsEnabled = settings.properties().drills().enabled();
	}

	@Override
	public Map<String, String> settingsOf(String pool) {
		return ImmutableMap
			.copyOf(Maps.transformValues(SettingValues.of(pool(pool).settings()), SettingDescriptor::text));
	}

	@Override
	public synchronized List<SettingChange> tune(String name, Map<String, ?> changes, String who) {
		Optional<LimitedBulkhead> bulkhead = registry.findBulkhead(name);
		if (bulkhead.isPresent() && registry.findPool(name).isEmpty()) {
			return apply(bulkhead.get(), ChangeRequest.apply(changes, bulkhead.get().settings()), who);
		}
		Pool pool = pool(name);
		PoolSettings before = pool.settings();
		PoolSettings after = ChangeRequest.apply(changes, before,
				registry.executor(pool.name()).codeSettings().maximumFollowsCore());
		after.kinds()
			.keySet()
			.stream()
			.filter((kind) -> !before.kinds().containsKey(kind))
			.forEach((kind) -> refuseIfMistyped(kind, pool));
		Map<String, @Nullable Object> changed = changed(before, after);
		List<String> fixed = changed.keySet().stream().filter((key) -> !SettingDescriptor.of(key).live()).toList();
		checkArgument(fixed.isEmpty(), "Changing %s needs a restart", String.join(" and ", fixed));
		return apply(pool, changed, who);
	}

	/**
	 * Applies what differs between the old configuration and the new, or if any of it is
	 * wrong, nothing.
	 */
	public synchronized void refresh(ConfigurableEnvironment environment) {
		Settings fresh = new Settings(environment, configured.defaultPool().isInPlaceOfThreadPerCall());
		List<Runnable> steps = new ArrayList<>();
		List<String> needRestart = new ArrayList<>(fresh.differencesNeedingRestart(configured));
		try {
			checkArgument(fresh.problems().isEmpty(), "%s",
					fresh.problems().stream().map(Problem::inOneLine).collect(Collectors.joining(" ")));
			for (Pool pool : registry.pools()) {
				shapes.settingsOf(pool.name(), fresh)
					.ifPresent((wanted) -> planRefresh(pool, wanted, steps, needRestart));
			}
			for (BulkheadSettings bulkhead : fresh.bulkheads()) {
				planRefresh(bulkhead, steps);
			}
		}
		catch (IllegalArgumentException ex) {
			logger.error("A refresh of the configuration was refused, and nothing was changed. {}", ex.getMessage());
			alerts.announce("", "A refresh of the configuration was refused. " + ex.getMessage());
			return;
		}
		steps.forEach(Runnable::run);
		configured = fresh;
		if (!needRestart.isEmpty()) {
			logger.warn("These changes need a restart: {}", String.join(", ", needRestart));
		}
	}

	@GuardedBy("this")
	private void planRefresh(Pool pool, PoolSettings fresh, List<Runnable> steps, List<String> needRestart) {
		if (shapes.isDefined(pool.name())) {
			needRestart.remove("governed.pools." + pool.name());
		}
		// Sizes that were meant for another sort of thread wait for it.
		Set<String> deferred = (fresh.threads() != pool.settings().threads()) ? Set.of("core-size", "max-size")
				: Set.of();
		Map<String, @Nullable Object> live = new LinkedHashMap<>();
		changed(shapes.settingsOf(pool.name(), configured).orElse(pool.settings()), fresh).forEach((key, value) -> {
			if (SettingDescriptor.of(key).live() && !deferred.contains(key)) {
				live.put(key, value);
			}
			else {
				needRestart.add("governed.pools." + pool.name() + "." + key);
			}
		});
		// Together with what was tuned by hand it may be impossible, which this finds out
		// before anything changes.
		copy(live, pool.settings().toBuilder()).build();
		steps.add(() -> apply(pool, live, "a refresh"));
	}

	@GuardedBy("this")
	private void planRefresh(BulkheadSettings fresh, List<Runnable> steps) {
		Optional<BulkheadSettings> old = configured.bulkheads()
			.stream()
			.filter((each) -> PoolSettings.id(each.name()).equals(PoolSettings.id(fresh.name())))
			.findAny();
		registry.findBulkhead(fresh.name()).ifPresent((bulkhead) -> {
			BulkheadSettings now = bulkhead.settings();
			BulkheadSettings after = SettingValues.with(now, differing(old.orElse(now), fresh));
			steps.add(() -> apply(bulkhead, after, "a refresh"));
		});
	}

	/**
	 * A kind that has not been seen yet may be given limits, unless it is nearly the name
	 * of one that has, or a part of it.
	 */
	private static void refuseIfMistyped(String kind, Pool pool) {
		List<String> seen = pool.kinds().names();
		List<String> ids = Lists.transform(seen, KindSettings::id);
		checkArgument(
				ids.contains(kind) || ids.stream().noneMatch((id) -> id.contains(kind) || Settings.isTypoOf(kind, id)),
				"Pool '%s' has no such kind. It has %s", pool.name(), seen);
	}

	/** Returns the new value of each setting that differs. */
	private static Map<String, @Nullable Object> changed(PoolSettings before, PoolSettings after) {
		return differing(withKindsOf(after, before), withKindsOf(before, after));
	}

	/** Adds the other's kinds with their defaults, so that both have the same keys. */
	private static PoolSettings withKindsOf(PoolSettings other, PoolSettings settings) {
		PoolSettings.Builder builder = settings.toBuilder();
		other.kinds().keySet().forEach((kind) -> builder.kind(kind, settings.kind(kind)));
		return builder.build();
	}

	private static Map<String, @Nullable Object> differing(Record before, Record after) {
		Map<String, @Nullable Object> values = SettingValues.of(after);
		values.entrySet().removeAll(SettingValues.of(before).entrySet());
		return values;
	}

	private static PoolSettings.Builder copy(Map<String, @Nullable Object> values, PoolSettings.Builder to) {
		values.forEach(to::set);
		return to;
	}

	private static Stream<SettingChange> describe(Collection<String> keys, Record before, Record after,
			UnaryOperator<String> spelling) {
		Map<String, @Nullable Object> old = SettingValues.of(before);
		Map<String, @Nullable Object> now = SettingValues.of(after);
		return keys.stream()
			.map((key) -> new SettingChange(spelling.apply(key), SettingDescriptor.text(old.get(key)),
					SettingDescriptor.text(now.get(key))));
	}

	private List<SettingChange> apply(Pool pool, Map<String, @Nullable Object> values, String who) {
		PoolSettings before = pool.settings();
		pool.update((settings) -> copy(values, settings));
		PoolSettings after = pool.settings();
		return announce("Pool", pool.name(),
				describe(values.keySet(), withKindsOf(after, before), after, (key) -> spelled(key, pool)), who);
	}

	/** Settings know a kind by its id, and people by its name. */
	private static String spelled(String key, Pool pool) {
		return pool.kinds()
			.names()
			.stream()
			.filter((kind) -> key.startsWith("kinds." + KindSettings.id(kind) + "."))
			.map((kind) -> "kinds." + kind + key.substring(key.lastIndexOf('.')))
			.findAny()
			.orElse(key);
	}

	private List<SettingChange> apply(LimitedBulkhead bulkhead, BulkheadSettings after, String who) {
		BulkheadSettings before = bulkhead.settings();
		bulkhead.configure(after);
		return announce("Bulkhead", before.name(),
				describe(differing(before, after).keySet(), before, after, UnaryOperator.identity()), who);
	}

	private List<SettingChange> announce(String what, String name, Stream<SettingChange> candidates, String who) {
		List<SettingChange> changes = candidates.filter((change) -> !change.before().equals(change.after())).toList();
		if (!changes.isEmpty()) {
			announce(name, what + " '" + name + "' was changed by " + who + ": " + Joiner.on(", ").join(changes) + ".");
		}
		return changes;
	}

	private void announce(String name, String message) {
		alerts.announce(name, Printable.of(message));
	}

	@Override
	public boolean drillsEnabled() {
		return drillsEnabled;
	}

	@Override
	public synchronized void startDrill(String pool, String kindName, Map<String, ?> request, String who) {
		checkArgument(drillsEnabled, "Drills are off. Set governed.drills.enabled=true and restart");
		checkArgument(Set.of("delay", "fail", "duration").containsAll(request.keySet()),
				"A drill takes only delay, fail and duration");
		Duration delay = ChangeRequest.value(request, "delay", Duration.class, Duration.ZERO);
		boolean fail = ChangeRequest.value(request, "fail", Boolean.class, false);
		Duration length = ChangeRequest.value(request, "duration", Duration.class, Duration.ofSeconds(30));
		checkArgument(fail || !delay.isZero(), "A drill needs a delay, or fail set to true");
		checkArgument(!length.isZero() && length.compareTo(LONGEST_DRILL) <= 0,
				"A drill's duration must be above zero and at most %s minutes", LONGEST_DRILL.toMinutes());
		Kind kind = kind(pool, kindName);
		Drill drill = new Drill(delay, fail, length);
		kind.drill(drill);
		announce(pool(pool).name(),
				"For " + SettingDescriptor.text(length) + ", tasks of kind '" + kind.name() + "' in pool '"
						+ pool(pool).name() + "' will be " + drill + ". This drill was started by " + who + ".");
	}

	@Override
	public synchronized void stopDrill(String pool, String kindName, String who) {
		Kind kind = kind(pool, kindName);
		checkArgument(kind.drill().isPresent(), "Kind '%s' has no drill running", kind.name());
		announce(pool(pool).name(), "The drill of kind '" + kind.name() + "' was stopped by " + who + ".");
		kind.drill(null);
	}

	private Kind kind(String pool, String name) {
		List<Kind> kinds = pool(pool).kinds().all();
		return kinds.stream()
			.filter((kind) -> KindSettings.id(kind.name()).equals(KindSettings.id(name)))
			.findFirst()
			.orElseThrow(() -> new IllegalArgumentException(
					"That pool has run no task of that kind. It has " + Lists.transform(kinds, Kind::name)));
	}

	private Pool pool(String name) {
		return registry.findPool(name)
			.orElseThrow(() -> new IllegalArgumentException("There is no pool or bulkhead of that name. The pools are "
					+ Lists.transform(registry.pools(), Pool::name)));
	}

}
