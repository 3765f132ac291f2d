package io.github.governedpool.internal.pool;

import java.util.ArrayList;
import java.util.List;

import io.github.governedpool.PoolSnapshot;
import io.github.governedpool.RejectionReason;

/** Counts a pool's rejections by reason and action. Written under the pool's lock. */
public final class Rejections {

	private static final int ACTIONS = Action.values().length;

	private static final int STORM_PER_TICK = 100;

	private final Counters counts = new Counters(RejectionReason.values().length * ACTIONS);

	private final Runnable onFirstOfItsSort;

	private long sinceTick;

	Rejections(Runnable onFirstOfItsSort) {
		this.onFirstOfItsSort = onFirstOfItsSort;
	}

	public long count(RejectionReason reason, Action action) {
		return counts.get(index(reason, action));
	}

	void add(RejectionReason reason, Action action) {
		counts.add(index(reason, action), 1);
		sinceTick++;
		if (count(reason, action) == 1) {
			onFirstOfItsSort.run();
		}
	}

	boolean isStorm() {
		return sinceTick > STORM_PER_TICK;
	}

	void tick() {
		sinceTick = 0;
	}

	List<PoolSnapshot.RejectionCount> snapshot() {
		List<PoolSnapshot.RejectionCount> seen = new ArrayList<>();
		for (RejectionReason reason : RejectionReason.values()) {
			for (Action action : Action.values()) {
				if (count(reason, action) > 0) {
					seen.add(new PoolSnapshot.RejectionCount(reason, action.label(), count(reason, action)));
				}
			}
		}
		return List.copyOf(seen);
	}

	private static int index(RejectionReason reason, Action action) {
		return reason.ordinal() * ACTIONS + action.ordinal();
	}

}
