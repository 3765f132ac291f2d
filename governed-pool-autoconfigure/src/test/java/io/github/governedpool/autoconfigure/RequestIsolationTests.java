package io.github.governedpool.autoconfigure;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

import com.google.common.io.Closer;
import io.github.governedpool.Gate;
import io.github.governedpool.Http;
import io.github.governedpool.PoolAlert;
import io.github.governedpool.TaskCounts;
import io.github.governedpool.internal.runtime.WorkRegistry;
import io.github.governedpool.internal.runtime.WorkSource;
import io.github.governedpool.internal.stats.KindStats;
import jakarta.servlet.http.HttpServletResponse;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.EventListener;
import org.springframework.core.io.DefaultResourceLoader;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/** Request isolation on real servers. {@code RoutesTests} has the finer rules. */
class RequestIsolationTests {

	@ParameterizedTest
	@CsvSource({ "TOMCAT, 0", "TOMCAT, 30", "JETTY, 0", "JETTY, 30" })
	void otherRoutesAndHealthChecksOutliveAStalledRouteWhichIsNamedAndComesBack(Server server, int max) {
		try (ConfigurableApplicationContext context = server.start(max, "governed.requests.exempt=/**/vip")) {
			Http http = Apps.http(context);
			Shop shop = context.getBean(Shop.class);
			IntStream.range(0, 30).forEach((i) -> List.of("/stock", "/orders/a").forEach(http::get));
			List<CompletableFuture<HttpResponse<String>>> stalled;
			try (Gate gate = shop.gate) {
				shop.stalling = true;
				stalled = send(http, "/orders/a", (max == 0) ? 450 : 100);
				IntStream.range(0, 20).forEach((i) -> assertThat(http.get("/stock").body()).isEqualTo("stock"));
				assertThat(http.get("/actuator/health").statusCode()).isEqualTo(200);
				await().untilAsserted(() -> assertThat(shop.alerts).anySatisfy((alert) -> assertThat(alert.message())
					.contains("The web server", "Shop.orders", "in Gate.run")));
				await().until(() -> route(context, "Shop.orders").queued() == 0);
				HttpResponse<String> refused = send(http, "/orders/a", 3).stream()
					.map((call) -> call.thenApply(Optional::of)
						.completeOnTimeout(Optional.empty(), 5, TimeUnit.SECONDS))
					.reduce((one, other) -> one.applyToEither(other, (first) -> first))
					.orElseThrow()
					.join()
					.orElseThrow();
				assertThat(refused.statusCode()).isEqualTo(503);
				assertThat(refused.headers().firstValue("Retry-After")).hasValue("1");
				assertThat(http.get("/orders/vip").statusCode()).isEqualTo(200);
				assertThat(server.maxThreads(context)).isIn((max == 0) ? List.of(400, 1000) : List.of(max));
				await().untilAsserted(() -> assertThat(http.get("/actuator/prometheus").body()).contains(
						"governed_pool_rejections_total{action=\"abort\",pool=\"requests\",reason=\"kind-limit\"}",
						"governed_pool_running{kind=\"Shop.orders\",pool=\"requests\"}"));
			}
			assertThat(statuses(stalled)).containsOnly(200, 503);
			await().untilAsserted(() -> assertThat(shop.alerts)
				.anyMatch((alert) -> alert.message().contains("with 503, most lately for [Shop.orders]")));
			assertThat(shop.alerts).extracting(PoolAlert::message)
				.noneMatch((text) -> text.matches("(?i).*\\b(tasks?|kind|pause|max-size)\\b.*"));
			assertThat(statuses(send(http, "/orders/a", 100))).containsOnly(200);
			await().untilAsserted(() -> assertThat(server.maxThreads(context)).isEqualTo((max == 0) ? 200 : max));
		}
	}

	@ParameterizedTest
	@EnumSource
	void healthyWorkThatFillsTheServerIsNeverRefused(Server server) {
		try (ConfigurableApplicationContext context = server.start(30)) {
			Http http = Apps.http(context);
			Shop shop = context.getBean(Shop.class);
			IntStream.range(0, 30).forEach((i) -> http.get("/stock"));
			assertThat(statuses(send(http, "/report", 150))).containsOnly(200);
			int size = requests(context).snapshot().maxSize();
			List<CompletableFuture<HttpResponse<String>>> open = new ArrayList<>(send(http, "/poll", 100));
			open.addAll(send(http, "/events", 100));
			await().until(() -> shop.finishers.size() == 200);
			try (Gate gate = shop.gate) {
				open.addAll(send(http, "/download", size));
				gate.awaitEntered(size);
			}
			shop.finishers.forEach(Runnable::run);
			assertThat(statuses(open)).containsOnly(200);
			assertThat(requests(context).snapshot().tasks().rejected()).isZero();
		}
	}

	@ParameterizedTest
	@EnumSource
	void norAreUploadsFromSlowClients(Server server) throws IOException {
		try (ConfigurableApplicationContext context = server.start(30); Closer closer = Closer.create()) {
			for (int i = 0; i < 30; i++) {
				Socket quick = closer.register(beginUpload(context));
				quick.getOutputStream().write('b');
				assertThat(statusLineOf(quick)).contains(" 200");
				Apps.http(context).get("/stock");
			}
			List<Socket> uploads = new ArrayList<>();
			for (int i = 0; i < 40; i++) {
				uploads.add(closer.register(beginUpload(context)));
			}
			await().during(Duration.ofSeconds(3)).until(() -> route(context, "Shop.upload").rejected() == 0);
			for (Socket upload : uploads) {
				upload.getOutputStream().write('b');
			}
			assertThat(uploads).allSatisfy((upload) -> assertThat(statusLineOf(upload)).contains(" 200"));
		}
	}

	/** Sends all of a request but the last byte of its body. */
	private static Socket beginUpload(ApplicationContext context) throws IOException {
		Socket socket = new Socket(InetAddress.getLoopbackAddress(),
				context.getEnvironment().getRequiredProperty("local.server.port", Integer.class));
		socket.setSoTimeout(60_000);
		socket.getOutputStream()
			.write("POST /upload HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n\r\na"
				.getBytes(StandardCharsets.US_ASCII));
		return socket;
	}

	private static String statusLineOf(Socket socket) throws IOException {
		return new BufferedReader(new InputStreamReader(socket.getInputStream(), StandardCharsets.US_ASCII)).readLine();
	}

	@ParameterizedTest
	@EnumSource
	void eachRequestIsCountedOnceAndGivesBackItsPlaceHoweverItEnds(Server server) {
		try (ConfigurableApplicationContext context = server.start(30)) {
			Http http = Apps.http(context);
			Map<String, Integer> expected = Map.of("/throws", 500, "/sendsError", 418, "/callable", 200, "/failsLater",
					500, "/timesOut", 503, "/forwards", 200, "/functional/7", 200, "/missing", 404, "/actuator/health",
					200);
			expected.forEach((path, status) -> assertThat(http.get(path).statusCode()).as(path).isEqualTo(status));
			await().untilAsserted(() -> assertThat(requests(context).snapshot().tasks())
				.isEqualTo(new TaskCounts(8, 7, 1, 0, 0, 0, 0, 0)));
			assertThat(requests(context).kinds()).extracting(KindStats::name)
				.contains("Shop.forwards", "GET /functional/{id}")
				.doesNotContain("Shop.stock");
			assertThat(context.getBean(Shop.class).interceptors).isNull();
		}
	}

	@ParameterizedTest
	@EnumSource
	@EnabledForJreRange(min = JRE.JAVA_21)
	void onVirtualThreadsRoutesAreWatchedAndNotLimited(Server server) {
		try (ConfigurableApplicationContext context = server.start(0, "spring.threads.virtual.enabled=true")) {
			Apps.http(context).get("/stock");
			assertThat(requests(context).caveat()).contains("not limited");
			await().until(() -> route(context, "Shop.stock").completed() == 1);
		}
	}

	@Test
	void itCanBeSwitchedOff() {
		try (ConfigurableApplicationContext context = Server.TOMCAT.start(0, "governed.requests.isolation=false")) {
			assertThat(Apps.http(context).get("/stock").statusCode()).isEqualTo(200);
			assertThat(context.getBean(WorkRegistry.class).find("requests")).isEmpty();
		}
	}

	private static WorkSource requests(ApplicationContext context) {
		return context.getBean(WorkRegistry.class).find("requests").orElseThrow();
	}

	private static TaskCounts route(ApplicationContext context, String name) {
		return requests(context).kinds()
			.stream()
			.filter((it) -> it.name().equals(name))
			.findAny()
			.orElseThrow()
			.counts();
	}

	private static List<CompletableFuture<HttpResponse<String>>> send(Http http, String path, int count) {
		return IntStream.range(0, count).mapToObj((i) -> http.send(http.request(path))).toList();
	}

	private static List<Integer> statuses(List<CompletableFuture<HttpResponse<String>>> calls) {
		return calls.stream().map((call) -> call.join().statusCode()).toList();
	}

	enum Server {

		TOMCAT("org.eclipse.jetty", "webServer.tomcat.connector.protocolHandler.executor.maximumPoolSize"),

		JETTY("org.apache.catalina", "webServer.server.threadPool.maxThreads");

		private final String hidden;

		private final String maxThreads;

		Server(String hidden, String maxThreads) {
			this.hidden = hidden;
			this.maxThreads = maxThreads;
		}

		/** A maximum of 0 leaves the server's default. */
		ConfigurableApplicationContext start(int max, String... properties) {
			SpringApplicationBuilder application = new SpringApplicationBuilder(
					new DefaultResourceLoader(new FilteredClassLoader(hidden, "org.springframework.security")),
					Shop.class)
				.properties("spring.config.name=none", "server.tomcat.accept-count=1000");
			if (max > 0) {
				application.properties("server." + name().toLowerCase(Locale.ROOT) + ".threads.max=" + max);
			}
			return Apps.web(application, properties);
		}

		Object maxThreads(ApplicationContext context) {
			return PropertyAccessorFactory.forBeanPropertyAccess(context).getPropertyValue(maxThreads);
		}

	}

	@EnableAutoConfiguration
	@RestController
	static class Shop {

		final Gate gate = new Gate();

		final List<PoolAlert> alerts = new CopyOnWriteArrayList<>();

		final List<Runnable> finishers = new CopyOnWriteArrayList<>();

		@Autowired(required = false)
		List<HandlerInterceptor> interceptors;

		volatile boolean stalling;

		@EventListener
		void on(PoolAlert alert) {
			alerts.add(alert);
		}

		@GetMapping("/stock")
		String stock() {
			return "stock";
		}

		@GetMapping("/orders/{customer}")
		String orders(@PathVariable String customer) {
			if (stalling && !customer.equals("vip")) {
				gate.run();
			}
			return "orders";
		}

		@GetMapping("/report")
		String report() throws InterruptedException {
			Thread.sleep(300);
			return "report";
		}

		@GetMapping("/download")
		void download(HttpServletResponse response) throws IOException {
			response.flushBuffer();
			gate.run();
		}

		@PostMapping("/upload")
		int upload(InputStream body) throws IOException {
			return body.readAllBytes().length;
		}

		@GetMapping("/poll")
		DeferredResult<String> poll() {
			DeferredResult<String> result = new DeferredResult<>(0L);
			finishers.add(() -> result.setResult("news"));
			return result;
		}

		@GetMapping("/events")
		SseEmitter events() throws IOException {
			SseEmitter emitter = new SseEmitter(0L);
			emitter.send("hello");
			finishers.add(emitter::complete);
			return emitter;
		}

		@GetMapping("/throws")
		String fails() {
			throw new IllegalStateException("expected");
		}

		@GetMapping("/sendsError")
		void sendsError(HttpServletResponse response) throws IOException {
			response.sendError(418);
		}

		@GetMapping("/callable")
		Callable<String> callable() {
			return () -> "later";
		}

		@GetMapping("/failsLater")
		CompletableFuture<String> failsLater() {
			return CompletableFuture.failedFuture(new IllegalStateException("expected"));
		}

		@GetMapping("/timesOut")
		DeferredResult<String> timesOut() {
			return new DeferredResult<>(10L);
		}

		@GetMapping("/forwards")
		ModelAndView forwards() {
			return new ModelAndView("forward:/stock");
		}

		@Bean
		static RouterFunction<ServerResponse> functional() {
			return RouterFunctions.route().GET("/functional/{id}", (request) -> ServerResponse.ok().build()).build();
		}

	}

}
