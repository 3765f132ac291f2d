package io.github.governedpool.internal.scheduling;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ThreadFactory;

import io.github.governedpool.internal.config.PoolSettings;
import io.github.governedpool.internal.context.ThreadSource;
import io.github.governedpool.internal.executor.GovernedExecutor;
import io.github.governedpool.internal.runtime.PoolRegistry;
import io.github.governedpool.internal.settings.DefaultPool;
import io.github.governedpool.internal.settings.PoolShapes;
import io.github.governedpool.internal.settings.Settings;
import org.jspecify.annotations.Nullable;

import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.Trigger;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/**
 * Takes the place of Boot's {@code taskScheduler}. It differs from Spring's in two ways:
 * each task is wrapped in a {@link Job}, and its executor is a {@link JobTimer}. Not
 * final, because an aspect on executors needs a subclass.
 */
public class GovernedScheduler extends ThreadPoolTaskScheduler {

	public static final String POOL = "scheduling";

	private final transient PoolRegistry registry;

	private final transient Settings settings;

	private final transient PoolShapes shapes;

	private final transient ThreadSource threads;

	private transient @Nullable TaskDecorator decorator;

	private transient @Nullable JobTimer timer;

	public GovernedScheduler(PoolRegistry registry, Settings settings, PoolShapes shapes, ThreadSource threads) {
		this.shapes = shapes;
		this.registry = registry;
		this.settings = settings;
		this.threads = threads;
	}

	@Override
	public void setTaskDecorator(TaskDecorator decorator) {
		super.setTaskDecorator(decorator);
		this.decorator = decorator;
	}

	@Override
	protected ScheduledExecutorService createExecutor(int poolSize, ThreadFactory threadFactory,
			RejectedExecutionHandler whenShutDown) {
		if (timer != null && timer.isShutdown()) {
			// The pool ended with the timer, and a pool cannot start again.
			logger.warn("The scheduler was initialized again after its shutdown. Its jobs now run on Spring's own"
					+ " threads, without the figures, alerts and timeouts of the pool '" + POOL + "'");
			return super.createExecutor(poolSize, threadFactory, whenShutDown);
		}
		if (timer != null) {
			// A customizer has called initialize(), which Spring then calls again.
			timer.setCorePoolSize(poolSize);
			return timer;
		}
		// Jobs may rely on the order in which they fall due, so none gets a reserve.
		PoolSettings asBootWould = PoolSettings.named(POOL)
			.coreSize(poolSize)
			.maxSize(poolSize)
			.queueCapacity(DefaultPool.MANY_TASKS)
			.growth(PoolSettings.Growth.THREADS_FIRST)
			.isolation(false)
			.build();
		JobsInPool jobs = new JobsInPool();
		GovernedExecutor pool = registry.standInForScheduler(
				shapes.define(POOL, settings, (any) -> any.withOwnSettings(asBootWould, true)), jobs::concerns);
		if (!settings.setsAny(POOL, "max-size")) {
			pool.codeSettings().letMaximumFollowCore();
		}
		if (!settings.setsAny(POOL, "threads", "thread-name-prefix")) {
			pool.setThreadFactory(threadFactory);
		}
		ThreadFactory timerThread = (work) -> {
			Thread thread = threads.daemons("timer").newThread(work);
			// Spring's scheduler keeps an application alive until its first job is due.
			thread.setDaemon(isDaemon());
			return thread;
		};
		timer = new JobTimer(pool, jobs, timerThread, whenShutDown, decorator,
				(job) -> beforeExecute(Thread.currentThread(), job), (job) -> afterExecute(job, null));
		return timer;
	}

	@Override
	public @Nullable ScheduledFuture<?> schedule(Runnable task, Trigger trigger) {
		return super.schedule(new Job(task, true), trigger);
	}

	@Override
	public ScheduledFuture<?> schedule(Runnable task, Instant startTime) {
		return super.schedule(new Job(task, false), startTime);
	}

	@Override
	public ScheduledFuture<?> scheduleAtFixedRate(Runnable task, Instant startTime, Duration period) {
		return super.scheduleAtFixedRate(new Job(task, true), startTime, period);
	}

	@Override
	public ScheduledFuture<?> scheduleAtFixedRate(Runnable task, Duration period) {
		return super.scheduleAtFixedRate(new Job(task, true), period);
	}

	@Override
	public ScheduledFuture<?> scheduleWithFixedDelay(Runnable task, Instant startTime, Duration delay) {
		return super.scheduleWithFixedDelay(new Job(task, true), startTime, delay);
	}

	@Override
	public ScheduledFuture<?> scheduleWithFixedDelay(Runnable task, Duration delay) {
		return super.scheduleWithFixedDelay(new Job(task, true), delay);
	}

	@Override
	public void execute(Runnable task) {
		super.execute(new Job(task, false));
	}

	@Override
	public Future<?> submit(Runnable task) {
		return super.submit(new Job(task, false));
	}

}
