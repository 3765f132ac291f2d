package io.github.governedpool.internal.executor;

import java.util.AbstractQueue;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

import com.google.common.collect.Iterables;
import com.google.common.util.concurrent.AsyncCallable;
import com.google.common.util.concurrent.Runnables;
import io.github.governedpool.internal.pool.Completion;
import io.github.governedpool.internal.pool.Pool;
import io.github.governedpool.internal.pool.Task;
import io.github.governedpool.internal.stats.Outcome;
import org.jspecify.annotations.Nullable;

import org.springframework.core.task.TaskRejectedException;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

/**
 * A pool's queue as the JDK's interface. Its elements are what Spring's would be: the
 * tasks given to {@code execute}, and the futures of {@code submit}. A task that is taken
 * out is cancelled, so that nobody waits for it. Adding one submits it.
 */
final class QueueView extends AbstractQueue<Runnable> implements BlockingQueue<Runnable> {

	private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

	private final Pool pool;

	final QueueOffers offers;

	QueueView(TaskSubmitter submitter) {
		this.offers = new QueueOffers(submitter);
		this.pool = submitter.pool();
	}

	/** Returns what stands for a task in the queue. */
	private static Runnable elementOf(Task task) {
		if (task.completion() instanceof FutureCompletion<?> own && own.future() instanceof Runnable future) {
			return future;
		}
		return (task.work() instanceof Runnable work) ? work : workOf(task);
	}

	/**
	 * Returns a task's work in a form that can be run elsewhere, even once its futures
	 * are complete.
	 */
	static Runnable workOf(Task task) {
		Completion completion = (task.completion() instanceof FutureCompletion<?> own) ? own.inner()
				: task.completion();
		Object work = (completion instanceof ForeignCompletion foreign && foreign.completesItself()) ? foreign.work()
				: task.work();
		if (work instanceof Runnable runnable) {
			return runnable;
		}
		if (work instanceof Callable<?> callable) {
			return new FutureTask<>(callable);
		}
		if (work instanceof AsyncCallable<?> callable) {
			return new FutureTask<>(callable::call);
		}
		return (work instanceof Supplier<?> supplier) ? new FutureTask<>(supplier::get) : Runnables.doNothing();
	}

	private boolean cancel(Task task) {
		boolean removed = pool.withdraw(task);
		if (removed) {
			task.completion().complete(Outcome.CANCELLED, null);
		}
		return removed;
	}

	@Override
	public int size() {
		return pool.sizes().queued();
	}

	@Override
	public int remainingCapacity() {
		return Math.max(0, pool.settings().queueCapacity() - size());
	}

	@Override
	public Iterator<Runnable> iterator() {
		Iterator<Task> tasks = pool.queuedTasks(Integer.MAX_VALUE).iterator();
		return new Iterator<>() {

			private @Nullable Task last;

			@Override
			public boolean hasNext() {
				return tasks.hasNext();
			}

			@Override
			public Runnable next() {
				last = tasks.next();
				return elementOf(last);
			}

			@Override
			public void remove() {
				checkState(last != null);
				cancel(last);
			}

		};
	}

	@Override
	public @Nullable Runnable peek() {
		return pool.queuedTasks(1).stream().map(QueueView::elementOf).findAny().orElse(null);
	}

	@Override
	public boolean remove(@Nullable Object element) {
		return element != null && pool.queuedTasks(Integer.MAX_VALUE)
			.stream()
			.anyMatch((task) -> (element.equals(task.work()) || element == elementOf(task)) && cancel(task));
	}

	@Override
	public @Nullable Runnable poll() {
		List<Runnable> taken = new ArrayList<>();
		drainTo(taken, 1);
		return Iterables.getFirst(taken, null);
	}

	@Override
	public int drainTo(Collection<? super Runnable> target) {
		return drainTo(target, Integer.MAX_VALUE);
	}

	@Override
	public int drainTo(Collection<? super Runnable> target, int limit) {
		List<Task> taken = pool.queuedTasks(Math.max(0, limit)).stream().filter(this::cancel).toList();
		taken.forEach((task) -> target.add(workOf(task)));
		return taken.size();
	}

	@Override
	public void clear() {
		drainTo(new ArrayList<>());
	}

	@Override
	public boolean offer(Runnable task) {
		if (pool.shutdown().hasBegun()) {
			throw new TaskRejectedException("Pool '" + pool.name() + "' has shut down");
		}
		return offers.offer(task);
	}

	@Override
	public boolean offer(Runnable task, long timeout, TimeUnit unit) throws InterruptedException {
		return retry(() -> offer(task) ? task : null, unit.toNanos(timeout)) != null;
	}

	@Override
	public void put(Runnable task) throws InterruptedException {
		offer(task, Long.MAX_VALUE, TimeUnit.NANOSECONDS);
	}

	@Override
	public @Nullable Runnable poll(long timeout, TimeUnit unit) throws InterruptedException {
		return retry(this::poll, unit.toNanos(timeout));
	}

	@Override
	public Runnable take() throws InterruptedException {
		return requireNonNull(retry(this::poll, Long.MAX_VALUE));
	}

	/** Polls, since this way in is too rare to be worth a signal on every task's path. */
	private static @Nullable Runnable retry(Supplier<@Nullable Runnable> attempt, long nanos)
			throws InterruptedException {
		long start = System.nanoTime();
		Runnable result = attempt.get();
		while (result == null && System.nanoTime() - start < nanos) {
			TimeUnit.NANOSECONDS.sleep(POLL_NANOS);
			result = attempt.get();
		}
		return result;
	}

}
