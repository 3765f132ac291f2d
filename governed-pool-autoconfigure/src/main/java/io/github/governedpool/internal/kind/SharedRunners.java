package io.github.governedpool.internal.kind;

import java.lang.reflect.Field;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import org.springframework.core.ResolvableType;

/**
 * Knows the tasks by which another executor runs its own queue on a pool, as a sequential
 * executor or an event loop does. Whoever happens to submit such a task, it runs the work
 * of many submitters.
 */
final class SharedRunners {

	/** Those that do not have the shape which {@link #includes} looks for. */
	private static final Pattern KNOWN = Pattern.compile("java\\.util\\.concurrent\\.SubmissionPublisher\\$.*"
			+ "|com\\.google\\.common\\.util\\.concurrent\\.ExecutionSequencer\\$.*"
			+ "|kotlinx\\.coroutines\\.internal\\.LimitedDispatcher.*");

	private SharedRunners() {
	}

	/**
	 * Whether a class is an executor with a queue, or is declared in one and holds it.
	 */
	static boolean includes(Class<?> type) {
		Stream<Class<?>> enclosing = Stream.of(type.getDeclaredFields())
			.<Class<?>>map(Field::getType)
			.filter((held) -> type.getName().startsWith(held.getName() + "$"));
		return KNOWN.matcher(type.getName()).matches() || isExecutorWithQueue(type)
				|| enclosing.anyMatch(SharedRunners::isExecutorWithQueue);
	}

	private static boolean isExecutorWithQueue(Class<?> type) {
		return Executor.class.isAssignableFrom(type) && Stream.of(type.getDeclaredFields())
			.map((field) -> ResolvableType.forField(field).as(Queue.class).getGeneric().toClass())
			.anyMatch(Runnable.class::isAssignableFrom);
	}

}
