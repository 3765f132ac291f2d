package io.github.governedpool.internal.isolation;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

import com.google.common.collect.Iterables;
import io.github.governedpool.internal.config.Limits;
import io.github.governedpool.internal.isolation.ReservePlanner.Reserve;
import io.github.governedpool.internal.stats.Outcome;

import static java.util.Objects.requireNonNullElse;

/**
 * Shares a number of permits, and the places in a queue, among kinds of work. Its owner
 * asks {@link #mayAcquire}, calls {@link #acquire}, runs the work on any thread, and
 * reports the end with {@link #release}. The rules are:
 * <ol>
 * <li>Each kind that keeps coming has a reserve, from {@link ReservePlanner}, which other
 * kinds leave free. A stall takes every free permit before anything shows that it is one,
 * so reserves are kept all the time.
 * <li>A kind may borrow them on the evidence of its {@link Backlog}: all but the others'
 * need and an eighth of the permits while it keeps its normal pace, and all of them for a
 * small batch.
 * <li>A kind within its reserve goes first, and a kind beyond an equal share goes last.
 * <li>Places in the queue are reserved too, but not against a burst or a kind that keeps
 * its pace, until it has overflowed the queue.
 * </ol>
 * A kind with nothing running may always have a free permit, and one with nothing queued
 * a free place, so no plan can shut a kind out.
 * <p>
 * Not thread-safe: its owner's lock guards it.
 */
public final class Limiter {

	/** How often {@link #tick} should be called, at the least. */
	public static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

	static final double TICK_SECONDS = TICK_NANOS / 1e9;

	/** Whoever waits for a task this long to give its thread back is late. */
	static final double LONG_TASK_SECONDS = 0.5;

	/** One part in this many of the permits is not lent, in case the borrower stalls. */
	private static final int UNLENT_PART = 8;

	/** A kind with fewer tasks than this keeps its turn in the order of arrival. */
	private static final int HANDFUL = 20;

	/** How long a new kind's traffic takes to measure. */
	private static final double NEW_SECONDS = 1;

	/** How long a kind that overflowed the queue must leave the reserved places free. */
	private static final double OVERFLOW_SECONDS = 5;

	private final List<KindLoad> kinds = new ArrayList<>();

	private Limits limits;

	private int kindsUsed;

	private int running;

	private int inCallbacks;

	private int queued;

	/** How many kinds have work running or queued. */
	private int busyKinds;

	/**
	 * The sums of all reserves. While more than that is free, no kind needs looking at.
	 */
	private double reservedThreads;

	private int reservedQueue;

	private boolean anyStarved;

	private double sinceEstimateSeconds;

	/** The sum of all ticks. */
	private long tickedNanos;

	private long plannedAt;

	public Limiter(Limits limits) {
		this.limits = limits;
	}

	public void configure(Limits changed) {
		limits = changed;
		for (KindLoad kind : kinds) {
			kind.limits = changed.kind(kind.ledger.name());
			if (!mayCutOff(kind)) {
				kind.endCutOff();
			}
		}
		plan();
	}

	/**
	 * Starts to follow a kind, unless it already does. Returns whether the kind is new.
	 */
	public boolean register(KindLoad kind) {
		if (kind.rank != 0) {
			return false;
		}
		kind.rank = ++kindsUsed;
		kind.limits = limits.kind(kind.ledger.name());
		kinds.add(kind);
		return true;
	}

	/** Forgets a kind that is idle. */
	public void unregister(KindLoad kind) {
		kinds.remove(kind);
		plan();
	}

	/** Notes that work has arrived, whatever becomes of it. */
	public void arrived(KindLoad kind) {
		arrived(kind, tickedNanos);
	}

	/** The same, for an owner that has read its clock and so can be more exact. */
	public void arrived(KindLoad kind, long nanos) {
		register(kind);
		kind.kindsAtLatestArrival = kindsUsed;
		kind.rates.arrived();
		kind.backlog.arrived(nanos, kind.unfinished() == 0);
	}

	/**
	 * Tells the limiter how much time has passed since the last tick. The more often it
	 * is called, the sooner a batch may borrow.
	 * @return the kinds that have just been cut off
	 */
	public List<KindLoad> tick(double seconds) {
		anyStarved = false;
		for (KindLoad kind : kinds) {
			kind.updateBacklog(seconds);
			anyStarved |= kind.starved && isIsolating();
		}
		tickedNanos += (long) (seconds * 1e9);
		sinceEstimateSeconds += seconds;
		if (sinceEstimateSeconds < TICK_SECONDS * 0.99) {
			return List.of();
		}
		List<KindLoad> cutOff = new ArrayList<>();
		// An empty pool's reserves hold nothing back, so those that it has may be a
		// second old.
		boolean due = running + queued > 0 || tickedNanos - plannedAt >= TimeUnit.SECONDS.toNanos(1);
		for (KindLoad kind : kinds) {
			kind.updateEstimates(sinceEstimateSeconds);
			due |= kind.rates.isRecurring() && kind.reserve.threads() == 0;
			if (mayCutOff(kind) && kind.updateCutOff(sinceEstimateSeconds, limits.maxSize())) {
				cutOff.add(kind);
			}
		}
		sinceEstimateSeconds = 0;
		if (due) {
			plan();
		}
		return cutOff;
	}

	/**
	 * Whether reserves may be holding work back, so that frequent ticks would help. Work
	 * that cannot queue gets no second look, so its limiter must be up to date
	 * beforehand.
	 */
	public boolean wantsFrequentTicks() {
		return limits.isolation() && limits.maxSize() > 1
				&& (queued > 0 || (limits.queueCapacity() == 0 && Iterables.any(kinds, KindLoad::isActive)));
	}

	private boolean mayCutOff(KindLoad kind) {
		Boolean setting = (kind.limits.cutOff() != null) ? kind.limits.cutOff() : limits.cutOff();
		return !kind.limits.paused() && requireNonNullElse(setting, kind.replayable);
	}

	private boolean isIsolating() {
		return limits.isolation() && limits.maxSize() > 1 && kinds.size() > 1;
	}

	private void plan() {
		List<KindLoad> expected = new ArrayList<>();
		List<ReservePlanner.Demand> demands = new ArrayList<>();
		for (KindLoad kind : kinds) {
			kind.reserve = Reserve.NONE;
			if (limits.isolation() && kind.rates.isRecurring() && !kind.limits.paused()) {
				expected.add(kind);
				demands.add(kind.demand());
			}
		}
		List<Reserve> reserves = ReservePlanner.plan(demands, (limits.maxSize() > 1) ? limits.maxSize() : 0,
				limits.queueCapacity());
		plannedAt = tickedNanos;
		reservedThreads = 0;
		reservedQueue = 0;
		for (int i = 0; i < expected.size(); i++) {
			expected.get(i).reserve = reserves.get(i);
			reservedThreads += reserves.get(i).threads();
			reservedQueue += reserves.get(i).queue();
		}
	}

	/** Whether a kind may have a permit now. */
	public boolean mayAcquire(KindLoad kind) {
		if (running >= limits.maxSize() || kind.isAtItsLimit()) {
			return false;
		}
		int holding = kind.holding();
		int leftFree = limits.maxSize() - running - inCallbacks - 1;
		if (holding == 0 || holding < kind.reserve.need() || !isIsolating()
				|| (leftFree >= reservedThreads && kind.ended > 0 && !kind.isStalled())) {
			return true;
		}
		return mayLeave(leftFree, kind, kind.mayBorrow()) || kind.needsWholePool(limits.maxSize());
	}

	/**
	 * Whether a kind may have a permit for work that would otherwise be rejected. A burst
	 * cannot wait to show that it is healthy, so it is trusted.
	 */
	public boolean mayAcquireAsLastResort(KindLoad kind) {
		return mayAcquire(kind) || (running < limits.maxSize() && !kind.isAtItsLimit() && kind.isInBurst()
				&& (kind.unfinished() < limits.maxSize() || mayLeave(limits.maxSize() - running - 1, kind, true)));
	}

	/** Whether this many free permits are enough for the other kinds. */
	private boolean mayLeave(int leftFree, KindLoad kind, boolean borrowing) {
		double kept = 0;
		double needed = 0;
		for (KindLoad other : kinds) {
			if (other != kind) {
				// A thread that runs callbacks is not free, and its kind will soon be
				// short of it.
				kept += Math.max(0, other.reserve.threads() - other.ledger.running());
				needed += Math.max(0, other.reserve.need() - other.ledger.running());
			}
		}
		int unlent = limits.maxSize() / UNLENT_PART;
		if (borrowing) {
			kept = Math.min(kept, Math.max(unlent, Math.floor(needed)));
		}
		else if (kind.isStalled()) {
			// Whatever has no reserve yet needs a permit too.
			kept = Math.max(kept, Math.max(1, unlent) - (running - kind.ledger.running()));
		}
		else if (isOnProbation(kind)) {
			return false;
		}
		return Math.max(0, leftFree) >= kept - 0.25;
	}

	/**
	 * Covers a restart during an outage, when there has been no time to learn a reserve.
	 * While a new kind whose tasks do end is arriving beside them, kinds that have never
	 * ended a task get half of the permits between them.
	 */
	private boolean isOnProbation(KindLoad kind) {
		if (kind.ended > 0 || kind.rates.ageSeconds() >= NEW_SECONDS) {
			return false;
		}
		int heldByUnproven = 0;
		boolean rival = false;
		for (KindLoad other : kinds) {
			heldByUnproven += (other.ended > 0) ? 0 : other.holding();
			rival |= other.ended > 0 && other.kindsAtLatestArrival >= kind.rank
					&& other.rates.ageSeconds() < NEW_SECONDS;
		}
		return rival && 2 * heldByUnproven >= limits.maxSize();
	}

	/** Whether no kind can have an earlier turn than this one. */
	public boolean hasFirstTurn(KindLoad kind) {
		Turn turn = turn(kind);
		return turn == Turn.STARVED || (turn == Turn.FIRST && !anyStarved);
	}

	/** Returns whose turn it is when several kinds wait for a permit. */
	public Turn turn(KindLoad kind) {
		int held = kind.ledger.running();
		if (held == 0 && kind.starved && isIsolating()) {
			return Turn.STARVED;
		}
		if (held == 0 || !isIsolating() || (kind.unfinished() < HANDFUL && !kind.rates.isRecurring())) {
			return Turn.FIRST;
		}
		if (kind.runTime.isSlowed()) {
			return (held < kind.reserve.need()) ? Turn.NEXT : Turn.LAST;
		}
		if (held + 0.5 < kind.reserve.threads()) {
			return Turn.FIRST;
		}
		return (held * busyKinds < limits.maxSize()) ? Turn.NEXT : Turn.LAST;
	}

	/**
	 * Whether a kind is short of its reserve because other kinds have the threads, so
	 * that its owner should start another. It gets no more that way than it would have
	 * had alone, unless the others hold that many too.
	 */
	public boolean isShortOfThreads(KindLoad kind) {
		int heldByOthers = running - kind.ledger.running();
		return kind.holding() < kind.reserve.threads() && heldByOthers > 0
				&& (kind.holding() < limits.eagerSize() || heldByOthers > limits.eagerSize());
	}

	/** Whether a kind is cut off, and may not send a probe now. */
	public boolean refuses(KindLoad kind) {
		return kind.isCutOff() && !(kind.cutOff.isProbeDue() && kind.ledger.queued() == 0 && !kind.isAtItsLimit()
				&& (running >= limits.maxSize() || mayAcquire(kind)));
	}

	public void acquire(KindLoad kind) {
		count(kind, 1);
		kind.ledger.addRunning(1);
		kind.cutOff.taskStarted();
		running++;
	}

	/** Takes back a permit, and counts how its work ended and how long it ran. */
	public void release(KindLoad kind, Outcome outcome, long runNanos) {
		releaseUnused(kind);
		kind.ledger.countEnded(outcome);
		kind.ledger.recordRun(runNanos);
		kind.ended++;
		kind.runTime.ended(outcome == Outcome.COMPLETED, runNanos);
		kind.cutOff.ended(outcome, runNanos);
	}

	/** Takes back a permit whose work never started. */
	public void releaseUnused(KindLoad kind) {
		count(kind, -1);
		kind.ledger.addRunning(-1);
		running--;
	}

	/** Counts threads that have released a permit but are still running callbacks. */
	public void addInCallbacks(KindLoad kind, int change) {
		kind.inCallbacks += change;
		inCallbacks += change;
	}

	/** Whether a kind may have a place in the queue. A refusal is remembered. */
	public boolean mayQueue(KindLoad kind) {
		int free = limits.queueCapacity() - queued;
		if (free > reservedQueue || (free > 0 && queueRoom(kind) > 0)) {
			return true;
		}
		if (free > 0 && kind.sinceOverflowSeconds >= OVERFLOW_SECONDS && (kind.isInBurst() || kind.mayBorrow())) {
			return true;
		}
		kind.sinceOverflowSeconds = 0;
		return false;
	}

	/**
	 * Returns how many more places a kind may have, besides those reserved for others.
	 */
	public int queueRoom(KindLoad kind) {
		int free = limits.queueCapacity() - queued;
		int keptForOthers = 0;
		for (KindLoad other : kinds) {
			keptForOthers += (other != kind) ? Math.max(0, other.reserve.queue() - other.ledger.queued()) : 0;
		}
		return Math.max(free - keptForOthers, Math.min(free, Math.max(1, kind.reserve.queue()) - kind.ledger.queued()));
	}

	public void addQueued(KindLoad kind, int change) {
		count(kind, change);
		kind.ledger.addQueued(change);
		queued += change;
	}

	private void count(KindLoad kind, int change) {
		int before = kind.unfinished();
		if (before == 0 || before + change == 0) {
			busyKinds += Integer.signum(change);
		}
	}

	/** Returns how many permits are held. */
	public int running() {
		return running;
	}

	public int inCallbacks() {
		return inCallbacks;
	}

	public int queued() {
		return queued;
	}

}
