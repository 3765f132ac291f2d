package io.github.governedpool.sample;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;
import org.springframework.web.util.UriComponentsBuilder;

/**
 * Plays the outside risk service, on a loopback port of its own. It answers after a delay
 * that can be changed, and holds no thread meanwhile.
 */
@Component
class RiskServer implements AutoCloseable {

	private static final Logger logger = LoggerFactory.getLogger(RiskServer.class);

	private static final long RISKY_CENTS = 100_000;

	private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();

	private final HttpServer server;

	private volatile Duration latency;

	RiskServer(@Value("${sample.risk-latency}") Duration latency) throws IOException {
		this.latency = latency;
		server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1024);
		server.createContext("/check", this::answerLater);
		server.start();
	}

	String url() {
		return UriComponentsBuilder.newInstance()
			.scheme("http")
			.host("localhost")
			.port(server.getAddress().getPort())
			.toUriString();
	}

	Duration latency() {
		return latency;
	}

	void latency(Duration changed) {
		latency = changed;
	}

	@SuppressWarnings("FutureReturnValueIgnored")
	private void answerLater(HttpExchange exchange) {
		long cents = Long.parseLong(exchange.getRequestURI().getQuery());
		timer.schedule(() -> answer(exchange, (cents < RISKY_CENTS) ? "safe" : "risky"), latency.toMillis(),
				TimeUnit.MILLISECONDS);
	}

	private static void answer(HttpExchange exchange, String verdict) {
		try (exchange) {
			byte[] body = verdict.getBytes(StandardCharsets.UTF_8);
			exchange.sendResponseHeaders(200, body.length);
			exchange.getResponseBody().write(body);
		}
		catch (IOException ex) {
			logger.debug("The caller gave up waiting", ex);
		}
	}

	@Override
	public void close() {
		server.stop(0);
		timer.shutdownNow();
	}

}
