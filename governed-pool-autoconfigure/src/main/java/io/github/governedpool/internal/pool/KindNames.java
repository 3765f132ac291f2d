package io.github.governedpool.internal.pool;

import java.util.Optional;

import io.github.governedpool.TaskKind;

import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ClassUtils;

/** Names the kind of an unlabelled task, in a way that holds from one run to the next. */
final class KindNames {

	private static final StackWalker STACK = StackWalker.getInstance();

	private KindNames() {
	}

	static Optional<String> declaredOn(Class<?> type) {
		return Optional.ofNullable(AnnotatedElementUtils.findMergedAnnotation(type, TaskKind.class))
			.map(TaskKind::value);
	}

	/**
	 * Returns a class's short name. A lambda's class has none that lasts, so it is named
	 * for the place in its own class from which it is being submitted:
	 * {@code OrderService.place:42}.
	 */
	static String of(Class<?> type) {
		int lambda = type.getName().indexOf("$$Lambda");
		if (lambda < 0) {
			return ClassUtils.getShortName(type);
		}
		String host = type.getName().substring(0, lambda);
		String site = STACK.walk((frames) -> frames.filter((frame) -> frame.getClassName().equals(host)).findFirst())
			.map((frame) -> enclosingMethod(frame.getMethodName()) + ":" + frame.getLineNumber())
			.orElse("lambda");
		return ClassUtils.getShortName(host) + "." + site;
	}

	/**
	 * The compiler calls the body of a lambda within {@code place}
	 * {@code lambda$place$0}.
	 */
	private static String enclosingMethod(String method) {
		return method.replaceFirst("^lambda\\$(.+)\\$\\d+$", "$1");
	}

}
