package io.github.governedpool.internal.pool;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

import com.google.common.collect.Lists;
import org.jspecify.annotations.Nullable;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNullElse;

/**
 * One call of {@code invokeAll} or {@code invokeAny}. The JDK's versions make futures of
 * their own, which a pool could neither fail when it drops a task nor take out of its
 * queue.
 *
 * @param <T> the results' type
 */
final class Batch<T> {

	private final Submissions submissions;

	private final long timeoutNanos;

	private final long start = System.nanoTime();

	private final List<Future<T>> futures = new ArrayList<>();

	private final BlockingQueue<Future<T>> done = new LinkedBlockingQueue<>();

	Batch(Submissions submissions, long timeoutNanos) {
		this.submissions = submissions;
		this.timeoutNanos = timeoutNanos;
	}

	List<Future<T>> all(Collection<? extends Callable<T>> tasks) throws InterruptedException {
		try {
			tasks.forEach(this::submit);
			int pending = futures.size();
			while (pending > 0 && nextDone() != null) {
				pending--;
			}
			return futures;
		}
		finally {
			cancelTheRest();
		}
	}

	T any(Collection<? extends Callable<T>> tasks) throws InterruptedException, ExecutionException, TimeoutException {
		checkArgument(!tasks.isEmpty(), "invokeAny needs at least one task");
		try {
			tasks.forEach(this::submit);
			Throwable lastFailure = null;
			for (int pending = futures.size(); pending > 0; pending--) {
				Future<T> future = nextDone();
				if (future == null) {
					throw new TimeoutException();
				}
				try {
					return future.get();
				}
				catch (ExecutionException | CancellationException ex) {
					lastFailure = requireNonNullElse(ex.getCause(), ex);
				}
			}
			throw new ExecutionException(lastFailure);
		}
		finally {
			cancelTheRest();
		}
	}

	@SuppressWarnings("FutureReturnValueIgnored")
	private void submit(Callable<T> task) {
		CompletableFuture<T> future = submissions.submit(task);
		futures.add(future);
		future.whenComplete((result, failure) -> done.add(future));
	}

	private @Nullable Future<T> nextDone() throws InterruptedException {
		if (done.isEmpty()) {
			((WatchedFuture<?>) futures.get(futures.size() - 1)).beforeWaiting();
		}
		return done.poll(timeoutNanos - (System.nanoTime() - start), TimeUnit.NANOSECONDS);
	}

	/**
	 * Last first, so that no queued task starts on the thread that an earlier one frees.
	 */
	private void cancelTheRest() {
		Lists.reverse(futures).forEach((future) -> future.cancel(true));
	}

}
