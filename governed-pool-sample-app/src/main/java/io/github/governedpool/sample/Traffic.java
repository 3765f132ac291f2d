package io.github.governedpool.sample;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

import org.springframework.core.task.TaskRejectedException;

/**
 * A steady stream of orders into one way of dispatching them, and a record of how those
 * that need no risk check fared.
 */
final class Traffic {

	private static final int SECONDS_KEPT = 60;

	/** An answer later than this is as good as none. */
	private static final Duration PATIENCE = Duration.ofSeconds(1);

	private final Dispatch dispatch;

	private final OrderService orders;

	/**
	 * By the second in which the orders were placed. Guarded by this object's monitor.
	 */
	private final NavigableMap<Long, Second> seconds = new TreeMap<>();

	Traffic(Dispatch dispatch, OrderService orders) {
		this.dispatch = dispatch;
		this.orders = orders;
	}

	@SuppressWarnings("FutureReturnValueIgnored")
	void place(boolean risky) {
		Instant placed = Instant.now();
		if (!risky) {
			count(placed, new Second(1, 0));
		}
		try {
			orders.place(dispatch, "visitor", 1000, risky).thenRun(() -> {
				if (!risky && Instant.now().isBefore(placed.plus(PATIENCE))) {
					count(placed, new Second(0, 1));
				}
			});
		}
		catch (TaskRejectedException full) {
			count(placed, new Second(0, 0));
		}
	}

	private synchronized void count(Instant placed, Second more) {
		seconds.merge(placed.getEpochSecond(), more,
				(one, other) -> new Second(one.placed() + other.placed(), one.served() + other.served()));
		seconds.headMap(placed.getEpochSecond() - SECONDS_KEPT).clear();
	}

	/** Returns the seconds whose orders have all had their time. */
	synchronized List<Second> history() {
		return List.copyOf(seconds.headMap(Instant.now().minus(PATIENCE).getEpochSecond()).values());
	}

	record Second(int placed, int served) {
	}

}
