package io.github.governedpool.autoconfigure;

import java.util.concurrent.Executor;

import io.github.governedpool.internal.async.AsyncProxyPostProcessor;
import io.github.governedpool.internal.async.AsyncRouting;
import io.github.governedpool.internal.async.ReplayableMethods;
import io.github.governedpool.internal.beans.PlainChildContexts;
import io.github.governedpool.internal.beans.PoolBeanRegistrar;
import io.github.governedpool.internal.replay.Replay;
import io.github.governedpool.internal.runtime.PoolRegistry;
import io.github.governedpool.internal.settings.Settings;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.SearchStrategy;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.scheduling.annotation.AbstractAsyncConfiguration;
import org.springframework.scheduling.annotation.AsyncAnnotationBeanPostProcessor;
import org.springframework.scheduling.annotation.EnableAsync;

/** Turns {@code @Async} on, and connects it to the pools. */
@Configuration(proxyBeanMethods = false)
class AsyncConfiguration {

	private static final Logger logger = LoggerFactory.getLogger(AsyncConfiguration.class);

	@Bean
	@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
	static AsyncRouting governedAsyncRouting(ConfigurableListableBeanFactory beans) {
		return new AsyncRouting(beans,
				() -> PoolBeanRegistrar.isPool(beans, Settings.DEFAULT_POOL)
						? beans.getBean(Settings.DEFAULT_POOL, Executor.class)
						: beans.getBean(PoolRegistry.class).executor(Settings.DEFAULT_POOL));
	}

	@Bean
	@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
	static ReplayableMethods governedReplayableMethods(AsyncRouting routing, ConfigurableListableBeanFactory beans) {
		return new ReplayableMethods(beans, routing,
				new CachedBean<>(() -> beans.getBean(Replay.BEAN_NAME, Replay.class)));
	}

	@Bean
	static AsyncProxyPostProcessor governedAsyncProxyPostProcessor(AsyncRouting routing,
			ReplayableMethods replayables) {
		return new AsyncProxyPostProcessor(routing, replayables);
	}

	@Bean
	PlainChildContexts governedPlainChildContexts(AsyncRouting routing) {
		return new PlainChildContexts(routing);
	}

	/**
	 * Applies {@code @EnableAsync} for an application that has not, with the kind of
	 * proxy that Boot uses elsewhere.
	 */
	@Configuration(proxyBeanMethods = false)
	@ConditionalOnMissingBean(value = { AsyncAnnotationBeanPostProcessor.class, AbstractAsyncConfiguration.class },
			search = SearchStrategy.CURRENT)
	@Conditional(Enabling.Wanted.class)
	static class Enabling {

		@Bean(AsyncRouting.ENABLED_BY_STARTER)
		SmartInitializingSingleton governedAsyncNotice() {
			return () -> logger.info(
					"Applied @EnableAsync, which the application does not have. To leave it off, set governed.async.enabled=false");
		}

		@Configuration(proxyBeanMethods = false)
		@ConditionalOnBooleanProperty(name = "spring.aop.proxy-target-class", matchIfMissing = true)
		@EnableAsync(proxyTargetClass = true)
		static class ClassProxies {

		}

		@Configuration(proxyBeanMethods = false)
		@ConditionalOnBooleanProperty(name = "spring.aop.proxy-target-class", havingValue = false)
		@EnableAsync
		static class InterfaceProxies {

		}

		/** Reads the switch as leniently as every other setting. */
		static class Wanted implements org.springframework.context.annotation.Condition {

			@Override
			public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
				return Settings.propertiesIn((ConfigurableEnvironment) context.getEnvironment()).async().enabled();
			}

		}

	}

}
