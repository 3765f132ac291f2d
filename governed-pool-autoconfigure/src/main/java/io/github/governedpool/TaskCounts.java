package io.github.governedpool;

/**
 * Where every submitted task is. {@code submitted} always equals the sum of the rest.
 *
 * @param submitted handed to the pool
 * @param completed ran and returned
 * @param failed ran and threw
 * @param timedOut ran for longer than allowed
 * @param cancelled cancelled through their futures
 * @param rejected refused or dropped, and not run
 * @param queued waiting for a thread
 * @param running holding a thread
 */
public record TaskCounts(long submitted, long completed, long failed, long timedOut, long cancelled, long rejected,
		long queued, long running) {

	/** No tasks at all. */
	public static final TaskCounts NONE = new TaskCounts(0, 0, 0, 0, 0, 0, 0, 0);

	/** Adds two sets of counts. */
	public TaskCounts plus(TaskCounts other) {
		return new TaskCounts(submitted + other.submitted, completed + other.completed, failed + other.failed,
				timedOut + other.timedOut, cancelled + other.cancelled, rejected + other.rejected,
				queued + other.queued, running + other.running);
	}

	@Override
	public String toString() {
		return "submitted=" + submitted + " completed=" + completed + " failed=" + failed + " timedOut=" + timedOut
				+ " cancelled=" + cancelled + " rejected=" + rejected + " queued=" + queued + " running=" + running;
	}

}
