package io.github.governedpool.internal.beans;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadFactory;
import java.util.stream.Stream;

import io.github.governedpool.internal.config.PoolSettings;
import io.github.governedpool.internal.config.SettingValues;
import io.github.governedpool.internal.executor.CodeSettings;
import io.github.governedpool.internal.executor.GovernedExecutor;
import io.github.governedpool.internal.pool.Pool;
import io.github.governedpool.internal.settings.DefaultPool;
import io.github.governedpool.internal.settings.PoolShapes;
import io.github.governedpool.internal.settings.Settings;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.task.SimpleAsyncTaskExecutorBuilder;
import org.springframework.boot.task.SimpleAsyncTaskExecutorCustomizer;
import org.springframework.boot.task.ThreadPoolTaskExecutorBuilder;
import org.springframework.boot.task.ThreadPoolTaskExecutorCustomizer;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;

/**
 * Gives the default pool the shape that the application's builders and customizers would
 * have given Boot's executor.
 */
final class DefaultPoolCustomizer {

	private final ConfigurableListableBeanFactory beans;

	private final Settings settings;

	private final Pool pool;

	private final GovernedExecutor executor;

	/** They outrank a builder and a concurrency limit, but no other customizer. */
	private boolean ownKeysOutrankCode;

	DefaultPoolCustomizer(ConfigurableListableBeanFactory beans, Settings settings, Pool pool,
			GovernedExecutor executor) {
		this.beans = beans;
		this.settings = settings;
		this.pool = pool;
		this.executor = executor;
	}

	void customize(PoolShapes shapes) {
		DefaultPool defaults = settings.defaultPool();
		CodeSettings code = executor.codeSettings();
		PoolSettings configured = pool.settings();
		executor.setAwaitTerminationMillis(defaults.awaitedByBoot().toMillis());
		if (defaults.isBootVirtual()) {
			customizeAsVirtual();
		}
		else {
			customizeAsPool();
		}
		Map<String, Object> fromCode = code.valuesSet(configured, pool.settings());
		Map<String, Object> outranked = ownKeysOutrankCode ? Map.of() : defaults.ownValues();
		PoolSettings shaped = shapes.define(pool.name(), settings, (any) -> any.defaultPool()
			.customized(any.pool(PoolSettings.DEFAULT).orElseThrow(), fromCode, outranked));
		// An update plans the pool's reserves anew, which is slow the first time.
		if (!SettingValues.of(shaped).equals(SettingValues.of(pool.settings()))) {
			pool.update((current) -> shaped.toBuilder());
		}
		if (defaults.staysAtCoreSize(fromCode.keySet())) {
			code.letMaximumFollowCore();
		}
		applyTheRest(code);
	}

	private void customizeAsVirtual() {
		pool.shutdown().shutDownLateIf(true);
		Optional<SimpleAsyncTaskExecutorBuilder> own = ownBuilder(SimpleAsyncTaskExecutorBuilder.class);
		SimpleExecutorSetters setters = new SimpleExecutorSetters(own.isEmpty());
		setters.setCancelRemainingTasksOnClose(own.isEmpty() && settings.defaultPool().bootCancelsOnClose());
		own.ifPresentOrElse((builder) -> builder.configure(setters),
				() -> beans.getBeanProvider(SimpleAsyncTaskExecutorCustomizer.class)
					.orderedStream()
					.forEach((customizer) -> customizer.customize(setters)));
		setters.finish();
	}

	private void customizeAsPool() {
		pool.shutdown()
			.requireWaitIfBusy(settings.unlessShutdownTimeoutIsSet(settings.defaultPool().awaitedBySpring()));
		pool.shutdown().shutDownLateIf(settings.defaultPool().bootShutsDownLate());
		ownBuilder(ThreadPoolTaskExecutorBuilder.class).ifPresentOrElse(this::applyBuilder,
				() -> beans.getBeanProvider(ThreadPoolTaskExecutorCustomizer.class)
					.orderedStream()
					.forEach((customizer) -> customizer.customize(executor)));
	}

	/**
	 * Boot's own builder holds only its properties, its customizers and the decorator
	 * beans.
	 */
	private <T> Optional<T> ownBuilder(Class<T> type) {
		return Stream.of(beans.getBeanNamesForType(type, false, false))
			.filter((name) -> !PoolBeanRegistrar.isBoots(beans, name))
			.findAny()
			.map((name) -> beans.getBeanProvider(type).getIfUnique());
	}

	/** A builder starts from Spring's defaults, not from Boot's. */
	private void applyBuilder(ThreadPoolTaskExecutorBuilder builder) {
		executor.setCorePoolSize(1);
		executor.setAllowCoreThreadTimeOut(false);
		builder.configure(executor);
		ownKeysOutrankCode = true;
	}

	private void applyTheRest(CodeSettings code) {
		if (code.decorator() != null
				&& beans.getBeanProvider(TaskDecorator.class).stream().anyMatch((bean) -> bean == code.decorator())) {
			// Every pool has those already.
			executor.setTaskDecorator(null);
		}
		pool.shutdown().requireWait(settings.unlessShutdownTimeoutIsSet(code.awaitTermination()));
	}

	/**
	 * Never runs a task. It passes on to the pool what code asks of Boot's executor for
	 * virtual threads.
	 */
	private final class SimpleExecutorSetters extends SimpleAsyncTaskExecutor {

		private boolean limitGiven;

		private boolean rejects = settings.defaultPool().bootRejectsAtItsLimit();

		/** Whether Boot's executor would use virtual threads, and so no factory. */
		private boolean virtual;

		private @Nullable ThreadFactory factory;

		SimpleExecutorSetters(boolean virtual) {
			this.virtual = virtual;
		}

		/** Passes on what depends on several setters. */
		void finish() {
			if (!virtual) {
				executor.setThreadFactory(factory);
			}
			if (!limitGiven && rejects == settings.defaultPool().bootRejectsAtItsLimit()) {
				return;
			}
			Map<String, Object> limit = DefaultPool.concurrencyLimit(
					limitGiven ? getConcurrencyLimit() : settings.defaultPool().bootConcurrencyLimit(), rejects);
			limit.keySet().forEach(executor.codeSettings()::noteSet);
			pool.update((current) -> DefaultPool.overlay(current.build(), limit));
			ownKeysOutrankCode = true;
		}

		@Override
		public void setConcurrencyLimit(int limit) {
			super.setConcurrencyLimit(limit);
			limitGiven = true;
		}

		@Override
		public void setRejectTasksWhenLimitReached(boolean reject) {
			rejects = reject;
		}

		@Override
		public void setThreadNamePrefix(@Nullable String prefix) {
			executor.setThreadNamePrefix(prefix);
		}

		@Override
		public void setTaskDecorator(TaskDecorator decorator) {
			executor.setTaskDecorator(decorator);
		}

		@Override
		public void setThreadFactory(@Nullable ThreadFactory factory) {
			this.factory = factory;
		}

		@Override
		public void setDaemon(boolean daemon) {
			executor.setDaemon(daemon);
		}

		@Override
		public void setThreadPriority(int priority) {
			executor.setThreadPriority(priority);
		}

		@Override
		public void setVirtualThreads(boolean virtual) {
			this.virtual = virtual;
			executor.setVirtualThreads(virtual);
		}

		@Override
		public void setCancelRemainingTasksOnClose(boolean cancel) {
			pool.shutdown().interruptAtOnce(cancel);
		}

		@Override
		public void setTaskTerminationTimeout(long millis) {
			executor.setAwaitTerminationMillis(millis);
		}

	}

}
