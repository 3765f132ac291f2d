package io.github.governedpool.internal.kind;

import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

import io.github.governedpool.TaskKind;

import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ClassUtils;

/** Names the kind of an unlabelled task, in a way that holds from one run to the next. */
public final class KindNames {

	private static final StackWalker STACK = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

	private KindNames() {
	}

	public static boolean isLambda(Class<?> type) {
		return type.isHidden() && type.getName().contains("$$Lambda");
	}

	/**
	 * Returns a class's short name. A lambda's class has none that lasts, so it is named
	 * for a line, as in {@code OrderService.place:42}.
	 * @param direct whether the lambda itself is being submitted, and is named for the
	 * line that does so. One inside another task may be submitted by any thread, and is
	 * named for the line where it is written.
	 */
	public static String of(Class<?> type, boolean direct) {
		if (!isLambda(type)) {
			return ClassUtils.getShortName(type);
		}
		String host = type.getName().substring(0, type.getName().indexOf("$$Lambda"));
		List<Line> written = direct ? List.of() : LambdaLines.of(type, host);
		Optional<Line> line = (written.size() == 1) ? Optional.empty() : submittedFrom(type, host);
		return line.or(() -> written.stream().findFirst())
			.map(Line::toString)
			.orElse(ClassUtils.getShortName(host) + ".lambda");
	}

	/** Returns a name such as {@code Notifier.send}. */
	public static String of(Class<?> owner, Method method) {
		return ClassUtils.getShortName(ClassUtils.getUserClass(owner)) + "." + method.getName();
	}

	/** Returns the name in the first {@link TaskKind} on these. */
	public static Optional<String> declaredOn(AnnotatedElement... places) {
		return Stream.of(places)
			.flatMap((place) -> Stream.ofNullable(AnnotatedElementUtils.findMergedAnnotation(place, TaskKind.class)))
			.map(TaskKind::value)
			.findFirst();
	}

	/**
	 * That is in the lambda's own class if possible, and never in a method that only
	 * passes it on.
	 */
	private static Optional<Line> submittedFrom(Class<?> lambda, String host) {
		List<Line> callers = STACK.walk((frames) -> frames.dropWhile((frame) -> !takes(frame, lambda))
			.filter((frame) -> !takes(frame, lambda) && !isPlumbing(frame.getClassName(), host))
			.map((frame) -> new Line(frame.getClassName(), frame.getMethodName(), frame.getLineNumber()))
			.toList());
		return callers.stream()
			.filter((line) -> line.className().equals(host))
			.findFirst()
			.or(() -> callers.stream().findFirst());
	}

	private static boolean isPlumbing(String className, String host) {
		return !className.equals(host) && (TaskShape.isLibrary(className)
				|| className.matches(".*\\.governedpool\\.internal\\.(executor|scheduling)\\..*"));
	}

	private static boolean takes(StackWalker.StackFrame frame, Class<?> lambda) {
		try {
			return frame.getMethodType()
				.parameterList()
				.stream()
				.anyMatch((parameter) -> parameter.isInterface() && parameter.isAssignableFrom(lambda));
		}
		catch (LinkageError | TypeNotPresentException optionalLibraryIsAbsent) {
			return false;
		}
	}

	/** A line of source code. */
	record Line(String className, String method, int number) {

		/**
		 * The compiler calls the body of a lambda within {@code place}
		 * {@code lambda$place$0}.
		 */
		@Override
		public String toString() {
			return ClassUtils.getShortName(className) + "." + method.replaceFirst("^lambda\\$(.+)\\$\\w+$", "$1") + ":"
					+ number;
		}

	}

}
