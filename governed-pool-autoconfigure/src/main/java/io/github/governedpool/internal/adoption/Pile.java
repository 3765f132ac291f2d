package io.github.governedpool.internal.adoption;

import java.util.List;

import io.github.governedpool.PoolAlert;
import io.github.governedpool.internal.config.Limits;
import io.github.governedpool.internal.runtime.WorkSource;
import io.github.governedpool.internal.stats.KindStats;
import io.github.governedpool.internal.text.Formats;

/**
 * Finds a stall in an executor that has no queue, where tasks pile up on new threads.
 * Listeners that start together and run for ever are no stall. Not thread-safe.
 */
final class Pile {

	/** Fewer tasks than this are no pile. */
	private static final int FEW = 5;

	/** When the latest tasks started, as a ring. */
	private final long[] starts = new long[FEW];

	private long started;

	void started(long now) {
		starts[(int) (started++ % FEW)] = now;
	}

	/**
	 * Returns the stall, if there is one.
	 * @param silentSince since when tasks have been running with none ending
	 * @param full whether the executor can start no more, and makes its callers wait
	 */
	List<WorkSource.Concern> concerns(KindStats tasks, Limits limits, long silentSince, boolean full) {
		long patience = Math.max(limits.alerts().stallAfter().toNanos(), 4 * tasks.runs().mean().toNanos());
		long now = System.nanoTime();
		boolean piling = started >= FEW && now - starts[(int) (started % FEW)] < patience
				&& now - starts[(int) ((started - 1) % FEW)] < patience / 2;
		return (now - silentSince < patience || !(full || piling)) ? List.of()
				: List.of(new WorkSource.Concern(PoolAlert.Type.STALL, tasks.name(),
						"has stalled: no task has ended for " + Formats.time(patience / 1e9) + ", with "
								+ tasks.running() + " running, "
								+ (full ? "which is its concurrency limit." : "and more keep starting.")));
	}

}
