package io.github.governedpool.internal.pool;

import java.util.concurrent.Callable;

import org.jspecify.annotations.Nullable;

/**
 * Tells a pool what a {@link Callable} stands for when the code between them cannot.
 * Spring submits every {@code @Async} call as the same lambda; a label put on the thread
 * just before says which method it is.
 */
public final class CallLabels {

	@SuppressWarnings("ThreadLocalUsage")
	private final ThreadLocal<@Nullable Label> pending = new ThreadLocal<>();

	/** Labels the next callable that this thread submits to any pool. */
	public void put(Label label) {
		pending.set(label);
	}

	/** Removes this thread's label and returns it. */
	public @Nullable Label take() {
		Label label = pending.get();
		if (label != null) {
			pending.remove();
		}
		return label;
	}

	/** What is known about one call. */
	public interface Label {

		String kind();

		/** Returns what to run in place of the callable that was submitted. */
		<T> Callable<T> around(Callable<T> submitted);

	}

}
