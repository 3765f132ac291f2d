package io.github.governedpool.internal.kind;

import java.lang.reflect.Field;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import org.springframework.core.ResolvableType;

/**
 * Knows the tasks of executors that keep a queue of their own on top of a pool, as a
 * sequential executor or an event loop does. The thread that submits such a task need not
 * be the one whose work it runs. Even a task that holds its submitter's work may go on to
 * run others'.
 */
final class LayeredExecutors {

	private static final Pattern KNOWN = Pattern.compile("java\\.util\\.concurrent\\.SubmissionPublisher\\$.*"
			+ "|com\\.google\\.common\\.util\\.concurrent\\.ExecutionSequencer\\$.*"
			+ "|com\\.github\\.benmanes\\.caffeine\\.cache\\.BoundedLocalCache\\$PerformCleanupTask"
			+ "|kotlinx\\.coroutines\\.internal\\.LimitedDispatcher.*");

	private LayeredExecutors() {
	}

	/** For those that do not have the shape which {@link #isTaskOfOne} looks for. */
	static boolean isKnownLoop(Class<?> type) {
		return KNOWN.matcher(type.getName()).matches();
	}

	/**
	 * Whether a class is such an executor, or is declared in one and holds it. That goes
	 * by the name, since a lambda has no enclosing class.
	 */
	static boolean isTaskOfOne(Class<?> type) {
		try {
			Stream<Class<?>> enclosing = fieldsOf(type).<Class<?>>map(Field::getType)
				.filter((held) -> type.getName().startsWith(held.getName() + "$"));
			return isExecutorWithQueue(type) || enclosing.anyMatch(LayeredExecutors::isExecutorWithQueue);
		}
		catch (TypeNotPresentException | LinkageError typeOfAFieldIsAbsent) {
			return false;
		}
	}

	private static boolean isExecutorWithQueue(Class<?> type) {
		return Executor.class.isAssignableFrom(type)
				&& fieldsOf(type).filter((field) -> Queue.class.isAssignableFrom(field.getType()))
					.map((field) -> ResolvableType.forField(field).as(Queue.class).getGeneric().toClass())
					.anyMatch(Runnable.class::isAssignableFrom);
	}

	/**
	 * Leaves out the JDK's, since a subclass of its executor may never use that queue.
	 */
	private static Stream<Field> fieldsOf(Class<?> type) {
		return Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
			.takeWhile((declaring) -> !declaring.getName().startsWith("java."))
			.flatMap((declaring) -> Stream.of(declaring.getDeclaredFields()));
	}

}
