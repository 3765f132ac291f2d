package io.github.governedpool.autoconfigure;

import io.github.governedpool.internal.adoption.ExecutorBeans;
import io.github.governedpool.internal.alert.Alerts;
import io.github.governedpool.internal.runtime.PoolRegistry;
import io.github.governedpool.internal.runtime.WorkRegistry;
import io.github.governedpool.internal.tuning.Controls;
import io.github.governedpool.internal.tuning.SourceControls;
import io.github.governedpool.internal.tuning.Tuner;

import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Primary;
import org.springframework.core.env.ConfigurableEnvironment;

/** Watches the application's own executors, and adopts those that it names. */
@Configuration(proxyBeanMethods = false)
class AdoptionConfiguration {

	@Bean
	static ExecutorBeans governedExecutorBeans(ConfigurableListableBeanFactory beans,
			ConfigurableEnvironment environment) {
		return new ExecutorBeans(beans, environment);
	}

	@Bean
	@Lazy
	@Primary
	Controls governedSourceControls(Tuner tuner, PoolRegistry registry, WorkRegistry work, Alerts alerts) {
		return new SourceControls(tuner, registry, work, alerts);
	}

}
