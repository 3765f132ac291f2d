package io.github.governedpool.internal.kind;

import java.util.Objects;
import java.util.stream.Stream;

/**
 * Knows the tasks of Kotlin's dispatchers. A coroutine is submitted by its owner when it
 * starts, but after a suspension by whoever resumes it, such as the last holder of a
 * mutex.
 */
final class Coroutines {

	private static final NamedField CONTINUATION = new NamedField("continuation");

	/** Where the compiler keeps the suspension point that a coroutine has reached. */
	private static final NamedField LABEL = new NamedField("label");

	private Coroutines() {
	}

	static boolean isTask(Class<?> type) {
		return Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
			.anyMatch((each) -> each.getName().equals("kotlinx.coroutines.DispatchedTask"));
	}

	/** Whether a task is known to run its coroutine from the beginning. */
	static boolean isStart(Object task) {
		return LABEL.of(CONTINUATION.of(task)) instanceof Integer label && label == 0;
	}

}
