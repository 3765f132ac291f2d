package io.github.governedpool.internal.executor;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;

import io.github.governedpool.internal.context.ContextScope;
import io.github.governedpool.internal.context.TaskContext;
import org.jspecify.annotations.Nullable;

import static java.util.Objects.requireNonNull;

/**
 * A future whose asynchronous stages are submitted in the context of whoever added them.
 * The thread that completes it may be another user's, as when it is shared in a cache.
 *
 * @param <T> the result's type
 */
abstract class ContextualFuture<T extends @Nullable Object> extends CompletableFuture<T> {

	/** Returns the calling thread's context. */
	abstract TaskContext captureContext();

	/** The JDK treats its common pool specially, and no such pool carries context. */
	private Executor inContext(Executor executor) {
		if (requireNonNull(executor) instanceof ForkJoinPool) {
			return executor;
		}
		TaskContext context = captureContext();
		return (stage) -> {
			try (ContextScope scope = context.enter()) {
				executor.execute(stage);
			}
		};
	}

	/** For a stage that the caller submits itself if this future is complete. */
	private Executor inContextUnlessDone(Executor executor) {
		return isDone() ? executor : inContext(executor);
	}

	@Override
	public <U> CompletableFuture<U> thenApplyAsync(Function<? super T, ? extends U> step, Executor executor) {
		return super.thenApplyAsync(step, inContextUnlessDone(executor));
	}

	@Override
	public CompletableFuture<Void> thenAcceptAsync(Consumer<? super T> step, Executor executor) {
		return super.thenAcceptAsync(step, inContextUnlessDone(executor));
	}

	@Override
	public CompletableFuture<Void> thenRunAsync(Runnable step, Executor executor) {
		return super.thenRunAsync(step, inContextUnlessDone(executor));
	}

	@Override
	public <U> CompletableFuture<U> thenComposeAsync(Function<? super T, ? extends CompletionStage<U>> step,
			Executor executor) {
		return super.thenComposeAsync(step, inContextUnlessDone(executor));
	}

	@Override
	public <U> CompletableFuture<U> handleAsync(BiFunction<? super T, Throwable, ? extends U> step, Executor executor) {
		return super.handleAsync(step, inContextUnlessDone(executor));
	}

	@Override
	public CompletableFuture<T> whenCompleteAsync(BiConsumer<? super T, ? super Throwable> step, Executor executor) {
		return super.whenCompleteAsync(step, inContextUnlessDone(executor));
	}

	@Override
	public CompletableFuture<T> exceptionallyAsync(Function<Throwable, ? extends T> step, Executor executor) {
		return super.exceptionallyAsync(step, inContextUnlessDone(executor));
	}

	@Override
	public CompletableFuture<T> exceptionallyComposeAsync(Function<Throwable, ? extends CompletionStage<T>> step,
			Executor executor) {
		return super.exceptionallyComposeAsync(step, inContextUnlessDone(executor));
	}

	@Override
	public <U, V> CompletableFuture<V> thenCombineAsync(CompletionStage<? extends U> other,
			BiFunction<? super T, ? super U, ? extends V> step, Executor executor) {
		return super.thenCombineAsync(other, step, inContext(executor));
	}

	@Override
	public <U> CompletableFuture<Void> thenAcceptBothAsync(CompletionStage<? extends U> other,
			BiConsumer<? super T, ? super U> step, Executor executor) {
		return super.thenAcceptBothAsync(other, step, inContext(executor));
	}

	@Override
	public CompletableFuture<Void> runAfterBothAsync(CompletionStage<?> other, Runnable step, Executor executor) {
		return super.runAfterBothAsync(other, step, inContext(executor));
	}

	@Override
	public <U> CompletableFuture<U> applyToEitherAsync(CompletionStage<? extends T> other, Function<? super T, U> step,
			Executor executor) {
		return super.applyToEitherAsync(other, step, inContextUnlessDone(executor));
	}

	@Override
	public CompletableFuture<Void> acceptEitherAsync(CompletionStage<? extends T> other, Consumer<? super T> step,
			Executor executor) {
		return super.acceptEitherAsync(other, step, inContextUnlessDone(executor));
	}

	@Override
	public CompletableFuture<Void> runAfterEitherAsync(CompletionStage<?> other, Runnable step, Executor executor) {
		return super.runAfterEitherAsync(other, step, inContextUnlessDone(executor));
	}

}
