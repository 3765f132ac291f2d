package io.github.governedpool.internal.observe;

import io.github.governedpool.GovernedPools;

import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthIndicator;

/**
 * The pools' health details on Boot 3. Always UP, because restarting a saturated service
 * does not cure it.
 */
public final class Boot3Health implements HealthIndicator {

	private final GovernedPools pools;

	public Boot3Health(GovernedPools pools) {
		this.pools = pools;
	}

	@Override
	public Health health() {
		return Health.up().withDetails(PoolViews.healthDetails(pools)).build();
	}

}
