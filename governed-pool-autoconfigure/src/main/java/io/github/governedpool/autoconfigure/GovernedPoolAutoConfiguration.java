package io.github.governedpool.autoconfigure;

import java.time.Clock;

import io.github.governedpool.autoconfigure.settings.InvalidSettingsException;
import io.github.governedpool.autoconfigure.settings.Settings;
import io.github.governedpool.internal.alert.Alerts;
import io.github.governedpool.internal.context.Propagation;
import io.github.governedpool.internal.pool.CallLabels;
import io.github.governedpool.internal.pool.ThreadSource;
import io.github.governedpool.internal.pool.Watchdog;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.util.function.SingletonSupplier;

/** Makes the pools that {@code governed.pools} declares, and the default one. */
@AutoConfiguration(before = TaskExecutionAutoConfiguration.class)
@Import({ ContextConfiguration.class, AsyncConfiguration.class, ObservationConfiguration.class })

public class GovernedPoolAutoConfiguration {

	@Bean
	static PoolBeanRegistrar governedPoolBeanRegistrar(ConfigurableEnvironment environment) {
		return new PoolBeanRegistrar(environment);
	}

	@Bean
	static BeanFactoryPostProcessor governedPoolCandidateResolverInstaller() {
		return (beans) -> PoolCandidateResolver.install((DefaultListableBeanFactory) beans);
	}

	@Bean
	Settings governedSettings(ConfigurableEnvironment environment) {
		Settings settings = new Settings(environment);
		InvalidSettingsException.throwIfAny(settings.problems());
		return settings;
	}

	@Bean
	ThreadSource governedThreadSource(ApplicationContext context) {
		return new ThreadSource(context.getClassLoader());
	}

	/**
	 * Context is looked up at the first submission, so that a decorator's own
	 * configuration may inject a pool.
	 */
	@Bean(PoolBeanRegistrar.REGISTRY)
	PoolRegistry governedPools(Settings settings, ObjectProvider<Propagation> propagation, CallLabels labels,
			ThreadSource threads, BeanFactory beans) {
		return new PoolRegistry(settings.pools(), SingletonSupplier.of(propagation::getObject), labels, threads, beans);
	}

	@Bean
	@Lazy(false)
	Watchdog governedWatchdog(PoolRegistry pools, ThreadSource threads) {
		return new Watchdog(pools.pools(), threads);
	}

	@Bean
	Alerts governedAlerts(PoolRegistry pools, Settings settings, ApplicationContext context, ThreadSource threads) {
		return new Alerts(pools, settings.properties().alerts().quietPeriod(), context::publishEvent, Clock.systemUTC(),
				threads.daemons("alerts"));
	}

	@Bean
	@Lazy(false)
	PoolLifecycle governedPoolLifecycle(ApplicationContext context, PoolRegistry pools, Settings settings,
			Alerts alerts) {
		return new PoolLifecycle(context, pools, settings.shutdownTimeout(), alerts);
	}

}
