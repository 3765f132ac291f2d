package io.github.governedpool.autoconfigure.settings;

import java.time.Duration;
import java.util.Map;

import org.jspecify.annotations.Nullable;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.NestedConfigurationProperty;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Everything under {@code governed}, as written: null is "not set". These records are the
 * schema from which keys are recognised and IDE metadata is made.
 *
 * @param pools Pools by bean name.
 * @param defaults Settings for every pool that does not have its own.
 * @param shutdownTimeout How long all pools together may take to finish their tasks at
 * shutdown.
 * @param statusInterval How often to log a status line for each pool. Zero logs none.
 * @param async Support for Async methods.
 * @param alerts Alerts.
 */
@ConfigurationProperties("governed")
public record GovernedProperties(@DefaultValue Map<String, PoolProperties> pools,
		@DefaultValue @NestedConfigurationProperty PoolProperties defaults, @Nullable Duration shutdownTimeout,
		@DefaultValue("0s") Duration statusInterval, @DefaultValue Async async, @DefaultValue Alerts alerts) {

	/**
	 * Support for {@code @Async}.
	 *
	 * @param enabled Whether to apply EnableAsync if the application has not.
	 */
	public record Async(@DefaultValue("true") boolean enabled) {
	}

	/**
	 * Alerts.
	 *
	 * @param quietPeriod How long repeats of an alert are held back and counted.
	 */
	public record Alerts(@DefaultValue("2m") Duration quietPeriod) {
	}

}
