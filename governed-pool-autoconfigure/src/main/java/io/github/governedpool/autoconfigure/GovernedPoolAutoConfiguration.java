package io.github.governedpool.autoconfigure;

import java.util.List;
import java.util.function.Supplier;

import io.github.governedpool.GovernedPools;
import io.github.governedpool.RejectionHandler;
import io.github.governedpool.internal.async.AsyncRouting;
import io.github.governedpool.internal.audit.BeanReferences;
import io.github.governedpool.internal.beans.PoolBeanFactory;
import io.github.governedpool.internal.beans.PoolBeanRegistrar;
import io.github.governedpool.internal.beans.TaskKindCheck;
import io.github.governedpool.internal.context.ThreadSource;
import io.github.governedpool.internal.executor.SubmissionServices;
import io.github.governedpool.internal.replay.Replay;
import io.github.governedpool.internal.runtime.IdleWait;
import io.github.governedpool.internal.runtime.PoolLifecycle;
import io.github.governedpool.internal.runtime.PoolRegistry;
import io.github.governedpool.internal.runtime.Watchdog;
import io.github.governedpool.internal.runtime.WorkRegistry;
import io.github.governedpool.internal.settings.InvalidSettingsException;
import io.github.governedpool.internal.settings.PoolShapes;
import io.github.governedpool.internal.settings.Settings;
import io.github.governedpool.internal.transaction.Transactions;
import io.github.governedpool.internal.tuning.Controls;
import io.github.governedpool.internal.tuning.DefaultGovernedPools;
import io.github.governedpool.internal.tuning.RefreshListener;
import io.github.governedpool.internal.tuning.Tuner;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;

/** Makes the pools that {@code governed.pools} declares, and the default one. */
@AutoConfiguration(before = TaskExecutionAutoConfiguration.class)
@Import({ ContextConfiguration.class, AsyncConfiguration.class, TransactionConfiguration.class,
		ReplayConfiguration.class, AlertConfiguration.class, ObservationConfiguration.class, ConsoleConfiguration.class,
		RequestConfiguration.class, ApplicationBeansConfiguration.class })

public class GovernedPoolAutoConfiguration {

	@Bean
	static PoolBeanRegistrar governedPoolBeanRegistrar(ConfigurableEnvironment environment) {
		return new PoolBeanRegistrar(environment);
	}

	@Bean(PoolBeanRegistrar.LAST_PASS)
	static BeanFactoryPostProcessor governedPoolBeanRegistrarsLastPass(PoolBeanRegistrar registrar) {
		return registrar::lastPass;
	}

	@Bean
	@Lazy(false)
	SmartInitializingSingleton governedBeanReferenceCheck(ConfigurableListableBeanFactory beans,
			Environment environment, Settings settings, AsyncRouting routing) {
		return () -> {
			InvalidSettingsException.throwIfAny(new BeanReferences(beans, environment).check(settings));
			InvalidSettingsException.throwIfAny(new TaskKindCheck(beans, routing, settings).problems());
		};
	}

	@Bean
	Settings governedSettings(ConfigurableEnvironment environment, ConfigurableListableBeanFactory beans) {
		Settings settings = new Settings(environment, PoolBeanRegistrar.springFindsNoExecutor(beans));
		InvalidSettingsException.throwIfAny(settings.problems());
		return settings;
	}

	@Bean
	PoolShapes governedPoolShapes() {
		return new PoolShapes();
	}

	@Bean
	ThreadSource governedThreadSource(ApplicationContext context) {
		return new ThreadSource(context.getClassLoader());
	}

	@Bean
	WorkRegistry governedWorkRegistry() {
		return new WorkRegistry();
	}

	@Bean
	@Lazy(false)
	PoolRegistry governedPoolRegistry(Settings settings, PropagationSource propagation,
			ObjectProvider<Transactions> transactions, ObjectProvider<Replay> replay, ThreadSource threads,
			WorkRegistry work, BeanFactory beans) {
		Supplier<Replay> store = new CachedBean<>(replay::getObject);
		SubmissionServices services = new SubmissionServices(propagation::get,
				transactions.getIfAvailable(() -> Transactions.NONE), (pool, call) -> store.get().submit(pool, call));
		return new PoolRegistry(settings.pools(), settings.bulkheads(), settings.shutdownTimeout(), services, threads,
				(name) -> beans.getBean(name, RejectionHandler.class), work);
	}

	@Bean(PoolBeanRegistrar.FACTORY)
	@Lazy(false)
	PoolBeanFactory governedPoolBeanFactory(PoolRegistry pools, Settings settings, PoolShapes shapes,
			ConfigurableListableBeanFactory beans) {
		return new PoolBeanFactory(pools, settings, shapes, beans);
	}

	@Bean
	GovernedPools governedPools(PoolRegistry pools, ObjectProvider<Controls> controls, ObjectProvider<Replay> replay) {
		return new DefaultGovernedPools(pools, controls::getObject,
				new IdleWait(pools.pools(), () -> replay.getObject().unfinished()));
	}

	@Bean
	RefreshListener governedConfigurationListener(ObjectProvider<Tuner> tuner, ConfigurableEnvironment environment) {
		return new RefreshListener(tuner::getObject, environment);
	}

	@Bean
	@Lazy(false)
	Watchdog governedWatchdog(PoolRegistry pools, ThreadSource threads) {
		return new Watchdog(pools.pools(), threads);
	}

	@Bean
	@Lazy(false)
	PoolLifecycle governedPoolLifecycle(ConfigurableApplicationContext context, PoolRegistry pools,
			List<PoolLifecycle.Listener> listeners) {
		return new PoolLifecycle(context, pools, listeners);
	}

}
