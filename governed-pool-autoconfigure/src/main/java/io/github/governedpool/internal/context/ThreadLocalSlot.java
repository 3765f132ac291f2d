package io.github.governedpool.internal.context;

import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Objects;

import org.jspecify.annotations.Nullable;

import org.springframework.util.ReflectionUtils;

/**
 * A place where the application keeps a thread-local. It does not keep the owner alive,
 * and it follows a field that is assigned again.
 */
final class ThreadLocalSlot {

	/** The field, or else a name for the thread-local, such as its bean's. */
	final Object origin;

	/** The field to read each time, or null if {@link #target} is the thread-local. */
	private final @Nullable Field variable;

	private final WeakReference<Object> target;

	private ThreadLocalSlot(Object origin, @Nullable Field variable, @Nullable Object target) {
		this.origin = origin;
		this.variable = variable;
		this.target = new WeakReference<>(target);
	}

	/** The owner of a static field is its class, which must be initialised. */
	static ThreadLocalSlot of(Field field, Object owner) {
		ReflectionUtils.makeAccessible(field);
		if (!Modifier.isFinal(field.getModifiers())) {
			return new ThreadLocalSlot(field, field, owner);
		}
		return new ThreadLocalSlot(field, null, ReflectionUtils.getField(field, owner));
	}

	static ThreadLocalSlot of(String name, ThreadLocal<?> local) {
		return new ThreadLocalSlot(name, null, local);
	}

	@Nullable ThreadLocal<?> get() {
		Object found = target.get();
		return (ThreadLocal<?>) ((variable != null && found != null) ? ReflectionUtils.getField(variable, found)
				: found);
	}

	boolean isGone() {
		return target.get() == null;
	}

	boolean isSameAs(ThreadLocalSlot other) {
		return target.get() == other.target.get() && Objects.equals(variable, other.variable);
	}

	boolean mayBeInheritable() {
		return variable != null || target.get() instanceof InheritableThreadLocal;
	}

}
