package io.github.governedpool.sample;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Maps;
import com.google.common.util.concurrent.RateLimiter;
import com.jayway.jsonpath.JsonPath;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/**
 * Overloads the sample in a process with a 128 MB heap. {@code -Dsoak=10} runs it for ten
 * minutes.
 */
@EnabledIfSystemProperty(named = "soak", matches = "\\d+")
class SoakTests {

	private static final Path JDK = Path.of(System.getProperty("java.home"), "bin");

	private static final int ORDERS_PER_SECOND = 500;

	private final HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

	private final AtomicLong answers = new AtomicLong();

	private Process sample;

	private String site;

	@Test
	@Timeout(value = 2, unit = TimeUnit.HOURS)
	void memoryAndThreadsStayFlatAndTheLedgerBalances(@TempDir Path directory) throws Exception {
		start(directory);
		send("PUT", "/risk/latency?millis=2000").join();
		send("PUT", "/demo/slow-gateway?on=true").join();
		List<Double> heap = new ArrayList<>();
		List<Double> threads = new ArrayList<>();
		for (int minute = 1; minute <= Integer.getInteger("soak"); minute++) {
			overloadForAMinute();
			new ProcessBuilder(JDK.resolve("jcmd").toString(), Long.toString(sample.pid()), "GC.run").start().waitFor();
			heap.add(metric("jvm.memory.used?tag=area:heap") / (1 << 20));
			threads.add(metric("jvm.threads.live"));
			System.out.printf("minute %d: heap %.1f MB, %.0f threads, %.0f stored%n", minute, heap.get(minute - 1),
					threads.get(minute - 1), metric("governed.store.tasks"));
		}
		assertFlat(heap);
		assertFlat(threads);
		for (Map<String, Object> pool : JsonPath
			.<List<Map<String, Object>>>read(send("GET", "/actuator/governedpools").join().body(), "$.pools")) {
			System.out.println(Maps.filterValues(pool, (value) -> value instanceof Number || value instanceof String));
			assertThat(Stream.of("completed", "failed", "timedOut", "cancelled", "rejected", "queued", "running")
				.mapToInt((figure) -> (Integer) pool.get(figure))
				.sum()).isEqualTo(pool.get("submitted"));
		}
		assertThat(metric("governed.pool.submitted?tag=pool:orders")).isEqualTo((double) answers.get());
		assertThat(metric("governed.pool.rejections?tag=pool:orders")).isPositive();
	}

	/** The first minute is for warming up. */
	private static void assertFlat(List<Double> minutes) {
		assertThat(minutes.subList(1, minutes.size())).allMatch((value) -> value < minutes.get(1) * 1.25);
	}

	private void start(Path directory) throws IOException {
		Path log = directory.resolve("sample.log");
		sample = new ProcessBuilder(JDK.resolve("java").toString(), "-Xmx128m", "-XX:+ExitOnOutOfMemoryError", "-cp",
				System.getProperty("java.class.path"), SampleApplication.class.getName(), "--server.port=0",
				"--server.tomcat.threads.max=50")
			.directory(directory.toFile())
			.redirectErrorStream(true)
			.redirectOutput(log.toFile())
			.start();
		site = "http://127.0.0.1:" + await().atMost(Duration.ofMinutes(2))
			.until(() -> Pattern.compile("started on port (\\d+)").matcher(Files.readString(log)).results().findFirst(),
					Optional::isPresent)
			.orElseThrow()
			.group(1);
	}

	@AfterEach
	void stop() {
		sample.destroyForcibly().onExit().join();
	}

	private void overloadForAMinute() {
		Semaphore connections = new Semaphore(200);
		RateLimiter pace = RateLimiter.create(ORDERS_PER_SECOND);
		for (Stopwatch clock = Stopwatch.createStarted(); clock.elapsed().toSeconds() < 60;) {
			pace.acquire();
			connections.acquireUninterruptibly();
			send("POST", "/orders").thenRun(answers::incrementAndGet)
				.whenComplete((done, failure) -> connections.release());
		}
		connections.acquireUninterruptibly(200);
	}

	private double metric(String name) {
		return JsonPath.read(send("GET", "/actuator/metrics/" + name).join().body(), "$.measurements[0].value");
	}

	private CompletableFuture<HttpResponse<String>> send(String method, String path) {
		return http.sendAsync(HttpRequest.newBuilder(URI.create(site + path))
			.timeout(Duration.ofMinutes(2))
			.method(method, HttpRequest.BodyPublishers.noBody())
			.build(), HttpResponse.BodyHandlers.ofString());
	}

}
