package io.github.governedpool.internal.executor;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;

import com.google.common.util.concurrent.Runnables;
import io.github.governedpool.internal.context.ContextScope;
import io.github.governedpool.internal.context.TaskContext;
import org.jspecify.annotations.Nullable;

import static java.util.Objects.requireNonNull;

/**
 * A future whose asynchronous stages are submitted in the context of whoever added them.
 * The thread that completes it may be another user's, as when it is shared in a cache.
 * <p>
 * When a stage ends, the JDK has its thread run what callbacks its sources have left.
 * Those are not its adder's, so each stage is added to a copy that has no others.
 *
 * @param <T> the result's type
 */
abstract class ContextualFuture<T extends @Nullable Object> extends CompletableFuture<T> {

	/** Returns the calling thread's context. */
	abstract TaskContext captureContext();

	/** The JDK treats its common pool specially, and no such pool carries context. */
	private static boolean needsNoContext(Executor executor) {
		return executor instanceof InContext || executor instanceof ForkJoinPool;
	}

	/** Whether a stage with no other source can be added to this future itself. */
	private boolean isDirect(Executor executor) {
		return needsNoContext(executor) || (isDone() && getNumberOfDependents() == 0);
	}

	private Executor inContext(Executor executor) {
		return new InContext(requireNonNull(executor), captureContext());
	}

	/**
	 * Unlike {@link #copy()}, leaves a failure as it is. Only the first link of a chain
	 * can have one that is not wrapped, so the JDK still completes the rest without
	 * recursion.
	 */
	@SuppressWarnings("FutureReturnValueIgnored")
	private CompletableFuture<T> exactCopy() {
		CompletableFuture<T> copy = exceptionallyCompose(
				(failure) -> isBare(failure) ? new CompletableFuture<>() : this);
		handle((value, failure) -> isBare(failure) && copy.completeExceptionally(failure));
		return copy;
	}

	private static boolean isBare(@Nullable Throwable failure) {
		return failure != null && !(failure instanceof CompletionException);
	}

	@Override
	public <U> CompletableFuture<U> thenApplyAsync(Function<? super T, ? extends U> step, Executor executor) {
		return isDirect(executor) ? super.thenApplyAsync(step, executor)
				: copy().thenApplyAsync(step, inContext(executor));
	}

	@Override
	public CompletableFuture<Void> thenAcceptAsync(Consumer<? super T> step, Executor executor) {
		return isDirect(executor) ? super.thenAcceptAsync(step, executor)
				: copy().thenAcceptAsync(step, inContext(executor));
	}

	@Override
	public CompletableFuture<Void> thenRunAsync(Runnable step, Executor executor) {
		return isDirect(executor) ? super.thenRunAsync(step, executor) : copy().thenRunAsync(step, inContext(executor));
	}

	@Override
	public <U> CompletableFuture<U> thenComposeAsync(Function<? super T, ? extends CompletionStage<U>> step,
			Executor executor) {
		return isDirect(executor) ? super.thenComposeAsync(step, executor)
				: copy().thenComposeAsync(step, inContext(executor));
	}

	@Override
	public <U> CompletableFuture<U> handleAsync(BiFunction<? super T, Throwable, ? extends U> step, Executor executor) {
		return isDirect(executor) ? super.handleAsync(step, executor)
				: exactCopy().handleAsync(step, inContext(executor));
	}

	@Override
	public CompletableFuture<T> whenCompleteAsync(BiConsumer<? super T, ? super Throwable> step, Executor executor) {
		return isDirect(executor) ? super.whenCompleteAsync(step, executor)
				: exactCopy().whenCompleteAsync(step, inContext(executor));
	}

	@Override
	public CompletableFuture<T> exceptionallyAsync(Function<Throwable, ? extends T> step, Executor executor) {
		return isDirect(executor) ? super.exceptionallyAsync(step, executor)
				: exactCopy().exceptionallyAsync(step, inContext(executor));
	}

	@Override
	public CompletableFuture<T> exceptionallyComposeAsync(Function<Throwable, ? extends CompletionStage<T>> step,
			Executor executor) {
		return isDirect(executor) ? super.exceptionallyComposeAsync(step, executor)
				: exactCopy().exceptionallyComposeAsync(step, inContext(executor));
	}

	@Override
	public <U, V> CompletableFuture<V> thenCombineAsync(CompletionStage<? extends U> other,
			BiFunction<? super T, ? super U, ? extends V> step, Executor executor) {
		return needsNoContext(executor) ? super.thenCombineAsync(other, step, executor)
				: copy().thenCombineAsync(other.toCompletableFuture().copy(), step, inContext(executor));
	}

	@Override
	public <U> CompletableFuture<Void> thenAcceptBothAsync(CompletionStage<? extends U> other,
			BiConsumer<? super T, ? super U> step, Executor executor) {
		return needsNoContext(executor) ? super.thenAcceptBothAsync(other, step, executor)
				: copy().thenAcceptBothAsync(other.toCompletableFuture().copy(), step, inContext(executor));
	}

	@Override
	public CompletableFuture<Void> runAfterBothAsync(CompletionStage<?> other, Runnable step, Executor executor) {
		return needsNoContext(executor) ? super.runAfterBothAsync(other, step, executor)
				: copy().runAfterBothAsync(other.toCompletableFuture().copy(), step, inContext(executor));
	}

	@Override
	public <U> CompletableFuture<U> applyToEitherAsync(CompletionStage<? extends T> other, Function<? super T, U> step,
			Executor executor) {
		return applyToEither(other, Function.identity()).thenApplyAsync(step, executor);
	}

	@Override
	public CompletableFuture<Void> acceptEitherAsync(CompletionStage<? extends T> other, Consumer<? super T> step,
			Executor executor) {
		return applyToEither(other, Function.identity()).thenAcceptAsync(step, executor);
	}

	@Override
	public CompletableFuture<Void> runAfterEitherAsync(CompletionStage<?> other, Runnable step, Executor executor) {
		return runAfterEither(other, Runnables.doNothing()).thenRunAsync(step, executor);
	}

	private record InContext(Executor executor, TaskContext context) implements Executor {

		@Override
		public void execute(Runnable stage) {
			try (ContextScope hidden = context.hideInheritable(); ContextScope scope = context.enter()) {
				executor.execute(stage);
			}
		}

	}

}
