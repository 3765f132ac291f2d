package io.github.governedpool.internal.context;

import java.lang.invoke.MethodHandle;
import java.lang.reflect.Field;
import java.util.List;

import io.github.governedpool.internal.jdk.JdkInternals;
import org.jspecify.annotations.Nullable;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

/**
 * Tells whether a class has been initialised and has filled one of some static fields,
 * without initialising it. A class whose static initialiser is still running, or has
 * failed, has not been.
 * <p>
 * Java has no public API for this. On a JVM that will not say, every class counts as
 * initialised, so that reading its field initialises it and no value is left behind.
 */
final class ClassInitialization {

	private static final @Nullable MethodHandle SHOULD_BE_INITIALIZED = ofUnsafe("shouldBeInitialized", Class.class);

	private static final @Nullable MethodHandle BASE = ofUnsafe("staticFieldBase", Field.class);

	private static final @Nullable MethodHandle OFFSET = ofUnsafe("staticFieldOffset", Field.class);

	private static final @Nullable MethodHandle READ = ofUnsafe("getReference", Object.class, long.class);

	private final Class<?> type;

	/** Null if the JVM will not say where the fields are. */
	private final Location @Nullable [] locations;

	/**
	 * Begins to watch a class.
	 * @param fields static ones of its own, of which none is primitive
	 */
	ClassInitialization(Class<?> type, List<Field> fields) {
		this.type = type;
		this.locations = locate(fields);
	}

	boolean isDone() {
		try {
			return isAnyFilled() && !(boolean) requireNonNull(SHOULD_BE_INITIALIZED).invokeExact(type);
		}
		catch (Throwable unanswered) {
			return true;
		}
	}

	/** Asked after every task, and far quicker than the call into the JVM. */
	private boolean isAnyFilled() throws Throwable {
		if (locations == null || READ == null) {
			return true;
		}
		for (Location field : locations) {
			if ((Object) READ.invokeExact(field.base(), field.offset()) != null) {
				return true;
			}
		}
		return false;
	}

	private static Location @Nullable [] locate(List<Field> fields) {
		try {
			Location[] found = new Location[fields.size()];
			for (int i = 0; i < found.length; i++) {
				checkArgument(!fields.get(i).getType().isPrimitive());
				found[i] = new Location((Object) requireNonNull(BASE).invokeExact(fields.get(i)),
						(long) requireNonNull(OFFSET).invokeExact(fields.get(i)));
			}
			return found;
		}
		catch (Throwable refused) {
			return null;
		}
	}

	private static @Nullable MethodHandle ofUnsafe(String name, Class<?>... parameters) {
		try {
			Class<?> unsafe = Class.forName("jdk.internal.misc.Unsafe");
			return JdkInternals.method(unsafe, name, parameters)
				.orElseThrow()
				.bindTo(JdkInternals.method(unsafe, "getUnsafe").orElseThrow().invoke());
		}
		catch (Throwable refused) {
			return null;
		}
	}

	private record Location(Object base, long offset) {
	}

}
