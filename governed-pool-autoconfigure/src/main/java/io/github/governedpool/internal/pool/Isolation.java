package io.github.governedpool.internal.pool;

import java.util.ArrayList;
import java.util.List;

/**
 * Enforces what {@link Reserves} plans, and each kind's own limits. Guarded by the pool's
 * lock.
 * <p>
 * A kind with nothing running may always have a free thread, and one with nothing queued
 * a free place, so no plan can shut a kind out.
 */
final class Isolation {

	private static final int PROBATION_SECONDS = 1;

	private final List<Lane> lanes = new ArrayList<>();

	private PoolSettings settings;

	/**
	 * The sums of all reserves. While more than that is free, no lane needs looking at.
	 */
	private double reservedThreads;

	private int reservedQueue;

	Isolation(PoolSettings settings) {
		this.settings = settings;
	}

	List<Lane> lanes() {
		return lanes;
	}

	void configure(PoolSettings changed) {
		settings = changed;
		lanes.forEach((lane) -> lane.limits = changed.kind(lane.kind.name()));
		plan();
	}

	void enrol(Lane lane) {
		if (lane.seniority == 0) {
			lane.seniority = lanes.size() + 1;
			lane.limits = settings.kind(lane.kind.name());
			lanes.add(lane);
		}
	}

	/**
	 * Notes a submission. A burst cannot wait for the next tick, so one that starts is
	 * planned for at once.
	 */
	void arrived(Lane lane) {
		enrol(lane);
		lane.lanesAtLatest = lanes.size();
		if (lane.traffic.arrived()) {
			plan();
		}
	}

	void tick(double seconds) {
		for (Lane lane : lanes) {
			lane.ageSeconds += seconds;
			lane.traffic.tick(seconds, lane.kind.runs(), lane.running > 0);
		}
		if (lanes.stream()
			.anyMatch((lane) -> lane.traffic.stage() != Reserves.Stage.QUIET
					|| !lane.reserve.equals(Reserves.Reserve.NONE))) {
			plan();
		}
	}

	private void plan() {
		List<Reserves.Reserve> reserves = Reserves.plan(lanes.stream().map(this::demand).toList(), settings.maxSize(),
				settings.queueCapacity());
		for (int i = 0; i < lanes.size(); i++) {
			lanes.get(i).reserve = reserves.get(i);
		}
		reservedThreads = reserves.stream().mapToDouble(Reserves.Reserve::threads).sum();
		reservedQueue = reserves.stream().mapToInt(Reserves.Reserve::queue).sum();
	}

	private Reserves.Demand demand(Lane lane) {
		Reserves.Stage stage = (settings.isolation() && !lane.limits.paused()) ? lane.traffic.stage()
				: Reserves.Stage.QUIET;
		return new Reserves.Demand(stage, lane.traffic.rate(), lane.traffic.peakRate(), lane.traffic.normalSeconds(),
				lane.limits.maxConcurrency());
	}

	/** Whether a kind may have one of this many free slots. */
	boolean mayStart(Lane lane, int free) {
		if (lane.running >= lane.limits.maxConcurrency()) {
			return false;
		}
		int holding = lane.holding();
		if (holding == 0 || free - 1 >= reservedThreads || (holding < lane.reservedThreads() && !lane.isUnproven())) {
			return true;
		}
		boolean handful = lane.traffic.stage() == Reserves.Stage.QUIET;
		boolean anyShort = false;
		double keptForOthers = 0;
		for (Lane other : lanes) {
			double due = (other == lane) ? 0 : handful ? other.reserve.load() : other.reservedThreads();
			// A thread that is finishing is not free, and will soon be missing from its
			// kind's reserve.
			anyShort |= other.running < due;
			keptForOthers += Math.max(0, due - other.holding());
		}
		return !anyShort || free - 1 >= keptForOthers;
	}

	/**
	 * Covers a restart during an outage, when there has been no time to learn a reserve.
	 * While a kind whose tasks do end is arriving beside them and being measured, new
	 * kinds that have never ended a task get half of the pool between them.
	 */
	boolean isOnProbation(Lane lane) {
		if (lane.proven || lane.ageSeconds >= PROBATION_SECONDS || lane.holding() == 0 || !settings.isolation()
				|| expiresSoon()) {
			return false;
		}
		int heldByUnproven = 0;
		boolean rival = false;
		for (Lane other : lanes) {
			heldByUnproven += other.proven ? 0 : other.holding();
			rival |= other.proven && other.lanesAtLatest >= lane.seniority && other.traffic.isBeingMeasured();
		}
		return rival && 2 * heldByUnproven >= settings.maxSize();
	}

	private boolean expiresSoon() {
		return !settings.queueTimeout().isZero() && settings.queueTimeout().toSeconds() < 2 * PROBATION_SECONDS;
	}

	/** Returns how many of this many free places in the queue a kind may have. */
	int queueRoom(Lane lane, int free) {
		int keptForOthers = 0;
		for (Lane other : lanes) {
			keptForOthers += (other != lane) ? Math.max(0, other.reserve.queue() - other.queued) : 0;
		}
		return Math.max(free - keptForOthers, Math.min(free, Math.max(1, lane.reserve.queue()) - lane.queued));
	}

	boolean mayQueue(Lane lane, int free) {
		return free > reservedQueue || (free > 0 && queueRoom(lane, free) > 0);
	}

}
