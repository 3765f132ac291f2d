package io.github.governedpool.internal.scheduling;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Spliterator;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

import com.google.common.collect.Iterables;
import com.google.common.util.concurrent.ForwardingBlockingQueue;
import org.jspecify.annotations.Nullable;

/**
 * A scheduler's queue as code and meters expect it: the jobs that are due and wait in the
 * pool, and then the timer's, whose time has not come.
 */
final class JobQueue extends ForwardingBlockingQueue<Runnable> {

	private final BlockingQueue<Runnable> timers;

	private final JobsInPool jobs;

	private final Predicate<Runnable> remover;

	/**
	 * Makes the view.
	 * @param remover takes a job from either place, and says whether it was there
	 */
	JobQueue(BlockingQueue<Runnable> timers, JobsInPool jobs, Predicate<Runnable> remover) {
		this.timers = timers;
		this.jobs = jobs;
		this.remover = remover;
	}

	@Override
	protected BlockingQueue<Runnable> delegate() {
		return timers;
	}

	private List<Runnable> all() {
		List<Runnable> all = new ArrayList<>(jobs.waiting());
		all.addAll(timers);
		return all;
	}

	@Override
	public int size() {
		return jobs.waiting().size() + timers.size();
	}

	@Override
	public boolean isEmpty() {
		return standardIsEmpty();
	}

	@Override
	public @Nullable Runnable peek() {
		return Iterables.getFirst(jobs.waiting(), timers.peek());
	}

	@Override
	public boolean contains(@Nullable Object job) {
		return standardContains(job);
	}

	@Override
	public boolean remove(@Nullable Object job) {
		return job instanceof Runnable runnable && remover.test(runnable);
	}

	@Override
	public boolean removeAll(Collection<?> unwanted) {
		return standardRemoveAll(unwanted);
	}

	@Override
	public boolean retainAll(Collection<?> wanted) {
		return standardRetainAll(wanted);
	}

	@Override
	public @Nullable Runnable poll() {
		return jobs.waiting().stream().filter(remover).findFirst().orElseGet(timers::poll);
	}

	@Override
	public @Nullable Runnable poll(long timeout, TimeUnit unit) throws InterruptedException {
		Runnable due = poll();
		return (due != null) ? due : timers.poll(timeout, unit);
	}

	@Override
	public Runnable take() throws InterruptedException {
		Runnable due = poll();
		return (due != null) ? due : timers.take();
	}

	@Override
	public Runnable remove() {
		return Optional.ofNullable(poll()).orElseThrow();
	}

	@Override
	public Runnable element() {
		return Optional.ofNullable(peek()).orElseThrow();
	}

	@Override
	public int drainTo(Collection<? super Runnable> target) {
		return drainTo(target, Integer.MAX_VALUE);
	}

	@Override
	public int drainTo(Collection<? super Runnable> target, int most) {
		List<Runnable> due = jobs.waiting().stream().filter(remover).limit(Math.max(0, most)).toList();
		target.addAll(due);
		return due.size() + timers.drainTo(target, most - due.size());
	}

	/** The timer's go first, since one may become due meanwhile. */
	@Override
	public void clear() {
		timers.clear();
		jobs.waiting().forEach(this::remove);
	}

	@Override
	public Object[] toArray() {
		return all().toArray();
	}

	@Override
	public <T extends @Nullable Object> T[] toArray(T[] array) {
		return all().toArray(array);
	}

	@Override
	public Spliterator<Runnable> spliterator() {
		return all().spliterator();
	}

	@Override
	public Iterator<Runnable> iterator() {
		Iterator<Runnable> snapshot = all().iterator();
		return new Iterator<>() {
			private @Nullable Runnable last;

			@Override
			public boolean hasNext() {
				return snapshot.hasNext();
			}

			@Override
			public Runnable next() {
				last = snapshot.next();
				return last;
			}

			@Override
			public void remove() {
				JobQueue.this.remove(last);
			}
		};
	}

}
