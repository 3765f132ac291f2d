package io.github.governedpool;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;

import com.jayway.jsonpath.JsonPath;
import com.sun.net.httpserver.HttpServer;

import static java.util.Objects.requireNonNullElse;

/** A webhook on loopback that records what it is sent. */
public final class MockWebhook implements AutoCloseable {

	public final List<Post> posts = new CopyOnWriteArrayList<>();

	/** Answers to give before the usual one. */
	public final Queue<Reply> replies = new ConcurrentLinkedQueue<>();

	public volatile Runnable beforeAnswering = Thread::yield;

	private final HttpServer server;

	public MockWebhook(String usualBody) throws IOException {
		server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
		server.createContext("/", (exchange) -> {
			posts.add(new Post(exchange.getRequestURI(), exchange.getRequestHeaders(),
					new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8)));
			beforeAnswering.run();
			Reply reply = requireNonNullElse(replies.poll(), new Reply(200, usualBody));
			exchange.getResponseHeaders().add("Retry-After", "1");
			exchange.sendResponseHeaders(reply.status(), 0);
			exchange.getResponseBody().write(reply.body().getBytes(StandardCharsets.UTF_8));
			exchange.close();
		});
		server.start();
	}

	public String url() {
		return "http://127.0.0.1:" + server.getAddress().getPort() + "/secret-path?token=secret-query";
	}

	public List<String> field(String path) {
		return posts.stream().map((post) -> JsonPath.<String>read(post.body(), path)).toList();
	}

	@Override
	public void close() {
		server.stop(0);
	}

	public record Post(URI uri, Map<String, List<String>> headers, String body) {
	}

	public record Reply(int status, String body) {
	}

}
