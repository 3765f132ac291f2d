package io.github.governedpool.internal.pool;

import java.lang.StackWalker.StackFrame;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

import io.github.governedpool.TaskKind;

import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ClassUtils;

/** Names the kind of an unlabelled task, in a way that holds from one run to the next. */
final class KindNames {

	private static final StackWalker STACK = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

	private static final ClassValue<Optional<String>> DECLARED = new ClassValue<>() {
		@Override
		protected Optional<String> computeValue(Class<?> type) {
			return Optional.ofNullable(AnnotatedElementUtils.findMergedAnnotation(type, TaskKind.class))
				.map(TaskKind::value);
		}
	};

	private KindNames() {
	}

	static Optional<String> declaredOn(Class<?> type) {
		return DECLARED.get(type);
	}

	/**
	 * Returns a class's short name. A lambda's class has none that lasts, so it is named
	 * for the place from which it is being submitted: {@code OrderService.place:42}. That
	 * is in its own class if possible, and never in a method that only passes it on.
	 */
	static String of(Class<?> type) {
		int lambda = type.getName().indexOf("$$Lambda");
		if (lambda < 0) {
			return ClassUtils.getShortName(type);
		}
		String host = type.getName().substring(0, lambda);
		List<StackFrame> callers = STACK.walk((frames) -> frames.dropWhile((frame) -> !takes(frame, type))
			.filter((frame) -> !takes(frame, type) || (wraps(type) && frame.getClassName().equals(host)))
			.toList());
		return callers.stream()
			.filter((frame) -> frame.getClassName().equals(host))
			.findFirst()
			.or(() -> callers.stream().findFirst())
			.map((frame) -> ClassUtils.getShortName(frame.getClassName()) + "." + enclosingMethod(frame.getMethodName())
					+ ":" + frame.getLineNumber())
			.orElse(ClassUtils.getShortName(host) + ".lambda");
	}

	private static boolean takes(StackFrame frame, Class<?> lambda) {
		try {
			return frame.getMethodType().parameterList().stream().anyMatch((parameter) -> isFormOf(parameter, lambda));
		}
		catch (LinkageError | TypeNotPresentException optionalLibraryIsAbsent) {
			return false;
		}
	}

	/**
	 * A method that takes a task and submits a lambda around it is that lambda's own
	 * place.
	 */
	private static boolean wraps(Class<?> lambda) {
		return Stream.of(lambda.getDeclaredFields()).anyMatch((captured) -> isFormOf(captured.getType(), lambda));
	}

	private static boolean isFormOf(Class<?> type, Class<?> lambda) {
		return type.isInterface() && type.isAssignableFrom(lambda);
	}

	/**
	 * The compiler calls the body of a lambda within {@code place}
	 * {@code lambda$place$0}.
	 */
	private static String enclosingMethod(String method) {
		return method.replaceFirst("^lambda\\$(.+)\\$\\d+$", "$1");
	}

}
