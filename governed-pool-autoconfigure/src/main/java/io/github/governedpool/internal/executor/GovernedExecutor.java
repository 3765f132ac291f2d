package io.github.governedpool.internal.executor;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

import com.google.common.primitives.Ints;
import io.github.governedpool.internal.config.PoolSettings;
import io.github.governedpool.internal.context.ThreadSource;
import io.github.governedpool.internal.pool.Pool;
import org.jspecify.annotations.Nullable;

import org.springframework.context.event.ContextClosedEvent;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNullElse;

/**
 * A pool as Spring's {@link ThreadPoolTaskExecutor}. The superclass's own engine is never
 * started, so every getter is answered by the pool, and every setter either changes the
 * pool or throws. Starting and stopping belong to {@code PoolDrain}, which handles all
 * pools together. Not final, because an aspect on executors needs a subclass.
 */
public class GovernedExecutor extends ThreadPoolTaskExecutor {

	/**
	 * After the web server, message listeners and schedulers have stopped; before
	 * connection factories do.
	 */
	public static final int DRAIN_PHASE = DEFAULT_PHASE - 1;

	private final transient Pool pool;

	private final transient TaskSubmitter submitter;

	private final transient JdkExecutorView view;

	private final transient ThreadSource threads;

	private final transient CodeSettings code = new CodeSettings();

	/** As in Spring, only {@link #setVirtualThreads} takes the application's away. */
	private transient volatile ThreadFactory factory = this;

	private volatile boolean tolerant;

	private volatile boolean virtual;

	@SuppressWarnings("this-escape")
	public GovernedExecutor(TaskSubmitter submitter, ThreadSource threads) {
		this.pool = submitter.pool();
		this.submitter = submitter;
		this.threads = threads;
		this.view = new JdkExecutorView(submitter, threads, code);
		super.setThreadNamePrefix(pool.settings().threadNamePrefix());
		super.setThreadGroup(threads.group());
		this.virtual = pool.settings().threads() == PoolSettings.Threads.VIRTUAL;
	}

	/** Returns the way in for tasks that are kept in a store. */
	public DurableSubmitter durableSubmitter() {
		return new DurableSubmitter(submitter);
	}

	@Override
	public void execute(Runnable task) {
		submitter.execute(task, null);
	}

	/** Returns an executor whose tasks are all of one kind. */
	public Executor ofKind(String name) {
		checkArgument(!name.isBlank(), "A kind needs a name");
		return (task) -> submitter.execute(task, name);
	}

	@Override
	public Future<?> submit(Runnable task) {
		return view.submit(task);
	}

	@Override
	public <T> Future<T> submit(Callable<T> task) {
		return view.submit(task);
	}

	@Override
	public CompletableFuture<Void> submitCompletable(Runnable task) {
		return submitter.submit(task, null, new CompletableTaskFuture<Void>(submitter));
	}

	@Override
	public <T> CompletableFuture<T> submitCompletable(Callable<T> task) {
		return submitter.submit(task, new CompletableTaskFuture<>(submitter));
	}

	@Override
	public ThreadPoolExecutor getThreadPoolExecutor() {
		return view;
	}

	@Override
	public int getCorePoolSize() {
		return view.getCorePoolSize();
	}

	@Override
	public void setCorePoolSize(int size) {
		attempt(() -> view.setCorePoolSize(size));
	}

	@Override
	public int getMaxPoolSize() {
		return view.getMaximumPoolSize();
	}

	@Override
	public void setMaxPoolSize(int size) {
		if (!(tolerant && size == Integer.MAX_VALUE)) {
			attempt(() -> view.setMaximumPoolSize(tolerant ? Math.min(size, pool.settings().threads().limit()) : size));
			code.noteSet("max-size");
		}
	}

	@Override
	public int getKeepAliveSeconds() {
		return Ints.saturatedCast(view.getKeepAliveTime(TimeUnit.SECONDS));
	}

	@Override
	public void setKeepAliveSeconds(int seconds) {
		view.setKeepAliveTime(seconds, TimeUnit.SECONDS);
	}

	@Override
	public int getQueueCapacity() {
		return pool.settings().queueCapacity();
	}

	@Override
	public void setQueueCapacity(int capacity) {
		if (!(tolerant && capacity == Integer.MAX_VALUE)) {
			int bound = Math.max(0, tolerant ? Math.min(capacity, PoolSettings.MAX_QUEUE_CAPACITY) : capacity);
			attempt(() -> pool.update((settings) -> settings.queueCapacity(bound)));
			code.noteSet("queue-capacity");
		}
	}

	public CodeSettings codeSettings() {
		return code;
	}

	@Override
	public int getPoolSize() {
		return view.getPoolSize();
	}

	@Override
	public int getQueueSize() {
		return view.getQueue().size();
	}

	@Override
	public int getActiveCount() {
		return view.getActiveCount();
	}

	@Override
	public void setAllowCoreThreadTimeOut(boolean allow) {
		view.allowCoreThreadTimeOut(allow);
	}

	@Override
	public void setPrestartAllCoreThreads(boolean prestart) {
		if (prestart) {
			view.prestartAllCoreThreads();
		}
	}

	@Override
	public void setTaskDecorator(@Nullable TaskDecorator decorator) {
		code.decorator = decorator;
		submitter.decorateWith(decorator);
	}

	@Override
	public void setRejectedExecutionHandler(@Nullable RejectedExecutionHandler handler) {
		view.setRejectedExecutionHandler(requireNonNullElse(handler, new ThreadPoolExecutor.AbortPolicy()));
		code.noteSet("rejection");
	}

	@Override
	public void setThreadNamePrefix(@Nullable String prefix) {
		String chosen = requireNonNullElse(prefix, pool.name() + "-");
		pool.update((settings) -> settings.threadNamePrefix(chosen));
		super.setThreadNamePrefix(chosen);
	}

	@Override
	public boolean isDaemon() {
		return virtual || super.isDaemon();
	}

	@Override
	public void setDaemon(boolean daemon) {
		super.setDaemon(daemon);
		view.setThreadFactory(factory);
	}

	@Override
	public void setVirtualThreads(boolean wanted) {
		checkState(!wanted || Runtime.version().feature() >= 21, "Virtual threads need Java 21 or later");
		virtual = wanted;
		setThreadFactory(null);
	}

	@Override
	public void setThreadPriority(int priority) {
		super.setThreadPriority(priority);
		view.setThreadFactory(factory);
	}

	@Override
	public void setThreadFactory(@Nullable ThreadFactory own) {
		factory = requireNonNullElse(own, this);
		view.setThreadFactory(factory);
	}

	@Override
	public void setThreadGroup(@Nullable ThreadGroup group) {
		super.setThreadGroup(group);
		view.setThreadFactory(factory);
	}

	@Override
	public void setThreadGroupName(String name) {
		setThreadGroup(new ThreadGroup(name));
	}

	/**
	 * Unlike Spring's, the thread inherits nothing from the one that happens to need it.
	 */
	@Override
	public Thread createThread(Runnable work) {
		Thread thread = virtual ? threads.workers("", true).newThread(work) : threads.shapedBy(this, work);
		thread.setName(nextThreadName());
		return thread;
	}

	/**
	 * If so, Spring GraphQL gives it no blocking method, and JMS consumers take turns.
	 */
	@Override
	public boolean prefersShortLivedTasks() {
		return !pool.settings().standsInForVirtualExecutor();
	}

	@Override
	public void setWaitForTasksToCompleteOnShutdown(boolean wait) {
		refuseUnless(wait || tolerant, "setWaitForTasksToCompleteOnShutdown(false)");
		pool.shutdown().shutDownLateIf(wait);
	}

	@Override
	public void setAcceptTasksAfterContextClose(boolean accept) {
		refuseUnless(accept || tolerant, "setAcceptTasksAfterContextClose(false)");
		pool.shutdown().shutDownLateIf(accept);
	}

	@Override
	public void setStrictEarlyShutdown(boolean strict) {
		refuseUnless(!strict, "setStrictEarlyShutdown(true)");
	}

	@Override
	public void setAwaitTerminationSeconds(int seconds) {
		setAwaitTerminationMillis(seconds * 1000L);
	}

	@Override
	public void setAwaitTerminationMillis(long millis) {
		refuseUnless(tolerant, "a time of its own to await termination");
		code.awaitTermination = Duration.ofMillis(millis);
	}

	@Override
	public int getPhase() {
		return DRAIN_PHASE;
	}

	/** An executor is given a lower phase so that it outlives some other bean. */
	@Override
	public void setPhase(int phase) {
		refuseUnless(phase <= DRAIN_PHASE, "a phase before the drain");
		pool.shutdown().takeLateTasksIf(phase < DRAIN_PHASE);
	}

	private void refuseUnless(boolean alreadySo, String setter) {
		if (!alreadySo) {
			attempt(() -> {
				throw new UnsupportedOperationException("Pool '" + pool.name() + "' does not support " + setter
						+ ": all pools drain together until governed.shutdown-timeout");
			});
		}
	}

	/**
	 * While this is on, a setter that cannot take effect warns, so that code written to
	 * set up Boot's executor runs to its end.
	 */
	public void tolerateUnsupportedSetters(boolean on) {
		tolerant = on;
	}

	private void attempt(Runnable setter) {
		try {
			setter.run();
		}
		catch (UnsupportedOperationException | IllegalArgumentException ex) {
			if (!tolerant) {
				throw ex;
			}
			logger.warn("Ignored a setting that was made in code. " + ex.getMessage());
		}
	}

	/** The pool is ready from the moment it is made, so this only undoes a shutdown. */
	@Override
	public void initialize() {
		pool.shutdown().undo();
	}

	@Override
	public boolean isRunning() {
		return !view.isShutdown();
	}

	/**
	 * A pool works on through a stop or pause of its context, which leaves nothing to
	 * resume.
	 */
	@Override
	public void stop() {
	}

	@Override
	public void stop(Runnable callback) {
		callback.run();
	}

	@Override
	public void onApplicationEvent(ContextClosedEvent event) {
		// Requests that are still in flight may yet submit tasks.
	}

	@Override
	public void initiateShutdown() {
		view.shutdown();
	}

	/**
	 * Queued tasks still run. As in Spring, it waits if it was told to await termination.
	 */
	@Override
	public void shutdown() {
		view.shutdown();
		try {
			if (!view.awaitTermination(code.awaitTermination.toMillis(), TimeUnit.MILLISECONDS)
					&& !code.awaitTermination.isZero()) {
				logger.warn("Timed out while waiting for pool '" + pool.name() + "' to terminate");
			}
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
		}
	}

	@Override
	public void destroy() {
		if (!pool.shutdown().isLeftOpen()) {
			view.shutdown();
		}
	}

	@Override
	public String toString() {
		return view.toString();
	}

}
