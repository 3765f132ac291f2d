package io.github.governedpool.autoconfigure;

import java.time.Clock;
import java.util.List;

import com.google.common.base.Ticker;
import io.github.governedpool.AlertChannel;
import io.github.governedpool.internal.adoption.ExecutorBeans;
import io.github.governedpool.internal.alert.Alerts;
import io.github.governedpool.internal.alert.channel.ChatChannel;
import io.github.governedpool.internal.alert.channel.Deliveries;
import io.github.governedpool.internal.alert.channel.EmailChannel;
import io.github.governedpool.internal.async.AsyncRouting;
import io.github.governedpool.internal.audit.Audit;
import io.github.governedpool.internal.audit.BeanAudit;
import io.github.governedpool.internal.config.ChannelSettings;
import io.github.governedpool.internal.context.ThreadSource;
import io.github.governedpool.internal.diagnostics.PoolHistories;
import io.github.governedpool.internal.diagnostics.ThreadSampler;
import io.github.governedpool.internal.metrics.AlertMeters;
import io.github.governedpool.internal.runtime.PoolRegistry;
import io.github.governedpool.internal.runtime.WorkRegistry;
import io.github.governedpool.internal.settings.InvalidSettingsException;
import io.github.governedpool.internal.settings.PoolShapes;
import io.github.governedpool.internal.settings.Settings;
import io.github.governedpool.internal.tuning.Tuner;
import io.micrometer.core.instrument.MeterRegistry;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.DependsOn;
import org.springframework.context.annotation.Lazy;

/** Watching the pools, telling the operator, and letting them act. */
@Configuration(proxyBeanMethods = false)
class AlertConfiguration {

	@Bean
	@DependsOn("governedPoolRegistry")
	PoolHistories governedPoolHistories(WorkRegistry work, BeanFactory beans) {
		return new PoolHistories(work,
				new ThreadSampler(
						AutoConfigurationPackages.has(beans) ? AutoConfigurationPackages.get(beans) : List.of()),
				Ticker.systemTicker());
	}

	@Bean
	Deliveries governedDeliveries(ApplicationContext context, ThreadSource threads) {
		Deliveries deliveries = new Deliveries(threads.daemons("alerts"));
		deliveries.addUnretried("listeners", context::publishEvent);
		return deliveries;
	}

	@Bean
	Alerts governedAlerts(PoolHistories histories, PoolRegistry pools, Settings settings, Deliveries deliveries,
			ThreadSource threads) {
		return new Alerts(histories, pools.bulkheads(), settings.properties().alerts().quietPeriod(), deliveries,
				threads.daemons("monitor"), Clock.systemUTC());
	}

	/**
	 * Channels are looked up last, so that one may use a pool or a replayable task
	 * itself.
	 */
	@Bean
	@Lazy(false)
	SmartInitializingSingleton governedChannelInstaller(Deliveries deliveries, Settings settings,
			ApplicationContext context) {
		return () -> {
			String application = context.getEnvironment().getProperty("spring.application.name", "application");
			context.getBeansOfType(AlertChannel.class).forEach(deliveries::add);
			settings.channels()
				.forEach((channel) -> deliveries.add(channel.name(), (channel.type() == ChannelSettings.Type.EMAIL)
						? email(channel, application, context, settings) : new ChatChannel(channel, application)));
			context.getBeanProvider(MeterRegistry.class)
				.ifUnique((registry) -> deliveries.all().forEach((delivery) -> AlertMeters.bind(registry, delivery)));
		};
	}

	private static AlertChannel email(ChannelSettings channel, String application, ApplicationContext context,
			Settings settings) {
		try {
			return new EmailChannel(context, channel, application);
		}
		catch (NoSuchBeanDefinitionException | NoClassDefFoundError ex) {
			throw new InvalidSettingsException(List.of(settings.problem("governed.alerts.channels." + channel.name(),
					"The application has no mail sender", "Add spring-boot-starter-mail and set spring.mail.host")));
		}
	}

	@Bean
	Tuner governedTuner(PoolRegistry pools, Alerts alerts, Settings settings, PoolShapes shapes) {
		return new Tuner(pools, alerts, settings, shapes);
	}

	@Bean
	@Lazy(false)
	Audit governedAudit(ConfigurableListableBeanFactory beans, ExecutorBeans executors, Settings settings,
			AsyncRouting routing) {
		return new Audit(settings.properties().audit(),
				new BeanAudit(beans, executors, routing, settings.properties().audit().httpTimeoutCeiling()));
	}

}
