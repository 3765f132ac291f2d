package io.github.governedpool.autoconfigure.settings;

import java.time.Duration;
import java.util.Map;

import org.jspecify.annotations.Nullable;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.NestedConfigurationProperty;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * Everything under {@code governed}, as written: null is "not set". These records are the
 * schema from which keys are recognised and IDE metadata is made.
 *
 * @param pools Pools by bean name.
 * @param bulkheads Bulkheads by bean name.
 * @param defaults Settings for every pool that does not have its own.
 * @param shutdownTimeout How long all pools together may take to finish their tasks at
 * shutdown.
 * @param statusInterval How often to log a status line for each pool. Zero logs none.
 * @param async Support for Async methods.
 * @param alerts Alerts.
 * @param store Where replayable tasks are kept.
 * @param replay How stored tasks are run.
 */
@ConfigurationProperties("governed")
public record GovernedProperties(@DefaultValue Map<String, PoolProperties> pools,
		@DefaultValue Map<String, Bulkhead> bulkheads,
		@DefaultValue @NestedConfigurationProperty PoolProperties defaults, @Nullable Duration shutdownTimeout,
		@DefaultValue("0s") Duration statusInterval, @DefaultValue Async async, @DefaultValue Alerts alerts,
		@DefaultValue Store store, @DefaultValue Replay replay) {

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

	/**
	 * Where replayable tasks are kept.
	 *
	 * @param type Which store to use. By default the application's database if that is
	 * PostgreSQL, MySQL or MariaDB, and otherwise an embedded file.
	 * @param path The embedded file. By default it is named for the application, in the
	 * directory governed-pool.
	 * @param initializeSchema Whether to create the store's tables if they are missing.
	 * @param maxTasks Most tasks stored, dead ones included.
	 * @param maxPayload Most JSON that one task's arguments and context may take.
	 * @param writeTimeout Longest that a caller waits for its task to be written.
	 * @param showPayloads Whether the endpoint shows tasks' arguments and context.
	 */
	public record Store(@DefaultValue("auto") Type type, @Nullable String path,
			@DefaultValue("true") boolean initializeSchema,
			@Range(min = 1, max = Integer.MAX_VALUE) @DefaultValue("1000000") int maxTasks,
			@DefaultValue("1MB") DataSize maxPayload, @Range(min = 1) @DefaultValue("5s") Duration writeTimeout,
			@DefaultValue("false") boolean showPayloads) {

		/** The stores that are built in. */
		public enum Type {

			AUTO, JDBC, EMBEDDED

		}

	}

	/**
	 * How stored tasks are run.
	 *
	 * @param lease How long a task stays with an instance that has stopped renewing it.
	 * @param maxAttempts How many times a task may fail before it is kept as dead.
	 * @param backoff The wait after a task's first failure. It doubles with each further
	 * one.
	 */
	public record Replay(@Range(min = 500) @DefaultValue("30s") Duration lease,
			@Range(min = 1) @DefaultValue("10") int maxAttempts, @Range(min = 1) @DefaultValue("1s") Duration backoff) {
	}

	/**
	 * One bulkhead.
	 *
	 * @param maxConcurrency Most calls inside it at once.
	 * @param maxWait How long a call may wait for a permit.
	 */
	public record Bulkhead(@Range(min = 1) @Nullable Integer maxConcurrency, @DefaultValue("0s") Duration maxWait) {
	}

}
