package io.github.governedpool.internal.pacing;

/**
 * Tells whether a pool's recent tasks have been so brief that one worker gets through
 * them faster than several would, and how its workers should wait if so. Its owner's lock
 * guards it.
 */
final class RecentRuns {

	/** About what it costs to move a pool's state from one core to another. */
	private static final long BRIEF_NANOS = 1_000;

	/** It takes some hundreds of tasks to save this much. */
	private static final long ENOUGH_NANOS = 500_000;

	private static final long FIRST_STAND_BY_NANOS = 200_000;

	private static final long LONGEST_STAND_BY_NANOS = 800_000;

	private final Polling polling = new Polling();

	/** By how much the tasks have been shorter than {@link #BRIEF_NANOS}, in all. */
	private long savedNanos;

	private int ended;

	private int endedBeforeStandBy;

	private long standByNanos = FIRST_STAND_BY_NANOS;

	void ended(long runNanos) {
		ended++;
		savedNanos = Math.max(0, Math.min(savedNanos + BRIEF_NANOS - runNanos, 2 * ENOUGH_NANOS));
	}

	boolean areBrief() {
		return savedNanos >= ENOUGH_NANOS;
	}

	/** Returns how long a second worker may leave the tasks to the first. */
	long beginStandBy() {
		endedBeforeStandBy = ended;
		return standByNanos;
	}

	/** If no task has ended meanwhile, the first worker has met a long one. */
	void endStandBy() {
		if (ended == endedBeforeStandBy) {
			savedNanos = 0;
		}
		standByNanos = areBrief() ? Math.min(2 * standByNanos, LONGEST_STAND_BY_NANOS) : FIRST_STAND_BY_NANOS;
	}

	/**
	 * Told that the worker has run out of tasks. Returns whether it should sleep for a
	 * moment and look again, and not wait to be woken.
	 */
	boolean shouldPoll(long now) {
		return areBrief() && polling.shouldSleep(now, ended);
	}

	boolean isPolling() {
		return areBrief() && polling.isOn();
	}

}
