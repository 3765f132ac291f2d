package io.github.governedpool.internal.http;

import java.net.URI;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;

import reactor.core.publisher.Mono;

import org.springframework.http.HttpMethod;
import org.springframework.http.client.reactive.ClientHttpConnector;
import org.springframework.http.client.reactive.ClientHttpRequest;
import org.springframework.http.client.reactive.ClientHttpResponse;

/** Limits the wait for a response's headers, on a connector that cannot be changed. */
record TimedConnector(ClientHttpConnector connector, Duration timeout) implements ClientHttpConnector {

	/** Takes and returns objects, so that its caller loads without Reactor. */
	static Object around(Object connector, Duration timeout) {
		return (connector instanceof TimedConnector) ? connector
				: new TimedConnector((ClientHttpConnector) connector, timeout);
	}

	@Override
	public Mono<ClientHttpResponse> connect(HttpMethod method, URI uri,
			Function<? super ClientHttpRequest, Mono<Void>> request) {
		return Mono.defer(() -> {
			// Some clients answer a cancellation with an error, which nobody could
			// receive.
			AtomicBoolean cancelled = new AtomicBoolean();
			return connector.connect(method, uri, request)
				.onErrorComplete((failure) -> cancelled.get())
				.doOnCancel(() -> cancelled.set(true))
				.timeout(timeout);
		});
	}

}
