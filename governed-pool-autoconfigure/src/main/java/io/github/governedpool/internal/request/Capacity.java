package io.github.governedpool.internal.request;

/**
 * The server's size, and the thresholds that follow from it.
 *
 * @param threads how many requests the plain server can handle at once
 * @param elastic whether the pool may grow while routes are stuck
 */
record Capacity(int threads, boolean elastic) {

	/** For virtual threads and unknown servers, whose routes are only watched. */
	static final Capacity UNLIMITED = new Capacity(Integer.MAX_VALUE, false);

	/** An elastic pool may grow to this many times its size, to hold waiting requests. */
	static final int MOST_GROWTH = 5;

	/** A server with fewer threads than this has none to set aside. */
	private static final int SMALLEST = 4;

	/** The routes of a server with no limit are judged as if it had this one. */
	private static final int USUAL = 200;

	/** Returns how many requests may be in handlers before any is looked at closely. */
	int crowded() {
		if (threads < SMALLEST || threads == Integer.MAX_VALUE) {
			return Integer.MAX_VALUE;
		}
		return elastic ? threads : threads - Math.max(2, threads / 5);
	}

	/** Returns the most requests that stalled routes may have in their handlers. */
	int stalledLimit() {
		return elastic ? threads + threads / 2 : threads - (threads - crowded()) / 2;
	}

	/**
	 * Returns how many threads may be taken before suspect routes have no room to wait.
	 */
	int waitingLimit() {
		return elastic ? MOST_GROWTH * threads - threads / 2 : stalledLimit();
	}

	/** Returns how many requests of one route are too few to matter. */
	int few() {
		return Math.max(2, (threads == Integer.MAX_VALUE ? USUAL : threads) / 20);
	}

	/** Returns how many requests there must be for a stall to matter soon. */
	int halfFull() {
		return (threads == Integer.MAX_VALUE ? USUAL : crowded()) / 2;
	}

}
