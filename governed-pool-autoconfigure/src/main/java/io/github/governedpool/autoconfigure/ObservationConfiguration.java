package io.github.governedpool.autoconfigure;

import io.github.governedpool.GovernedPools;
import io.github.governedpool.internal.alert.Alerts;
import io.github.governedpool.internal.audit.Audit;
import io.github.governedpool.internal.context.ThreadSource;
import io.github.governedpool.internal.diagnostics.PoolHistories;
import io.github.governedpool.internal.endpoint.Boot3Health;
import io.github.governedpool.internal.endpoint.Boot4Health;
import io.github.governedpool.internal.endpoint.Overview;
import io.github.governedpool.internal.endpoint.PoolViews;
import io.github.governedpool.internal.endpoint.PoolsEndpoint;
import io.github.governedpool.internal.endpoint.StoreViews;
import io.github.governedpool.internal.endpoint.TasksEndpoint;
import io.github.governedpool.internal.endpoint.TuningEndpoint;
import io.github.governedpool.internal.endpoint.WholeRequest;
import io.github.governedpool.internal.metrics.BulkheadMeters;
import io.github.governedpool.internal.metrics.PoolMeters;
import io.github.governedpool.internal.metrics.StatusLog;
import io.github.governedpool.internal.metrics.StoreMeters;
import io.github.governedpool.internal.replay.Replay;
import io.github.governedpool.internal.runtime.WorkRegistry;
import io.github.governedpool.internal.settings.Settings;
import io.github.governedpool.internal.tuning.Controls;

import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.autoconfigure.endpoint.expose.EndpointExposure;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.DependsOn;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Shows the pools on the actuator and in the log. */
@Configuration(proxyBeanMethods = false)
class ObservationConfiguration {

	/** Boot binds this to every registry, if there is one. */
	@Bean
	@DependsOn("governedPoolRegistry")
	PoolMeters governedPoolMeters(WorkRegistry work, Settings settings, ThreadSource threads) {
		return new PoolMeters(work, settings.properties().metrics().kindHistograms(), threads.daemons("meters"));
	}

	@Bean
	@ConditionalOnAvailableEndpoint
	PoolsEndpoint governedPoolsEndpoint(Overview overview) {
		return new PoolsEndpoint(overview);
	}

	@Bean
	@ConditionalOnAvailableEndpoint(endpoint = PoolsEndpoint.class, exposure = EndpointExposure.WEB)
	TuningEndpoint governedTuningEndpoint(Controls controls) {
		return new TuningEndpoint(controls);
	}

	@Bean
	WholeRequest.Supplier governedWholeRequestSupplier() {
		return new WholeRequest.Supplier();
	}

	@Bean
	@Lazy
	Overview governedOverview(GovernedPools pools, PoolHistories histories, Alerts alerts, Controls controls,
			Audit audit) {
		return new Overview(pools, histories, alerts, controls, audit::findings);
	}

	@Bean
	@ConditionalOnAvailableEndpoint
	TasksEndpoint governedTasksEndpoint(Replay replay, Settings settings) {
		return new TasksEndpoint(replay, settings.properties().store().showPayloads());
	}

	@Bean
	BulkheadMeters governedBulkheadMeters(GovernedPools pools) {
		return new BulkheadMeters(pools.bulkheads());
	}

	@Bean
	StoreMeters governedStoreMeters(Replay replay) {
		return new StoreMeters(replay);
	}

	@Bean
	@Lazy(false)
	StatusLog governedStatusLog(WorkRegistry work, Settings settings, ThreadSource threads) {
		return new StatusLog(work, settings.properties().statusInterval(), threads.daemons("status"));
	}

	@Configuration(proxyBeanMethods = false)
	@ConditionalOnClass(name = "org.springframework.boot.actuate.health.HealthIndicator")
	@Conditional(HealthEnabled.class)
	static class OnBoot3 {

		@Bean
		Boot3Health governedPoolsHealthIndicator(GovernedPools pools) {
			return new Boot3Health(() -> PoolViews.healthDetails(pools));
		}

		@Bean
		Boot3Health governedStoreHealthIndicator(Replay replay) {
			return new Boot3Health(() -> StoreViews.healthDetails(replay));
		}

	}

	@Configuration(proxyBeanMethods = false)
	@ConditionalOnClass(name = "org.springframework.boot.health.contributor.HealthIndicator")
	@ConditionalOnMissingClass("org.springframework.boot.actuate.health.HealthIndicator")
	@Conditional(HealthEnabled.class)
	static class OnBoot4 {

		@Bean
		Boot4Health governedPoolsHealthIndicator(GovernedPools pools) {
			return new Boot4Health(() -> PoolViews.healthDetails(pools));
		}

		@Bean
		Boot4Health governedStoreHealthIndicator(Replay replay) {
			return new Boot4Health(() -> StoreViews.healthDetails(replay));
		}

	}

	/**
	 * What {@code @ConditionalOnEnabledHealthIndicator} tests. That annotation has
	 * another package in each Boot line.
	 */
	static class HealthEnabled implements org.springframework.context.annotation.Condition {

		@Override
		public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
			Environment environment = context.getEnvironment();
			return environment.getProperty("management.health.governedpools.enabled", Boolean.class,
					environment.getProperty("management.health.defaults.enabled", Boolean.class, true));
		}

	}

}
