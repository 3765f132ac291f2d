package io.github.governedpool.internal.pool;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

import io.github.governedpool.internal.context.Propagation;
import org.jspecify.annotations.Nullable;

import org.springframework.core.task.TaskDecorator;

import static java.util.Objects.requireNonNull;

/**
 * Wraps what users submit in {@link Task} envelopes, on their own thread, and hands those
 * to the pool.
 */
public final class Submissions {

	private final Pool pool;

	private final Supplier<Propagation> propagation;

	private final CallLabels labels;

	private volatile @Nullable TaskDecorator decorator;

	public Submissions(Pool pool, Supplier<Propagation> propagation, CallLabels labels) {
		this.pool = pool;
		this.propagation = propagation;
		this.labels = labels;
	}

	Pool pool() {
		return pool;
	}

	void decorateWith(TaskDecorator own) {
		decorator = own;
	}

	void execute(Runnable work) {
		send(work, kindOf(work), null);
	}

	<T extends @Nullable Object> CompletableFuture<T> submit(Runnable work, @Nullable T result) {
		TaskFuture<T> future = new TaskFuture<>(pool, result);
		send(work, kindOf(work), future);
		return future;
	}

	<T> CompletableFuture<T> submit(Callable<T> work) {
		TaskFuture<T> future = new TaskFuture<>(pool);
		CallLabels.Label label = labels.take();
		if (label != null) {
			send(label.around(work), pool.kinds().named(label.kind()), future);
		}
		else {
			send(work, kindOf(work), future);
		}
		return future;
	}

	private Kind kindOf(Object work) {
		return pool.kinds().of(requireNonNull(work, "The task must not be null").getClass());
	}

	private void send(Object work, Kind kind, @Nullable TaskFuture<?> future) {
		Propagation context = propagation.get();
		Task task = new Task(work, kind, context.capture(), future);
		task.decorated = context.decorate(task, decorator);
		if (future != null) {
			future.attach(task);
		}
		pool.submit(task);
	}

}
