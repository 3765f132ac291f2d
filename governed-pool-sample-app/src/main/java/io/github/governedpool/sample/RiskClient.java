package io.github.governedpool.sample;

import org.springframework.stereotype.Component;
import org.springframework.web.client.RestClient;

/**
 * Calls the risk service over HTTP. Like many real clients it has no timeout, unless the
 * profile gives it one.
 */
@Component
class RiskClient {

	private final RestClient http;

	RiskClient(RestClient.Builder builder, RiskServer server) {
		this.http = builder.baseUrl(server.url()).build();
	}

	Order.Status check(long cents) {
		String verdict = http.get().uri("/check?{cents}", cents).retrieve().body(String.class);
		return "safe".equals(verdict) ? Order.Status.APPROVED : Order.Status.HELD_FOR_REVIEW;
	}

}
