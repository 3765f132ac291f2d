package io.github.governedpool.internal.wrapper;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

import org.jspecify.annotations.Nullable;

import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Finds what a wrapper holds, by reading its fields. It calls none of the wrapper's code,
 * and cannot see into the JDK's own wrappers.
 */
public final class Wrappers {

	private static final int MAX_DEPTH = 6;

	private Wrappers() {
	}

	/**
	 * Returns every reference that leads to a wanted object, starting from the root,
	 * which may itself be one.
	 * @param follows whether to look into a field's value
	 */
	public static List<Found> find(Object root, Predicate<Object> wanted, Predicate<Object> follows) {
		List<Found> found = new ArrayList<>();
		Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
		List<Found> level = List.of(new Found(root, null, null));
		for (int depth = 0; depth <= MAX_DEPTH; depth++) {
			List<Found> next = new ArrayList<>();
			for (Found each : level) {
				if (wanted.test(each.value()) && AopProxyUtils.getSingletonTarget(each.value()) == null) {
					found.add(each);
				}
				else if (seen.add(each.value())) {
					contentsOf(each.value(), follows, next);
				}
			}
			level = next;
		}
		return found;
	}

	/** Returns the object of a type that is wrapped, if there is exactly one. */
	public static <T> Optional<T> only(Object root, Class<T> type, Predicate<Object> follows) {
		return only(find(root, type::isInstance, follows)).map(type::cast);
	}

	/** Returns the object that all the references lead to, if they lead to one. */
	public static Optional<Object> only(List<Found> references) {
		Object first = references.isEmpty() ? null : references.get(0).value();
		return references.stream().allMatch((each) -> each.value() == first) ? Optional.ofNullable(first)
				: Optional.empty();
	}

	private static void contentsOf(Object wrapper, Predicate<Object> follows, List<Found> contents) {
		Object target = AopProxyUtils.getSingletonTarget(wrapper);
		if (target != null || Proxy.isProxyClass(wrapper.getClass())) {
			contents.add(new Found((target != null) ? target : Proxy.getInvocationHandler(wrapper), wrapper, null));
			return;
		}
		try {
			ReflectionUtils.doWithFields(wrapper.getClass(), (field) -> {
				Object value = field.get(wrapper);
				if (value != null && follows.test(value)) {
					contents.add(new Found(value, wrapper, field));
				}
			}, (field) -> !Modifier.isStatic(field.getModifiers()) && !field.getType().isPrimitive()
					&& field.trySetAccessible());
		}
		catch (IllegalStateException | LinkageError typeOfAFieldIsAbsent) {
			// Such a wrapper stays closed.
		}
	}

	/**
	 * An object, and where it is held.
	 *
	 * @param holder null for the root
	 * @param field null for the root, and for the target of a proxy
	 */
	public record Found(Object value, @Nullable Object holder, @Nullable Field field) {
	}

}
