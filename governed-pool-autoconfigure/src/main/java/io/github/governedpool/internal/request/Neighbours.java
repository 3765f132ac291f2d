package io.github.governedpool.internal.request;

/**
 * Who else needs the threads that a route uses.
 *
 * @param routes whether any other route has been used
 * @param healthChecks whether any of the actuator's endpoints has been called
 * @param idleSeconds how long ago a request last came for another healthy route
 */
record Neighbours(boolean routes, boolean healthChecks, double idleSeconds) {

	/** Whether a long queue keeps anyone waiting but the route's own callers. */
	boolean exist() {
		return routes || healthChecks;
	}

}
