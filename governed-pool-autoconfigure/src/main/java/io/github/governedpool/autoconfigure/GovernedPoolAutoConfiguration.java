package io.github.governedpool.autoconfigure;

import java.util.function.Supplier;

import io.github.governedpool.autoconfigure.settings.InvalidSettingsException;
import io.github.governedpool.autoconfigure.settings.Settings;
import io.github.governedpool.internal.alert.Alerts;
import io.github.governedpool.internal.context.Propagation;
import io.github.governedpool.internal.pool.CallLabels;
import io.github.governedpool.internal.pool.SubmissionServices;
import io.github.governedpool.internal.pool.ThreadSource;
import io.github.governedpool.internal.pool.Transactions;
import io.github.governedpool.internal.pool.Watchdog;
import io.github.governedpool.internal.replay.Replay;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.util.function.SingletonSupplier;

/** Makes the pools that {@code governed.pools} declares, and the default one. */
@AutoConfiguration(before = TaskExecutionAutoConfiguration.class)
@Import({ ContextConfiguration.class, AsyncConfiguration.class, TransactionConfiguration.class,
		ReplayConfiguration.class, AlertConfiguration.class, ObservationConfiguration.class,
		ConsoleConfiguration.class })

public class GovernedPoolAutoConfiguration {

	@Bean
	static PoolBeanRegistrar governedPoolBeanRegistrar(ConfigurableEnvironment environment) {
		return new PoolBeanRegistrar(environment);
	}

	@Bean
	static BeanFactoryPostProcessor governedPoolCandidateResolverInstaller(ConfigurableEnvironment environment) {
		return (beans) -> PoolCandidateResolver.install((DefaultListableBeanFactory) beans, new Settings(environment));
	}

	@Bean
	@Lazy(false)
	SmartInitializingSingleton governedBeanReferenceCheck(ConfigurableListableBeanFactory beans,
			Environment environment, Settings settings) {
		return () -> InvalidSettingsException.throwIfAny(new BeanReferences(beans, environment).check(settings));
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
			ObjectProvider<Transactions> transactions, ObjectProvider<Replay> replay, ThreadSource threads,
			BeanFactory beans) {
		Supplier<Replay> replays = SingletonSupplier.of(replay::getObject);
		SubmissionServices services = new SubmissionServices(SingletonSupplier.of(propagation::getObject), labels,
				transactions.getIfAvailable(() -> Transactions.NONE), (pool, call) -> replays.get().submit(pool, call));
		return new PoolRegistry(settings, services, threads, beans);
	}

	@Bean
	@Lazy(false)
	Watchdog governedWatchdog(PoolRegistry pools, ThreadSource threads) {
		return new Watchdog(pools.pools(), threads);
	}

	@Bean
	@Lazy(false)
	PoolLifecycle governedPoolLifecycle(ConfigurableApplicationContext context, PoolRegistry pools, Settings settings,
			Alerts alerts, Replay replay) {
		return new PoolLifecycle(context, pools, settings, alerts, replay);
	}

}
