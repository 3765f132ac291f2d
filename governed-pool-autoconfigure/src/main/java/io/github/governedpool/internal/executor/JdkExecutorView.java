package io.github.governedpool.internal.executor;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;

import io.github.governedpool.TaskCounts;
import io.github.governedpool.internal.config.PoolSettings;
import io.github.governedpool.internal.context.ThreadSource;
import io.github.governedpool.internal.pool.Pool;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.BeanUtils;

import static java.util.Objects.requireNonNull;

/**
 * A pool as the JDK's {@link ThreadPoolExecutor}, for code that asks for one. The
 * superclass's own machinery is never used.
 */
final class JdkExecutorView extends ThreadPoolExecutor {

	private static final Map<Class<? extends RejectedExecutionHandler>, PoolSettings.Policy> POLICIES = Map.of(
			AbortPolicy.class, PoolSettings.Policy.ABORT, CallerRunsPolicy.class, PoolSettings.Policy.CALLER_RUNS,
			DiscardPolicy.class, PoolSettings.Policy.DISCARD, DiscardOldestPolicy.class,
			PoolSettings.Policy.DISCARD_OLDEST);

	private final Pool pool;

	private final TaskSubmitter submitter;

	private final ThreadSource threads;

	private final CodeSettings code;

	private volatile @Nullable JdkRejectionHandler ownHandler;

	private volatile @Nullable ThreadFactory ownThreads;

	JdkExecutorView(TaskSubmitter submitter, ThreadSource threads, CodeSettings code) {
		super(0, 1, 0, TimeUnit.SECONDS, new QueueView(submitter));
		this.pool = submitter.pool();
		this.submitter = submitter;
		this.threads = threads;
		this.code = code;
	}

	@Override
	public void execute(Runnable task) {
		submitter.execute(task, null);
	}

	@Override
	public Future<?> submit(Runnable task) {
		return submit(task, null);
	}

	@Override
	public <T> Future<T> submit(Runnable task, @Nullable T result) {
		return submitter.submit(task, result, new TaskFuture<>(pool, Executors.callable(task, result)));
	}

	@Override
	public <T> Future<T> submit(Callable<T> task) {
		return submitter.submit(task, new TaskFuture<>(pool, task));
	}

	@Override
	public <T> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks) throws InterruptedException {
		return invokeAll(tasks, Long.MAX_VALUE, TimeUnit.NANOSECONDS);
	}

	@Override
	public <T> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
			throws InterruptedException {
		return new BulkInvocation<T>(submitter, tasks, unit.toNanos(timeout)).all();
	}

	@Override
	public <T> T invokeAny(Collection<? extends Callable<T>> tasks) throws InterruptedException, ExecutionException {
		try {
			return invokeAny(tasks, Long.MAX_VALUE, TimeUnit.NANOSECONDS);
		}
		catch (TimeoutException ex) {
			throw new IllegalStateException(ex);
		}
	}

	@Override
	public <T> T invokeAny(Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
			throws InterruptedException, ExecutionException, TimeoutException {
		return new BulkInvocation<T>(submitter, tasks, unit.toNanos(timeout)).any();
	}

	@Override
	public boolean remove(Runnable task) {
		return getQueue().remove(task);
	}

	@Override
	public void purge() {
		pool.purge();
	}

	@Override
	public int getCorePoolSize() {
		return pool.settings().coreSize();
	}

	/**
	 * Raises the maximum too if need be, so that a resize works in either order. A
	 * maximum that only stands for the core size also falls with it.
	 */
	@Override
	public void setCorePoolSize(int size) {
		pool.update((settings) -> settings.coreSize(size)
			.maxSize(code.maximumFollowsCore ? pool.settings().maxSizeFollowing(size)
					: Math.max(size, getMaximumPoolSize())));
		code.noteSet("core-size");
	}

	@Override
	public int getMaximumPoolSize() {
		return pool.settings().maxSize();
	}

	/** Lowers the core size too if need be. */
	@Override
	public void setMaximumPoolSize(int size) {
		pool.update((settings) -> settings.maxSize(size).coreSize(Math.min(size, getCorePoolSize())));
		code.maximumFollowsCore = false;
	}

	@Override
	public long getKeepAliveTime(TimeUnit unit) {
		return unit.convert(pool.settings().keepAlive());
	}

	@Override
	public void setKeepAliveTime(long time, TimeUnit unit) {
		pool.update((settings) -> settings.keepAlive(Duration.ofNanos(unit.toNanos(time))));
	}

	@Override
	public boolean allowsCoreThreadTimeOut() {
		return pool.settings().allowCoreThreadTimeout();
	}

	@Override
	public void allowCoreThreadTimeOut(boolean allow) {
		pool.update((settings) -> settings.allowCoreThreadTimeout(allow));
	}

	@Override
	public boolean prestartCoreThread() {
		return pool.prestartCoreThread();
	}

	@Override
	public int prestartAllCoreThreads() {
		int started = 0;
		while (prestartCoreThread()) {
			started++;
		}
		return started;
	}

	@Override
	public ThreadFactory getThreadFactory() {
		ThreadFactory given = ownThreads;
		return (given != null) ? given : threads.workers(pool.settings().threadNamePrefix(),
				pool.settings().threads() == PoolSettings.Threads.VIRTUAL);
	}

	@Override
	public void setThreadFactory(ThreadFactory factory) {
		ownThreads = requireNonNull(factory);
		pool.makeThreadsWith(factory);
	}

	/**
	 * Returns the JDK's handler of the same meaning, or where it has none, one that
	 * submits under the pool's policy.
	 */
	@Override
	public RejectedExecutionHandler getRejectedExecutionHandler() {
		PoolSettings settings = pool.settings();
		JdkRejectionHandler own = ownHandler;
		if (own != null && settings.rejectionHandler() != null) {
			return own.handler();
		}
		for (Class<? extends RejectedExecutionHandler> type : POLICIES.keySet()) {
			if (POLICIES.get(type) == settings.rejection() && settings.rejectionHandler() == null) {
				return BeanUtils.instantiateClass(type);
			}
		}
		return (task, executor) -> execute(task);
	}

	@Override
	public void setRejectedExecutionHandler(RejectedExecutionHandler handler) {
		PoolSettings.Policy policy = POLICIES.get(handler.getClass());
		if (policy != null) {
			pool.update((settings) -> settings.rejection(policy).rejectionHandler(null));
			return;
		}
		JdkRejectionHandler own = new JdkRejectionHandler(handler, submitter, this);
		ownHandler = own;
		pool.handleRejectionsWith(own::handle);
		pool.update((settings) -> settings.rejectionHandler(JdkRejectionHandler.NAME));
	}

	@Override
	public int getPoolSize() {
		return pool.sizes().threads();
	}

	@Override
	public int getLargestPoolSize() {
		return pool.sizes().largestThreads();
	}

	@Override
	public int getActiveCount() {
		return pool.sizes().running();
	}

	@Override
	public long getTaskCount() {
		TaskCounts tasks = pool.snapshot().tasks();
		return tasks.submitted() - tasks.rejected();
	}

	/** As in the JDK, this counts every accepted task that has ended, however it did. */
	@Override
	public long getCompletedTaskCount() {
		TaskCounts tasks = pool.snapshot().tasks();
		return tasks.completed() + tasks.failed() + tasks.timedOut() + tasks.cancelled();
	}

	@Override
	public void shutdown() {
		pool.shutdown().begin();
	}

	@Override
	public List<Runnable> shutdownNow() {
		return pool.shutdown().now().stream().map(QueueView::workOf).collect(Collectors.toCollection(ArrayList::new));
	}

	@Override
	public boolean isShutdown() {
		return pool.shutdown().hasBegun();
	}

	@Override
	public boolean isTerminating() {
		return isShutdown() && !isTerminated();
	}

	@Override
	public boolean isTerminated() {
		return pool.shutdown().isTerminated();
	}

	@Override
	public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
		return pool.shutdown().awaitTermination(unit.toNanos(timeout));
	}

	/** Spring's statistics for STOMP read the JDK's wording. */
	@Override
	public String toString() {
		return "Pool '" + pool.name() + "' [pool size = " + getPoolSize() + ", active threads = " + getActiveCount()
				+ ", queued tasks = " + getQueue().size() + ", completed tasks = " + getCompletedTaskCount() + "]";
	}

}
