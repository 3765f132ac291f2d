package io.github.governedpool.bench;

import io.github.governedpool.autoconfigure.GovernedPoolAutoConfiguration;

import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;

/**
 * Starts an application with nothing in it but the starter, so that pools are what users
 * get.
 */
final class Starter {

	private Starter() {
	}

	static ConfigurableApplicationContext run(ApplicationContextInitializer<GenericApplicationContext> beans,
			String... properties) {
		return new SpringApplicationBuilder(GovernedPoolAutoConfiguration.class).web(WebApplicationType.NONE)
			.initializers(beans)
			.registerShutdownHook(false)
			.properties("spring.main.banner-mode=off", "logging.level.root=error")
			.properties(properties)
			.run();
	}

}
