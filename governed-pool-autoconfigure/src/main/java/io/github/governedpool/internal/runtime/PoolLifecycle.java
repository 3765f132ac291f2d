package io.github.governedpool.internal.runtime;

import java.util.List;

import io.github.governedpool.internal.executor.GovernedExecutor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.beans.factory.BeanNameAware;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ApplicationContextEvent;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.context.event.ContextStartedEvent;

/**
 * Drains the pools when the context closes, and only then: through a stop or a pause they
 * simply keep working.
 * <p>
 * A task may be a loop that ends only when its owner is stopped, and that owner's phase
 * may come after the drain. So, as with Spring's executor, beans that were given a pool
 * are stopped first. And a task that has run since start-up is not waited for until every
 * other bean has stopped.
 * <p>
 * It drains inside {@link #stop()} and does not hand the work to another thread, because
 * Spring's timeout for a phase applies only to the latter.
 */
public final class PoolLifecycle implements SmartLifecycle, SmartInitializingSingleton, BeanNameAware,
		ApplicationListener<ApplicationContextEvent> {

	private static final Logger logger = LoggerFactory.getLogger(PoolLifecycle.class);

	private final ConfigurableApplicationContext context;

	private final PoolRegistry registry;

	private final List<Listener> listeners;

	private String beanName = "";

	public PoolLifecycle(ConfigurableApplicationContext context, PoolRegistry registry, List<Listener> listeners) {
		this.context = context;
		this.registry = registry;
		this.listeners = listeners;
	}

	@Override
	public void setBeanName(String name) {
		beanName = name;
	}

	@Override
	public void afterSingletonsInstantiated() {
		registry.pools().forEach((pool) -> logger.info("Pool '{}': {}", pool.name(), pool.settings().describe()));
		ConfigurableListableBeanFactory beans = context.getBeanFactory();
		// Spring stops a bean's dependents before it, and theirs before them.
		for (String pool : beans.getBeanNamesForType(GovernedExecutor.class, false, false)) {
			beans.registerDependentBean(beanName, pool);
		}
		beans.registerSingleton(beanName + "LastPhase", new LastPhase());
		listeners.forEach(Listener::started);
	}

	@Override
	public void onApplicationEvent(ApplicationContextEvent event) {
		// The events of child contexts arrive here too.
		if (!event.getApplicationContext().equals(context)) {
			return;
		}
		if (event instanceof ContextClosedEvent) {
			listeners.forEach(Listener::closing);
		}
		else if (event instanceof ContextRefreshedEvent || event instanceof ContextStartedEvent) {
			registry.pools().forEach((pool) -> pool.shutdown().noteStartUpTasks());
		}
	}

	@Override
	public int getPhase() {
		return GovernedExecutor.DRAIN_PHASE;
	}

	/** Stays true through a stop, so that a close that follows still drains. */
	@Override
	public boolean isRunning() {
		return !registry.drain().hasRun();
	}

	@Override
	public void start() {
	}

	@Override
	public void stop() {
		if (context.isClosed()) {
			listeners.forEach(Listener::closing);
			if (!registry.drain().leavesOnlyStartUpTasks()) {
				drain();
			}
		}
	}

	private void drain() {
		registry.drain().run();
		listeners.forEach(Listener::drained);
	}

	/** Finishes a drain that was put off. */
	private final class LastPhase implements SmartLifecycle {

		@Override
		public int getPhase() {
			return Integer.MIN_VALUE + 1;
		}

		@Override
		public boolean isRunning() {
			return PoolLifecycle.this.isRunning();
		}

		@Override
		public void start() {
		}

		@Override
		public void stop() {
			if (context.isClosed()) {
				drain();
			}
		}

	}

	/**
	 * Something that starts and stops with the pools. Beans of this type are told in
	 * their order.
	 */
	public interface Listener {

		/** Told once every singleton exists. */
		default void started() {
		}

		/** Told, perhaps twice, when the context begins to close. */
		default void closing() {
		}

		/** Told once the pools have drained, before any bean is destroyed. */
		default void drained() {
		}

	}

}
