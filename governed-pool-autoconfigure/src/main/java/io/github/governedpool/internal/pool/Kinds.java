package io.github.governedpool.internal.pool;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;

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

	/** By name as given, or by class. */
	private final Map<Object, Kind> known = new ConcurrentHashMap<>();

	/** Spellings that share their settings are one kind. */
	private final Map<String, Kind> byId = new HashMap<>();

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
		return (kind != null) ? kind : learn(name);
	}

	/**
	 * Returns the kind that a task's class declares, or else the one that it was given.
	 */
	Kind of(Class<?> type, String given) {
		return named(KindNames.declaredOn(type).orElse(given));
	}

	Kind of(Class<?> type) {
		Kind kind = known.get(type);
		return (kind != null) ? kind : learn(type);
	}

	List<Kind> all() {
		return Collections.unmodifiableList(all);
	}

	/** Names, unlike classes, may be made up without end. */
	private synchronized Kind learn(String name) {
		Kind kind = findOrAdd(printable(name));
		if (known.size() < MAX_REMEMBERED) {
			known.put(name, kind);
		}
		return kind;
	}

	private synchronized Kind learn(Class<?> type) {
		return known.computeIfAbsent(type,
				(unseen) -> KindNames.declaredOn(type)
					.map((name) -> findOrAdd(printable(name)))
					.orElseGet(() -> add(unused(printable(KindNames.of(type))))));
	}

	private Kind findOrAdd(String name) {
		Kind kind = byId.get(KindSettings.id(name));
		return (kind != null) ? kind : add(name);
	}

	/** Two classes are two kinds, even if they come to the same name. */
	private String unused(String name) {
		String candidate = name;
		for (int i = 2; byId.containsKey(KindSettings.id(candidate)); i++) {
			candidate = name + "#" + i;
		}
		return candidate;
	}

	private Kind add(String name) {
		if (all.size() >= LIMIT && !name.equals(OTHER) && !(configured.test(name) && all.size() < 2 * LIMIT)) {
			return findOrAdd(OTHER);
		}
		Kind kind = new Kind(name);
		byId.put(KindSettings.id(name), kind);
		all.add(kind);
		onNewKind.run();
		return kind;
	}

	/** Names reach logs and meters, so they are kept to one short line. */
	private static String printable(String name) {
		return Printable.of(Ascii.truncate(name, MAX_NAME_LENGTH, "..."));
	}

}
