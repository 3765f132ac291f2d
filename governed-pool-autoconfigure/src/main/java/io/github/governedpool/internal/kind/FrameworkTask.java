package io.github.governedpool.internal.kind;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import com.google.common.collect.MapMaker;
import org.jspecify.annotations.Nullable;

import org.springframework.util.ReflectionUtils;

/**
 * The tasks of frameworks that submit all of an application's work as one class. Each
 * holds a <em>subject</em>, which tells that work apart. If a later version holds it
 * elsewhere, none is found, and the class is one kind.
 */
enum FrameworkTask {

	/** An {@code @Async} call under AspectJ, with its method's signature. */
	WOVEN_CALL("scheduling.aspectj.AbstractAsyncExecutionAspect$", "val$methodSignature"),

	/** A message on an executor channel, with the channel's only handler. */
	MESSAGE("integration.dispatcher.UnicastingDispatcher$", "this$0", "theOneHandler"),

	BROADCAST("integration.dispatcher.BroadcastingDispatcher$", "val$handler"),

	/** A poll, with its endpoint. */
	POLL("integration.endpoint.AbstractPollingEndpoint$$Lambda", "arg$1");

	/** Spring's packages, and the numbers that it gives to flows made at run time. */
	private static final Pattern GENERATED = Pattern
		.compile("org\\.springframework\\.(\\p{Ll}+\\.)*|(?<=IntegrationFlow)#\\d+|\\$\\$Lambda[^#]*#\\d+");

	/** Compares subjects by identity. */
	private static final Map<Object, Optional<String>> NAMES = new MapMaker().weakKeys().makeMap();

	private final String classPrefix;

	@SuppressWarnings("ImmutableEnumChecker")
	private final List<NamedField> path;

	FrameworkTask(String classPrefix, String... path) {
		this.classPrefix = "org.springframework." + classPrefix;
		this.path = Stream.of(path).map(NamedField::new).toList();
	}

	static @Nullable FrameworkTask of(Class<?> type) {
		return Stream.of(values()).filter((each) -> type.getName().startsWith(each.classPrefix)).findAny().orElse(null);
	}

	@Nullable Object subjectOf(Object task) {
		Object found = task;
		for (NamedField field : path) {
			found = field.of(found);
		}
		return found;
	}

	/** Returns null for a subject that has no name of its own, such as a lambda. */
	static @Nullable String nameOf(Object subject) {
		return NAMES.computeIfAbsent(subject, FrameworkTask::findName).orElse(null);
	}

	private static Optional<String> findName(Object subject) {
		if (ask(subject, "getComponentName") instanceof String component && !component.isBlank()) {
			return Optional.of(GENERATED.matcher(component).replaceAll(""));
		}
		if (subject.getClass().getName().startsWith("org.aspectj.")
				&& ask(subject, "getMethod") instanceof Method method) {
			Class<?> owner = method.getDeclaringClass();
			return Optional.of(KindNames.declaredOn(method, owner).orElseGet(() -> KindNames.of(owner, method)));
		}
		return Optional.empty();
	}

	private static @Nullable Object ask(Object subject, String getter) {
		Method method = ReflectionUtils.findMethod(subject.getClass(), getter);
		try {
			return (method != null && method.trySetAccessible()) ? method.invoke(subject) : null;
		}
		catch (ReflectiveOperationException noAnswer) {
			return null;
		}
	}

}
