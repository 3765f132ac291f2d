package io.github.governedpool.internal.observe;

import java.util.Map;

import com.google.common.collect.ImmutableMap;
import io.github.governedpool.Bulkhead;
import io.github.governedpool.GovernedPools;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;

/** {@code /actuator/governedpools}. */
@Endpoint(id = "governedpools", defaultAccess = Access.READ_ONLY)
public class PoolsEndpoint {

	private final GovernedPools pools;

	public PoolsEndpoint(GovernedPools pools) {
		this.pools = pools;
	}

	@ReadOperation
	public Map<String, Object> pools() {
		return OperationResponseBody
			.of(ImmutableMap.of("pools", pools.snapshots().stream().map(PoolViews::full).toList(), "bulkheads",
					pools.bulkheads().stream().map(Bulkhead::snapshot).map(PoolViews::bulkhead).toList()));
	}

	@ReadOperation
	public @Nullable Map<String, Object> pool(@Selector String pool) {
		return pools.snapshot(pool).map(PoolViews::full).map(OperationResponseBody::of).orElse(null);
	}

}
