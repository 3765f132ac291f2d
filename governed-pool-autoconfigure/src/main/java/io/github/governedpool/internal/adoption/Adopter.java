package io.github.governedpool.internal.adoption;

import java.lang.reflect.Field;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

import io.github.governedpool.internal.config.PoolSettings;
import io.github.governedpool.internal.executor.GovernedExecutor;
import io.github.governedpool.internal.pool.Pool;
import io.github.governedpool.internal.pool.PoolShutdown;
import io.github.governedpool.internal.runtime.PoolRegistry;
import io.github.governedpool.internal.settings.DefaultPool;
import io.github.governedpool.internal.settings.PoolShapes;
import io.github.governedpool.internal.settings.Settings;
import io.github.governedpool.internal.wrapper.Wrappers;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.DefaultSingletonBeanRegistry;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.util.ReflectionUtils;

import static java.util.Objects.requireNonNull;

/**
 * Puts a governed pool in the place of an executor, with the shape that its code gave it.
 */
final class Adopter {

	private static final Set<Class<?>> FIRST_IN_FIRST_OUT = Set.of(LinkedBlockingQueue.class, ArrayBlockingQueue.class,
			SynchronousQueue.class, LinkedBlockingDeque.class, LinkedTransferQueue.class);

	private final PoolRegistry registry;

	private final Settings settings;

	private final PoolShapes shapes;

	private final DefaultSingletonBeanRegistry beans;

	Adopter(ConfigurableListableBeanFactory beans, Settings settings) {
		this.beans = (DefaultSingletonBeanRegistry) beans;
		this.registry = beans.getBean(PoolRegistry.class);
		this.settings = settings;
		this.shapes = beans.getBean(PoolShapes.class);
	}

	/** Returns why a governed pool could not do all that this executor does. */
	static Optional<String> obstacle(OwnExecutor own) {
		Class<?> type = own.executor().getClass();
		ThreadPoolExecutor jdk = own.jdk();
		if (own.executor() instanceof ScheduledExecutorService || own.executor() instanceof ThreadPoolTaskScheduler) {
			return Optional.of("it is a scheduler, and a pool cannot delay tasks");
		}
		if (type != ThreadPoolTaskExecutor.class && type != ThreadPoolExecutor.class) {
			return Optional.of("the code of its class " + type.getName() + " would be lost");
		}
		if (jdk == null) {
			return Optional.of("the executor that it wraps has not been initialized");
		}
		if (!FIRST_IN_FIRST_OUT.contains(jdk.getQueue().getClass())) {
			return Optional.of("the order of its queue, a " + jdk.getQueue().getClass().getName() + ", would be lost");
		}
		if (jdk.getTaskCount() > 0 || jdk.isShutdown()) {
			return Optional.of("it is in use before its bean is ready");
		}
		Class<?> replacement = (type == ThreadPoolExecutor.class) ? type : GovernedExecutor.class;
		return own.references()
			.stream()
			.filter((reference) -> reference.holder() != null && !isReplaceable(reference.field(), replacement))
			.findAny()
			.map((reference) -> "it cannot be replaced inside its "
					+ requireNonNull(reference.holder()).getClass().getName());
	}

	private static boolean isReplaceable(@Nullable Field field, Class<?> replacement) {
		return field != null && field.getType().isAssignableFrom(replacement) && !field.getDeclaringClass().isRecord()
				&& !field.getDeclaringClass().isHidden();
	}

	/** Returns the bean to use: the pool, or the same wrapper with the pool inside it. */
	Object adopt(Object bean, OwnExecutor own, String name) {
		ThreadPoolExecutor jdk = requireNonNull(own.jdk());
		GovernedExecutor pool = registry.standIn(shapeOf(jdk, name));
		if (!settings.setsAny(name, "rejection-handler") && !waitsWhenFull(jdk)) {
			pool.setRejectedExecutionHandler(jdk.getRejectedExecutionHandler());
		}
		Pool governed = registry.findPool(name).orElseThrow();
		PoolSettings shape = governed.settings();
		boolean hasOneSize = OwnExecutor.queueCapacityOf(jdk) == Integer.MAX_VALUE
				&& jdk.getMaximumPoolSize() == Integer.MAX_VALUE;
		PoolSettings withKeys = shapes.define(name, settings, (any) -> any.withOwnSettings(shape, hasOneSize));
		governed.update((current) -> withKeys.toBuilder());
		if (!settings.setsAny(name, "threads", "thread-name-prefix")) {
			pool.setThreadFactory(jdk.getThreadFactory());
		}
		if (hasOneSize && !settings.setsAny(name, "max-size")) {
			pool.codeSettings().letMaximumFollowCore();
		}
		Object replacement = pool.getThreadPoolExecutor();
		if (own.executor() instanceof ThreadPoolTaskExecutor spring) {
			copyWhatHasNoGetter(spring, pool, governed.shutdown());
			replacement = pool;
		}
		else {
			// The JDK's executor takes tasks until its own bean is destroyed.
			pool.setAcceptTasksAfterContextClose(true);
		}
		pool.setPrestartAllCoreThreads(jdk.getPoolSize() > 0);
		if (jdk.getPoolSize() > 0 && jdk.getKeepAliveTime(TimeUnit.NANOSECONDS) > 0) {
			jdk.allowCoreThreadTimeOut(true);
		}
		if (own.references().get(0).holder() == null) {
			// Spring will destroy the original, as it would have.
			return replacement;
		}
		for (Wrappers.Found reference : own.references()) {
			ReflectionUtils.setField(requireNonNull(reference.field()), reference.holder(), replacement);
		}
		// Other code may still hold the original, and Spring does not know of it.
		beans.registerDisposableBean(name + ".original", jdk::shutdown);
		return bean;
	}

	/** What had no bound gets the default pool's. */
	private static PoolSettings shapeOf(ThreadPoolExecutor jdk, String name) {
		int reachable = OwnExecutor.reachableSizeOf(jdk);
		int max = (reachable == Integer.MAX_VALUE) ? Math.max(DefaultPool.MANY_THREADS, jdk.getCorePoolSize())
				: Math.min(reachable, PoolSettings.Threads.POOLED.limit());
		int queue = OwnExecutor.queueCapacityOf(jdk);
		PoolSettings.Builder shape = PoolSettings.named(name)
			.coreSize(Math.min(jdk.getCorePoolSize(), max))
			.maxSize(max)
			.queueCapacity((queue == Integer.MAX_VALUE) ? DefaultPool.MANY_TASKS
					: Math.min(queue, PoolSettings.MAX_QUEUE_CAPACITY))
			.keepAlive(Duration.ofNanos(jdk.getKeepAliveTime(TimeUnit.NANOSECONDS)))
			.allowCoreThreadTimeout(jdk.allowsCoreThreadTimeOut())
			// Code may rely on one thread's order, and nobody chose a maximum that it
			// lacked.
			.isolation(max > 1 && reachable != Integer.MAX_VALUE);
		return (waitsWhenFull(jdk) ? shape.rejection(PoolSettings.Policy.WAIT).rejectionWait(DefaultPool.PATIENCE)
				: shape)
			.build();
	}

	/** An executor with no bound never used its policy, so callers do not expect it. */
	private static boolean waitsWhenFull(ThreadPoolExecutor jdk) {
		return OwnExecutor.queueCapacityOf(jdk) == Integer.MAX_VALUE || jdk.getMaximumPoolSize() == Integer.MAX_VALUE;
	}

	private void copyWhatHasNoGetter(ThreadPoolTaskExecutor spring, GovernedExecutor pool, PoolShutdown shutdown) {
		DirectFieldAccessor fields = new DirectFieldAccessor(spring);
		pool.setTaskDecorator((TaskDecorator) fields.getPropertyValue("taskDecorator"));
		Duration wait = Duration.ofMillis((Long) requireNonNull(fields.getPropertyValue("awaitTerminationMillis")));
		pool.codeSettings().setAwaitTermination(wait);
		shutdown.requireWait(settings.unlessShutdownTimeoutIsSet(wait));
		shutdown.requireWaitIfBusy(settings.unlessShutdownTimeoutIsSet(settings.defaultPool().awaitedBySpring()));
		Predicate<String> isOn = (field) -> Boolean.TRUE.equals(fields.getPropertyValue(field));
		shutdown.takeLateTasksIf(!isOn.test("strictEarlyShutdown"));
		shutdown
			.shutDownLateIf(isOn.test("waitForTasksToCompleteOnShutdown") || isOn.test("acceptTasksAfterContextClose"));
	}

}
