package io.github.governedpool.internal.jdk;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.Optional;
import java.util.concurrent.Callable;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.util.ReflectionUtils;

/**
 * The only door to the JDK's private members. Its task classes have no accessors, so
 * nothing public leads from the task that {@code supplyAsync} or an
 * {@code ExecutorCompletionService} submits to the future that waits for it.
 * <p>
 * Access comes from {@code ReflectionFactory}, which the JDK exports for serialization
 * libraries and Spring itself uses for proxies, so it needs no flag and prints no
 * warning. No field is ever written. Where a JDK refuses or has changed, the answer is
 * empty, and callers treat the task as one that they cannot look into.
 */
public final class JdkInternals {

	private static final Logger logger = LoggerFactory.getLogger(JdkInternals.class);

	private static final MethodType GETTER = MethodType.methodType(Object.class, Object.class);

	private static final Optional<Constructor<?>> NEW_LOOKUP = attempt(() -> {
		Class<?> factory = Class.forName("sun.reflect.ReflectionFactory");
		return (Constructor<?>) factory.getMethod("newConstructorForSerialization", Class.class, Constructor.class)
			.invoke(factory.getMethod("getReflectionFactory").invoke(null), MethodHandles.Lookup.class,
					MethodHandles.Lookup.class.getDeclaredConstructor(Class.class));
	});

	private JdkInternals() {
	}

	/** Returns what reads a field of any class. */
	public static Optional<Getter> getter(Field field) {
		return attempt(() -> new Getter(
				(field.trySetAccessible() ? MethodHandles.lookup() : lookupIn(field.getDeclaringClass()))
					.unreflectGetter(field)
					.asType(GETTER)));
	}

	/** The same for a field that a class declares or inherits under this name. */
	public static Optional<Getter> getter(Class<?> type, String name) {
		return attempt(() -> ReflectionUtils.findField(type, name)).flatMap(JdkInternals::getter);
	}

	/** Returns the value of an object's field, or null if it has no such field. */
	public static @Nullable Object read(Object target, String name) {
		return getter(target.getClass(), name).map((getter) -> getter.get(target)).orElse(null);
	}

	/** Returns a method of any class. */
	public static Optional<MethodHandle> method(Class<?> type, String name, Class<?>... parameters) {
		return attempt(() -> ReflectionUtils.findMethod(type, name, parameters)).flatMap((method) -> attempt(
				() -> (method.trySetAccessible() ? MethodHandles.lookup() : lookupIn(method.getDeclaringClass()))
					.unreflect(method)));
	}

	private static MethodHandles.Lookup lookupIn(Class<?> type) throws ReflectiveOperationException {
		if (type.getModule() != Object.class.getModule()) {
			throw new IllegalAccessException(type + " is in a module that is closed");
		}
		return (MethodHandles.Lookup) NEW_LOOKUP.orElseThrow().newInstance(type);
	}

	private static <T> Optional<T> attempt(Callable<? extends @Nullable T> access) {
		try {
			return Optional.ofNullable(access.call());
		}
		catch (Exception | LinkageError ex) {
			logger.debug("The JDK has no such member, or will not give it", ex);
			return Optional.empty();
		}
	}

	/** Reads one field. */
	public record Getter(MethodHandle handle) {

		public @Nullable Object get(Object target) {
			try {
				return (Object) handle.invokeExact(target);
			}
			catch (Throwable ex) {
				throw new IllegalStateException(ex);
			}
		}

	}

}
