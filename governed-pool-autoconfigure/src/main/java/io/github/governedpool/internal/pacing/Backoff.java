package io.github.governedpool.internal.pacing;

/**
 * Rations something that does not always pay. Each miss doubles the number of chances
 * that are passed up, and each hit halves it.
 * <p>
 * Threads may share it without a lock. A lost update only changes when the next try is.
 */
final class Backoff {

	private final int maxPenalty;

	/** How many chances are passed up after the next miss. */
	private int penalty;

	private int toSkip;

	Backoff(int maxPenalty) {
		this.maxPenalty = maxPenalty;
	}

	/** Takes one chance, and returns whether to use it. */
	boolean isWorthTrying() {
		int left = toSkip;
		if (left > 0) {
			toSkip = left - 1;
		}
		return left == 0;
	}

	void hit() {
		if (penalty > 0) {
			penalty /= 2;
		}
	}

	void missed() {
		toSkip = penalty;
		penalty = Math.min(2 * penalty + 1, maxPenalty);
	}

}
