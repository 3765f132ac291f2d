package io.github.governedpool.internal.executor;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.RunnableFuture;

import io.github.governedpool.internal.kind.ForeignFutures;
import io.github.governedpool.internal.kind.NamedCall;
import io.github.governedpool.internal.kind.TaskInspector;
import io.github.governedpool.internal.pool.Completion;
import io.github.governedpool.internal.pool.Pool;
import io.github.governedpool.internal.pool.Task;
import io.github.governedpool.internal.stats.Outcome;
import org.jspecify.annotations.Nullable;

import static java.util.Objects.requireNonNull;

/**
 * Stands for what was found inside a task: futures that the task completes by itself, or
 * an {@code @Async} call. It reads the failure that they would keep to themselves, and
 * completes the futures if the task is never run.
 */
final class ForeignCompletion implements Completion.ForeignFuture {

	private final Pool pool;

	/**
	 * Innermost first, because completing an outer one may announce an inner one. Loops
	 * that every task runs use an index, which allocates no iterator.
	 */
	private final List<Future<?>> futures;

	/** Those of them that stand for the whole task. */
	private final List<Future<?>> ownFutures;

	private final List<Future<?>> sources;

	private final @Nullable NamedCall call;

	private final Object work;

	private final boolean mayBeDropped;

	private final boolean fallbackHasResult;

	/** Whether there is a wrapper that has yet to be run. */
	private volatile boolean wrapperDue;

	private @Nullable Task task;

	private boolean abandonedAtStart;

	private @Nullable Throwable reported;

	private ForeignCompletion(Pool pool, TaskInspector contents, boolean hasOwnFuture) {
		this.pool = pool;
		this.futures = contents.futures();
		this.ownFutures = contents.ownFutures();
		this.sources = contents.sources();
		this.call = contents.call();
		this.work = contents.work();
		this.mayBeDropped = !contents.mayHideWaiter(hasOwnFuture);
		this.fallbackHasResult = contents.governed() != null && !(contents.governed().body() instanceof Runnable);
		if (contents.wrapsFuture()) {
			this.wrapperDue = true;
		}
	}

	private ForeignCompletion(Pool pool, Object shell, NamedCall call) {
		this.pool = pool;
		this.futures = List.of();
		this.ownFutures = List.of();
		this.sources = List.of();
		this.call = call;
		this.work = shell;
		this.mayBeDropped = true;
		this.fallbackHasResult = false;
	}

	/** For a task that holds only a call. Returns null if that hides no failure. */
	static @Nullable ForeignCompletion ofCall(Pool pool, Object shell, NamedCall call) {
		return call.mayCatchFailure() ? new ForeignCompletion(pool, shell, call) : null;
	}

	/** Returns null if nothing was found. */
	static @Nullable ForeignCompletion of(Pool pool, TaskInspector contents, boolean hasOwnFuture) {
		NamedCall call = contents.call();
		return (contents.futures().isEmpty() && (call == null || !call.mayCatchFailure())) ? null
				: new ForeignCompletion(pool, contents, hasOwnFuture);
	}

	/** Returns the work, without the futures around it. */
	Object work() {
		return work;
	}

	void attach(Task submitted) {
		task = submitted;
	}

	@Override
	public boolean run(Object submitted) throws Throwable {
		starting();
		((Runnable) submitted).run();
		return checkResult();
	}

	void starting() {
		abandonedAtStart = isGivenUp();
		if (wrapperDue) {
			takeWrapper();
		}
		if (call != null) {
			call.startingOnPool();
		}
	}

	/** Throws the failure that the work caught, or returns false if it was cancelled. */
	boolean checkResult() throws Throwable {
		boolean cancelled = abandonedAtStart;
		Throwable failure = (call != null) ? call.caughtFailure() : null;
		for (int i = 0; i < futures.size(); i++) {
			cancelled |= futures.get(i).isCancelled();
			failure = (failure != null) ? failure : ForeignFutures.thrownInto(futures.get(i));
		}
		if (cancelled) {
			return false;
		}
		if (failure != null && !isPassedOn(failure)) {
			reported = failure;
			throw failure;
		}
		return true;
	}

	@SuppressWarnings("ReferenceEquality")
	private boolean isPassedOn(Throwable failure) {
		return sources.stream().anyMatch((source) -> ForeignFutures.failureOf(source) == failure);
	}

	@SuppressWarnings("ReferenceEquality")
	boolean hasReported(@Nullable Throwable failure) {
		return failure == reported;
	}

	@Override
	public void runFallback(Object fallback) throws Exception {
		succeed(resultOf(fallback, fallbackHasResult));
	}

	static @Nullable Object resultOf(Object fallback, boolean hasResult) throws Exception {
		if (fallback instanceof Callable<?> callable && (hasResult || !(fallback instanceof Runnable))) {
			return callable.call();
		}
		((Runnable) fallback).run();
		return null;
	}

	void succeed(@Nullable Object value) {
		futures.forEach((future) -> ForeignFutures.succeed(future, value));
		runWrapper();
	}

	@Override
	public void complete(Outcome outcome, @Nullable Throwable cause) {
		if (outcome == Outcome.COMPLETED) {
			return;
		}
		for (Future<?> future : futures) {
			if (cause != null) {
				ForeignFutures.fail(future, cause);
			}
			else {
				future.cancel(false);
			}
		}
		runWrapper();
	}

	/**
	 * A wrapper may have something to give back, such as a permit, so it runs even if its
	 * task is dropped. The future within it is complete by then, and so skips its work.
	 */
	private void runWrapper() {
		if (mayBeDropped && requireNonNull(task).work() instanceof Runnable wrapper && takeWrapper()) {
			pool.runOnHelper(task, wrapper);
		}
	}

	/** Returns true once, to whoever is to run the wrapper. */
	synchronized boolean takeWrapper() {
		boolean due = wrapperDue;
		wrapperDue = false;
		return due;
	}

	@Override
	public boolean isPending() {
		for (int i = 0; i < futures.size(); i++) {
			if (!futures.get(i).isDone()) {
				return true;
			}
		}
		return wrapperDue;
	}

	@Override
	public boolean completesItself() {
		return !futures.isEmpty();
	}

	@Override
	public boolean isAbandoned() {
		return mayBeDropped && isGivenUp();
	}

	/** Whether the task is nothing but a future, and that was cancelled. */
	boolean isCancelledAndUnwrapped() {
		return !wrapperDue && ownFutures.stream().anyMatch(Future::isCancelled);
	}

	/**
	 * A {@link RunnableFuture} that is done and not cancelled was run by someone else.
	 */
	private boolean isGivenUp() {
		for (int i = 0; i < ownFutures.size(); i++) {
			Future<?> future = ownFutures.get(i);
			if (future.isDone() && (future.isCancelled() || !(future instanceof RunnableFuture))) {
				return true;
			}
		}
		return false;
	}

	@Override
	public boolean mayBeDropped() {
		return mayBeDropped;
	}

	@Override
	public boolean isAwaitedWith(Object blocker) {
		return futures.stream().anyMatch((future) -> ForeignFutures.isAwaitedWith(future, blocker));
	}

}
