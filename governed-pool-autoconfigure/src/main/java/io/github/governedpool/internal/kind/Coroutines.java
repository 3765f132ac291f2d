package io.github.governedpool.internal.kind;

import java.lang.reflect.Field;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

import io.github.governedpool.internal.jdk.JdkInternals;
import io.github.governedpool.internal.jdk.JdkInternals.Getter;
import org.jspecify.annotations.Nullable;

import org.springframework.util.ReflectionUtils;

/**
 * Knows the tasks of Kotlin's dispatchers. A coroutine is submitted by its owner when it
 * starts, but after a suspension by whoever resumes it, such as the last holder of a
 * mutex.
 */
final class Coroutines {

	private static final FieldOfAnyClass CONTINUATION = new FieldOfAnyClass("continuation");

	/** Where the compiler keeps the suspension point that a coroutine has reached. */
	private static final FieldOfAnyClass LABEL = new FieldOfAnyClass("label");

	private Coroutines() {
	}

	static boolean isTask(Class<?> type) {
		return Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
			.anyMatch((each) -> each.getName().equals("kotlinx.coroutines.DispatchedTask"));
	}

	/** Whether a task is known to run its coroutine from the beginning. */
	static boolean isStart(Object task) {
		Object coroutine = CONTINUATION.of(task);
		return coroutine != null && LABEL.of(coroutine) instanceof Integer label && label == 0;
	}

	private static final class FieldOfAnyClass extends ClassValue<Optional<Getter>> {

		private final String name;

		FieldOfAnyClass(String name) {
			this.name = name;
		}

		@Override
		protected Optional<Getter> computeValue(Class<?> type) {
			Field field = ReflectionUtils.findField(type, name);
			return (field != null) ? JdkInternals.getter(field) : Optional.empty();
		}

		@Nullable Object of(Object target) {
			return get(target.getClass()).map((getter) -> getter.get(target)).orElse(null);
		}

	}

}
