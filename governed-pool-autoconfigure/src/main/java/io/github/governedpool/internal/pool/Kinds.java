package io.github.governedpool.internal.pool;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;

import com.google.common.base.Ascii;

/**
 * Finds a task's kind, and keeps the number of a pool's kinds bounded. Look-ups take no
 * lock; this object's monitor guards additions.
 */
final class Kinds {

	/** The most kinds that get figures of their own. */
	static final int LIMIT = 50;

	/** The kind that the rest share. */
	static final String OTHER = "other";

	private static final int MAX_REMEMBERED = 1000;

	private static final int MAX_NAME_LENGTH = 100;

	private static final Pattern NOT_PRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Zl}\\p{Zp}]");

	/** By name as given, or by class. */
	private final Map<Object, Kind> known = new ConcurrentHashMap<>();

	private final List<Kind> all = new CopyOnWriteArrayList<>();

	private final Runnable onNewKind;

	private final Predicate<String> configured;

	/**
	 * A kind that has settings is kept apart whatever the limit, or they would not apply.
	 */
	Kinds(Runnable onNewKind, Predicate<String> configured) {
		this.configured = configured;
		this.onNewKind = onNewKind;
	}

	Kind named(String name) {
		Kind kind = known.get(name);
		return (kind != null) ? kind : remember(name, () -> findOrAdd(printable(name)));
	}

	Kind of(Class<?> type) {
		Kind kind = known.get(type);
		return (kind != null) ? kind
				: remember(type,
						() -> KindNames.declaredOn(type)
							.map((name) -> findOrAdd(printable(name)))
							.orElseGet(() -> add(unused(printable(KindNames.of(type))))));
	}

	List<Kind> all() {
		return Collections.unmodifiableList(all);
	}

	private synchronized Kind remember(Object key, Supplier<Kind> finder) {
		return (known.size() < MAX_REMEMBERED) ? known.computeIfAbsent(key, (unseen) -> finder.get())
				: findOrAdd(OTHER);
	}

	private Kind findOrAdd(String name) {
		return find(name).orElseGet(() -> add(name));
	}

	/** Spellings that share their settings are one kind. */
	private Optional<Kind> find(String name) {
		return all.stream().filter((kind) -> KindSettings.id(kind.name()).equals(KindSettings.id(name))).findAny();
	}

	/** Two classes are two kinds, even if they come to the same name. */
	private String unused(String name) {
		String candidate = name;
		for (int i = 2; find(candidate).isPresent(); i++) {
			candidate = name + "#" + i;
		}
		return candidate;
	}

	private Kind add(String name) {
		if (all.size() >= LIMIT && !name.equals(OTHER) && !(configured.test(name) && all.size() < 2 * LIMIT)) {
			return findOrAdd(OTHER);
		}
		Kind kind = new Kind(name);
		all.add(kind);
		onNewKind.run();
		return kind;
	}

	/** Names reach logs and meters, so they are kept to one short line. */
	private static String printable(String name) {
		return NOT_PRINTABLE.matcher(Ascii.truncate(name, MAX_NAME_LENGTH, "...")).replaceAll("?");
	}

}
