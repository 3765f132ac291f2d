package io.github.governedpool.internal.http;

import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;

import io.netty.channel.ChannelOption;
import reactor.netty.http.client.HttpClient;
import reactor.netty.http.client.HttpClientConfig;

import org.springframework.beans.DirectFieldAccessor;

import static java.util.Objects.requireNonNull;

/** Reads Reactor Netty's timeouts. Loaded only where that client is in use. */
final class ReactorTimeouts {

	private static final Duration DEFAULT_CONNECT = Duration.ofSeconds(30);

	private ReactorTimeouts() {
	}

	/**
	 * Returns a transport's response timeout, or zero for none.
	 * @param ignoreHandlers whether to answer zero even if a handler that the application
	 * adds to each connection may be a timeout
	 */
	static Optional<Duration> of(Object transport, boolean ignoreHandlers) {
		DirectFieldAccessor fields = new DirectFieldAccessor(transport);
		if (fields.isReadableProperty("readTimeout")
				&& fields.getPropertyValue("readTimeout") instanceof Duration set) {
			return Optional.of(set);
		}
		HttpClientConfig config = configOf(fields);
		return Optional.ofNullable(config.responseTimeout())
			.or(() -> Optional.of(Duration.ZERO).filter((none) -> ignoreHandlers || config.doOnConnected() == null));
	}

	static Duration connectTimeoutOf(Object transport) {
		Object millis = configOf(new DirectFieldAccessor(transport)).options()
			.get(ChannelOption.CONNECT_TIMEOUT_MILLIS);
		return (millis instanceof Integer set) ? Duration.ofMillis(set) : DEFAULT_CONNECT;
	}

	@SuppressWarnings("unchecked")
	private static HttpClientConfig configOf(DirectFieldAccessor fields) {
		HttpClient client = (HttpClient) fields.getPropertyValue("httpClient");
		if (client == null) {
			// It makes its client only when the context starts.
			client = ((Function<HttpClient, HttpClient>) requireNonNull(fields.getPropertyValue("mapper")))
				.apply(HttpClient.newConnection());
		}
		return client.configuration();
	}

}
