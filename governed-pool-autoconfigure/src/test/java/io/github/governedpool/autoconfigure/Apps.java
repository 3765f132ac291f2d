package io.github.governedpool.autoconfigure;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

import io.github.governedpool.GovernedPools;
import io.github.governedpool.Http;
import io.github.governedpool.PoolSnapshot;

import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.autoconfigure.context.PropertyPlaceholderAutoConfiguration;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.boot.autoconfigure.task.TaskSchedulingAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/** Small applications for tests. */
final class Apps {

	private Apps() {
	}

	static ApplicationContextRunner runner(String... properties) {
		return new ApplicationContextRunner()
			.withConfiguration(AutoConfigurations.of(GovernedPoolAutoConfiguration.class,
					TaskExecutionAutoConfiguration.class, TaskSchedulingAutoConfiguration.class,
					AopAutoConfiguration.class, PropertyPlaceholderAutoConfiguration.class))
			.withPropertyValues(properties);
	}

	/** Starts a whole application with a web server on a free loopback port. */
	static ConfigurableApplicationContext web(Class<?> application, String... properties) {
		return web(builder(application), properties);
	}

	static SpringApplicationBuilder builder(Class<?>... sources) {
		return new SpringApplicationBuilder(sources);
	}

	static ConfigurableApplicationContext web(SpringApplicationBuilder application, String... properties) {
		return application
			.properties("server.address=127.0.0.1", "server.port=0", "spring.main.banner-mode=off",
					"management.endpoints.web.exposure.include=*")
			.properties(properties)
			.run();
	}

	static Http http(ApplicationContext context) {
		return new Http(context.getEnvironment().getRequiredProperty("local.server.port", Integer.class));
	}

	static ThreadPoolTaskExecutor pool(ApplicationContext context, String name) {
		return context.getBean(name, ThreadPoolTaskExecutor.class);
	}

	static PoolSnapshot snapshot(ApplicationContext context, String pool) {
		return context.getBean(GovernedPools.class).snapshot(pool).orElseThrow();
	}

	static String threadOf(Executor executor) {
		return CompletableFuture.supplyAsync(() -> Thread.currentThread().getName(), executor).join();
	}

	@EnableAutoConfiguration
	static class Everything {

	}

}
