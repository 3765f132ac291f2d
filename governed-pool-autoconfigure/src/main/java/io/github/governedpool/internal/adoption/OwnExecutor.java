package io.github.governedpool.internal.adoption;

import java.lang.reflect.Field;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ThreadPoolExecutor;

import io.github.governedpool.internal.wrapper.Wrappers;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.support.AopUtils;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.concurrent.ExecutorConfigurationSupport;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.util.ReflectionUtils;

import static java.util.Objects.requireNonNullElse;

/**
 * The thread pool in one of the application's beans.
 *
 * @param executor a {@link ThreadPoolExecutor}, or Spring's executor or scheduler
 * @param references where the bean holds it
 */
public record OwnExecutor(Object executor, List<Wrappers.Found> references) {

	/** Finds the one pool that a bean is or wraps, unless that is governed already. */
	public static Optional<OwnExecutor> in(Object bean) {
		List<Wrappers.Found> references = Wrappers.find(bean, (object) -> object instanceof ThreadPoolExecutor
				|| object instanceof ThreadPoolTaskExecutor || object instanceof ThreadPoolTaskScheduler,
				OwnExecutor::runsTasks);
		return Wrappers.only(references)
			.filter((executor) -> !executor.getClass().getName().startsWith("io.github.governedpool.internal."))
			.filter((executor) -> !isHollow(executor))
			.map((executor) -> new OwnExecutor(executor, references));
	}

	/** Whether an object is of a type that may be or wrap a pool. */
	static boolean runsTasks(@Nullable Object object) {
		return object instanceof Executor || object instanceof TaskScheduler;
	}

	/**
	 * Whether an object has an executor's type and no pool of its own, as a test's mock
	 * and a scoped or lazy proxy do. Calling one would spoil the test, or make a bean.
	 * They are made without a constructor, so even their final fields are null.
	 */
	static boolean isHollow(Object executor) {
		if (executor instanceof ThreadPoolExecutor jdk) {
			return AopUtils.isAopProxy(jdk) || jdk.getQueue() == null;
		}

		if (executor instanceof ForkJoinPool forks) {
			return AopUtils.isAopProxy(forks) || forks.getFactory() == null;
		}
		boolean simple = executor instanceof SimpleAsyncTaskExecutor;
		Field field = simple ? ReflectionUtils.findField(SimpleAsyncTaskExecutor.class, "concurrencyThrottle")
				: ReflectionUtils.findField(ExecutorConfigurationSupport.class, "logger");
		return (simple || executor instanceof ExecutorConfigurationSupport) && field != null && field.trySetAccessible()
				&& ReflectionUtils.getField(field, executor) == null;
	}

	/**
	 * Returns the JDK's pool within, or null if Spring has not made it. Spring makes a
	 * new one at each {@code initialize()}.
	 */
	public @Nullable ThreadPoolExecutor jdk() {
		try {
			if (executor instanceof ThreadPoolTaskExecutor spring) {
				return spring.getThreadPoolExecutor();
			}
			return (executor instanceof ThreadPoolTaskScheduler spring) ? spring.getScheduledThreadPoolExecutor()
					: (ThreadPoolExecutor) executor;
		}
		catch (IllegalStateException notInitialized) {
			return null;
		}
	}

	/** Returns an object that is the same for all beans that share these threads. */
	Object identity() {
		return requireNonNullElse(jdk(), executor);
	}

	/** Returns {@link Integer#MAX_VALUE} for a queue that has no bound. */
	public static int queueCapacityOf(ThreadPoolExecutor pool) {
		// The two are not read at one instant.
		long capacity = (long) pool.getQueue().remainingCapacity() + pool.getQueue().size();
		return (capacity > Integer.MAX_VALUE / 2) ? Integer.MAX_VALUE : (int) capacity;
	}

	/** A pool grows past its core size only when its queue is full. */
	static int reachableSizeOf(ThreadPoolExecutor pool) {
		return (queueCapacityOf(pool) == Integer.MAX_VALUE) ? Math.max(1, pool.getCorePoolSize())
				: pool.getMaximumPoolSize();
	}

}
