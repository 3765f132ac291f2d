package io.github.governedpool.internal.observe;

import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

import com.google.common.collect.ImmutableMap;
import io.github.governedpool.SettingChange;
import io.github.governedpool.internal.pool.KindSettings;

import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.EndpointWebExtension;

/** The operations of {@code /actuator/governedpools} that need write access. */
@EndpointWebExtension(endpoint = PoolsEndpoint.class)
public class TuningEndpoint {

	private final Controls controls;

	public TuningEndpoint(Controls controls) {
		this.controls = controls;
	}

	@WriteOperation
	public WebEndpointResponse<Map<String, Object>> tune(@Selector String pool, WholeRequest request) {
		return changes(() -> controls.tune(pool, request.without("pool"), request.who()));
	}

	@WriteOperation
	public WebEndpointResponse<Map<String, Object>> tuneKind(@Selector String pool, @Selector String kind,
			WholeRequest request) {
		return changes(() -> controls.tune(pool,
				Map.of("kinds", Map.of(KindSettings.id(kind), request.without("pool", "kind"))), request.who()));
	}

	@WriteOperation
	public WebEndpointResponse<Map<String, Object>> startDrill(@Selector String pool, @Selector String kind,
			@Selector String drill, WholeRequest request) {
		return drill(drill, "started",
				() -> controls.startDrill(pool, kind, request.without("pool", "kind", "drill"), request.who()));
	}

	@DeleteOperation
	public WebEndpointResponse<Map<String, Object>> stopDrill(@Selector String pool, @Selector String kind,
			@Selector String drill, WholeRequest request) {
		return drill(drill, "stopped", () -> controls.stopDrill(pool, kind, request.who()));
	}

	private WebEndpointResponse<Map<String, Object>> drill(String selector, String outcome, Runnable action) {
		if (!selector.equals("drill")) {
			return Replies.error(WebEndpointResponse.STATUS_NOT_FOUND, "The path must end in /drill");
		}
		return refusable(() -> {
			action.run();
			return Map.of("drill", outcome);
		});
	}

	private static WebEndpointResponse<Map<String, Object>> changes(Supplier<List<SettingChange>> action) {
		return refusable(() -> Map.of("changes",
				action.get()
					.stream()
					.map((change) -> ImmutableMap.of("setting", change.setting(), "before", change.before(), "after",
							change.after()))
					.toList()));
	}

	private static WebEndpointResponse<Map<String, Object>> refusable(Supplier<Map<String, Object>> action) {
		try {
			return Replies.ok(action.get());
		}
		catch (IllegalArgumentException ex) {
			return Replies.error(WebEndpointResponse.STATUS_BAD_REQUEST, ex.getMessage());
		}
	}

}
