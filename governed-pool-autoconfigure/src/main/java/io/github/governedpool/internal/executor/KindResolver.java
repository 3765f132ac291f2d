package io.github.governedpool.internal.executor;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

import io.github.governedpool.GovernedTask;
import io.github.governedpool.internal.config.KindSettings;
import io.github.governedpool.internal.kind.KindNames;
import io.github.governedpool.internal.kind.TaskInspector;
import io.github.governedpool.internal.pool.Kind;
import io.github.governedpool.internal.pool.KindTable;
import io.github.governedpool.internal.pool.Pool;
import org.jspecify.annotations.Nullable;

import org.springframework.util.ClassUtils;

/** Chooses the kind of each task that is submitted to one pool. Thread-safe. */
final class KindResolver {

	private static final ClassValue<String> IDS = new ClassValue<>() {
		@Override
		protected String computeValue(Class<?> type) {
			return KindSettings.id(ClassUtils.getShortName(type));
		}
	};

	private final Pool pool;

	/** The kinds of the classes that need no inspection. */
	private final Map<Class<?>, KindTable.Entry> plain = new ConcurrentHashMap<>();

	/** The classes that need none as the body of a {@link GovernedTask}. */
	private final Set<Class<?>> plainBodies = ConcurrentHashMap.newKeySet();

	/** The kinds of all classes of the user's code. */
	private final Map<Class<?>, KindTable.Entry> byClass = new ConcurrentHashMap<>();

	KindResolver(Pool pool) {
		this.pool = pool;
	}

	/** Returns null unless the task is of a class that is known to need no inspection. */
	@Nullable Kind ofPlain(Object work) {
		if (work instanceof GovernedTask<?, ?> named) {
			GovernedTask.Parts<?> parts = named.parts();
			return plainBodies.contains(parts.body().getClass()) ? pool.kinds().named(parts.kind()) : null;
		}
		KindTable.Entry entry = plain.get(work.getClass());
		return (entry != null) ? entry.kind() : null;
	}

	/**
	 * Returns the kind of an inspected task.
	 * @param given the kind of the executor that it was submitted through, if that has
	 * one
	 */
	Kind of(Object work, TaskInspector contents, @Nullable String given) {
		String name = nameOf(contents, given);
		if (name != null) {
			if (contents.governed() != null && contents.declaredKind() == null && contents.isPlain()) {
				plainBodies.add(contents.code().getClass());
			}
			return pool.kinds().named(name);
		}
		Class<?> type = (work != contents.code() && hasSettings(work)) ? work.getClass() : contents.code().getClass();
		KindTable.Entry entry = byClass.get(type);
		if (entry == null) {
			// Two classes are two kinds, even if they come to the same name.
			String derived = KindNames.of(type, type == work.getClass());
			entry = byClass.computeIfAbsent(type, (unseen) -> pool.kinds().pinUnique(derived));
		}
		if (contents.isPlain()) {
			plain.put(type, entry);
		}
		return entry.kind();
	}

	private static @Nullable String nameOf(TaskInspector contents, @Nullable String given) {
		if (contents.declaredKind() != null) {
			return contents.declaredKind();
		}
		if (contents.governed() != null) {
			return contents.governed().kind();
		}
		if (given != null) {
			return given;
		}
		return (contents.call() != null) ? contents.call().kind() : contents.subjectName();
	}

	/** A class that is named in the settings is a kind, whatever it wraps. */
	private boolean hasSettings(Object work) {
		Map<String, KindSettings> kinds = pool.settings().kinds();
		KindSettings own = kinds.isEmpty() ? null : kinds.get(IDS.get(work.getClass()));
		return own != null && !own.equals(KindSettings.NONE);
	}

}
