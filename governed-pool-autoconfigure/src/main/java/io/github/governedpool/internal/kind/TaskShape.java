package io.github.governedpool.internal.kind;

import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import com.google.common.collect.Iterables;
import com.google.common.reflect.TypeToken;
import io.github.governedpool.Replayable;
import io.github.governedpool.TaskKind;
import io.github.governedpool.internal.jdk.JdkInternals;
import io.github.governedpool.internal.jdk.JdkInternals.Getter;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.SpringProxy;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.SchedulingAwareRunnable;
import org.springframework.util.ReflectionUtils;

import static com.google.common.base.Preconditions.checkArgument;

/**
 * Where to look in the tasks of one class. It is worked out once per class, from the
 * declared types of the fields.
 * <p>
 * A class of the application's is a wrapper if it has exactly one field for another task.
 * A library's class is never the user's code, so every field that might lead to that is
 * followed.
 *
 * @param library whether the class belongs to the JDK or a well-known library
 * @param declaredKind the name in its {@link TaskKind}
 * @param links the fields that may lead to the user's code, likeliest first
 * @param dependent the future that it completes, if that is another object
 * @param sources for a stage, the futures whose results it is given
 * @param hasWaiter whether it holds something that may be waiting for it, and that cannot
 * be told of a rejection
 * @param framework which framework's task it is, if it is one of those that are known
 */
record TaskShape(Role role, boolean library, @Nullable String declaredKind, List<Getter> links,
		@Nullable Getter dependent, List<Getter> sources, boolean hasWaiter, @Nullable FrameworkTask framework) {

	private static final Pattern LIBRARY = Pattern.compile(
			"(javax?|jdk|sun|kotlinx?|reactor|brave|com\\.(google\\.common|alibaba\\.ttl)|io\\.(micrometer|opentelemetry|reactivex|grpc|netty)|org\\.springframework(?!\\.samples))\\..*");

	private static final Set<Class<?>> TASK_TYPES = Set.of(Runnable.class, Callable.class, Supplier.class);

	/**
	 * By these names, a task's field is something to call afterwards, and not its work.
	 */
	private static final Pattern CALLBACK = Pattern
		.compile("(val\\$)?(on\\p{Lu}.*|(?i:.*(callback|listener|fallback|hook|cleanup|handler)))");

	/** The types of a library's fields that lead to the user's code, likeliest first. */
	private static final List<Pattern> LINKS = Stream
		.of("Runnable|(Async)?Callable|Supplier|MethodInvocation|Continuation|StreamingResponseBody", "Publisher",
				"(Bi|Async)?Function|(Bi)?Consumer|Predicate|FutureCallback", "Subscriber")
		.map(Pattern::compile)
		.toList();

	private static final Pattern WAITER = Pattern.compile(
			"Future|CompletionStage|Promise|Subscriber|Continuation|(Mono|Flux)Sink|DeferredResult|ResponseBodyEmitter|WebAsyncManager|AsyncContext");

	private static final Pattern ADAPTERS = Pattern.compile("(java|com\\.google\\.common)\\.util\\.concurrent\\..*");

	private static final Pattern CONSUMERS = Pattern
		.compile("org\\.springframework\\.(jms|amqp)\\..*\\$Async(MessageListenerInvoker|MessageProcessingConsumer)");

	private static final ClassValue<TaskShape> SHAPES = new ClassValue<>() {
		@Override
		protected TaskShape computeValue(Class<?> type) {
			try {
				return analyze(type);
			}
			catch (LinkageError | IllegalStateException typeOfAFieldIsAbsent) {
				// Any of its fields may be a future.
				return new TaskShape(Role.of(type), isLibrary(type.getName()), declaredKind(type), List.of(), null,
						List.of(), !Future.class.isAssignableFrom(type), null);
			}
		}
	};

	static TaskShape of(Class<?> type) {
		return SHAPES.get(type);
	}

	static boolean isLibrary(String className) {
		return LIBRARY.matcher(className).matches();
	}

	private static TaskShape analyze(Class<?> type) {
		List<Field> libraries = new ArrayList<>();
		List<Field> own = new ArrayList<>();
		ReflectionUtils.doWithFields(type,
				(field) -> (isLibrary(field.getDeclaringClass().getName()) ? libraries : own).add(field),
				(field) -> !Modifier.isStatic(field.getModifiers()) && !field.getName().matches("this\\$\\d+|next"));
		List<Field> wrapped = own.stream()
			.filter((field) -> TASK_TYPES.contains(field.getType()) && !CALLBACK.matcher(field.getName()).matches())
			.toList();
		Stream<Field> links = Stream.concat(wrapped.stream().filter((only) -> wrapped.size() == 1),
				libraries.stream()
					.filter((field) -> rank(field) >= 0)
					.sorted(Comparator.comparingInt(TaskShape::rank)));
		boolean future = Future.class.isAssignableFrom(type);
		Role role = Role.of(type);

		return new TaskShape(role, isLibrary(type.getName()), declaredKind(type), getters(links),
				Iterables.getFirst(getters(Stream.ofNullable(dependentOf(type, role))), null),
				getters(libraries.stream().filter((field) -> future && field.getName().matches("src|snd|inputFuture"))),
				!future && Stream.concat(own.stream(), libraries.stream()).anyMatch((field) -> is(field, WAITER)),
				FrameworkTask.of(type));
	}

	/** The task of Guava's {@code whenAllSucceed} is an inner class of its future. */
	private static @Nullable Field dependentOf(Class<?> type, Role role) {
		if (type.getName().startsWith("com.google.common.util.concurrent.CombinedFuture$")) {
			return ReflectionUtils.findField(type, "this$0");
		}
		return (role == Role.STAGE) ? ReflectionUtils.findField(type, "dep") : null;
	}

	/**
	 * Reads the annotation on the method that the pool will call, or else on the class.
	 * @throws IllegalArgumentException if that method has an annotation that cannot take
	 * effect
	 */
	private static @Nullable String declaredKind(Class<?> type) {
		if (isLibrary(type.getName()) || type.isHidden()) {
			return null;
		}
		List<AnnotatedElement> places = new ArrayList<>();
		Stream.of("run", "call", "get").flatMap((name) -> method(type, name).stream()).forEach(places::add);
		checkArgument(
				SpringProxy.class.isAssignableFrom(type) || places.stream()
					.noneMatch((method) -> AnnotatedElementUtils.hasAnnotation(method, Replayable.class)),
				"@Replayable has no effect on the task %s. Put it on an @Async method of a bean, or use a ReplayableTask",
				type.getName());
		places.add(type);
		String kind = KindNames.declaredOn(places.toArray(AnnotatedElement[]::new)).orElse(null);
		checkArgument(kind == null || !kind.isBlank(), "The @TaskKind of %s needs a name", type.getName());
		return kind;
	}

	private static Optional<Method> method(Class<?> type, String name) {
		try {
			return Optional.ofNullable(ReflectionUtils.findMethod(type, name));
		}
		catch (IllegalStateException anotherMethodNamesAnAbsentClass) {
			return Optional.empty();
		}
	}

	/** Returns a field's place in {@link #LINKS}, or -1. */
	private static int rank(Field field) {
		if (Thread.class.isAssignableFrom(field.getType())) {
			return -1;
		}
		// Guava's stages keep their function in a field whose type is erased.
		return field.getName().matches("function|fallback") ? 0 : Iterables.indexOf(LINKS, (types) -> is(field, types));
	}

	/** Compares simple names, so that the libraries need not be on the class path. */
	private static boolean is(Field field, Pattern types) {
		return TypeToken.of(field.getType())
			.getTypes()
			.rawTypes()
			.stream()
			.anyMatch((type) -> types.matcher(type.getName().replaceFirst(".*[.$]", "")).matches());
	}

	private static List<Getter> getters(Stream<Field> fields) {
		return fields.map(JdkInternals::getter).flatMap(Optional::stream).toList();
	}

	/**
	 * What an object is to the inspector. It is worked out once, because asking an object
	 * for an interface that it lacks is slow.
	 */
	enum Role {

		NAMED_CALL, STAGE, FUTURE_TASK,

		/** A future with a {@code run} of the application's, which may do anything. */
		CUSTOM_FUTURE_TASK,

		/** A listener container's loop that does not say so. */
		CONSUMER,

		/** A library's task that can say whether it is long-lived. */
		SCHEDULING_AWARE,

		/** What Spring MVC submits for a controller's asynchronous result. */
		MVC_ASYNC,

		/** What a future's library puts between the future and the work. */
		ADAPTER,

		/** A task of one of the {@link LayeredExecutors}. */
		LAYERED,

		/** A task of one of the {@link Coroutines}. */
		COROUTINE,

		OTHER;

		static Role of(Class<?> type) {
			if (NamedCall.class.isAssignableFrom(type)) {
				return NAMED_CALL;
			}
			if (LayeredExecutors.isKnownLoop(type)) {
				return LAYERED;
			}
			if (Coroutines.isTask(type)) {
				return COROUTINE;
			}
			if (CompletableFuture.AsynchronousCompletionTask.class.isAssignableFrom(type)) {
				return STAGE;
			}
			if (Future.class.isAssignableFrom(type) && Runnable.class.isAssignableFrom(type)) {
				return method(type, "run").filter((run) -> isLibrary(run.getDeclaringClass().getName())).isPresent()
						? FUTURE_TASK : CUSTOM_FUTURE_TASK;
			}
			if (type.getName().startsWith("org.springframework.web.context.request.async.WebAsyncManager$")) {
				return MVC_ASYNC;
			}
			if (CONSUMERS.matcher(type.getName()).matches()) {
				return CONSUMER;
			}
			if (SchedulingAwareRunnable.class.isAssignableFrom(type) && isLibrary(type.getName())) {
				return SCHEDULING_AWARE;
			}
			if (LayeredExecutors.isTaskOfOne(type)) {
				return LAYERED;
			}
			return ADAPTERS.matcher(type.getName()).matches() ? ADAPTER : OTHER;
		}

	}

}
