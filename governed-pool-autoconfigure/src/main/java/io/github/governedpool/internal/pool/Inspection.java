package io.github.governedpool.internal.pool;

import java.util.List;
import java.util.Map;

import io.github.governedpool.PoolSnapshot;

/**
 * More than a snapshot shows, read at the same instant, for those who diagnose a pool.
 *
 * @param normalSeconds each kind's healthy run time, where one has been learned
 */
public record Inspection(PoolSnapshot snapshot, List<Running> running, Map<String, Double> normalSeconds,
		List<Thread> threads) {

	/** A task whose body is running, and for how long it has been. */
	public record Running(String kind, Thread thread, double seconds) {
	}

}
