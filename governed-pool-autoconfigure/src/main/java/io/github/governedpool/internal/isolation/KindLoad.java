package io.github.governedpool.internal.isolation;

import io.github.governedpool.PoolSnapshot;
import io.github.governedpool.internal.config.KindSettings;
import io.github.governedpool.internal.stats.Inspection;
import io.github.governedpool.internal.stats.KindLedger;
import io.github.governedpool.internal.stats.Outcome;

/**
 * What a {@link Limiter} knows about one kind of work. It is guarded by whatever guards
 * that limiter.
 */
public final class KindLoad {

	private static final double ACTIVE_SECONDS = 10;

	final KindLedger ledger;

	final LoadEstimator rates = new LoadEstimator();

	final RunTimeEstimator runTime = new RunTimeEstimator();

	final Backlog backlog = new Backlog();

	final CutOff cutOff = new CutOff();

	KindSettings limits = KindSettings.NONE;

	ReservePlanner.Reserve reserve = ReservePlanner.Reserve.NONE;

	/** Threads that have finished its work and are running the callbacks that follow. */
	int inCallbacks;

	/** Its work that submitters are running, with no permit. */
	private int onCallers;

	/** How many permits it has released. */
	long ended;

	/** The order in which kinds were first used, from 1; or 0 until then. */
	int rank;

	/** How many kinds had been used at its latest arrival. */
	int kindsAtLatestArrival;

	/** How long ago it last found no place in the queue. */
	double sinceOverflowSeconds = Double.POSITIVE_INFINITY;

	/** Whether it had tasks queued and none running at a tick, and has had some since. */
	boolean starved;

	boolean replayable;

	/** Set without the lock. */
	private volatile boolean consumer;

	private long rejectedAtLastTick;

	public KindLoad(KindLedger ledger) {
		this.ledger = ledger;
	}

	public KindSettings limits() {
		return limits;
	}

	/** Notes that its work waits in the store if refused, which turns cut-off on. */
	public void markReplayable() {
		replayable = true;
	}

	/**
	 * Notes that its tasks wait for messages. How long they run says nothing of its
	 * health, and one that is held back leaves a queue unread, so it may always borrow.
	 */
	public void markConsumer() {
		consumer = true;
	}

	/** Whether it is running as much as its own {@code max-concurrency} allows. */
	public boolean isAtItsLimit() {
		return ledger.running() + onCallers >= limits.maxConcurrency();
	}

	public void addOnCallers(int change) {
		onCallers += change;
	}

	/** Whether its work has stopped ending, or takes far longer than is normal for it. */
	public boolean isStalled() {
		return runTime.isStalled();
	}

	/** Whether only probes are let through, because its work all fails or hangs. */
	public boolean isCutOff() {
		return cutOff.isOpen();
	}

	/** Whether it holds no thread and has nothing queued. */
	public boolean isIdle() {
		return holding() + ledger.queued() == 0;
	}

	/** Returns how many threads and places are kept for it and not in use. */
	public double unusedReserve() {
		return Math.max(0, reserve.threads() - ledger.running()) + Math.max(0, reserve.queue() - ledger.queued());
	}

	public Inspection.Health health() {
		return new Inspection.Health(ledger, runTime.normalSeconds(), isStalled(), runTime.isSlowed(),
				runTime.currentSeconds());
	}

	/** Returns its figures, with the number of its tasks that have ignored a timeout. */
	public PoolSnapshot.KindSnapshot snapshot(int stuck) {
		return new PoolSnapshot.KindSnapshot(ledger.name(), ledger.counts(), ledger.waits().mean(),
				ledger.runs().mean(), stuck, reserve.threads(), reserve.queue(), limits.paused(), isCutOff());
	}

	/** Whether it keeps coming, and has lately. */
	boolean isActive() {
		return rates.isRecurring() && rates.quietSeconds() < ACTIVE_SECONDS;
	}

	int holding() {
		return ledger.running() + inCallbacks;
	}

	int unfinished() {
		return ledger.running() + ledger.queued();
	}

	void updateBacklog(double seconds) {
		backlog.tick(seconds, ledger.running(), ledger.queued(), ended, runTime.expectedSeconds());
		starved = ledger.queued() > 0 && rates.isRecurring() && (starved || ledger.running() == 0);
	}

	void updateEstimates(double seconds) {
		long rejected = ledger.ended(Outcome.REJECTED);
		if (!consumer) {
			runTime.tick(seconds, ledger.running(), ledger.queued() > 0 || rejected > rejectedAtLastTick);
		}
		rates.tick(seconds, ended, runSecondsOrZero());
		rejectedAtLastTick = rejected;
		sinceOverflowSeconds += seconds;
	}

	/** Returns whether it has just been cut off. */
	boolean updateCutOff(double seconds, int permits) {
		boolean before = isCutOff();
		int most = Math.min(limits.maxConcurrency(), Math.max(1, permits / 2));
		cutOff.tick(seconds, ledger.running(), most, backlog.silentSeconds(), runTime);
		ledger.setCutOff(isCutOff());
		return isCutOff() && !before;
	}

	void endCutOff() {
		cutOff.close();
		ledger.setCutOff(false);
	}

	ReservePlanner.Demand demand() {
		return new ReservePlanner.Demand(rates.arrivalRate(), rates.peakRate(), rates.endRate(), runSecondsOrZero(),
				runTime.isSlowed(), limits.maxConcurrency());
	}

	private double runSecondsOrZero() {
		double seconds = runTime.expectedSeconds();
		return Double.isNaN(seconds) ? 0 : seconds;
	}

	/** Whether a thread that it takes is gone for long. */
	private boolean hasLongTasks() {
		return runTime.expectedSeconds() >= Limiter.LONG_TASK_SECONDS;
	}

	/**
	 * Whether threads lent to it would come back soon, or at least when its batch is
	 * done.
	 */
	boolean mayBorrow() {
		return consumer
				|| (backlog.isKeepingPace() && !isStalled() && (!hasLongTasks() || backlog.hasStoppedArriving()));
	}

	/** Its tasks may be waiting for each other, which consumers never do. */
	boolean needsWholePool(int permits) {
		return !consumer && backlog.needsWholePool((double) unfinished() / permits, runTime.normalSeconds());
	}

	/** Whether a sudden burst, and not a slowdown, explains the tasks that it has. */
	boolean isInBurst() {
		return !runTime.isSlowed() && (backlog.hasJustBegun() || rates.isSurging());
	}

}
