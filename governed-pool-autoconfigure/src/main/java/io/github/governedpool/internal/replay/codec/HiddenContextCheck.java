package io.github.governedpool.internal.replay.codec;

import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

import com.google.common.reflect.TypeToken;
import io.github.governedpool.internal.context.Carrier;
import io.github.governedpool.internal.context.ContextScope;
import io.github.governedpool.internal.context.Propagation;
import io.github.governedpool.internal.context.TaskContext;
import io.github.governedpool.internal.context.ThreadLocalCarrier;
import io.github.governedpool.internal.context.TransmittableCarrier;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

import org.springframework.util.ReflectionUtils;

import static java.util.Objects.requireNonNull;

/**
 * Finds context that travels with a plain task but has no name to be stored under: what a
 * {@code TaskDecorator} captures, and transmittable and inheritable thread-locals.
 * <p>
 * It has them capture on the caller's thread, and looks at what they hold. If that is
 * more than the MDC and the like, it has them capture again on a clean thread with only
 * the stored context, as they will when the task runs. What then differs would be lost. A
 * value that differs at every capture is a time or a random id, and not context.
 */
final class HiddenContextCheck {

	/**
	 * How the names begin of types that are stored by other means, belong to the moment
	 * of the call, or are no context at all.
	 */
	private static final List<String> NEEDS_NO_STORING = List.of("io.micrometer.context.", "io.micrometer.observation.",
			"io.micrometer.tracing.", "io.opentelemetry.", "brave.", "io.sentry.", "org.slf4j.", "jakarta.servlet.",
			"org.springframework.web.context.request.", "org.springframework.context.i18n.",
			"org.springframework.security.core.context.SecurityContext",
			"org.springframework.security.core.Authentication", "org.springframework.core.task.TaskDecorator",
			"java.lang.Thread", "java.lang.ClassLoader", "java.lang.Class");

	private static final ClassValue<Boolean> IGNORED = new ClassValue<>() {
		@Override
		protected Boolean computeValue(Class<?> type) {
			return TypeToken.of(type)
				.getTypes()
				.rawTypes()
				.stream()
				.map(Class::getName)
				.anyMatch((name) -> NEEDS_NO_STORING.stream().anyMatch(name::startsWith));
		}
	};

	private static final int MAX_DEPTH = 6;

	private static final Runnable PROBE = () -> {
	};

	private final Propagation propagation;

	/**
	 * Has about as many threads as there are callers, since each waits for its capture.
	 */
	private final Executor cleanThreads;

	/**
	 * The wrappers whose decorators have worked on a clean thread. One that insists on a
	 * request would fail every attempt, though it holds nothing that needs storing.
	 */
	private final Set<Holder> triedClean = ConcurrentHashMap.newKeySet();

	/** The names of the tasks that have passed {@link #checkUsable}. */
	private final Set<String> usable = ConcurrentHashMap.newKeySet();

	private final DecoratorProbes probes;

	HiddenContextCheck(Propagation propagation, ThreadFactory threads) {
		this.propagation = propagation;
		this.probes = new DecoratorProbes(threads);
		this.cleanThreads = new ThreadPoolExecutor(0, Integer.MAX_VALUE, 1, TimeUnit.SECONDS, new SynchronousQueue<>(),
				threads);
	}

	static boolean needsNoStoring(Object value) {
		return IGNORED.get(value.getClass()) || (value instanceof Collection<?> elements && elements.isEmpty())
				|| (value instanceof Map<?, ?> entries
						&& (entries.isEmpty() || entries.equals(MDC.getCopyOfContextMap())));
	}

	void check(UnaryOperator<Runnable> decorators, Supplier<TaskContext> stored) {
		probes.requireRoom();
		probe(decorators, stored, (probed) -> compare(probed, stored));
	}

	/**
	 * For a task that does not act for its caller: its decorators need only work with the
	 * stored context. Once they have, they are not tried again.
	 */
	void checkUsable(String task, UnaryOperator<Runnable> decorators, Supplier<TaskContext> stored) {
		if (!usable.contains(task)) {
			TaskContext context = stored.get();
			// One that blocks as it wraps may be waiting for the caller, and has not
			// failed.
			await(onCleanThread(context, () -> {
				probe(decorators, () -> context, this::capture);
				return true;
			}).completeOnTimeout(true, 1, TimeUnit.SECONDS));
			usable.add(task);
		}
	}

	/** Lends out the decorators, and then runs whatever they have wrapped. */
	private void probe(UnaryOperator<Runnable> decorators, Supplier<TaskContext> stored,
			Consumer<UnaryOperator<Runnable>> use) {
		Queue<Runnable> wrapped = new ConcurrentLinkedQueue<>();
		try {
			use.accept((task) -> {
				Runnable wrapper = decorators.apply(task);
				if (!task.equals(wrapper)) {
					wrapped.add(wrapper);
				}
				return wrapper;
			});
		}
		finally {
			wrapped.forEach((wrapper) -> probes.run(wrapper, stored.get()));
		}
	}

	private void compare(UnaryOperator<Runnable> decorators, Supplier<TaskContext> stored) {
		Map<Holder, Object> callers = capture(decorators);
		if (lost(callers, Others.NONE).isEmpty() && triedClean.containsAll(callers.keySet())) {
			return;
		}
		TaskContext context = stored.get();
		Map<Holder, Object> clean = captureOnCleanThread(decorators, context);
		triedClean.addAll(callers.keySet());
		if (lost(callers, new Others(callers, clean, clean)).isEmpty()) {
			return;
		}
		// In this order, a clock that differs for the caller also differs within each
		// pair.
		lost(capture(decorators), new Others(callers, clean, captureOnCleanThread(decorators, context)))
			.ifPresent((what) -> {
				throw new UnstorableContextException(what + " that cannot be stored", ContextCodec.REGISTER);
			});
	}

	/** Returns each carrier's value and each decorator's wrapper. */
	private Map<Holder, Object> capture(UnaryOperator<Runnable> decorators) {
		Map<Holder, Object> captured = new LinkedHashMap<>();
		for (Carrier carrier : propagation.carriers()) {
			if (carrier instanceof TransmittableCarrier || carrier instanceof ThreadLocalCarrier) {
				Optional.ofNullable(carrier.capture())
					.ifPresent((value) -> captured.put(new Holder(carrier.getClass(), 0), value));
			}
		}
		addWrappers(decorators.apply(PROBE), captured);
		return captured;
	}

	@SuppressWarnings("ReferenceEquality")
	private static void addWrappers(@Nullable Object wrapper, Map<Holder, Object> captured) {
		if (wrapper != null && isTask(wrapper) && !PROBE.equals(wrapper)
				&& captured.values().stream().noneMatch((known) -> known == wrapper)) {
			Class<?> type = wrapper.getClass();
			captured.put(new Holder(type, captured.keySet().stream().filter((holder) -> holder.type() == type).count()),
					wrapper);
			Fields.of(type).forEach((field) -> addWrappers(ReflectionUtils.getField(field, wrapper), captured));
		}
	}

	private static boolean isTask(@Nullable Object value) {
		return (value instanceof Runnable || value instanceof Callable) && !(value instanceof Thread);
	}

	private Map<Holder, Object> captureOnCleanThread(UnaryOperator<Runnable> decorators, TaskContext context) {
		return await(onCleanThread(context, () -> capture(decorators)));
	}

	private <T> CompletableFuture<T> onCleanThread(TaskContext context, Supplier<T> capture) {
		String callersName = Thread.currentThread().getName();
		Map<String, String> callersMdc = MDC.getCopyOfContextMap();
		return CompletableFuture.supplyAsync(() -> {
			// A decorator may note the name for its log, and that is not context.
			String ownName = Thread.currentThread().getName();
			Thread.currentThread().setName(callersName);
			try (ContextScope scope = context.enter()) {
				// A tracer has just taken the trace's ids out of the MDC.
				Optional.ofNullable(callersMdc).ifPresent(MDC::setContextMap);
				return capture.get();
			}
			finally {
				context.clearThread();
				Thread.currentThread().setName(ownName);
			}
		}, cleanThreads);
	}

	private static <T> T await(CompletableFuture<T> capture) {
		try {
			return capture.join();
		}
		catch (CompletionException ex) {
			throw new UnstorableContextException(
					"a TaskDecorator throws " + requireNonNull(ex.getCause()).getClass().getName()
							+ " when it has only the stored context. Let it do without the rest");
		}
	}

	private static Optional<String> lost(Map<Holder, Object> callers, Others others) {
		Function<Object, Others> parts = others.parts();
		return callers.entrySet()
			.stream()
			.flatMap((entry) -> lostWithin(entry.getValue(), parts.apply(entry.getKey()), 0)
				.map((found) -> entry.getKey().describe(found))
				.stream())
			.findFirst();
	}

	/** Returns the class of a value that the caller has, and a clean capture lacks. */
	@SuppressWarnings("ReferenceEquality")
	private static Optional<Class<?>> lost(@Nullable Object value, Others others, int depth) {
		if (value == null || value == others.clean() || isTask(value) || needsNoStoring(value)) {
			return Optional.empty();
		}
		if (depth < MAX_DEPTH && !partsOf(value).isEmpty()) {
			return lostWithin(value, others, depth + 1);
		}
		boolean isDefault = others != Others.NONE && others.clean() == null
				&& (Boolean.FALSE.equals(value) || Optional.empty().equals(value));
		boolean steady = value.equals(others.callers()) || Objects.equals(others.clean(), others.cleanAgain());
		return (isDefault || value.equals(others.clean()) || !steady) ? Optional.empty()
				: Optional.of(value.getClass());
	}

	private static Optional<Class<?>> lostWithin(Object value, Others others, int depth) {
		Function<Object, Others> parts = others.parts();
		return partsOf(value).entrySet()
			.stream()
			.flatMap((part) -> lost(part.getValue(), parts.apply(part.getKey()), depth).stream())
			.findFirst();
	}

	/** Returns an object's entries, elements or fields. A plain value has none. */
	private static Map<?, ?> partsOf(@Nullable Object value) {
		Map<Object, @Nullable Object> parts = new LinkedHashMap<>();
		if (value instanceof Map<?, ?> entries) {
			parts.putAll(entries);
		}
		else if (value instanceof Collection<?> elements) {
			elements.forEach((element) -> parts.put(parts.size(), element));
		}
		else if (value instanceof Object[] array) {
			return partsOf(Arrays.asList(array));
		}
		else if (value instanceof Optional<?> optional) {
			optional.ifPresent((content) -> parts.put(0, content));
		}
		else if (value instanceof AtomicReference<?> reference) {
			parts.put(0, reference.get());
		}
		else if (value != null && !(value instanceof Enum)) {
			Fields.of(value.getClass()).forEach((field) -> parts.put(field, ReflectionUtils.getField(field, value)));
		}
		return parts;
	}

	/** A carrier, or a decorator's wrapper. Several may be of one class. */
	private record Holder(Class<?> type, long occurrence) {

		String describe(Class<?> value) {
			return (Carrier.class.isAssignableFrom(type) ? "a transmittable or inheritable thread-local holds a "
					: "the TaskDecorator in " + type.getName().replaceFirst("\\$\\$Lambda.*", "") + " carries a ")
					+ value.getName();
		}

	}

	/** What other captures have in the place of one of the caller's values. */
	private record Others(@Nullable Object callers, @Nullable Object clean, @Nullable Object cleanAgain) {

		/** Before any other has been made. */
		static final Others NONE = new Others(null, null, null);

		@SuppressWarnings("ReferenceEquality")
		Function<Object, Others> parts() {
			Map<?, ?> ofCallers = partsOf(callers);
			Map<?, ?> ofClean = partsOf(clean);
			Map<?, ?> ofCleanAgain = partsOf(cleanAgain);
			return (key) -> (this == NONE) ? NONE
					: new Others(ofCallers.get(key), ofClean.get(key), ofCleanAgain.get(key));
		}

	}

}
