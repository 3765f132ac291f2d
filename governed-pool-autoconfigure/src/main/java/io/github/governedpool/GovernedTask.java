package io.github.governedpool;

import java.util.concurrent.Callable;

import org.jspecify.annotations.Nullable;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

/**
 * A task with a kind, and optionally a priority, an ordering key and a fallback. Pass it
 * as it is to a governed pool; any other executor just runs it. Immutable. <pre>{@code
 * executor.execute(GovernedTask.of("risk-check", () -> check(order))
 *     .priority(5).orderedBy(order.id()).fallback(() -> holdForReview(order)));
 * }</pre>
 *
 * @param <B> the body's type
 * @param <S> this type
 */
public abstract sealed class GovernedTask<B, S extends GovernedTask<B, S>> {

	private final Parts<B> parts;

	private GovernedTask(Parts<B> parts) {
		this.parts = parts;
	}

	/** Makes a task with no result. */
	public static OfRunnable of(String kind, Runnable body) {
		return new OfRunnable(new Parts<>(kind, body, 0, null, null));
	}

	/**
	 * Makes a task with a result. It has a name of its own because many lambdas would fit
	 * both.
	 */
	public static <T extends @Nullable Object> OfCallable<T> ofCallable(String kind, Callable<T> body) {
		return new OfCallable<>(new Parts<>(kind, body, 0, null, null));
	}

	/**
	 * Of the tasks that wait, those with a higher priority start first. The default is 0.
	 */
	public S priority(int priority) {
		return with(new Parts<>(parts.kind, parts.body, priority, parts.key, parts.fallback));
	}

	/**
	 * Tasks with equal keys in one pool run one at a time and in order, whatever their
	 * kinds and priorities.
	 */
	public S orderedBy(Object key) {
		return with(new Parts<>(parts.kind, parts.body, parts.priority, requireNonNull(key, "The key must not be null"),
				parts.fallback));
	}

	/**
	 * Runs in place of the body if the task is rejected, and gives the future its result.
	 */
	public S fallback(B fallback) {
		return with(new Parts<>(parts.kind, parts.body, parts.priority, parts.key, requireNonNull(fallback)));
	}

	/** Returns what this task was made from. */
	public Parts<B> parts() {
		return parts;
	}

	abstract S with(Parts<B> changed);

	@Override
	public String toString() {
		return "a task of kind '" + parts.kind + "'";
	}

	/**
	 * What a task was made from.
	 *
	 * @param <B> the body's type
	 */
	public record Parts<B>(String kind, B body, int priority, @Nullable Object key, @Nullable B fallback) {

		public Parts {
			checkArgument(!kind.isBlank(), "A kind needs a name");
			requireNonNull(body, "The task must not be null");
		}

	}

	/** The form for {@code execute}. */
	public static final class OfRunnable extends GovernedTask<Runnable, OfRunnable> implements Runnable {

		private OfRunnable(Parts<Runnable> parts) {
			super(parts);
		}

		@Override
		OfRunnable with(Parts<Runnable> changed) {
			return new OfRunnable(changed);
		}

		@Override
		public void run() {
			parts().body().run();
		}

	}

	/**
	 * The form for {@code submit} and {@code submitCompletable}.
	 *
	 * @param <T> the result's type
	 */
	public static final class OfCallable<T extends @Nullable Object> extends GovernedTask<Callable<T>, OfCallable<T>>
			implements Callable<T> {

		private OfCallable(Parts<Callable<T>> parts) {
			super(parts);
		}

		@Override
		OfCallable<T> with(Parts<Callable<T>> changed) {
			return new OfCallable<>(changed);
		}

		@Override
		public T call() throws Exception {
			return parts().body().call();
		}

	}

}
