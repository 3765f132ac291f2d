package io.github.governedpool.autoconfigure;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;

import com.jayway.jsonpath.JsonPath;
import io.github.governedpool.Gate;
import io.github.governedpool.Http;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.task.TaskRejectedException;
import org.springframework.core.task.support.TaskExecutorAdapter;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.servlet.mvc.method.RequestMappingInfoHandlerMapping;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerAdapter;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

class WebTests {

	@Test
	void theActuatorsMappingsDoNotRivalSpringsOwn() {
		try (ConfigurableApplicationContext context = Apps.web(App.class)) {
			assertThat(context.getBean(RequestMappingHandlerMapping.class))
				.isSameAs(context.getBean(RequestMappingInfoHandlerMapping.class))
				.isSameAs(context.getBean("requestMappingHandlerMapping"));
			assertThat(
					context.getAutowireCapableBeanFactory().createBean(ByName.class).webEndpointServletHandlerMapping())
				.isSameAs(context.getBean("webEndpointServletHandlerMapping"));
		}
	}

	@ParameterizedTest
	@ValueSource(ints = { 0, 10 })
	void mvcAsyncLeavesItsRequestsThreadEvenWhereTasksRunOnTheirCallers(int queue) {
		try (ConfigurableApplicationContext context = Apps.web(App.class, "governed.defaults.threads=caller",
				"spring.task.execution.pool.queue-capacity=" + queue)) {
			assertThat(Apps.http(context).get("/callable").body()).startsWith("default-");
			context.getBean(RequestMappingHandlerAdapter.class)
				.setTaskExecutor(new TaskExecutorAdapter(Apps.pool(context, "default")));
			assertThat(Apps.http(context).get("/callable").body()).startsWith("default-");
		}
	}

	@ParameterizedTest
	@ValueSource(ints = { 0, 1, 2 })
	void bareAsyncAndMvcAsyncStayOnABoundedPoolHoweverManyAreDeclared(int pools) {
		try (ConfigurableApplicationContext context = Apps.web(App.class,
				IntStream.range(0, pools)
					.mapToObj((i) -> "governed.pools.p" + i + ".core-size=1")
					.toArray(String[]::new))) {
			assertThat(Apps.http(context).get("/callable").body()).startsWith("default-");
			assertThat(Apps.http(context).get("/async").body()).startsWith("default-");
		}
	}

	@Test
	void eachStreamedResponseIsAKind() {
		try (ConfigurableApplicationContext context = Apps.web(App.class)) {
			assertThat(Apps.http(context).get("/feed").body() + Apps.http(context).get("/file").body()).isEqualTo("ab");
			assertThat(Apps.snapshot(context, "default").kinds())
				.extracting((kind) -> kind.name().replaceFirst(":.*", ""))
				.containsExactly("WebTests.App.feed", "WebTests.App.file");
		}
	}

	@Test
	void aTaskThatStartsAfterTheResponseHoldsNoRequest() {
		try (ConfigurableApplicationContext context = Apps.web(App.class, "governed.pools.default.core-size=1");
				Gate gate = new Gate()) {
			Apps.pool(context, "default").execute(gate);
			assertThat(Apps.http(context).get("/later").statusCode()).isEqualTo(200);
			gate.open();
			assertThat(context.getBean(App.class).requestSeenLater().join()).isEmpty();
		}
	}

	@Test
	void theEndpointHealthAndPrometheusAgreeAboutASaturatedPool() {
		try (ConfigurableApplicationContext context = Apps.web(App.class, "governed.pools.order-notify.core-size=1",
				"governed.pools.order-notify.queue-capacity=2", "management.endpoint.health.show-details=always",
				"spring.jackson.property-naming-strategy=SNAKE_CASE"); Gate gate = new Gate()) {
			ThreadPoolTaskExecutor pool = Apps.pool(context, "order-notify");
			pool.submitCompletable(() -> 1).join();
			IntStream.range(0, 3).forEach((i) -> pool.execute(gate));
			assertThatThrownBy(() -> pool.execute(gate)).isInstanceOf(TaskRejectedException.class);
			Http http = Apps.http(context);

			assertThat(JsonPath.<Map<String, Object>>read(http.get("/actuator/governedpools/order-notify").body(), "$"))
				.containsKey("kinds")
				.containsAllEntriesOf(Map.of("name", "order-notify", "coreSize", 1, "maxSize", 1, "queueCapacity", 2,
						"threads", 1, "largestThreads", 1))
				.containsAllEntriesOf(Map.of("submitted", 5, "completed", 1, "failed", 0, "timedOut", 0, "cancelled", 0,
						"rejected", 1, "queued", 2, "running", 1));
			assertThat(JsonPath.<List<String>>read(http.get("/actuator/governedpools").body(), "$.pools[*].name"))
				.containsExactly("default", "order-notify", "requests");
			assertThat(http.get("/actuator/governedpools/unknown").statusCode()).isEqualTo(404);
			assertThat(http.post("/actuator/governedpools/order-notify", "{\"coreSize\":5}").statusCode())
				.isEqualTo(405);

			String health = http.get("/actuator/health").body();
			assertThat(JsonPath.<String>read(health, "$.components.governedPools.status")).isEqualTo("UP");
			assertThat(JsonPath.<Boolean>read(health, "$.components.governedPools.details.order-notify.saturated"))
				.isTrue();

			await().untilAsserted(() -> assertThat(http.get("/actuator/prometheus").body()).contains(
					"governed_pool_tasks_total{kind=\"Gate\",outcome=\"rejected\",pool=\"order-notify\"} 1",
					"governed_pool_submitted_total{kind=\"Gate\",pool=\"order-notify\"} 4",
					"governed_pool_rejections_total{action=\"abort\",pool=\"order-notify\",reason=\"full\"} 1",
					"governed_pool_queued{kind=\"Gate\",pool=\"order-notify\"} 2",
					"governed_pool_task_wait_seconds_count{kind=\"Gate\",pool=\"order-notify\"} 1",
					"governed_pool_task_wait_histogram_total{le=\"+Inf\",pool=\"order-notify\"} 2",
					"executor_queued_tasks{name=\"order-notify\"} 2",
					"executor_active_threads{name=\"order-notify\"} 1"));
		}
	}

	@EnableAutoConfiguration
	@RestController
	static class App {

		private final CompletableFuture<Optional<RequestAttributes>> requestSeenLater = new CompletableFuture<>();

		@Autowired
		private Executor executor;

		@GetMapping("/callable")
		Callable<String> callable() {
			return () -> Thread.currentThread().getName();
		}

		@GetMapping("/feed")
		StreamingResponseBody feed() {
			return (body) -> body.write('a');
		}

		@GetMapping("/file")
		StreamingResponseBody file() {
			return (body) -> body.write('b');
		}

		@Async
		@GetMapping("/async")
		CompletableFuture<String> async() {
			return CompletableFuture.completedFuture(Thread.currentThread().getName());
		}

		@GetMapping("/later")
		void later() {
			executor.execute(
					() -> requestSeenLater.complete(Optional.ofNullable(RequestContextHolder.getRequestAttributes())));
		}

		CompletableFuture<Optional<RequestAttributes>> requestSeenLater() {
			return requestSeenLater;
		}

	}

	record ByName(RequestMappingInfoHandlerMapping webEndpointServletHandlerMapping) {
	}

}
