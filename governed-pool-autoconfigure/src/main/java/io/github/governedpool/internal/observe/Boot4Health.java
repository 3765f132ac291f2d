package io.github.governedpool.internal.observe;

import io.github.governedpool.GovernedPools;

import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/** {@link Boot3Health} for Boot 4, where the health API has another package. */
public final class Boot4Health implements HealthIndicator {

	private final GovernedPools pools;

	public Boot4Health(GovernedPools pools) {
		this.pools = pools;
	}

	@Override
	public Health health() {
		return Health.up().withDetails(PoolViews.healthDetails(pools)).build();
	}

}
