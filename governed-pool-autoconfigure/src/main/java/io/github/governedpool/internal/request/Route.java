package io.github.governedpool.internal.request;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

import com.google.common.base.Ticker;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.governedpool.PoolSnapshot;
import io.github.governedpool.internal.config.Limits;
import io.github.governedpool.internal.isolation.KindLoad;
import io.github.governedpool.internal.isolation.Limiter;
import io.github.governedpool.internal.jdk.RetryingLock;
import io.github.governedpool.internal.stats.Inspection;
import io.github.governedpool.internal.stats.KindLedger;
import io.github.governedpool.internal.stats.KindStats;
import io.github.governedpool.internal.stats.Outcome;

/**
 * One handler method: its requests, its figures and its health. Each route has a lock and
 * a {@link Limiter} of its own, so that routes do not contend. While the server has room,
 * a request is only noted in {@link Unbooked}. Everything else calls {@link #book} first.
 * <p>
 * Whenever the lock is free, {@link Occupancy} counts each member of {@code running} as
 * running, and also as troubled unless the route is healthy.
 */
final class Route {

	private final ReentrantLock lock = new RetryingLock();

	/**
	 * Where requests wait, oldest first. Only the first is woken, and it wakes the next
	 * as it leaves, so none loses its turn.
	 */
	@GuardedBy("lock")
	private final Deque<Condition> line = new ArrayDeque<>();

	private final Occupancy server;

	private final Ticker ticker;

	/** Written under the lock. */
	private final KindLedger ledger;

	@GuardedBy("lock")
	private final Limiter limiter;

	@GuardedBy("lock")
	private final KindLoad load;

	@GuardedBy("lock")
	private final RouteHealth health = new RouteHealth();

	@GuardedBy("lock")
	private final RunningRequests running = new RunningRequests();

	@GuardedBy("lock")
	private final Unbooked unbooked = new Unbooked();

	/** Only the watchdog uses this and the next. */
	private long submittedAtTick;

	private double idleSeconds = Double.POSITIVE_INFINITY;

	private volatile int streams;

	Route(String name, Limits limits, Occupancy server, Ticker ticker) {
		this.server = server;
		this.ticker = ticker;
		this.ledger = new KindLedger(name);
		this.limiter = new Limiter(limits);
		this.load = new KindLoad(ledger);
	}

	/** Returns its figures, which are current now and later lag by up to a tick. */
	KindStats stats() {
		lock.lock();
		try {
			book();
			return ledger;
		}
		finally {
			lock.unlock();
		}
	}

	/**
	 * Returns how long ago it was last called, or infinity if it has been in trouble
	 * since.
	 */
	double idleSeconds() {
		return idleSeconds;
	}

	/**
	 * Returns how many of its requests were streams at the last tick, if that matters.
	 */
	int streams() {
		return streams;
	}

	/**
	 * Admits a request if the server has room. One that is admitted, here or by
	 * {@link #enter}, must be given to {@link #exit}.
	 */
	boolean tryEnter(Request request) {
		long now = ticker.read();
		lock.lock();
		try {
			if (!isOrdinary()) {
				return false;
			}
			unbooked.started();
			start(request, now);
			return true;
		}
		finally {
			lock.unlock();
		}
	}

	/** Admits a request, perhaps after a wait, or refuses it. */
	boolean enter(Request request, boolean exempt) {
		lock.lock();
		try {
			book();
			limiter.arrived(load);
			ledger.countSubmitted();
			long arrivedAt = ticker.read();
			Occupancy.Decision decision = exempt ? Occupancy.Decision.ADMIT : decide();
			boolean waits = decision == Occupancy.Decision.WAIT;
			if ((waits ? await() : decision) == Occupancy.Decision.REFUSE) {
				ledger.countEnded(Outcome.REJECTED);
				health.refused();
				return false;
			}
			long now = waits ? ticker.read() : arrivedAt;
			limiter.acquire(load);
			ledger.recordWait(now - arrivedAt);
			start(request, now);
			return true;
		}
		finally {
			lock.unlock();
		}
	}

	@GuardedBy("lock")
	private void start(Request request, long now) {
		request.start(now);
		running.add(request);
		count(1);
	}

	/** Whether no rule can hold a request back, and none is waiting. */
	@GuardedBy("lock")
	private boolean isOrdinary() {
		return !server.isCrowded() && server.waiting() == 0 && ledger.queued() == 0;
	}

	@GuardedBy("lock")
	private void book() {
		for (int i = unbooked.takeStarted(); i > 0; i--) {
			limiter.arrived(load);
			ledger.countSubmitted();
			limiter.acquire(load);
			ledger.recordWait(0);
		}
		for (long nanos : unbooked.takeCompleted()) {
			countEnd(Outcome.COMPLETED, nanos, false);
		}
	}

	@GuardedBy("lock")
	private Occupancy.Decision decide() {
		Occupancy.Decision decision = server.hasNoRoomFor(health) ? Occupancy.Decision.REFUSE
				: server.decide(health, running.size());
		if (decision == Occupancy.Decision.ADMIT && ledger.queued() > 0
				&& health.state() == RouteHealth.State.HEALTHY) {
			// The place is for those that came first.
			wakeFirst();
			return Occupancy.Decision.WAIT;
		}
		return decision;
	}

	/** An interrupted request is admitted, so that its handler sees the interrupt. */
	@GuardedBy("lock")
	private Occupancy.Decision await() {
		Condition turn = lock.newCondition();
		line.add(turn);
		limiter.addQueued(load, 1);
		try {
			Occupancy.Decision decision = Occupancy.Decision.WAIT;
			while (decision == Occupancy.Decision.WAIT) {
				server.addWaiting(1);
				try {
					turn.await();
				}
				finally {
					server.addWaiting(-1);
				}
				decision = server.decide(health, running.size());
			}
			return decision;
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
			return Occupancy.Decision.ADMIT;
		}
		finally {
			limiter.addQueued(load, -1);
			line.remove(turn);
			wakeFirst();
		}
	}

	@GuardedBy("lock")
	private void wakeFirst() {
		if (!line.isEmpty()) {
			line.getFirst().signal();
		}
	}

	void exit(Request request, Outcome outcome) {
		long nanos = request.runNanos(ticker.read());
		lock.lock();
		try {
			running.remove(request);
			if (outcome != Outcome.COMPLETED || !isOrdinary()) {
				book();
				countEnd(outcome, nanos, server.isCrowded());
				wakeFirst();
			}
			else if (unbooked.completed(nanos)) {
				book();
			}
			count(-1);
		}
		finally {
			lock.unlock();
		}
	}

	@GuardedBy("lock")
	private void countEnd(Outcome outcome, long nanos, boolean crowded) {
		limiter.release(load, outcome, nanos);
		health.ended(nanos / 1e9, crowded);
	}

	@GuardedBy("lock")
	private void count(int change) {
		server.addRunning(change);
		if (health.state() != RouteHealth.State.HEALTHY) {
			server.addTroubled(change);
		}
	}

	/**
	 * Lets time pass, and judges the route.
	 * @return how many threads it holds that will not soon be free
	 */
	int tick(long nanos, ServerBacklog.Trend queue, Neighbours others) {
		lock.lock();
		try {
			book();
			long now = ticker.read();
			List<Request> requests = running.toList();
			requests.forEach((request) -> request.age(nanos, now));
			limiter.tick(nanos / 1e9);
			health.tick(nanos / 1e9, normalSeconds(), !others.routes(), requests.isEmpty());
			boolean wasHealthy = health.state() == RouteHealth.State.HEALTHY;
			RequestAges ages = (requests.isEmpty() || !server.isHalfFull()) ? RequestAges.NONE
					: RequestAges.of(requests, health.patience());
			health.judge(ages, server.capacity(), load.isStalled(), queue, others);
			boolean healthy = health.state() == RouteHealth.State.HEALTHY;
			if (healthy != wasHealthy) {
				server.addTroubled(healthy ? -running.size() : running.size());
			}
			wakeFirst();
			idleSeconds = !healthy ? Double.POSITIVE_INFINITY
					: (ledger.submitted() != submittedAtTick) ? 0 : idleSeconds + nanos / 1e9;
			submittedAtTick = ledger.submitted();
			streams = server.isHalfFull() ? (int) requests.stream().filter(Request::isStream).count() : 0;
			return streams + (health.isStuck() ? ages.running() - ages.active() : 0);
		}
		finally {
			lock.unlock();
		}
	}

	/** Until the limiter knows a normal, the few runs so far are better than nothing. */
	@GuardedBy("lock")
	private double normalSeconds() {
		double normal = load.health().normalSeconds();
		return Double.isNaN(normal) ? ledger.runs().totalNanos() / 1e9 / ledger.runs().count() : normal;
	}

	Status status() {
		lock.lock();
		try {
			book();
			// The cap hides a pause that the watchdog has not yet seen.
			long now = ticker.read();
			List<Inspection.Running> late = running.toList()
				.stream()
				.filter((request) -> !request.isSending())
				.map((request) -> new Inspection.Running(ledger.name(), request.thread(),
						Math.min(request.runNanos(now) / 1e9, request.ageSeconds() + 2 * Limiter.TICK_NANOS / 1e9)))
				.toList();
			return new Status(load.snapshot(0), load.health(), late,
					health.isInTrouble() && late.stream().anyMatch((request) -> request.seconds() >= 1));
		}
		finally {
			lock.unlock();
		}
	}

	/**
	 * A route at one instant.
	 *
	 * @param running its requests that have not begun to send their responses
	 * @param troubled whether it has been in trouble for more than a moment
	 */
	record Status(PoolSnapshot.KindSnapshot snapshot, Inspection.Health health, List<Inspection.Running> running,
			boolean troubled) {
	}

}
