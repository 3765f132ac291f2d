package io.github.governedpool.internal.async;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

import io.github.governedpool.Replayable;
import io.github.governedpool.TaskKind;
import io.github.governedpool.internal.kind.KindNames;

import org.springframework.aop.support.AopUtils;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * A method that Spring will run asynchronously.
 *
 * @param owner the bean's class
 * @param method the method as that class has it
 * @param executor the name in its {@code @Async}, placeholders unresolved; empty for a
 * bare one
 */
public record AsyncMethod(Class<?> owner, Method method, String executor) {

	/** Finds the asynchronous methods of a bean's class. */
	public static List<AsyncMethod> in(Class<?> beanClass) {
		Class<?> owner = ClassUtils.getUserClass(beanClass);
		if (!AnnotationUtils.isCandidateClass(owner, Async.class)) {
			return List.of();
		}
		return Arrays.stream(ReflectionUtils.getUniqueDeclaredMethods(owner, ReflectionUtils.USER_DECLARED_METHODS))
			.filter((method) -> !Modifier.isPrivate(method.getModifiers()) && !Modifier.isStatic(method.getModifiers()))
			.flatMap((method) -> annotationOn(method).map((async) -> new AsyncMethod(owner, method, async.value()))
				.stream())
			.toList();
	}

	private static Optional<Async> annotationOn(Method method) {
		return Optional.ofNullable(AnnotatedElementUtils.findMergedAnnotation(method, Async.class))
			.or(() -> Optional
				.ofNullable(AnnotatedElementUtils.findMergedAnnotation(method.getDeclaringClass(), Async.class)));
	}

	/**
	 * Returns the name in the {@link TaskKind} on a method, or else on its bean's class.
	 */
	static Optional<String> declaredKind(Class<?> owner, Method method) {
		return KindNames.declaredOn(AopUtils.getMostSpecificMethod(method, owner), owner);
	}

	/** Returns the kind of its tasks. */
	public String kind() {
		return declaredKind(owner, method)
			.or(() -> Optional.ofNullable(AnnotatedElementUtils.findMergedAnnotation(method, Replayable.class))
				.map(Replayable::value))
			.orElse(name());
	}

	public String name() {
		return KindNames.of(owner, method);
	}

	/** False if a method names an optional class that is absent. */
	static boolean canSearch(Class<?> type) {
		try {
			ReflectionUtils.getAllDeclaredMethods(type);
			return true;
		}
		catch (IllegalStateException absent) {
			return false;
		}
	}

}
