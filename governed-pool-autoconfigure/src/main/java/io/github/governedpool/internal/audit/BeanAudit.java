package io.github.governedpool.internal.audit;

import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.sql.DataSource;

import io.github.governedpool.internal.adoption.ExecutorBeans;
import io.github.governedpool.internal.adoption.OwnExecutor;
import io.github.governedpool.internal.async.AsyncMethod;
import io.github.governedpool.internal.async.AsyncRouting;
import io.github.governedpool.internal.async.FrameworkClasses;
import io.github.governedpool.internal.config.PoolSettings;
import io.github.governedpool.internal.config.SettingDescriptor;
import io.github.governedpool.internal.executor.GovernedExecutor;
import io.github.governedpool.internal.http.ClientTimeouts;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.concurrent.ConcurrentTaskExecutor;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

import static java.util.Objects.requireNonNull;

/**
 * The audit's checks. They look only at the application's own beans, and report only what
 * is certain.
 */
public final class BeanAudit {

	private final ConfigurableListableBeanFactory beans;

	private final ExecutorBeans executors;

	private final AsyncRouting routing;

	private final Duration timeoutCeiling;

	public BeanAudit(ConfigurableListableBeanFactory beans, ExecutorBeans executors, AsyncRouting routing,
			Duration timeoutCeiling) {
		this.beans = beans;
		this.executors = executors;
		this.routing = routing;
		this.timeoutCeiling = timeoutCeiling;
	}

	List<AuditFinding> run() {
		Set<AuditFinding> findings = new LinkedHashSet<>();
		Set<String> own = new LinkedHashSet<>();
		for (String name : beans.getBeanDefinitionNames()) {
			if (!isDefinedByFramework(name) || isRegisteredDirectly(name)) {
				own.add(name);
				unboundedExecutor(name).forEach(findings::add);
			}
		}
		for (Class<?> type : BeanReferences.classesWithAsync(beans)) {
			findings.addAll(asyncThatCannotWork(type).toList());
		}
		for (AsyncMethod method : BeanReferences.asyncMethods(beans)) {
			findings.addAll(moreThreadsThanConnections(method).toList());
		}
		findings.addAll(httpClients(own));
		return List.copyOf(findings);
	}

	private boolean isRegisteredDirectly(String name) {
		return beans.getBeanDefinition(name).getFactoryMethodName() == null
				&& beans.getSingleton(name) instanceof Executor;
	}

	/** Returns the class whose code made a bean: its configuration, or else its own. */
	private @Nullable Class<?> definingClass(String name) {
		String factory = beans.getBeanDefinition(name).getFactoryBeanName();
		if (factory == null && beans.getMergedBeanDefinition(name) instanceof RootBeanDefinition root
				&& root.getResolvedFactoryMethod() != null) {
			return root.getResolvedFactoryMethod().getDeclaringClass();
		}
		Class<?> type = BeanReferences.classOf(beans,
				(factory != null && beans.containsBeanDefinition(factory)) ? factory : name);
		return (type != null) ? ClassUtils.getUserClass(type) : null;
	}

	private boolean isDefinedByFramework(String name) {
		Class<?> type = definingClass(name);
		return type != null && FrameworkClasses.contain(type);
	}

	private Stream<AuditFinding> unboundedExecutor(String name) {
		return unboundedPart(beans.getSingleton(name))
			.map((part) -> new AuditFinding("Bean '" + name + "'",
					"This executor has no bound on its " + part + ", so overload ends in running out of memory",
					executors.adviceFor(name)
						.filter((advice) -> advice.endsWith("adopt=true"))
						.orElse("Declare it under governed.pools, or give it a bound")))
			.stream();
	}

	private static Optional<String> unboundedPart(@Nullable Object bean) {
		if (!(bean instanceof Executor) || bean instanceof GovernedExecutor || bean instanceof TaskScheduler
				|| bean instanceof ScheduledExecutorService) {
			return Optional.empty();
		}
		if (bean instanceof ConcurrentTaskExecutor adapter) {
			return unboundedPart(adapter.getConcurrentExecutor());
		}
		ThreadPoolExecutor jdk = OwnExecutor.in(bean).map(OwnExecutor::jdk).orElse(null);
		if (jdk != null && !(jdk instanceof ScheduledExecutorService)) {
			return unbounded(OwnExecutor.queueCapacityOf(jdk), jdk.getMaximumPoolSize());
		}
		String type = bean.getClass().getName();
		if ((bean instanceof SimpleAsyncTaskExecutor simple && !simple.isThrottleActive())
				|| type.endsWith(".VirtualThreadTaskExecutor") || type.endsWith(".ThreadPerTaskExecutor")) {
			return Optional.of("threads");
		}
		// The first is what Executors.newSingleThreadExecutor() returns.
		return (type.matches("java\\..*(Finalizable|AutoShutdown)DelegatedExecutorService")
				|| bean instanceof ForkJoinPool) ? Optional.of("queue") : Optional.empty();
	}

	private static Optional<String> unbounded(long queue, int threads) {
		return (queue >= Integer.MAX_VALUE) ? Optional.of("queue")
				: Optional.of("threads").filter((part) -> threads == Integer.MAX_VALUE);
	}

	private static Stream<AuditFinding> asyncThatCannotWork(Class<?> type) {
		List<Method> annotated = Stream
			.of(ReflectionUtils.getUniqueDeclaredMethods(type, ReflectionUtils.USER_DECLARED_METHODS))
			.filter((method) -> AnnotatedElementUtils.hasAnnotation(method, Async.class))
			.toList();
		if (annotated.isEmpty()) {
			return Stream.empty();
		}
		int unproxied = Modifier.PRIVATE | Modifier.FINAL | Modifier.STATIC;
		Map<Boolean, List<Method>> hidden = annotated.stream()
			.collect(Collectors.partitioningBy((method) -> (method.getModifiers() & unproxied) != 0));
		Stream<AuditFinding> byModifier = requireNonNull(hidden.get(true)).stream()
			.map((method) -> new AuditFinding(ClassUtils.getQualifiedMethodName(method),
					"This @Async method is " + Modifier.toString(method.getModifiers() & unproxied)
							+ ", so it runs on its caller's thread",
					"Remove that modifier, and call it through its bean"));
		List<Method> proxied = requireNonNull(hidden.get(false));
		Stream<AuditFinding> byCall = proxied.isEmpty() ? Stream.empty()
				: BytecodeCallScanner.in(type)
					.stream()
					.filter((call) -> call.onThis() && proxied.stream().anyMatch(call::isTo))
					.map((call) -> new AuditFinding(type.getName() + "." + call.from() + ", line " + call.line(),
							"It calls the @Async method " + call.name()
									+ " on this, which bypasses the proxy and so runs on the same thread",
							"Move that method to another bean"));
		return Stream.concat(byModifier, byCall);
	}

	private Stream<AuditFinding> moreThreadsThanConnections(AsyncMethod method) {
		boolean transactional = Stream.<AnnotatedElement>of(method.method(), method.owner())
			.flatMap((element) -> MergedAnnotations.from(element, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY)
				.stream())
			.filter((annotation) -> annotation.getType().getSimpleName().equals("Transactional"))
			.limit(1)
			.anyMatch((nearest) -> !nearest.asMap().values().toString().matches(".*(NOT_SUPPORTED|NEVER|SUPPORTS).*"));
		OptionalInt connections = transactional ? connections() : OptionalInt.empty();
		if (connections.isEmpty() || !(routing.executorOf(method) instanceof GovernedExecutor executor)) {
			return Stream.empty();
		}
		PoolSettings pool = executor.durableSubmitter().settings();
		int threads = Math.min(pool.maxSize(), pool.kind(method.kind()).maxConcurrency());
		return (threads <= connections.getAsInt()) ? Stream.empty()
				: Stream.of(new AuditFinding("Pool '" + pool.name() + "'",
						"It may run " + threads + " tasks of the @Transactional " + method.name()
								+ " at once, and the database has " + connections.getAsInt()
								+ " connections, so it can starve every other user of them",
						"Lower its max-size or that kind's max-concurrency, or enlarge the connection pool"));
	}

	private OptionalInt connections() {
		String[] names = beans.getBeanNamesForType(DataSource.class, false, false);
		Object dataSource = (names.length == 1) ? beans.getSingleton(names[0]) : null;
		if (dataSource == null) {
			return OptionalInt.empty();
		}
		// HikariCP's, Tomcat's and DBCP's names. HikariCP reports its default of 10 as -1
		// until it starts.
		BeanWrapper properties = new BeanWrapperImpl(dataSource);
		return Stream.of("maximumPoolSize", "maxActive", "maxTotal")
			.filter(properties::isReadableProperty)
			.mapToInt((name) -> (Integer) requireNonNull(properties.getPropertyValue(name)))
			.map((size) -> (size > 0) ? size : 10)
			.findFirst();
	}

	/**
	 * Reads the timeouts of the clients that the application's beans are or hold. A
	 * shared client is reported once, at the bean that was made first.
	 */
	private List<AuditFinding> httpClients(Set<String> own) {
		List<AuditFinding> findings = new ArrayList<>();
		Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
		for (String name : beans.getSingletonNames()) {
			Object bean = beans.getSingleton(name);
			if (bean != null && (own.contains(name) || ClientTimeouts.isClient(bean))) {
				for (Object transport : ClientTimeouts.transportsIn(bean)) {
					if (seen.add(transport)) {
						ClientTimeouts.readTimeoutOf(transport)
							.filter((timeout) -> timeout.isZero() || timeout.compareTo(timeoutCeiling) > 0)
							.ifPresent((timeout) -> findings.add(patientClient(name, timeout)));
					}
				}
			}
		}
		return findings;
	}

	private AuditFinding patientClient(String bean, Duration timeout) {
		return new AuditFinding("Bean '" + bean + "'", timeout.isZero()
				? "Its HTTP client has no read timeout, so a silent server holds a thread for ever"
				: "Its HTTP client may wait " + SettingDescriptor.text(timeout)
						+ ", and governed.audit.http-timeout-ceiling is " + SettingDescriptor.text(timeoutCeiling),
				"Give it a timeout of a few seconds, or build it from Boot's builder and set governed.http.max-timeout");
	}

}
