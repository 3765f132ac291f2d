package io.github.governedpool.internal.isolation;

/**
 * Learns one kind's normal run time, and judges whether the kind is slower than that now.
 * This is the one definition of "slowed" and "stalled".
 * <p>
 * The normal time is the mean of tasks that succeeded. It falls freely. It rises slowly,
 * and not at all while a slowed kind has tasks waiting, so neither a creeping fault nor a
 * long one becomes normal.
 * <p>
 * The current time is measured over windows of a few dozen tasks. It includes the time of
 * tasks that are still running, so a stall shows before any of them ends.
 */
public final class RunTimeEstimator {

	/** A kind is stalled when it takes this many times its normal time. */
	private static final double STALL_FACTOR = 4;

	/** A kind that takes less than this is not stalled, however fast it once was. */
	private static final double MIN_STALL_SECONDS = 0.25;

	/** Run times below this vary by any factor with the load on the machine. */
	private static final double NOISE_SECONDS = 0.005;

	/** The normal time is known once this many tasks have succeeded. */
	private static final int FEW = 10;

	/** The normal time is the mean of about this many tasks. */
	private static final int MANY = 200;

	/** It may rise freely to this many times its lowest. */
	private static final double DRIFT = 1.3;

	/** Beyond that, it takes at least this long to double. */
	private static final double DOUBLING_SECONDS = 600;

	private static final int WINDOW_TASKS = 50;

	/** Light traffic closes a window after this long, with fewer tasks. */
	private static final double WINDOW_SECONDS = 2;

	/** A kind that has had no work for this long is no longer judged slow. */
	private static final double IDLE_SECONDS = 5;

	private Window window = new Window();

	private long learned;

	/** The lowest that the normal time has been. It creeps upward. */
	private double lowestSeconds;

	private double normalSeconds = Double.NaN;

	private boolean known;

	/** Whether enough is known to limit how fast the normal time may rise. */
	private boolean settled;

	private double lastWindowSeconds;

	private int lastWindowTasks;

	/** How many tasks have ended since the kind last had none waiting, up to a limit. */
	private int backlogTasks;

	/** Their mean run time, which shows a smaller slowdown than one window can. */
	private double backlogSeconds;

	private double currentSeconds;

	private double idleSeconds;

	private int runningAtLastTick;

	private boolean slowed;

	private boolean stalled;

	void ended(boolean succeeded, long runNanos) {
		ended(succeeded, runNanos, 1);
	}

	/** Counts one task as several alike. */
	public void ended(boolean succeeded, long runNanos, int times) {
		window.ended += times;
		window.runNanos += runNanos * times;
		if (succeeded) {
			window.succeeded += times;
			window.successNanos += runNanos * times;
		}
	}

	/**
	 * Updates the judgement.
	 * @param waiting whether some of the kind's tasks are queued or were just rejected
	 */
	public void tick(double seconds, int running, boolean waiting) {
		// A late tick means that the whole process was paused, which is no kind's fault.
		window.busySeconds += Math.min(running, runningAtLastTick) * Math.min(seconds, 2 * Limiter.TICK_SECONDS);
		window.seconds += seconds;
		window.waited |= waiting;
		runningAtLastTick = running;
		idleSeconds = (running > 0 || waiting || window.ended > 0) ? 0 : idleSeconds + seconds;
		// The mean run time if every running task ended now, and so a lower bound.
		double atLeast = window.busySeconds / Math.max(1, window.ended + running);
		if (window.ended >= Math.max(1, running)
				&& (!known || window.ended >= WINDOW_TASKS || window.seconds >= WINDOW_SECONDS)) {
			lastWindowSeconds = Math.max(atLeast, window.runNanos / 1e9 / window.ended);
			lastWindowTasks = window.ended;
			addToBacklogMean();
			judge(lastWindowSeconds);
			learn(running);
			window = new Window();
		}
		else if (idleSeconds >= IDLE_SECONDS) {
			lastWindowSeconds = 0;
			backlogTasks = 0;
			window = new Window();
			judge(0);
		}
		else {
			judge(Math.max(atLeast, lastWindowSeconds));
		}
	}

	private void addToBacklogMean() {
		backlogTasks = window.waited ? Math.min(backlogTasks, 2 * MANY) + window.ended : 0;
		if (backlogTasks > 0) {
			backlogSeconds += (window.runNanos / 1e9 / window.ended - backlogSeconds) * window.ended / backlogTasks;
		}
	}

	private void judge(double seconds) {
		currentSeconds = seconds;
		stalled = known && seconds > Math.max(STALL_FACTOR * normalSeconds, MIN_STALL_SECONDS);
		slowed = stalled || isSlowerThanNormal(seconds, lastWindowTasks)
				|| isSlowerThanNormal(Math.min(backlogSeconds, DRIFT * seconds), backlogTasks);
	}

	/** The fewer tasks a mean is taken over, the more it varies by chance. */
	private boolean isSlowerThanNormal(double seconds, int tasks) {
		return settled && tasks > 0 && seconds > Math.max((1.15 + 3 / Math.sqrt(tasks)) * normalSeconds, NOISE_SECONDS);
	}

	private void learn(int running) {
		if (window.succeeded == 0 || (slowed && window.waited)) {
			return;
		}
		double seconds = window.successNanos / 1e9 / window.succeeded;
		if (window.succeeded >= FEW && normalSeconds >= Limiter.LONG_TASK_SECONDS
				&& lastWindowSeconds < normalSeconds / STALL_FACTOR) {
			// What was learned was an outage that began before the application did.
			learned = 0;
			settled = false;
		}
		learned += window.succeeded;
		double weight = (double) window.succeeded / Math.min(learned, MANY + 5L * running);
		double mean = (weight >= 1) ? seconds : normalSeconds + (seconds - normalSeconds) * weight;
		double risen = lowestSeconds * Math.pow(2, window.seconds / DOUBLING_SECONDS);
		lowestSeconds = (settled || stalled) ? Math.min(mean, risen) : mean;
		normalSeconds = Math.min(mean, Math.max(NOISE_SECONDS, DRIFT * lowestSeconds));
		// The first tasks to end are the shortest, so most must have ended.
		known |= learned >= Math.max(FEW, 3L * running);
		settled |= learned >= Math.max(MANY / 2, 10L * running);
	}

	/** Returns the normal run time, or NaN until enough tasks have succeeded. */
	public double normalSeconds() {
		return known ? normalSeconds : Double.NaN;
	}

	/** Returns the best guess at the normal run time, or NaN if no task has succeeded. */
	double expectedSeconds() {
		return (learned == 0 && window.succeeded > 0) ? window.successNanos / 1e9 / window.succeeded : normalSeconds;
	}

	/** Returns how long its tasks take now, at the least. */
	double currentSeconds() {
		return currentSeconds;
	}

	/** Whether it is slower than normal by more than chance explains. */
	boolean isSlowed() {
		return slowed;
	}

	public boolean isStalled() {
		return stalled;
	}

	private static final class Window {

		double seconds;

		/** Time that threads spent on the kind, sampled at each tick. */
		double busySeconds;

		int ended;

		double runNanos;

		int succeeded;

		double successNanos;

		boolean waited;

	}

}
