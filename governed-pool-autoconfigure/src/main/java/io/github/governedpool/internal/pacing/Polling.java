package io.github.governedpool.internal.pacing;

/**
 * Decides when a worker that has run out of brief tasks should sleep for a moment and
 * look again, instead of being woken for the next one.
 * <p>
 * With no core to spare, a woken worker takes the submitter's core, runs a task or two
 * and parks again, which costs many times what the tasks do. Polling lets them collect.
 * It is tried after several such wake-ups in a row, and goes on only while tasks come as
 * fast as they did before. They do not if their submitters wait for them.
 * <p>
 * Its owner's lock guards it.
 */
final class Polling {

	/** A wake-up for fewer tasks than this costs more than they do. */
	private static final int FEW_TASKS = 16;

	private static final int POOR_WAKE_UPS = 8;

	/** Tasks that are further apart than this would not collect during a sleep. */
	private static final long DENSE_NANOS = 25_000;

	/** After this many sleeps, the worker sees again what wake-ups bring. */
	private static final int MAX_SLEEPS = 256;

	private static final int MAX_PENALTY = 255;

	private final Backoff backoff = new Backoff(MAX_PENALTY);

	private boolean polling;

	/** The sleeps, or else the poor wake-ups, since {@link #since}. */
	private int waits;

	private long since;

	private int endedAtStart;

	private int endedAtLastWait;

	private double nanosPerTaskWhenWoken;

	/**
	 * Told each time that the worker runs out of tasks.
	 * @param ended a count of the tasks that have ended, which may wrap around
	 */
	boolean shouldSleep(long now, int ended) {
		int sinceLastWait = ended - endedAtLastWait;
		endedAtLastWait = ended;
		waits++;
		double nanosPerTask = (double) (now - since) / Math.max(1, ended - endedAtStart);
		if (polling) {
			if (sinceLastWait == 0 || nanosPerTask > (1 + 1.0 / waits) * nanosPerTaskWhenWoken) {
				backoff.missed();
				restart(false, now);
			}
			else if (waits == MAX_SLEEPS) {
				restart(false, now);
			}
			else if (waits > POOR_WAKE_UPS) {
				backoff.hit();
			}
		}
		else if (sinceLastWait >= FEW_TASKS) {
			restart(false, now);
		}
		else if (waits == POOR_WAKE_UPS) {
			nanosPerTaskWhenWoken = nanosPerTask;
			restart(nanosPerTask < DENSE_NANOS && backoff.isWorthTrying(), now);
		}
		return polling;
	}

	boolean isOn() {
		return polling;
	}

	private void restart(boolean poll, long now) {
		polling = poll;
		waits = 0;
		since = now;
		endedAtStart = endedAtLastWait;
	}

}
