package io.github.governedpool.internal.scheduling;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Delayed;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.RunnableScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

import com.google.common.util.concurrent.ForwardingFuture;
import com.google.common.util.concurrent.Uninterruptibles;
import io.github.governedpool.GovernedTask;
import io.github.governedpool.internal.executor.GovernedExecutor;
import io.github.governedpool.internal.kind.ForeignFutures;
import io.github.governedpool.internal.stats.ReportedFailure;
import org.jspecify.annotations.Nullable;

import org.springframework.core.task.TaskDecorator;

/**
 * The JDK's scheduler with one thread, which runs no job but hands each to the pool when
 * it is due. The pool runs the JDK's own task, and that plans the next run as it ends. So
 * rates, delays and cancellation are the JDK's, and no job overlaps itself.
 * <p>
 * The pool ends with this scheduler, when Spring would have ended its own threads. The
 * JDK cancels a task that starts after its scheduler has terminated, so after a shutdown
 * the timer's thread stays until the pool has run what it was given.
 */
final class JobTimer extends ScheduledThreadPoolExecutor {

	/** When a task that runs only once is offered again, after a rejection. */
	private static final long RETRY_SECONDS = 1;

	private final GovernedExecutor pool;

	private final JobsInPool jobs;

	private final @Nullable TaskDecorator decorator;

	private final Consumer<Runnable> before;

	private final Consumer<Runnable> after;

	/**
	 * Makes the timer.
	 * @param before called before a job is handed over; blocks while the context is
	 * paused
	 * @param after called when that run is over
	 */
	JobTimer(GovernedExecutor pool, JobsInPool jobs, ThreadFactory thread, RejectedExecutionHandler whenShutDown,
			@Nullable TaskDecorator decorator, Consumer<Runnable> before, Consumer<Runnable> after) {
		super(1, thread, whenShutDown);
		this.pool = pool;
		this.jobs = jobs;
		this.decorator = decorator;
		this.before = before;
		this.after = after;
	}

	@Override
	protected <V> RunnableScheduledFuture<V> decorateTask(Runnable work, RunnableScheduledFuture<V> task) {
		return (work instanceof OnTimer) ? task : new HandOver<>(work, task);
	}

	@Override
	protected <V> RunnableScheduledFuture<V> decorateTask(Callable<V> work, RunnableScheduledFuture<V> task) {
		return new HandOver<>(work, task);
	}

	/** Returns false if the timer has shut down. */
	@SuppressWarnings("FutureReturnValueIgnored")
	private boolean runOnTimer(OnTimer work, long seconds) {
		try {
			return !isShutdown() && !schedule(work, seconds, TimeUnit.SECONDS).isCancelled();
		}
		catch (RejectedExecutionException justShutDown) {
			return false;
		}
	}

	@Override
	public void shutdown() {
		CountDownLatch shutDown = new CountDownLatch(1);
		runOnTimer(() -> {
			Uninterruptibles.awaitUninterruptibly(shutDown);
			jobs.awaitEmpty();
		}, 0);
		try {
			super.shutdown();
		}
		finally {
			shutDown.countDown();
		}
	}

	@Override
	public List<Runnable> shutdownNow() {
		List<Runnable> notDue = super.shutdownNow();
		List<Runnable> neverRun = new ArrayList<>(jobs.waiting());
		neverRun.removeIf((job) -> !takeBack(job));
		neverRun.addAll(notDue);
		pool.getThreadPoolExecutor().shutdownNow();
		return neverRun;
	}

	@Override
	public boolean remove(Runnable task) {
		return super.remove(task) || takeBack(task);
	}

	private static boolean takeBack(Runnable job) {
		return job instanceof HandOver<?> handOver && handOver.takeBack();
	}

	@Override
	protected void terminated() {
		pool.shutdown();
	}

	@Override
	public boolean isTerminated() {
		return super.isTerminated() && jobs.isEmpty();
	}

	@Override
	public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
		long start = System.nanoTime();
		return super.awaitTermination(timeout, unit) && pool.getThreadPoolExecutor()
			.awaitTermination(unit.toNanos(timeout) - (System.nanoTime() - start), TimeUnit.NANOSECONDS);
	}

	@Override
	public int getCorePoolSize() {
		return pool.getCorePoolSize();
	}

	@Override
	public void setCorePoolSize(int size) {
		pool.setCorePoolSize(size);
		pool.setMaxPoolSize(Math.max(1, size));
		pool.codeSettings().letMaximumFollowCore();
	}

	@Override
	public int getPoolSize() {
		return pool.getPoolSize();
	}

	@Override
	public int getLargestPoolSize() {
		return pool.getThreadPoolExecutor().getLargestPoolSize();
	}

	@Override
	public long getCompletedTaskCount() {
		return pool.getThreadPoolExecutor().getCompletedTaskCount();
	}

	@Override
	public long getTaskCount() {
		return pool.getThreadPoolExecutor().getTaskCount() + super.getQueue().size();
	}

	@Override
	public BlockingQueue<Runnable> getQueue() {
		return new JobQueue(super.getQueue(), jobs, this::remove);
	}

	@Override
	public void setThreadFactory(ThreadFactory factory) {
		pool.getThreadPoolExecutor().setThreadFactory(factory);
	}

	@Override
	public int getActiveCount() {
		return pool.getActiveCount();
	}

	/** The timer's own work. */
	private interface OnTimer extends Runnable {

	}

	/** What the timer runs in a task's place, and the future that its caller gets. */
	private final class HandOver<V> extends ForwardingFuture<V> implements RunnableScheduledFuture<V> {

		private final RunnableScheduledFuture<V> task;

		/** Decorated once, on the caller's thread, as Spring does. */
		private final Runnable decorated;

		/** Null if the task was given directly to this executor. */
		private final @Nullable Job job;

		private final String kind;

		private volatile JobsInPool.@Nullable Run latest;

		HandOver(Object work, RunnableScheduledFuture<V> task) {
			this.task = task;
			this.decorated = (decorator != null) ? decorator.decorate(task) : task;
			this.job = Job.in(work);
			this.kind = (job != null) ? job.kind() : Job.kindOf(work);
		}

		@Override
		@SuppressWarnings("FutureReturnValueIgnored")
		public void run() {
			if (task.isDone()) {
				return;
			}
			before.accept(this);
			JobsInPool.Run run = jobs.add(kind, this);
			latest = run;
			try {
				CompletableFuture<Void> result = pool.submitCompletable(GovernedTask.of(kind, () -> runInPool(run)));
				run.inPool = result;
				result.whenComplete((nothing, failure) -> passOverUnlessStarted(run));
			}
			catch (RejectedExecutionException ex) {
				passOverUnlessStarted(run);
			}
			if (isShutdown()) {
				jobs.awaitEmpty();
			}
		}

		private void runInPool(JobsInPool.Run run) {
			if (!jobs.decide(run, true)) {
				return;
			}
			try {
				decorated.run();
			}
			finally {
				end(run);
			}
			Throwable failure = (job != null) ? job.takeFailure() : null;
			if (failure != null) {
				// Spring's error handler has had it.
				throw new ReportedFailure(failure);
			}
			Throwable unseen = (job == null) ? ForeignFutures.failureOf(task) : null;
			if (unseen != null && !task.isCancelled()) {
				throw new CompletionException(unseen);
			}
		}

		/** A rejection costs a repeating job one run, and delays any other task. */
		private void passOverUnlessStarted(JobsInPool.Run run) {
			if (!jobs.decide(run, false)) {
				return;
			}
			try {
				if (job != null && job.repeats() && !isShutdown()) {
					job.skipWithin(task);
				}
				else if (!runOnTimer(this::run, RETRY_SECONDS)) {
					task.cancel(false);
				}
			}
			finally {
				end(run);
			}
		}

		/** Returns whether a run was waiting in the pool, which now will not start it. */
		private boolean takeBack() {
			JobsInPool.Run run = latest;
			if (run == null || !jobs.decide(run, false)) {
				return false;
			}
			Future<?> result = run.inPool;
			if (result != null) {
				result.cancel(false);
			}
			end(run);
			return true;
		}

		private void end(JobsInPool.Run run) {
			jobs.remove(run);
			after.accept(this);
		}

		@Override
		public boolean cancel(boolean interrupt) {
			boolean cancelled = task.cancel(interrupt);
			if (cancelled && !takeBack() && getRemoveOnCancelPolicy()) {
				remove(this);
			}
			return cancelled;
		}

		@Override
		protected Future<V> delegate() {
			return task;
		}

		@Override
		public boolean isPeriodic() {
			return task.isPeriodic();
		}

		@Override
		public long getDelay(TimeUnit unit) {
			return task.getDelay(unit);
		}

		/** The JDK's own tasks break ties in the order in which they were made. */
		@Override
		public int compareTo(Delayed other) {
			return task.compareTo((other instanceof HandOver<?> handOver) ? handOver.task : other);
		}

	}

}
