package io.github.governedpool.autoconfigure;

import java.time.Duration;

import io.github.governedpool.internal.adoption.ExecutorBeans;
import io.github.governedpool.internal.alert.Alerts;
import io.github.governedpool.internal.beans.BackgroundBeans;
import io.github.governedpool.internal.http.TimeoutCeiling;
import io.github.governedpool.internal.runtime.PoolRegistry;
import io.github.governedpool.internal.runtime.WorkRegistry;
import io.github.governedpool.internal.scheduling.SchedulerRegistrar;
import io.github.governedpool.internal.settings.Settings;
import io.github.governedpool.internal.tuning.Controls;
import io.github.governedpool.internal.tuning.SourceControls;
import io.github.governedpool.internal.tuning.Tuner;

import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Primary;
import org.springframework.core.env.ConfigurableEnvironment;

/** Governs the application's scheduler, its own executors and its HTTP clients. */
@Configuration(proxyBeanMethods = false)
class ApplicationBeansConfiguration {

	@Bean
	static SchedulerRegistrar governedSchedulerRegistrar() {
		return new SchedulerRegistrar();
	}

	@Bean
	static ExecutorBeans governedExecutorBeans(ConfigurableListableBeanFactory beans,
			ConfigurableEnvironment environment) {
		return new ExecutorBeans(beans, environment);
	}

	@Bean
	@Primary
	Controls governedSourceControls(Tuner tuner, PoolRegistry registry, WorkRegistry work, Alerts alerts) {
		return new SourceControls(tuner, registry, work, alerts);
	}

	@Bean
	static BackgroundBeans governedBackgroundBeans() {
		return new BackgroundBeans();
	}

	/** Registered by hand, so that it also sees what other post-processors need. */
	@Bean
	static BeanFactoryPostProcessor governedTimeoutCeilingInstaller(ConfigurableEnvironment environment) {
		return (beans) -> {
			Duration ceiling = Settings.propertiesIn(environment).http().maxTimeout();
			if (ceiling != null) {
				new TimeoutCeiling(beans, ceiling).install();
			}
		};
	}

}
