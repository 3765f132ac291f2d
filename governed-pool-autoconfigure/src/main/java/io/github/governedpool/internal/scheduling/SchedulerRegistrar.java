package io.github.governedpool.internal.scheduling;

import io.github.governedpool.internal.context.ThreadSource;
import io.github.governedpool.internal.runtime.PoolRegistry;
import io.github.governedpool.internal.settings.PoolShapes;
import io.github.governedpool.internal.settings.Settings;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.autoconfigure.task.TaskSchedulingAutoConfiguration;
import org.springframework.boot.task.ThreadPoolTaskSchedulerBuilder;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/**
 * Puts a {@link GovernedScheduler} where Boot has defined its pooled
 * {@code taskScheduler}. The application's own scheduler stays, and so does the one that
 * Boot makes for virtual threads, which has no pool.
 */
public final class SchedulerRegistrar implements BeanDefinitionRegistryPostProcessor {

	private static final String BOOTS_SCHEDULER = "taskScheduler";

	@Override
	public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry registry) {
		if (!registry.containsBeanDefinition(BOOTS_SCHEDULER)) {
			return;
		}
		String factory = registry.getBeanDefinition(BOOTS_SCHEDULER).getFactoryBeanName();
		if (factory != null && factory.startsWith(TaskSchedulingAutoConfiguration.class.getPackageName())
				&& ((BeanFactory) registry).getType(BOOTS_SCHEDULER, false) == ThreadPoolTaskScheduler.class) {
			RootBeanDefinition definition = new RootBeanDefinition(SchedulerRegistrar.class);
			definition.setUniqueFactoryMethodName("taskScheduler");
			definition.setTargetType(GovernedScheduler.class);
			definition.setAutowireMode(RootBeanDefinition.AUTOWIRE_CONSTRUCTOR);
			definition.setLazyInit(false);
			registry.removeBeanDefinition(BOOTS_SCHEDULER);
			registry.registerBeanDefinition(BOOTS_SCHEDULER, definition);
		}
	}

	/** The bean's factory method. Public, for Spring's AOT processing. */
	public static GovernedScheduler taskScheduler(ThreadPoolTaskSchedulerBuilder builder, PoolRegistry registry,
			Settings settings, PoolShapes shapes, ThreadSource threads) {
		return builder.configure(new GovernedScheduler(registry, settings, shapes, threads));
	}

}
