package io.github.governedpool.internal.async;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.stream.Stream;

import com.google.common.base.Strings;
import io.github.governedpool.internal.executor.GovernedExecutor;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.Advisor;
import org.springframework.aop.ClassFilter;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.interceptor.AsyncExecutionAspectSupport;
import org.springframework.aop.interceptor.AsyncUncaughtExceptionHandler;
import org.springframework.aop.interceptor.SimpleAsyncUncaughtExceptionHandler;
import org.springframework.aop.support.ComposablePointcut;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.EmbeddedValueResolver;
import org.springframework.beans.factory.config.NamedBeanHolder;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.core.task.TaskExecutor;
import org.springframework.scheduling.annotation.AbstractAsyncConfiguration;
import org.springframework.scheduling.annotation.AsyncAnnotationBeanPostProcessor;
import org.springframework.scheduling.annotation.AsyncConfigurer;
import org.springframework.util.StringUtils;
import org.springframework.util.function.SingletonSupplier;

import static java.util.Objects.requireNonNullElseGet;

/**
 * Decides where a bare {@code @Async} goes: where it went before the starter was added,
 * unless that was a thread per call. It looks nothing up until the first call, so that no
 * bean is created too early to get its proxy.
 */
public final class AsyncRouting {

	/**
	 * The name of a bean that exists only if the starter applied {@code @EnableAsync}.
	 */
	public static final String ENABLED_BY_STARTER = "governedAsyncNotice";

	/** An attribute of a pool's bean definition. */
	public static final String REPLACED_BY_TEST = "governedReplacedByTest";

	/** An attribute of any bean's definition. */
	public static final String OVERRIDDEN_BY_TEST = "governedOverriddenByTest";

	private static final String BOOTS_PACKAGE = TaskExecutionAutoConfiguration.class.getPackageName();

	private final ConfigurableListableBeanFactory beans;

	/** The mocks and the like that a test has put in the place of pools. */
	private final List<Object> standIns;

	private final Supplier<Executor> defaultPool;

	private final Supplier<Executor> bare;

	public AsyncRouting(ConfigurableListableBeanFactory beans, Supplier<Executor> defaultPool) {
		this.beans = beans;
		this.standIns = Stream.of(beans.getBeanDefinitionNames())
			.filter((name) -> beans.getBeanDefinition(name).hasAttribute(REPLACED_BY_TEST))
			.map(beans::getBean)
			.toList();
		this.defaultPool = defaultPool;
		this.bare = SingletonSupplier.of(this::chooseForBareCalls);
	}

	/**
	 * Routes the calls of all proxies, which share the advisor's interceptor. The starter
	 * adds no configurer for this, since Spring allows only one, and other libraries'
	 * conditions would see it.
	 */
	void apply() {
		if (beans.getBeanNamesForType(AbstractAsyncConfiguration.class, false, false).length > 0) {
			for (Object each : springsAdvisors().toList()) {
				if (each instanceof Advisor advisor
						&& advisor.getAdvice() instanceof AsyncExecutionAspectSupport advice) {
					apply(advice);
				}
			}
		}
	}

	void apply(AsyncExecutionAspectSupport advice) {
		advice.configure(bare, this::exceptionHandler);
	}

	public void applyToChild(ConfigurableListableBeanFactory child) {
		new AsyncRouting(child, defaultPool).apply();
	}

	/**
	 * Whether an advisor is the one that {@code @EnableAsync} makes, and not the
	 * application's own.
	 */
	boolean isSprings(Advisor advisor) {
		return springsAdvisors().anyMatch((springs) -> springs == advisor);
	}

	private Stream<Object> springsAdvisors() {
		return Stream.of(beans.getBeanNamesForType(AsyncAnnotationBeanPostProcessor.class, false, false))
			.flatMap((name) -> Stream.ofNullable(beans.getSingleton(name)))
			.map((processor) -> new DirectFieldAccessor(processor).getPropertyValue("advisor"));
	}

	/**
	 * An application that did not ask for {@code @EnableAsync} should not wait while it
	 * searches every method of the framework's own beans.
	 */
	void passOverFrameworkClasses() {
		if (beans.containsBeanDefinition(ENABLED_BY_STARTER)) {
			for (Object advisor : springsAdvisors().toList()) {
				DirectFieldAccessor fields = new DirectFieldAccessor(advisor);
				if (advisor instanceof PointcutAdvisor springs && fields.isWritableProperty("pointcut")) {
					ClassFilter others = (type) -> !FrameworkClasses.contain(type) && AsyncMethod.canSearch(type);
					fields.setPropertyValue("pointcut",
							new ComposablePointcut(springs.getPointcut()).intersection(others));
				}
			}
		}
	}

	boolean isAddedByStarter(Advisor advisor) {
		return beans.containsBeanDefinition(ENABLED_BY_STARTER) && isSprings(advisor);
	}

	/** Returns the executor that Spring would choose for a method. */
	public Executor executorOf(AsyncMethod method) {
		String name = new EmbeddedValueResolver(beans).resolveStringValue(method.executor());
		return StringUtils.hasLength(name) ? BeanFactoryAnnotationUtils.qualifiedBeanOfType(beans, Executor.class, name)
				: bare.get();
	}

	boolean mayBeReplacedByTest(String bean) {
		return beans.containsBeanDefinition(bean) && beans.getBeanDefinition(bean).hasAttribute(OVERRIDDEN_BY_TEST);
	}

	/** Whether a method's pool has been replaced by a test. */
	boolean goesToStandIn(AsyncMethod method) {
		return !standIns.isEmpty() && standIns.contains(executorOf(method));
	}

	boolean hasOwnExceptionHandler() {
		AsyncUncaughtExceptionHandler handler = exceptionHandler();
		return handler != null && handler.getClass() != SimpleAsyncUncaughtExceptionHandler.class;
	}

	/** Without one, Spring logs the exception once, and without the arguments. */
	@Nullable AsyncUncaughtExceptionHandler exceptionHandler() {
		return hasOwnConfigurer() ? beans.getBean(AsyncConfigurer.class).getAsyncUncaughtExceptionHandler()
				: beans.getBeanProvider(AsyncUncaughtExceptionHandler.class).getIfUnique();
	}

	private Executor chooseForBareCalls() {
		if (hasOwnConfigurer()) {
			return requireNonNullElseGet(beans.getBean(AsyncConfigurer.class).getAsyncExecutor(), this::besideBoots);
		}
		boolean inheritsBoots = configurers().anyMatch((name) -> !beans.containsLocalBean(name));
		return inheritsBoots ? parentsChoice().orElseGet(this::fallback) : fallback();
	}

	/** Boot's is never asked, since the calling thread may be unable to make beans. */
	private boolean hasOwnConfigurer() {
		return configurers().anyMatch((name) -> !factoryOf(name).startsWith(BOOTS_PACKAGE));
	}

	private Stream<String> configurers() {
		return Stream
			.of(BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, AsyncConfigurer.class, true, false));
	}

	/** Where the configurer names none, Spring searches the beans, Boot's among them. */
	private Executor besideBoots() {
		return onlyTaskExecutor().or(() -> namedTaskExecutor().filter(TaskExecutor.class::isInstance))
			.orElseGet(this::fallback);
	}

	private Executor fallback() {
		return inPlaceOfBoots().or(this::ownExecutor).or(this::parentsChoice).orElseGet(defaultPool);
	}

	private Optional<Executor> parentsChoice() {
		return Optional.ofNullable(beans.getParentBeanFactory())
			.map((parent) -> parent.getBeanProvider(AsyncRouting.class).getIfAvailable())
			.map(AsyncRouting::fallback);
	}

	private Optional<Executor> ownExecutor() {
		return onlyTaskExecutor().or(this::namedTaskExecutor);
	}

	private Optional<Executor> inPlaceOfBoots() {
		if (beans.getSingleton("applicationTaskExecutor") instanceof Executor standIn && standIns.contains(standIn)) {
			return Optional.of(standIn);
		}
		if (beans.containsBeanDefinition("applicationTaskExecutor")
				&& beans.isTypeMatch("applicationTaskExecutor", GovernedExecutor.class)
				&& !beans.getBean("applicationTaskExecutor", GovernedExecutor.class)
					.durableSubmitter()
					.settings()
					.adopt()) {
			// Boot would have made an executor of this name, and sent bare calls to it.
			return Optional.of(defaultPool.get());
		}
		return Optional.empty();
	}

	private Optional<Executor> onlyTaskExecutor() {
		try {
			NamedBeanHolder<TaskExecutor> picked = beans.resolveNamedBean(TaskExecutor.class);
			boolean own = (!(picked.getBeanInstance() instanceof GovernedExecutor pool)
					|| pool.durableSubmitter().settings().adopt()) && !isMadeBySpring(picked.getBeanName());
			return own ? Optional.of(picked.getBeanInstance()) : Optional.empty();
		}
		catch (NoSuchBeanDefinitionException noneOrSeveral) {
			return Optional.empty();
		}
	}

	private Optional<Executor> namedTaskExecutor() {
		String name = AsyncExecutionAspectSupport.DEFAULT_TASK_EXECUTOR_BEAN_NAME;
		return (beans.containsBean(name) && beans.isTypeMatch(name, Executor.class))
				? Optional.of(beans.getBean(name, Executor.class)) : Optional.empty();
	}

	/**
	 * Boot's scheduler, for one, is an executor too, with one thread and no bound on its
	 * queue. The scheduler that stands in for it counts as Spring's.
	 */
	private boolean isMadeBySpring(String name) {
		Class<?> type = beans.getType(name, false);
		return factoryOf(name).startsWith("org.springframework.")
				|| (type != null && type.getName().startsWith("io.github.governedpool.internal.scheduling."));
	}

	/** Returns the name of the configuration that makes a bean, or an empty string. */
	private String factoryOf(String name) {
		try {
			return Strings.nullToEmpty(beans.getMergedBeanDefinition(name).getFactoryBeanName());
		}
		catch (NoSuchBeanDefinitionException registeredAsAnObject) {
			return "";
		}
	}

}
