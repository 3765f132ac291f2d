package io.github.governedpool.internal.pacing;

import java.util.function.BooleanSupplier;

import com.google.common.base.Ticker;

/**
 * Tells one worker the time. Reading the clock costs a good part of a brief task, so
 * where such tasks of one kind follow each other, several are timed together, and the
 * last of them is given the time of all.
 * <p>
 * That is done only while another worker stands by. Once that has looked again, which it
 * means to do within a millisecond, the clock is read. So a long task is seldom among
 * them, and if it is, its time goes to another of its kind.
 */
public final class WorkerClock {

	/** This many brief tasks still fall in the lowest bucket of a histogram. */
	public static final int TIMED_TOGETHER = 16;

	private final Ticker ticker;

	private final Pacer pacer;

	private final BooleanSupplier mayShareTime;

	private long reading;

	private int tasksSinceReading;

	/** Whether the current task is timed together with the next. */
	private boolean together;

	private int standBysEnded;

	/**
	 * Makes the clock of one worker.
	 * @param mayShareTime asked under the pool's lock, whether the next task may be given
	 * the current one's time
	 */
	public WorkerClock(Ticker ticker, Pacer pacer, BooleanSupplier mayShareTime) {
		this.ticker = ticker;
		this.pacer = pacer;
		this.mayShareTime = mayShareTime;
	}

	public long read() {
		tasksSinceReading = 0;
		together = false;
		reading = ticker.read();
		return reading;
	}

	/** Told under the pool's lock that the worker has taken a task. */
	public void tookTask() {
		tasksSinceReading++;
		together = pacer.hasStandby() && tasksSinceReading < TIMED_TOGETHER && mayShareTime.getAsBoolean();
		standBysEnded = pacer.standBysEnded();
	}

	/** Told before the worker asks for the lock, since that wait is not the task's. */
	public void taskReturned() {
		if (!together) {
			read();
		}
	}

	/**
	 * Returns, under the pool's lock, the time at which the task counts as having ended.
	 */
	public long endOfTask() {
		boolean overdue = together && (standBysEnded != pacer.standBysEnded() || !mayShareTime.getAsBoolean());
		return overdue ? read() : reading;
	}

}
