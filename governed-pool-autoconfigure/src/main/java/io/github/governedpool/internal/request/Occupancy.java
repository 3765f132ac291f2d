package io.github.governedpool.internal.request;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * How full the server is, and the rule for admission.
 * <p>
 * Until the server is crowded, every request is admitted. After that, a route that is
 * ending its requests is treated as the plain server would treat it. The requests of any
 * other route wait before the handler, as they would in the server's queue, but on
 * threads that can be taken back. They are refused only if the route proves to have
 * stalled, or is slow and would take the last threads.
 * <p>
 * Thread-safe. Routes decide under their own locks, so a threshold may be passed by one
 * request for each route.
 */
final class Occupancy {

	private final AtomicInteger running = new AtomicInteger();

	private final AtomicInteger waiting = new AtomicInteger();

	/** How many of the running requests belong to routes that are not healthy. */
	private final AtomicInteger troubled = new AtomicInteger();

	/**
	 * How many requests showed no progress at the last tick, healthy routes' included.
	 */
	private volatile int stuck;

	/** How many of those were streams. */
	private volatile int streams;

	private volatile Capacity capacity = Capacity.UNLIMITED;

	/**
	 * Decides for a request that is not counted as running or waiting.
	 * @param runningOfRoute how many of its route's requests are in the handler
	 */
	Decision decide(RouteHealth route, int runningOfRoute) {
		Capacity size = capacity;
		int all = running.get();
		// While the pool can grow for streams, they take no other route's room.
		int streaming = streams;
		int inTheWay = (size.elastic() && all + waiting.get() < size.waitingLimit()) ? 0 : streaming;
		if (Math.max(runningOfRoute, all - streaming + inTheWay) < size.crowded() || runningOfRoute == 0) {
			return Decision.ADMIT;
		}
		int held = troubled.get();
		boolean healthy = route.state() == RouteHealth.State.HEALTHY;
		if (healthy || held < size.crowded() / 2) {
			boolean hasRoom = Math.max(runningOfRoute, all - Math.max(held, stuck)) < size.threads();
			if (runningOfRoute < size.few() || (hasRoom && route.isKeepingUp(size))) {
				return Decision.ADMIT;
			}
			// Other requests will soon make room, but streams will not.
			if (healthy || held + inTheWay < size.crowded() / 2) {
				return Decision.WAIT;
			}
		}
		if (held < size.stalledLimit() && route.mayTryAnother()) {
			return Decision.ADMIT;
		}
		boolean mayWait = route.state() == RouteHealth.State.SUSPECT
				&& (route.mayBePausing() || all + waiting.get() < size.waitingLimit());
		return mayWait ? Decision.WAIT : Decision.REFUSE;
	}

	/** Whether a new request must leave the last threads to others. */
	boolean hasNoRoomFor(RouteHealth route) {
		Capacity size = capacity;
		return route.isFallingBehind() && size.elastic() && running.get() + waiting.get() >= size.waitingLimit();
	}

	boolean isCrowded() {
		return running.get() >= capacity.crowded();
	}

	/** Whether the server is full enough for a stall to matter soon. */
	boolean isHalfFull() {
		return running.get() >= capacity.halfFull();
	}

	void addRunning(int change) {
		running.addAndGet(change);
	}

	void addWaiting(int change) {
		waiting.addAndGet(change);
	}

	void addTroubled(int change) {
		troubled.addAndGet(change);
	}

	void setStuck(int stuck, int streams) {
		this.stuck = stuck;
		this.streams = streams;
	}

	int waiting() {
		return waiting.get();
	}

	int running() {
		return running.get();
	}

	Capacity capacity() {
		return capacity;
	}

	void setCapacity(Capacity capacity) {
		this.capacity = capacity;
	}

	enum Decision {

		ADMIT, WAIT, REFUSE

	}

}
