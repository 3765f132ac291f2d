package io.github.governedpool.internal.beans;

import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

import com.google.common.util.concurrent.Uninterruptibles;
import io.github.governedpool.internal.executor.GovernedExecutor;

import org.springframework.beans.factory.BeanFactoryInitializer;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.AbstractBeanDefinition;

/**
 * Lets a pool make the beans that are initialized in the background. Spring waits for
 * such a bean only if its thread has begun on it, and otherwise fails whatever needs it.
 * A pool's first task loads classes, and would lose that race, so the main thread waits
 * until each bean is begun, unless it has to queue.
 */
public final class BackgroundBeans implements BeanFactoryInitializer<ConfigurableListableBeanFactory> {

	@Override
	public void initialize(ConfigurableListableBeanFactory beans) {
		if (beans.getBootstrapExecutor() instanceof GovernedExecutor pool) {
			beans.setBootstrapExecutor((task) -> begin(task, pool, beans));
		}
	}

	private static void begin(Runnable task, GovernedExecutor pool, ConfigurableListableBeanFactory beans) {
		long before = begun(beans);
		Future<?> made = pool.submit(task);
		while (!made.isDone() && pool.getQueueSize() == 0 && begun(beans) <= before) {
			Uninterruptibles.sleepUninterruptibly(1, TimeUnit.MILLISECONDS);
		}
	}

	private static long begun(ConfigurableListableBeanFactory beans) {
		return Stream.of(beans.getBeanDefinitionNames())
			.filter((name) -> beans.getBeanDefinition(name) instanceof AbstractBeanDefinition definition
					&& definition.isBackgroundInit())
			.filter((name) -> beans.isCurrentlyInCreation(name) || beans.containsSingleton(name))
			.count();
	}

}
