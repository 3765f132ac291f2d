package io.github.governedpool.internal.pool;

import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

import com.google.common.base.Ascii;
import com.google.common.primitives.Ints;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.governedpool.internal.config.KindSettings;
import io.github.governedpool.internal.text.Printable;
import org.jspecify.annotations.Nullable;

import static java.util.Objects.requireNonNull;

/**
 * Finds a kind by its name, and keeps the number of a pool's kinds bounded, since each
 * has meters. Kinds past the limit share {@code other}, until one that is idle gives up
 * its place. Look-ups take no lock.
 */
public final class KindTable {

	/** The most kinds that get figures of their own, besides those that have settings. */
	static final int LIMIT = 50;

	static final String OTHER = "other";

	private static final int MAX_NAMES = 1000;

	private static final int MAX_NAME_LENGTH = 100;

	/** A kind that has been idle this long gives its place to any other. */
	private static final long LONG_IDLE_NANOS = TimeUnit.MINUTES.toNanos(10);

	/**
	 * After this long, it gives it to one that has had twice as many tasks, and at least
	 * a few.
	 */
	private static final long SHORT_IDLE_NANOS = TimeUnit.SECONDS.toNanos(1);

	private static final int FEW_TASKS = 3;

	/** A cache of {@link #byId}, by each name as it was given. */
	private final Map<String, Entry> byName = new ConcurrentHashMap<>();

	/** Spellings that share their settings are one kind. */
	@GuardedBy("this")
	private final Map<String, Entry> byId = new HashMap<>();

	private final List<Kind> all = new CopyOnWriteArrayList<>();

	private final Runnable onChange;

	private final Predicate<String> hasSettings;

	KindTable(Runnable onChange, Predicate<String> hasSettings) {
		this.onChange = onChange;
		this.hasSettings = hasSettings;
	}

	public Kind named(String name) {
		Entry entry = byName.get(name);
		return ((entry != null) ? entry : learn(name)).kind();
	}

	/** Names may be made up without end, so only so many are remembered. */
	private synchronized Entry learn(String given) {
		String name = printable(given);
		boolean remembered = byId.size() < MAX_NAMES || byId.containsKey(KindSettings.id(name))
				|| hasSettings.test(name);
		Entry entry = entry(remembered ? name : OTHER);
		if (remembered && byName.size() < MAX_NAMES) {
			byName.put(given, entry);
		}
		return entry;
	}

	/**
	 * Returns the entry of a class, with a number added to the name if another class has
	 * that. The caller may keep it for ever.
	 */
	public synchronized Entry pinUnique(String given) {
		String name = printable(given);
		String candidate = name;
		for (int i = 2; isTaken(candidate); i++) {
			candidate = name + "#" + i;
		}
		Entry entry = entry(candidate);
		entry.pinned = true;
		return entry;
	}

	@GuardedBy("this")
	private boolean isTaken(String name) {
		Entry entry = byId.get(KindSettings.id(name));
		return isOther(name) || (entry != null && entry.pinned);
	}

	private static boolean isOther(String name) {
		return KindSettings.id(name).equals(OTHER);
	}

	@GuardedBy("this")
	private Entry entry(String spelling) {
		String name = isOther(spelling) ? OTHER : spelling;
		Entry entry = byId.get(KindSettings.id(name));
		if (entry == null) {
			entry = new Entry(name);
			byId.put(KindSettings.id(name), entry);
			if (all.size() < LIMIT || name.equals(OTHER) || hasSettings.test(name)) {
				givePlace(entry);
			}
		}
		return entry;
	}

	private void givePlace(Entry entry) {
		Kind kind = new Kind(entry.name);
		entry.own = kind;
		all.add(kind);
		onChange.run();
	}

	/** Gives a place to each kind in {@code other} that now has settings. */
	synchronized void placeConfigured() {
		byId.values()
			.stream()
			.filter((entry) -> entry.own == null && hasSettings.test(entry.name))
			.forEach(this::givePlace);
	}

	/**
	 * Gives the place of an idle kind to the busiest of those that share {@code other}.
	 * Called under the pool's lock.
	 * @return the kind that lost its place, if any
	 */
	synchronized Optional<Kind> replaceIdle(long now, Predicate<Kind> isIdle) {
		if (byId.size() <= all.size()) {
			return Optional.empty();
		}
		Entry busiest = Collections.max(byId.values(), Comparator.comparingInt((entry) -> entry.tasksInOther));
		int tasks = busiest.tasksInOther;
		Optional<Kind> retired = all.stream()
			.filter((kind) -> tasks > 0 && yields(kind, now, tasks) && isIdle.test(kind))
			.min(Comparator.comparingLong((kind) -> kind.usedAt - now));
		retired.ifPresent((kind) -> {
			Entry old = requireNonNull(byId.get(KindSettings.id(kind.name())));
			old.own = null;
			old.tasksInOther = 0;
			kind.successor = named(OTHER);
			all.remove(kind);
			busiest.tasksInOther = 0;
			givePlace(busiest);
		});
		if (byId.size() >= MAX_NAMES && byId.values().removeIf(Entry::mayBeForgotten)) {
			byName.clear();
		}
		return retired;
	}

	private boolean yields(Kind kind, long now, int newcomersTasks) {
		long submitted = kind.ledger.submitted();
		boolean outnumbered = newcomersTasks >= Math.max(FEW_TASKS, 2 * submitted);
		return submitted > 0 && now - kind.usedAt >= (outnumbered ? SHORT_IDLE_NANOS : LONG_IDLE_NANOS)
				&& !kind.name().equals(OTHER) && !hasSettings.test(kind.name()) && kind.drill().isEmpty();
	}

	/** Returns the kinds that have a place. */
	public List<Kind> all() {
		return Collections.unmodifiableList(all);
	}

	/**
	 * Returns the names of those, and of the kinds that are known to share {@code other}.
	 */
	public synchronized List<String> names() {
		return byId.values().stream().map((entry) -> entry.name).sorted().toList();
	}

	/** Names reach logs and meters, so they are kept to one short line. */
	private static String printable(String name) {
		return Printable.of(Ascii.truncate(name, MAX_NAME_LENGTH, "..."));
	}

	/** A name, and the kind that its tasks count as. */
	public final class Entry {

		private final String name;

		private volatile @Nullable Kind own;

		/** Counted without a lock, since a rough figure will do. */
		private int tasksInOther;

		private boolean pinned;

		private Entry(String name) {
			this.name = name;
		}

		public Kind kind() {
			Kind kind = own;
			if (kind != null) {
				return kind;
			}
			tasksInOther = Ints.saturatedCast(tasksInOther + 1L);
			return named(OTHER);
		}

		private boolean mayBeForgotten() {
			return own == null && !pinned;
		}

	}

}
