package io.github.governedpool.internal.pacing;

import com.google.common.base.Ticker;

/**
 * Tells one worker the time. Reading the clock costs a good part of a brief task, so
 * where such tasks of one kind follow each other, several are timed together, and the
 * last of them is given the time of all.
 * <p>
 * That is done only while another worker stands by. Once that has looked again, which is
 * within a millisecond, the clock is read. So a long task gets its own time.
 */
public final class WorkerClock {

	/** This many brief tasks still fall in the lowest bucket of a histogram. */
	static final int TIMED_TOGETHER = 16;

	private final Ticker ticker;

	private final Pacer pacer;

	private long reading;

	private int tasksSinceReading;

	/** Whether the current task is timed together with the next. */
	private boolean together;

	private int standBysEnded;

	public WorkerClock(Ticker ticker, Pacer pacer) {
		this.ticker = ticker;
		this.pacer = pacer;
	}

	public long read() {
		tasksSinceReading = 0;
		together = false;
		reading = ticker.read();
		return reading;
	}

	/**
	 * Told under the pool's lock that the worker has taken a task.
	 * @param nextIsAlike whether the next one may be given this one's time
	 */
	public void tookTask(boolean nextIsAlike) {
		together = nextIsAlike && pacer.hasStandby() && ++tasksSinceReading < TIMED_TOGETHER;
		standBysEnded = pacer.standBysEnded();
	}

	/** Returns the time at which the current task counts as having ended. */
	public long afterTask() {
		return (together && standBysEnded == pacer.standBysEnded()) ? reading : read();
	}

}
