package io.github.governedpool.internal.executor;

import java.lang.ref.WeakReference;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;

import io.github.governedpool.internal.kind.ForeignFutures;
import io.github.governedpool.internal.pool.Completion;
import io.github.governedpool.internal.pool.Pool;
import io.github.governedpool.internal.pool.Task;
import io.github.governedpool.internal.stats.Outcome;
import org.jspecify.annotations.Nullable;

import org.springframework.util.ReflectionUtils;

import static java.util.Objects.requireNonNull;

/**
 * Runs a task for a future of ours, and completes that future afterwards. By then the
 * pool has decided how the task ended, and has counted it.
 *
 * @param <T> the result's type
 */
final class FutureCompletion<T extends @Nullable Object> implements Completion.OwnFuture {

	private final PoolFuture<T> future;

	private final boolean callable;

	private @Nullable T value;

	private @Nullable ForeignCompletion inner;

	private boolean mayBeDropped = true;

	/** Whether the work returned, though something inside it may have failed. */
	private boolean workReturned;

	/** Whether futures inside the work are about to be completed by it. */
	private volatile boolean runningInner;

	/** The task that a rejection handler was given in this one's place. */
	private volatile @Nullable WeakReference<Future<?>> handedOver;

	/** For a {@link Callable}. */
	FutureCompletion(PoolFuture<T> future) {
		this.future = future;
		this.callable = true;
	}

	/** For a {@link Runnable}, with the value to give once it has run. */
	FutureCompletion(PoolFuture<T> future, @Nullable T value) {
		this.future = future;
		this.callable = false;
		this.value = value;
	}

	/** Adds what was found inside the task. */
	void alsoTell(@Nullable ForeignCompletion found) {
		inner = found;
	}

	@Nullable ForeignCompletion inner() {
		return inner;
	}

	/** Notes that someone who cannot be told of a rejection may be waiting. */
	void neverDrop() {
		mayBeDropped = false;
	}

	void attach(Task task) {
		future.attach(task);
		if (inner != null) {
			inner.attach(task);
		}
	}

	void handOver(Future<?> task) {
		handedOver = new WeakReference<>(task);
	}

	/**
	 * Cancels a task that has a future of ours, wherever it now is. One that cancels its
	 * own future and runs on, as Reactor's do when they are done, counts as it ends.
	 */
	static void cancel(Pool pool, Task task, boolean interrupt) {
		FutureCompletion<?> completion = (FutureCompletion<?>) task.completion();
		WeakReference<Future<?>> reference = completion.handedOver;
		Future<?> elsewhere = (reference != null) ? reference.get() : null;
		if (elsewhere != null) {
			elsewhere.cancel(interrupt);
		}
		else if (!interrupt && task.isRunningOnCurrentThread()) {
			completion.future.markCancelled();
		}
		else {
			completion.givenUp();
			pool.cancel(task, interrupt);
		}
	}

	/** Its submitter has no more use for the task, so not even a wrapper may start. */
	void givenUp() {
		if (inner != null) {
			inner.takeWrapper();
		}
	}

	PoolFuture<T> future() {
		return future;
	}

	@Override
	public boolean claimStart() {
		return !future.isDone();
	}

	@Override
	public boolean run(Object work) throws Throwable {
		workReturned = false;
		if (inner != null) {
			inner.starting();
		}
		if (completesItself()) {
			runningInner = true;
		}
		value = compute(work);
		workReturned = true;
		if (inner != null) {
			inner.checkResult();
		}
		return true;
	}

	@Override
	public void afterRun(boolean ran, @Nullable Throwable failure, @Nullable Throwable interruption) {
		if (runningInner) {
			runningInner = false;
		}
	}

	@SuppressWarnings("unchecked")
	@Nullable T compute(Object work) throws Exception {
		if (callable) {
			return ((Callable<T>) work).call();
		}
		((Runnable) work).run();
		return value;
	}

	/** Returns the work's result, or throws its failure. */
	@Nullable T valueAfter(@Nullable Throwable failure) throws Exception {
		if (failure != null && !workReturned) {
			ReflectionUtils.rethrowException(failure);
		}
		return value;
	}

	@Override
	@SuppressWarnings("unchecked")
	public void runFallback(Object fallback) throws Exception {
		Object result = ForeignCompletion.resultOf(fallback, callable);
		if (inner != null) {
			inner.succeed(result);
		}
		future.succeed(callable ? (T) result : value);
	}

	@Override
	public void complete(Outcome outcome, @Nullable Throwable cause) {
		if (inner != null && !(outcome == Outcome.CANCELLED && runningInner)) {
			inner.complete(outcome, cause);
		}
		// A failure that the work caught is counted, but is not this future's.
		boolean caught = outcome == Outcome.FAILED && workReturned && inner != null && inner.hasReported(cause);
		switch (caught ? Outcome.COMPLETED : outcome) {
			case COMPLETED -> future.succeed(value);
			case FAILED -> future.failWithThrown(requireNonNull(cause));
			case CANCELLED -> future.markCancelled();
			default -> future.fail(requireNonNull(cause));
		}
	}

	@Override
	public boolean mayBeDropped() {
		return mayBeDropped;
	}

	@Override
	public long patienceNanos() {
		return future.patienceNanos();
	}

	@Override
	public boolean hasCallbacks() {
		return !(future instanceof TaskFuture) || completesItself();
	}

	@Override
	public boolean completesItself() {
		return inner != null && inner.completesItself();
	}

	@Override
	public boolean isAbandoned() {
		return mayBeDropped && inner != null && inner.isCancelledAndUnwrapped();
	}

	@Override
	public boolean isAwaitedWith(Object blocker) {
		return ForeignFutures.isAwaitedWith(future, blocker) || (inner != null && inner.isAwaitedWith(blocker));
	}

}
