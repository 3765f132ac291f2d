package io.github.governedpool.internal.pool;

import io.github.governedpool.internal.isolation.Limiter;
import org.jspecify.annotations.Nullable;

import static java.util.Objects.requireNonNull;

/**
 * Picks the queued task that should start next, and looks no further into the
 * {@link TaskQueue} than it must. The task stays in the queue.
 */
final class TaskChooser {

	private final TaskQueue queue;

	private final Limiter limiter;

	TaskChooser(TaskQueue queue, Limiter limiter) {
		this.queue = queue;
		this.limiter = limiter;
	}

	/**
	 * Of the tasks that may start: the highest priority, then the kind whose turn it is,
	 * then the oldest.
	 * @param onlyIfShortOfThreads whether to consider only the kinds that may have a
	 * thread started for them
	 */
	@Nullable Task choose(boolean onlyIfShortOfThreads) {
		Task oldest = queue.oldestIfNoneSorted();
		if (oldest != null && (queue.hasOnly(oldest.kind) || limiter.hasFirstTurn(oldest.kind.load))
				&& mayStart(oldest, onlyIfShortOfThreads)) {
			return oldest;
		}
		Task best = null;
		for (Kind kind : queue.sortedKinds()) {
			best = better(best, requireNonNull(kind.queue.head()), onlyIfShortOfThreads);
		}
		while (best == null || !limiter.hasFirstTurn(best.kind.load)) {
			Task newer = queue.sortNextKind();
			if (newer == null) {
				break;
			}
			best = better(best, newer, onlyIfShortOfThreads);
		}
		return best;
	}

	private @Nullable Task better(@Nullable Task best, Task other, boolean onlyIfShortOfThreads) {
		return ((best == null || goesBefore(other, best)) && mayStart(other, onlyIfShortOfThreads)) ? other : best;
	}

	private boolean mayStart(Task task, boolean onlyIfShortOfThreads) {
		return (!onlyIfShortOfThreads || limiter.isShortOfThreads(task.kind.load))
				&& limiter.mayAcquire(task.kind.load);
	}

	private boolean goesBefore(Task one, Task other) {
		int byTurn = (one.options().priority() == other.options().priority())
				? limiter.turn(one.kind.load).compareTo(limiter.turn(other.kind.load)) : 0;
		return ((byTurn != 0) ? byTurn : Task.startOrder(one, other)) < 0;
	}

}
