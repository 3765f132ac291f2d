package io.github.governedpool.internal.request;

import io.github.governedpool.internal.isolation.Limiter;

/**
 * Judges one route by the ages of its requests. It keeps no clock: time passes only in
 * {@link #tick}, so a pause of the JVM ages nothing.
 * <p>
 * A route is <em>suspect</em> when most of its requests are blocked and overdue, and none
 * has ended meanwhile. It is <em>stalled</em> when that lasts, when most are very old
 * even though others end, or when it keeps the server's queue long. It is healthy again
 * when none of that holds and a request has ended in good time.
 * <p>
 * At first a stall looks just like a pause, and like a route that works off a crowd
 * slowly. The route gets the benefit of the doubt unless other routes need its threads
 * now, which they do only where the pool cannot grow.
 * <p>
 * A route that has always been slow is never overdue, so it is judged by the queue that
 * it causes.
 * <p>
 * Not thread-safe: its route's lock guards it.
 */
final class RouteHealth {

	/** A request is overdue after this many times its route's normal run time. */
	private static final int OVERDUE_FACTOR = 4;

	/** How long a route may be silent and then suspect, when its pace is known. */
	private static final Patience KNOWN = new Patience(0.25, 2);

	/** The same for a new route, and for one that has no other route to starve. */
	private static final Patience UNKNOWN = new Patience(3, 10);

	/** How long a queue may last and take, when the route is slower than its normal. */
	private static final double SLOW_OVERLOAD_SECONDS = 5;

	/** A route that normally takes this long cannot prove itself in a moment. */
	private static final double SLOW_BY_NATURE_SECONDS = 1;

	/** Routes that were called this shortly before a silence began are in use. */
	private static final double IN_USE_SECONDS = 1;

	private static final double FIRST_PROBE_SECONDS = 1;

	private static final double LAST_PROBE_SECONDS = 30;

	private State state = State.HEALTHY;

	private Patience patience = UNKNOWN;

	private double normalSeconds = Double.NaN;

	private double now;

	private double progressAt;

	private double endedInTimeAt = Double.NEGATIVE_INFINITY;

	private double endedInCrowdAt = Double.NEGATIVE_INFINITY;

	private double endedLateAt = Double.NEGATIVE_INFINITY;

	private double refusedAt = Double.NEGATIVE_INFINITY;

	private double troubledSince;

	/** The shortest run since it was last healthy. */
	private double fastestSeconds = Double.POSITIVE_INFINITY;

	private double nextProbeAt;

	private double probeSeconds = FIRST_PROBE_SECONDS;

	private boolean mostlyOverdue;

	private boolean mostlyActive;

	private boolean unanswered;

	private boolean overloading;

	private boolean threadsNeeded;

	private boolean fallingBehind;

	State state() {
		return state;
	}

	Patience patience() {
		return patience;
	}

	/** Returns how long it has had requests running with none ending. */
	private double silentSeconds() {
		return now - progressAt;
	}

	/**
	 * Whether its requests, if they went on now, would still be answered in good time.
	 */
	boolean mayBePausing() {
		return !threadsNeeded && now - troubledSince < KNOWN.hungSeconds();
	}

	/**
	 * Whether to alert. For a new route, that may be before most requests are overdue.
	 */
	boolean isInTrouble() {
		return state != State.HEALTHY || unanswered;
	}

	/** Whether it holds its threads for too long for other routes to wait for them. */
	boolean isStuck() {
		return state != State.HEALTHY || mostlyOverdue || isSlowByNature()
				|| silentSeconds() > 1.5 * Limiter.TICK_NANOS / 1e9;
	}

	private boolean isSlowByNature() {
		return normalSeconds >= SLOW_BY_NATURE_SECONDS;
	}

	/** Whether it is slow by nature, and more than a passing burst is waiting. */
	boolean isFallingBehind() {
		return fallingBehind;
	}

	/** A slow route's requests end in waves, during which none need be refused. */
	private boolean isRefusing() {
		return now - refusedAt < (isSlowByNature() ? normalSeconds : 1);
	}

	/** Whether it has shown that it can work off a crowd of requests. */
	boolean isKeepingUp(Capacity size) {
		return mostlyActive || (!mostlyOverdue
				&& (now - endedInCrowdAt <= patience.overdueSeconds() || (!size.elastic() && isSlowByNature())));
	}

	/**
	 * Whether a route in trouble may have one more request: always while they end in good
	 * time, and otherwise now and then, to find out whether they would. A route that does
	 * several jobs may stall by its slow requests just after its quick ones were held
	 * back.
	 */
	boolean mayTryAnother() {
		double lately = (state == State.STALLED) ? patience.hungSeconds() - patience.overdueSeconds()
				: patience.overdueSeconds();
		if (!overloading && now - endedInTimeAt <= lately) {
			return true;
		}
		if (state != State.STALLED || now < nextProbeAt) {
			return false;
		}
		nextProbeAt = now + probeSeconds;
		probeSeconds = Math.min(2 * probeSeconds, LAST_PROBE_SECONDS);
		return true;
	}

	void ended(double seconds, boolean crowded) {
		progressAt = now;
		fastestSeconds = Math.min(fastestSeconds, seconds);
		endedInCrowdAt = crowded ? now : endedInCrowdAt;
		if (seconds < patience.overdueSeconds()) {
			endedInTimeAt = now;
			probeSeconds = FIRST_PROBE_SECONDS;
		}
		else {
			endedLateAt = now;
		}
	}

	void refused() {
		refusedAt = now;
	}

	/**
	 * Lets time pass, and sets how long requests may take.
	 * @param normal its healthy run time, or NaN
	 * @param alone whether it is the only route that has been used
	 */
	void tick(double seconds, double normal, boolean alone, boolean idle) {
		now += seconds;
		progressAt = idle ? now : progressAt;
		normalSeconds = normal;
		Patience least = (alone || Double.isNaN(normal)) ? UNKNOWN : KNOWN;
		double overdue = Math.max(least.overdueSeconds(), Double.isNaN(normal) ? 0 : OVERDUE_FACTOR * normal);
		patience = new Patience(overdue, Math.max(least.hungSeconds(), 2 * overdue));
	}

	/**
	 * Decides the state.
	 * @param slow whether its limiter finds it stalled
	 */
	void judge(RequestAges ages, Capacity size, boolean slow, ServerBacklog.Trend queue, Neighbours others) {
		threadsNeeded = !size.elastic() && others.idleSeconds() <= silentSeconds() + IN_USE_SECONDS;
		int least = leastInTrouble(ages, size);
		mostlyOverdue = ages.overdue() >= least;
		unanswered = Double.isNaN(normalSeconds) && ages.overdue() >= size.few();
		mostlyActive = 2 * ages.active() > ages.running();
		fallingBehind = isSlowByNature() && !mostlyActive && ages.running() >= size.few()
				&& (queue.seconds() >= UNKNOWN.overdueSeconds() || isRefusing());
		overloading = (overloading && isRefusing() && ages.running() >= size.few())
				|| (others.exist() && !mostlyActive && ages.running() >= (slow ? size.few() : size.crowded() / 2)
						&& (keepsLong(queue, slow) || keepsGrowing(queue, size)));
		boolean strict = threadsNeeded || state == State.STALLED;
		boolean troubled = (mostlyOverdue && silentSeconds() >= patience.overdueSeconds())
				|| (strict && state != State.HEALTHY && ages.running() >= 2 && !mostlyActive
						&& fastestSeconds >= patience.overdueSeconds());
		boolean hung = ages.hung() >= least && (strict || now - endedLateAt >= patience.hungSeconds());
		if (state == State.HEALTHY) {
			troubledSince = now - patience.overdueSeconds();
			fastestSeconds = Double.POSITIVE_INFINITY;
			probeSeconds = FIRST_PROBE_SECONDS;
		}
		if (overloading || hung || (troubled && now - troubledSince >= patience.hungSeconds())) {
			state = State.STALLED;
		}
		else {
			state = troubled ? State.SUSPECT : State.HEALTHY;
		}
	}

	/** Returns how many late requests are most of those that can be compared. */
	private int leastInTrouble(RequestAges ages, Capacity size) {
		int earlier = ages.earlierStreams();
		return Math.max((ages.running() - earlier + 1) / 2,
				(Double.isNaN(normalSeconds) || 2 * earlier > ages.running()) ? size.few() : 2);
	}

	private boolean keepsLong(ServerBacklog.Trend queue, boolean slow) {
		return queue.overloadSeconds() >= (slow ? SLOW_OVERLOAD_SECONDS
				: Math.max(UNKNOWN.hungSeconds(), patience.overdueSeconds()));
	}

	/**
	 * It is borne for less long where other routes wait in the same queue, or where it
	 * has formed as soon as refusals stopped.
	 */
	private boolean keepsGrowing(ServerBacklog.Trend queue, Capacity size) {
		boolean urgent = threadsNeeded || (!size.elastic() && now - refusedAt < UNKNOWN.hungSeconds());
		double borne = urgent ? SLOW_OVERLOAD_SECONDS : UNKNOWN.hungSeconds();
		double waitSeconds = queue.queued() * normalSeconds / size.threads();
		return isSlowByNature() && queue.growingSeconds() >= borne
				&& waitSeconds >= (urgent ? borne : Math.max(borne, normalSeconds));
	}

	enum State {

		HEALTHY, SUSPECT, STALLED

	}

	/** The ages at which a request counts as overdue, and as hung. */
	record Patience(double overdueSeconds, double hungSeconds) {
	}

}
