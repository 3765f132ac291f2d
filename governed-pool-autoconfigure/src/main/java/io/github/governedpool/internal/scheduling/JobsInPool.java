package io.github.governedpool.internal.scheduling;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.governedpool.PoolAlert;
import io.github.governedpool.internal.config.AlertThresholds;
import io.github.governedpool.internal.config.KindSettings;
import io.github.governedpool.internal.config.Limits;
import io.github.governedpool.internal.runtime.WorkSource;
import io.github.governedpool.internal.text.Formats;
import org.jspecify.annotations.Nullable;

/**
 * The runs that the pool has been given and has not finished, and what is wrong with
 * them. The general rules for a stall do not suit jobs, which are few and vary widely in
 * length. Thread-safe.
 */
final class JobsInPool {

	/** A job that has never ended may run this many times {@code alerts.busy-for}. */
	private static final int FIRST_RUN_FACTOR = 20;

	private static final int MOST_NAMED = 3;

	/** Oldest first. */
	@GuardedBy("this")
	private final Set<Run> runs = new LinkedHashSet<>();

	/** The longest run so far of each kind. */
	@GuardedBy("this")
	private final Map<String, Double> longestSeconds = new HashMap<>();

	synchronized Run add(String kind, Runnable job) {
		Run run = new Run(kind, job);
		runs.add(run);
		return run;
	}

	/** Marks a run as started or as passed over. Only the first call succeeds. */
	synchronized boolean decide(Run run, boolean starts) {
		if (run.decided) {
			return false;
		}
		run.decided = true;
		run.started = starts;
		run.since = System.nanoTime();
		return true;
	}

	synchronized void remove(Run run) {
		runs.remove(run);
		if (run.started) {
			longestSeconds.merge(run.kind, run.seconds(), Math::max);
		}
		if (runs.isEmpty()) {
			notifyAll();
		}
	}

	/** Returns the jobs that wait for a thread, oldest first. */
	synchronized List<Runnable> waiting() {
		return runs.stream().filter((run) -> !run.decided).map((run) -> run.job).toList();
	}

	synchronized boolean isEmpty() {
		return runs.isEmpty();
	}

	/** Returns early if interrupted. */
	synchronized void awaitEmpty() {
		try {
			while (!runs.isEmpty()) {
				wait();
			}
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
		}
	}

	synchronized List<WorkSource.Concern> concerns(Limits pool) {
		AlertThresholds limits = pool.alerts();
		double patience = limits.stallAfter().toMillis() / 1000.0;
		List<Run> running = runs.stream().filter((run) -> run.started).toList();
		List<String> heldUp = runs.stream()
			.filter((run) -> !run.decided && run.seconds() >= patience)
			.map((run) -> "'" + run.kind + "'")
			.distinct()
			.limit(MOST_NAMED)
			.toList();
		if (!heldUp.isEmpty() && running.size() >= pool.maxSize()) {
			Run longest = Collections.max(running, Comparator.comparingDouble(Run::seconds));
			return List.of(new WorkSource.Concern(PoolAlert.Type.STALL, longest.kind,
					"is held up: " + describe(longest) + ", while " + String.join(", ", heldUp) + " fell due over "
							+ Formats.time(patience) + " ago. If jobs may run at the same time, raise"
							+ " spring.task.scheduling.pool.size. " + cure(longest, pool)));
		}
		double least = limits.busyFor().toMillis() / 1000.0;
		List<WorkSource.Concern> hanging = new ArrayList<>();
		for (Run run : running) {
			Double longest = longestSeconds.get(run.kind);
			if (run.seconds() >= ((longest != null) ? Math.max(least, limits.slowFactor() * longest)
					: FIRST_RUN_FACTOR * least)) {
				hanging.add(new WorkSource.Concern(PoolAlert.Type.SLOW_KIND, run.kind,
						"has a job that may be hanging: "
								+ describe(run) + ((longest != null)
										? ", and never took over " + Formats.time(longest) + " before" : "")
								+ ". It cannot run again until it ends. " + cure(run, pool)));
			}
		}
		return hanging;
	}

	private static String describe(Run run) {
		return "job '" + run.kind + "' has run for " + Formats.time(run.seconds());
	}

	private static String cure(Run run, Limits pool) {
		return "To cut it short, give what it calls a timeout, or set governed.pools." + pool.name() + ".kinds."
				+ KindSettings.id(run.kind) + ".run-timeout.";
	}

	/** One run of one job. The monitor of its {@link JobsInPool} guards it. */
	static final class Run {

		/** The pool's future, once the run has been submitted. Needs no lock. */
		volatile @Nullable Future<?> inPool;

		private final String kind;

		private final Runnable job;

		/** When it was handed over, and then when it started. */
		private long since = System.nanoTime();

		private boolean decided;

		private boolean started;

		private Run(String kind, Runnable job) {
			this.kind = kind;
			this.job = job;
		}

		private double seconds() {
			return (System.nanoTime() - since) / 1e9;
		}

	}

}
