package io.github.governedpool.internal.pool;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

import io.github.governedpool.RejectionReason;
import io.github.governedpool.internal.context.TaskContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

/**
 * What the watchdog does for one pool: expires queued tasks, times out running ones,
 * finds threads for tasks that workers wait for, and lets isolation learn. Whatever
 * follows in the user's code is left to helpers.
 */
final class Sweeper {

	private static final Logger logger = LoggerFactory.getLogger(Sweeper.class);

	static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

	/** A task that is still running this long after its interrupt has ignored it. */
	private static final long STUCK_NANOS = TimeUnit.SECONDS.toNanos(1);

	private final PoolState pool;

	private long tickedAt;

	Sweeper(PoolState pool) {
		this.pool = pool;
		this.tickedAt = pool.now();
	}

	/** Also tries again whatever failed for want of a thread. */
	void sweep() {
		pool.change(() -> {
			long now = pool.now();
			if (pool.settings.hasTimeouts()) {
				expire(now);
				pool.workers.runningTasks()
					.filter((task) -> !task.overran && overrun(task, now) > 0)
					.forEach(this::timeOut);
			}
			if (now - tickedAt >= TICK_NANOS) {
				if (pool.scheduler.queued() > 0 && pool.workers.size() < pool.settings.maxSize()) {
					pool.workers.awaitedChildren().forEach(pool.scheduler::hurry);
				}
				pool.scheduler.isolation().tick((now - tickedAt) / 1e9);
				pool.rejections.tick();
				tickedAt = now;
			}
		});
		pool.futures.sweep();
		pool.fallbacks.sweep();
	}

	private void expire(long now) {
		long limit = pool.settings.queueTimeout().toNanos();
		if (limit > 0) {
			pool.scheduler.backlog()
				.oldestFirst()
				.takeWhile((task) -> now - task.since >= limit)
				.filter((task) -> !task.hasForeignFuture())
				.toList()
				.forEach((task) -> pool.admission.takeOut(task, RejectionReason.EXPIRED));
		}
	}

	private void timeOut(Task task) {
		String message = "Task '" + task.kind.name() + "' ran for longer than " + runTimeout(task).toMillis()
				+ " ms in pool '" + pool.settings.name() + "', and was interrupted";
		task.overran = true;
		task.verdict = requireNonNullElse(task.verdict, Outcome.TIMED_OUT);
		requireNonNull(task.runner).interrupt();
		pool.futures.add(task, () -> {
			try (TaskContext.Scope scope = task.context.enter()) {
				logger.warn("{}", message);
				task.publish();
			}
		});
	}

	/** Whether a running task has ignored its timeout's interrupt. */
	boolean isStuck(Task task, long now) {
		return task.overran && overrun(task, now) >= STUCK_NANOS;
	}

	private long overrun(Task task, long now) {
		long limit = runTimeout(task).toNanos();
		return (limit > 0) ? now - task.since - limit : Long.MIN_VALUE;
	}

	private Duration runTimeout(Task task) {
		return requireNonNullElse(task.kind.lane.limits.runTimeout(), pool.settings.runTimeout());
	}

}
