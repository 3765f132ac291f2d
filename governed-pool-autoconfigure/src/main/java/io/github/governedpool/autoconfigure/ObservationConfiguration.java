package io.github.governedpool.autoconfigure;

import io.github.governedpool.GovernedPools;
import io.github.governedpool.autoconfigure.settings.Settings;
import io.github.governedpool.internal.observe.Boot3Health;
import io.github.governedpool.internal.observe.Boot4Health;
import io.github.governedpool.internal.observe.PoolMeters;
import io.github.governedpool.internal.observe.PoolsEndpoint;
import io.github.governedpool.internal.observe.StatusLog;
import io.github.governedpool.internal.pool.ThreadSource;

import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;

/** Shows the pools on the actuator and in the log. */
@Configuration(proxyBeanMethods = false)
class ObservationConfiguration {

	/**
	 * What {@code @ConditionalOnEnabledHealthIndicator} tests. That annotation has
	 * another package in each Boot line.
	 */
	private static final String HEALTH_ENABLED = "${management.health.governedpools.enabled:${management.health.defaults.enabled:true}}";

	/** Boot binds this to every registry, if there is one. */
	@Bean
	PoolMeters governedPoolMeters(PoolRegistry pools, ThreadSource threads) {
		PoolMeters meters = new PoolMeters(pools.pools(), threads.daemons("meters"));
		pools.onNewFigures(meters::refresh);
		return meters;
	}

	@Bean
	@ConditionalOnAvailableEndpoint
	PoolsEndpoint governedPoolsEndpoint(GovernedPools pools) {
		return new PoolsEndpoint(pools);
	}

	@Bean
	@Lazy(false)
	StatusLog governedStatusLog(GovernedPools pools, Settings settings, ThreadSource threads) {
		return new StatusLog(pools, settings.properties().statusInterval(), threads.daemons("status"));
	}

	@Configuration(proxyBeanMethods = false)
	@ConditionalOnClass(name = "org.springframework.boot.actuate.health.HealthIndicator")
	@ConditionalOnExpression(HEALTH_ENABLED)
	static class OnBoot3 {

		@Bean
		Boot3Health governedPoolsHealthIndicator(GovernedPools pools) {
			return new Boot3Health(pools);
		}

	}

	@Configuration(proxyBeanMethods = false)
	@ConditionalOnClass(name = "org.springframework.boot.health.contributor.HealthIndicator")
	@ConditionalOnExpression(HEALTH_ENABLED)
	static class OnBoot4 {

		@Bean
		Boot4Health governedPoolsHealthIndicator(GovernedPools pools) {
			return new Boot4Health(pools);
		}

	}

}
