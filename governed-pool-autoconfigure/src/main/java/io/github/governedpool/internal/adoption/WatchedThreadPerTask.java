package io.github.governedpool.internal.adoption;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.governedpool.PoolSnapshot;
import io.github.governedpool.internal.config.Limits;
import io.github.governedpool.internal.config.RejectionAction;
import io.github.governedpool.internal.stats.Inspection;
import io.github.governedpool.internal.stats.Outcome;

import org.springframework.beans.DirectFieldAccessor;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;

/**
 * A {@link SimpleAsyncTaskExecutor}, which starts a thread for each task and has no
 * counters. Its tasks are counted by a decorator around its own.
 */
final class WatchedThreadPerTask extends WatchedSource {

	private final SimpleAsyncTaskExecutor executor;

	/** Oldest first. */
	@GuardedBy("this")
	private final Set<Run> running = new LinkedHashSet<>();

	@GuardedBy("this")
	private int mostRunning;

	/** Since when tasks have been running with none ending. */
	@GuardedBy("this")
	private long silentSince;

	@GuardedBy("this")
	private final Pile pile = new Pile();

	WatchedThreadPerTask(String name, SimpleAsyncTaskExecutor executor, String advice) {
		super(name, "all", advice);
		this.executor = executor;
		TaskDecorator own = (TaskDecorator) new DirectFieldAccessor(executor).getPropertyValue("taskDecorator");
		executor.setTaskDecorator((task) -> counted((own != null) ? own.decorate(task) : task));
	}

	private Runnable counted(Runnable task) {
		return () -> {
			Run run = started();
			try {
				task.run();
			}
			finally {
				ended(run);
			}
		};
	}

	private synchronized Run started() {
		long now = System.nanoTime();
		pile.started(now);
		silentSince = running.isEmpty() ? now : silentSince;
		Run run = new Run(Thread.currentThread(), now, ledger.submitted());
		running.add(run);
		mostRunning = Math.max(mostRunning, running.size());
		ledger.countSubmitted();
		ledger.addRunning(1);
		ledger.recordWait(0);
		return run;
	}

	private synchronized void ended(Run run) {
		silentSince = System.nanoTime();
		running.remove(run);
		ledger.addRunning(-1);
		ledger.countEnded(Outcome.COMPLETED);
		ledger.recordRun(silentSince - run.startedAt());
	}

	@Override
	String inexactness() {
		return "Each is counted once it starts, and one that throws counts as completed. Waits and rejections are not counted.";
	}

	@Override
	public Limits limits() {
		return new Sizes(name(), executor.isThrottleActive() ? executor.getConcurrencyLimit() : Integer.MAX_VALUE, 0, 0,
				RejectionAction.ABORT);
	}

	@Override
	public synchronized PoolSnapshot snapshot() {
		return snapshotWith(0, running.size(), mostRunning);
	}

	@Override
	public Inspection inspect() {
		PoolSnapshot snapshot;
		List<Run> runs;
		synchronized (this) {
			snapshot = snapshot();
			runs = List.copyOf(running);
		}
		long now = System.nanoTime();
		return inspectionWith(snapshot,
				runs.stream()
					.map((run) -> new Inspection.Running(ledger.name(), run.thread(), (now - run.startedAt()) / 1e9))
					.toList(),
				runs.stream().map(Run::thread).distinct().toList());
	}

	@Override
	public synchronized List<Concern> concerns() {
		return pile.concerns(ledger, limits(), silentSince, !running.isEmpty() && running.size() >= limits().maxSize());
	}

	/**
	 * A task that is running.
	 *
	 * @param number tells it from one that it runs on its own thread
	 */
	private record Run(Thread thread, long startedAt, long number) {
	}

}
