package io.github.governedpool.internal.adoption;

import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.governedpool.internal.config.PoolSettings;
import io.github.governedpool.internal.executor.GovernedExecutor;
import io.github.governedpool.internal.runtime.PoolRegistry;
import io.github.governedpool.internal.runtime.WorkRegistry;
import io.github.governedpool.internal.runtime.WorkSource;
import io.github.governedpool.internal.settings.InvalidSettingsException;
import io.github.governedpool.internal.settings.Settings;
import io.github.governedpool.internal.wrapper.Wrappers;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.PriorityOrdered;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.util.function.SingletonSupplier;

/**
 * Sees each executor bean as it is made, and adopts or watches it. It comes before the
 * post-processors that make proxies, so that they wrap an adopted pool.
 */
public final class ExecutorBeans implements BeanPostProcessor, PriorityOrdered, SmartInitializingSingleton {

	private static final Logger logger = LoggerFactory.getLogger(ExecutorBeans.class);

	private static final String NOT_ADOPTABLE = "It cannot be adopted: ";

	private static final String FIXED_DELAY = "fixedDelayExecutor";

	private final ConfigurableListableBeanFactory beans;

	private final Supplier<Settings> settings;

	private final Mocks mocks;

	/** Bean names, by the executors that have been seen. */
	@GuardedBy("this")
	private final IdentityHashMap<Object, String> owners = new IdentityHashMap<>();

	/** The names of pools, by the beans that they have adopted. */
	@GuardedBy("this")
	private final Map<String, String> adopted = new HashMap<>();

	/** What to tell the user about adopting each bean that is watched. */
	private final Map<String, String> advice = new ConcurrentHashMap<>();

	/** Those found before the work registry may be asked for. */
	@GuardedBy("this")
	private final Map<String, BiFunction<String, WorkRegistry, WorkSource>> pending = new LinkedHashMap<>();

	/** The views of beans that a refresh makes anew. */
	private final Map<String, WatchedExecutor> refreshable = new ConcurrentHashMap<>();

	private volatile boolean started;

	public ExecutorBeans(ConfigurableListableBeanFactory beans, ConfigurableEnvironment environment) {
		this.beans = beans;
		this.mocks = new Mocks(beans);
		// Not the bean, which would be made too early for other post-processors.
		this.settings = SingletonSupplier.of(() -> new Settings(environment));
	}

	@Override
	public int getOrder() {
		return LOWEST_PRECEDENCE;
	}

	@Override
	public Object postProcessAfterInitialization(Object bean, String name) {
		if (!(bean instanceof Executor || bean instanceof TaskScheduler) || bean instanceof GovernedExecutor
				|| !beans.containsBeanDefinition(name)) {
			return bean;
		}
		BeanDefinition definition = beans.getMergedBeanDefinition(name);
		if (!definition.isSingleton()) {
			if ("refresh".equals(definition.getScope())) {
				OwnExecutor.in(bean)
					.ifPresent((own) -> watchRefreshable(own,
							ScopedProxyUtils.isScopedTarget(name) ? ScopedProxyUtils.getOriginalBeanName(name) : name));
			}
			return bean;
		}
		Optional<PoolSettings> wanted = toAdopt()
			.filter((pool) -> namesOf(name).anyMatch(PoolSettings.id(pool.name())::equals))
			.findAny();
		if (wanted.isPresent()) {
			return mocks.isMock(bean) ? bean : adopt(bean, name, wanted.get().name());
		}
		watch(bean, name);
		return bean;
	}

	private Stream<PoolSettings> toAdopt() {
		return settings.get().pools().stream().filter(PoolSettings::adopt);
	}

	private Stream<String> namesOf(String bean) {
		return Stream.concat(Stream.of(bean), Stream.of(beans.getAliases(bean))).map(PoolSettings::id);
	}

	private Object adopt(Object bean, String name, String pool) {
		OwnExecutor own = OwnExecutor.in(bean)
			.orElseThrow(() -> refusal(pool, name, "no single thread pool can be seen in it"));
		String owner = claimWithThreads(own, name);
		Optional<String> obstacle = (owner != null) ? Optional.of("its threads are those of the bean '" + owner + "'")
				: Adopter.obstacle(own);
		if (obstacle.isPresent()) {
			throw refusal(pool, name, obstacle.get());
		}
		synchronized (this) {
			adopted.put(name, pool);
		}
		return new Adopter(beans, settings.get()).adopt(bean, own, pool);
	}

	private InvalidSettingsException refusal(String pool, String bean, String reason) {
		return new InvalidSettingsException(List.of(settings.get()
			.problem("governed.pools." + pool + ".adopt", "The bean '" + bean + "' cannot be adopted: " + reason,
					"Remove governed.pools." + pool + " to leave the bean as it is, or remove the bean and"
							+ " 'adopt' to declare a pool in its place")));
	}

	/**
	 * Claims both, since Spring gives its executor new threads for each bean that returns
	 * it. For a JDK pool they are one object.
	 */
	private synchronized @Nullable String claimWithThreads(OwnExecutor own, String name) {
		String ofThreads = claim(own.identity(), name);
		String ofExecutor = (own.executor() != own.identity()) ? claim(own.executor(), name) : null;
		return (ofThreads != null) ? ofThreads : ofExecutor;
	}

	/** Returns the bean that already has this executor, if there is one. */
	private synchronized @Nullable String claim(Object executor, String name) {
		return owners.putIfAbsent(executor, name);
	}

	private void watch(Object bean, String name) {
		if (mocks.isSpied(bean)) {
			return;
		}
		OwnExecutor own = OwnExecutor.in(bean).orElse(null);
		if (own == null) {
			Wrappers
				.only(Wrappers.find(bean,
						(each) -> each instanceof ForkJoinPool || each instanceof SimpleAsyncTaskExecutor,
						Executor.class::isInstance))
				.filter((executor) -> !OwnExecutor.isHollow(executor) && claim(executor, name) == null)
				.ifPresent((executor) -> watchOther(executor, name));
		}
		else if (isFirstToHave(own, name)) {
			String how = (Settings.canNameAPool(name) ? Adopter.obstacle(own)
					: Optional.of("its name cannot be a pool's"))
				.map(NOT_ADOPTABLE::concat)
				.orElse("To make it a governed pool, set governed.pools." + name + ".adopt=true");
			add(name, how, (free, work) -> new WatchedExecutor(free, own, how, work::changed));
		}
	}

	/** Two pools in place of one would break its limit, and one thread's order. */
	private synchronized boolean isFirstToHave(OwnExecutor own, String name) {
		String owner = claimWithThreads(own, name);
		if (owner != null && adopted.containsKey(owner)) {
			if (!started) {
				throw refusal(adopted.get(owner), owner, "the bean '" + name + "' uses its threads too");
			}
			logger.warn("The lazy bean '{}' uses the executor that pool '{}' has replaced, so they no longer share"
					+ " threads. Have it inject '{}'", name, adopted.get(owner), owner);
		}
		return owner == null;
	}

	private void watchOther(Object executor, String name) {
		String how = NOT_ADOPTABLE + "it is not an ordinary thread pool";
		add(name, how,
				(free, work) -> (executor instanceof ForkJoinPool pool) ? new WatchedForkJoinPool(free, pool, how)
						: new WatchedThreadPerTask(free, (SimpleAsyncTaskExecutor) executor, how));
		// Spring runs all of this scheduler's fixed-delay jobs on one thread.
		DirectFieldAccessor fields = new DirectFieldAccessor(executor);
		if (fields.isReadableProperty(FIXED_DELAY) && fields.getPropertyValue(FIXED_DELAY) instanceof Executor jobs) {
			watch(jobs, name + "-fixed-delay");
		}
	}

	private void watchRefreshable(OwnExecutor own, String name) {
		synchronized (this) {
			if (owners.containsKey(own.identity())) {
				return;
			}
		}
		WatchedExecutor view = refreshable.get(name);
		if (view != null) {
			view.follow(own);
			return;
		}
		String how = NOT_ADOPTABLE + "a refresh makes it anew";
		add(name, how, (free, work) -> refreshable.computeIfAbsent(name,
				(unseen) -> new WatchedExecutor(free, own, how, work::changed)));
	}

	private void add(String name, String how, BiFunction<String, WorkRegistry, WorkSource> view) {
		advice.put(name, how);
		synchronized (this) {
			pending.put(name, view);
		}
		if (started) {
			publish();
		}
	}

	private void publish() {
		WorkRegistry work = beans.getBean(WorkRegistry.class);
		Map<String, BiFunction<String, WorkRegistry, WorkSource>> found;
		synchronized (this) {
			found = new LinkedHashMap<>(pending);
			pending.clear();
		}
		found.forEach((name, view) -> {
			work.add(view.apply(work.freeName(name), work));
			logger.info("Watching the executor '{}'. {}", name, advice.get(name));
		});
	}

	/** Returns how to adopt a watched bean, or why that cannot be done. */
	public Optional<String> adviceFor(String bean) {
		return Optional.ofNullable(advice.get(bean));
	}

	@Override
	public void afterSingletonsInstantiated() {
		toAdopt().forEach((pool) -> requireAdopted(pool.name()));
		// Beans that other post-processors needed were made before this one.
		for (String name : beans.getSingletonNames()) {
			Object bean = beans.getSingleton(name);
			if ((bean instanceof Executor || bean instanceof TaskScheduler) && !(bean instanceof GovernedExecutor)) {
				watch(bean, name);
			}
		}
		started = true;
		publish();
	}

	/** A child context has its parent's settings too. */
	private boolean isAnAncestors(String pool) {
		BeanFactory parent = beans.getParentBeanFactory();
		return parent != null && parent.getBeanProvider(PoolRegistry.class)
			.stream()
			.anyMatch((pools) -> pools.findPool(pool).isPresent());
	}

	private void requireAdopted(String pool) {
		Optional<String> name = Stream.of(beans.getBeanDefinitionNames())
			.filter((bean) -> namesOf(bean).anyMatch(PoolSettings.id(pool)::equals))
			.findAny();
		if (name.isEmpty() && isAnAncestors(pool)) {
			return;
		}
		if (name.isEmpty()) {
			throw new InvalidSettingsException(List.of(settings.get()
				.problem("governed.pools." + pool + ".adopt", "There is no bean named '" + pool + "' to adopt",
						"Use the name of an executor bean, or remove 'adopt' to declare a new pool")));
		}
		// A lazy one is made now, so that a refusal stops start-up.
		Object bean = beans.getBean(name.get());
		synchronized (this) {
			if (!adopted.containsValue(pool) && !mocks.isMock(bean)) {
				throw refusal(pool, name.get(),
						"it is not an executor that the application makes as an ordinary singleton");
			}
		}
	}

}
