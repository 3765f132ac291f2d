package io.github.governedpool.internal.async;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.Stream;

import com.google.common.collect.Maps;
import com.google.common.primitives.Longs;
import io.github.governedpool.Replayable;
import io.github.governedpool.ReplayableTask;
import io.github.governedpool.internal.executor.DurableSubmitter;
import io.github.governedpool.internal.executor.GovernedExecutor;
import io.github.governedpool.internal.replay.Declaration;
import io.github.governedpool.internal.replay.Replay;
import io.github.governedpool.internal.stats.ReportedFailure;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.interceptor.AsyncUncaughtExceptionHandler;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.BridgeMethodResolver;
import org.springframework.core.GenericTypeResolver;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.function.SingletonSupplier;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

/**
 * Finds the {@link Replayable} methods of beans as they are created, and diverts their
 * calls to the store.
 * <p>
 * To run a stored call, the method is called again on the bean's proxy with a mark on the
 * thread. The mark lets that one call through, so every other piece of advice applies
 * just as it would have.
 */
public final class ReplayableMethods {

	private static final Logger logger = LoggerFactory.getLogger(ReplayableMethods.class);

	private final ConfigurableListableBeanFactory beans;

	private final AsyncRouting routing;

	private final Supplier<Replay> replay;

	private final List<Declared> declarations = new CopyOnWriteArrayList<>();

	private final Map<Method, String> objections = new ConcurrentHashMap<>();

	/** The classes of the beans that have been looked at. */
	private final Set<Class<?>> seen = ConcurrentHashMap.newKeySet();

	private volatile boolean started;

	@SuppressWarnings("ThreadLocalUsage")
	private final ThreadLocal<@Nullable String> replaying = new ThreadLocal<>();

	public ReplayableMethods(ConfigurableListableBeanFactory beans, AsyncRouting routing, Supplier<Replay> replay) {
		this.beans = beans;
		this.routing = routing;
		this.replay = replay;
	}

	/** Leaves out those whose pool a test has replaced: they are plain async methods. */
	public Stream<Declaration> declarations() {
		return declarations.stream().filter((each) -> !routing.goesToStandIn(each.method())).map(Declared::declaration);
	}

	/**
	 * Returns the methods that cannot work, each with the reason. From now on, a bean
	 * that has such a method cannot be made.
	 */
	public Map<Method, String> finishStartUp() {
		for (String name : beans.getSingletonNames()) {
			Object bean = beans.getSingleton(name);
			Class<?> type = (bean != null) ? AopProxyUtils.ultimateTargetClass(bean) : null;
			if (type != null && !seen.contains(type) && !routing.mayBeReplacedByTest(name)) {
				declaredIn(type).filter((method) -> !isMock(bean))
					.forEach((method) -> object(method,
							"Its bean was registered as an object, or made too early to be proxied, as when a BeanPostProcessor needs it"));
			}
		}
		started = true;
		return Collections.unmodifiableMap(objections);
	}

	private static Stream<Method> declaredIn(Class<?> beanClass) {
		return FrameworkClasses.contain(beanClass) ? Stream.empty() : in(beanClass).keySet().stream();
	}

	/** Asks Mockito by reflection, since only tests have it. */
	private static boolean isMock(@Nullable Object bean) {
		try {
			return (Boolean) Class.forName("org.mockito.MockingDetails")
				.getMethod("isMock")
				.invoke(Class.forName("org.mockito.Mockito")
					.getMethod("mockingDetails", Object.class)
					.invoke(null, bean));
		}
		catch (ReflectiveOperationException absent) {
			return false;
		}
	}

	private void object(Method method, String why) {
		checkState(!started, "@Replayable cannot work on %s. %s", ClassUtils.getQualifiedMethodName(method), why);
		objections.put(method, why);
	}

	/** Returns a class's replayable methods. */
	public static Map<Method, Replayable> in(Class<?> beanClass) {
		if (!AnnotationUtils.isCandidateClass(beanClass, Replayable.class) || !AsyncMethod.canSearch(beanClass)) {
			return Map.of();
		}
		Map<Method, Replayable> found = new LinkedHashMap<>();
		for (Method method : MethodIntrospector.selectMethods(beanClass,
				(ReflectionUtils.MethodFilter) (each) -> AnnotatedElementUtils.hasAnnotation(each, Replayable.class))) {
			// A public class has bridges to the public methods of a base class that is
			// not.
			Method bridged = BridgeMethodResolver.findBridgedMethod(method);
			found.put(bridged, requireNonNull(AnnotatedElementUtils.findMergedAnnotation(bridged, Replayable.class)));
		}
		return found;
	}

	/** Notes any replayable method of a bean that Spring gave no {@code @Async} proxy. */
	void checkUnproxied(Class<?> beanClass) {
		note(beanClass);
		declaredIn(beanClass)
			.forEach((method) -> object(method, "It is not an @Async method, or @Async is not enabled with proxies"));
	}

	private void note(Class<?> beanClass) {
		if (!started) {
			seen.add(beanClass);
		}
	}

	/**
	 * Returns the interceptor for a bean: the given one, except for its replayable
	 * methods.
	 */
	MethodInterceptor intercept(String beanName, Class<?> beanClass, MethodInterceptor plain) {
		note(beanClass);
		Map<Method, Declared> declared = new HashMap<>();
		Map<Method, AsyncMethod> async = Maps.uniqueIndex(AsyncMethod.in(beanClass), AsyncMethod::method);
		in(beanClass)
			.forEach((method, annotation) -> objectionTo(beanName, method, annotation, async.containsKey(method))
				.ifPresentOrElse((why) -> object(method, why),
						() -> declared.put(method, declare(beanName, requireNonNull(async.get(method)), annotation))));
		if (declared.isEmpty()) {
			return plain;
		}
		declarations.addAll(declared.values());
		// So the store is still open while this bean, and those that use it, are
		// destroyed.
		beans.registerDependentBean(Replay.BEAN_NAME, beanName);
		Map<Method, Method> onBean = new ConcurrentHashMap<>();
		return (invocation) -> {
			Declared found = declared.get(onBean.computeIfAbsent(invocation.getMethod(),
					(called) -> BridgeMethodResolver.getMostSpecificMethod(called, beanClass)));
			return (found != null && !routing.goesToStandIn(found.method())) ? divert(found.declaration(), invocation)
					: plain.invoke(invocation);
		};
	}

	private Optional<String> objectionTo(String beanName, Method method, Replayable annotation, boolean async) {
		if (!async || Modifier.isFinal(method.getModifiers())) {
			return Optional.of("It is not an @Async method that a proxy can intercept");
		}
		if (method.getReturnType() != void.class) {
			return Optional.of("It returns a value, and on a replay there is nobody to give it to");
		}
		if (!beans.containsBeanDefinition(beanName) || !beans.getMergedBeanDefinition(beanName).isSingleton()) {
			return Optional.of("Its bean is not a singleton, so a replay would not know which instance to call");
		}
		if (annotation.maxAttempts() < 0) {
			return Optional.of("Its maxAttempts must be at least 1");
		}
		if (!annotation.backoff().isEmpty() && backoffOf(annotation) == null) {
			return Optional.of("Its backoff must be a positive duration with a unit, such as 5s");
		}
		return Optional.empty();
	}

	/** Null if there is none, or it cannot be read. */
	private @Nullable Duration backoffOf(Replayable annotation) {
		try {
			String text = requireNonNullElse(beans.resolveEmbeddedValue(annotation.backoff()), "").strip();
			Duration backoff = DurationStyle.detectAndParse(text);
			return (backoff.toMillis() > 0 && Longs.tryParse(text) == null) ? backoff : null;
		}
		catch (IllegalArgumentException | ArithmeticException unreadable) {
			return null;
		}
	}

	private Declared declare(String beanName, AsyncMethod async, Replayable annotation) {
		Method method = async.method();
		List<Type> parameters = Arrays.stream(method.getGenericParameterTypes())
			.map((type) -> GenericTypeResolver.resolveType(type, async.owner()))
			.toList();
		return new Declared(async,
				new Declaration(annotation.value(), async.kind(), async.owner().getName() + "." + method.getName(),
						parameters,
						new ReplayableTask.Options(annotation.writeAhead(), annotation.asCaller(),
								annotation.maxAttempts(), backoffOf(annotation), List.of(annotation.noRetryFor())),
						SingletonSupplier.of(() -> poolOf(async)),
						(arguments) -> run(beanName, method, annotation.value(), arguments)));
	}

	private DurableSubmitter poolOf(AsyncMethod method) {
		if (routing.executorOf(method) instanceof GovernedExecutor pool) {
			return pool.durableSubmitter();
		}
		throw new IllegalStateException("Its executor is not a governed pool");
	}

	private @Nullable Object divert(Declaration declaration, MethodInvocation invocation) throws Throwable {
		if (declaration.name().equals(replaying.get())) {
			replaying.remove();
			return invocation.proceed();
		}
		replay.get().submit(requireNonNull(declaration.pool()).get(), declaration, invocation.getArguments());
		return null;
	}

	private void run(String beanName, Method method, String name, @Nullable Object[] arguments) throws Exception {
		Object proxy = beans.getBean(beanName);
		Method invocable = AopUtils.selectInvocableMethod(method, proxy.getClass());
		ReflectionUtils.makeAccessible(invocable);
		replaying.set(name);
		try {
			invocable.invoke(proxy, arguments);
		}
		catch (InvocationTargetException ex) {
			AsyncUncaughtExceptionHandler handler = routing.exceptionHandler();
			if (handler == null) {
				ReflectionUtils.rethrowException(ex.getTargetException());
				return;
			}
			try {
				handler.handleUncaughtException(ex.getTargetException(), method, arguments);
			}
			catch (RuntimeException | Error handlersOwn) {
				// The task's own failure decides whether it is retried.
				logger.warn("The exception handler for {} failed", ClassUtils.getQualifiedMethodName(method),
						handlersOwn);
			}
			throw new ReportedFailure(ex.getTargetException());
		}
		finally {
			replaying.remove();
		}
	}

	private record Declared(AsyncMethod method, Declaration declaration) {
	}

}
