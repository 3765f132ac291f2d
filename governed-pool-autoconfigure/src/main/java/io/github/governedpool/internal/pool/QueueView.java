package io.github.governedpool.internal.pool;

import java.util.AbstractQueue;
import java.util.Collection;
import java.util.Iterator;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;

import com.google.common.collect.Iterators;
import org.jspecify.annotations.Nullable;

/**
 * A pool's queue as the JDK's interface. Tasks can be looked at and removed, but adding
 * or taking one would bypass the pool, and throws.
 */
final class QueueView extends AbstractQueue<Runnable> implements BlockingQueue<Runnable> {

	private final Pool pool;

	QueueView(Pool pool) {
		this.pool = pool;
	}

	@Override
	public int size() {
		return (int) pool.snapshot().tasks().queued();
	}

	@Override
	public int remainingCapacity() {
		return Math.max(0, pool.settings().queueCapacity() - size());
	}

	@Override
	public Iterator<Runnable> iterator() {
		return pool.queuedWork().iterator();
	}

	@Override
	public @Nullable Runnable peek() {
		return Iterators.getNext(iterator(), null);
	}

	@Override
	public boolean remove(Object task) {
		return pool.remove(task);
	}

	@Override
	public boolean offer(Runnable task) {
		throw bypass();
	}

	@Override
	public boolean offer(Runnable task, long timeout, TimeUnit unit) {
		throw bypass();
	}

	@Override
	public void put(Runnable task) {
		throw bypass();
	}

	@Override
	public Runnable poll() {
		throw bypass();
	}

	@Override
	public Runnable poll(long timeout, TimeUnit unit) {
		throw bypass();
	}

	@Override
	public Runnable take() {
		throw bypass();
	}

	@Override
	public int drainTo(Collection<? super Runnable> target) {
		throw bypass();
	}

	@Override
	public int drainTo(Collection<? super Runnable> target, int limit) {
		throw bypass();
	}

	private UnsupportedOperationException bypass() {
		return new UnsupportedOperationException("Tasks enter and leave the queue of pool '" + pool.name()
				+ "' only through the pool. To wait for room, set its rejection to 'wait'");
	}

}
