package io.github.governedpool.autoconfigure;

import java.time.Duration;

import io.github.governedpool.internal.http.TimeoutCeiling;
import io.github.governedpool.internal.settings.Settings;

import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.ConfigurableEnvironment;

/** Puts a ceiling on the timeouts of HTTP clients, if one is set. */
@Configuration(proxyBeanMethods = false)
class HttpClientConfiguration {

	/** Registered by hand, so that it also sees what other post-processors need. */
	@Bean
	static BeanFactoryPostProcessor governedTimeoutCeilingInstaller(ConfigurableEnvironment environment) {
		return (beans) -> {
			Duration ceiling = Settings.propertiesIn(environment).http().maxTimeout();
			if (ceiling != null) {
				beans.addBeanPostProcessor(new TimeoutCeiling(beans, ceiling));
			}
		};
	}

}
