package io.github.governedpool.autoconfigure;

import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import com.google.common.collect.Maps;
import com.jayway.jsonpath.JsonPath;
import io.github.governedpool.Bulkhead;
import io.github.governedpool.GovernedPools;
import io.github.governedpool.GovernedTask;
import io.github.governedpool.Http;
import io.github.governedpool.PoolSnapshot;
import io.github.governedpool.internal.config.KindSettings;
import io.github.governedpool.internal.config.PoolSettings;
import io.github.governedpool.internal.runtime.PoolRegistry;
import io.github.governedpool.internal.tuning.Controls;
import io.github.governedpool.internal.tuning.Tuner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import org.springframework.boot.WebApplicationType;
import org.springframework.boot.task.ThreadPoolTaskExecutorBuilder;
import org.springframework.boot.task.ThreadPoolTaskExecutorCustomizer;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.cloud.context.refresh.ContextRefresher;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.MutablePropertySources;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

@ExtendWith(OutputCaptureExtension.class)
class TuningTests {

	private static final String POOL = "/actuator/governedpools/work";

	private static final String WRITABLE = "management.endpoint.governedpools.access=unrestricted";

	@Test
	void aChangeIsAppliedWholeListedAndLoggedOrRefusedWhole(CapturedOutput log) {
		try (ConfigurableApplicationContext context = Apps.web(Apps.Everything.class, WRITABLE,
				"governed.pools.work.core-size=2", "governed.bulkheads.bank.max-concurrency=3")) {
			Http http = Apps.http(context);
			assertThat(http.post(POOL, "{\"coreSize\":20,\"maxSize\":20,\"queueCapacity\":1000}").body()).isEqualTo(
					"{\"changes\":[{\"setting\":\"core-size\",\"before\":\"2\",\"after\":\"20\"},{\"setting\":\"max-size\",\"before\":\"2\",\"after\":\"20\"}]}");
			assertThat(log).contains(
					"Pool 'work' was changed by an anonymous caller of the endpoint: core-size 2 -> 20, max-size 2 -> 20");
			String settings = JsonPath.read(http.get(POOL).body(), "$.settings").toString();
			Map.of("{\"coreSize\":5,\"maxSise\":5}", "Did you mean max-size?", "{\"queueCapacity\":5,\"maxSize\":4}",
					"core-size must be from 0 to max-size (4)", "{\"keepAlive\":60}", "has no unit", "{}",
					"names no setting", "{\"threads\":\"fresh\"}", "needs a restart", "{\"coreSize\":null}",
					"has no value")
				.forEach((change, reason) -> {
					HttpResponse<String> reply = http.post(POOL, change);
					assertThat(reply.statusCode()).as(change).isEqualTo(400);
					assertThat(reply.body()).contains(reason);
				});
			assertThat(JsonPath.<Object>read(http.get(POOL).body(), "$.settings")).hasToString(settings);

			assertThat(http.post(POOL,
					"{\"maxSize\":2,\"coreSize\":2,\"rejection\":\"CALLER_RUNS\",\"run-timeout\":\"3s\",\"kinds.risk-check.maxConcurrency\":1,\"alerts.busyFor\":\"5s\"}")
				.statusCode()).isEqualTo(200);
			assertThat(http.post(POOL + "/risk-check", "{\"paused\":true}").statusCode()).isEqualTo(200);
			assertThat(context.getBean(PoolRegistry.class).findPool("work").orElseThrow().settings())
				.extracting(PoolSettings::maxSize, PoolSettings::rejection, PoolSettings::runTimeout,
						(pool) -> pool.kind("risk-check"), (pool) -> pool.alerts().busyFor())
				.containsExactly(2, PoolSettings.Policy.CALLER_RUNS, Duration.ofSeconds(3),
						new KindSettings(1, null, true), Duration.ofSeconds(5));
			assertThat(http.post(POOL + "/risk-check", "{\"maxConcurrency\":\"none\"}").body())
				.contains("\"before\":\"1\",\"after\":\"none\"");
			assertThat(http.post("/actuator/governedpools/bank", "{\"maxConcurrency\":\"none\"}").statusCode())
				.isEqualTo(400);
			assertThat(http.post("/actuator/governedpools/bank", "{\"maxWait\":\"1s\"}").statusCode()).isEqualTo(200);
			assertThat(context.getBean(Bulkhead.class).snapshot())
				.extracting(Bulkhead.Snapshot::maxConcurrency, Bulkhead.Snapshot::maxWait)
				.containsExactly(3, Duration.ofSeconds(1));
			Apps.pool(context, "work").execute(GovernedTask.of("billing", Thread::yield));
			Apps.pool(context, "work").execute(GovernedTask.of("Send-Mail", Thread::yield));
			assertThat(http.post(POOL + "/sendmail", "{\"paused\":true}").body()).contains("kinds.Send-Mail.paused");
			assertThat(http.post(POOL + "/biling", "{\"paused\":true}").body()).contains("no such kind", "billing");
			assertThat(http.post(POOL + "/bill", "{\"paused\":true}").statusCode()).isEqualTo(400);
			assertThat(http.post(POOL, "{\"pool\":\"default\",\"queueCapacity\":7}").statusCode()).isEqualTo(400);
			assertThat(http.post(POOL + "/risk-check/drill", "{\"fail\":true}").body())
				.contains("governed.drills.enabled");
		}
	}

	@Test
	void aMalformedKeyIsRefusedByName() {
		try (ConfigurableApplicationContext context = Apps.web(Apps.Everything.class, WRITABLE,
				"governed.pools.work.core-size=2", "governed.bulkheads.bank.max-concurrency=3")) {
			Http http = Apps.http(context);
			Apps.pool(context, "work").execute(GovernedTask.of("billing", Thread::yield));
			for (String pool : List.of("work", "bank")) {
				for (String key : List.of("kinds..paused", "kinds.-.paused", "kinds.!?.paused", "kinds...paused",
						"kinds._.max-concurrency", "kinds.paused", "kinds.", "kinds.a.", "kinds", "alerts..busy-for",
						".core-size", "core-size.", "core-size.0", ".", "?", "kinds.a.b".repeat(20))) {
					HttpResponse<String> reply = http.post("/actuator/governedpools/" + pool, "{\"" + key + "\":true}");
					assertThat(reply.statusCode()).as(key).isEqualTo(400);
					assertThat(JsonPath.<String>read(reply.body(), "$.error")).contains(key);
				}
			}
			assertThat(http.post(POOL + "/--", "{\"paused\":true}").body()).contains("kinds.--.paused");
			assertThat(http.post(POOL + "/billing", "{\"kinds..paused\":true}").body())
				.contains("kinds..paused: A kind has no such setting");
			assertThat(http.post(POOL + "/z", "{\"paused\":true}").statusCode()).isEqualTo(200);
			assertThat(http.post(POOL, "{\"\":1}").statusCode()).isEqualTo(400);
		}
	}

	@Test
	void aDurationIsShownAsExactlyAsItWasSet() {
		try (ConfigurableApplicationContext context = Apps.web(Apps.Everything.class, WRITABLE,
				"governed.pools.work.core-size=2")) {
			for (String wait : List.of("500us", "1000500us", "7ns", "1500ms", "2s", "0s")) {
				assertThat(JsonPath.<String>read(
						Apps.http(context).post(POOL, "{\"rejection-wait\":\"" + wait + "\"}").body(),
						"$.changes[0].after"))
					.isEqualTo(wait);
			}
		}
	}

	@Test
	void aRefreshAppliesWhatChangedOrIfAnythingIsWrongNothing(@TempDir Path directory, CapturedOutput log)
			throws IOException {
		Path file = Files.writeString(directory.resolve("live.yml"),
				"governed.pools: {a: {core-size: 2, queue-capacity: 5}, b: {core-size: 2}}");
		try (ConfigurableApplicationContext context = Apps.builder(Apps.Everything.class)
			.web(WebApplicationType.NONE)
			.run("--spring.config.import=file:" + file)) {
			context.getBean(GovernedPools.class).tune("b", Map.of("queue-capacity", 77));
			Files.writeString(file, "governed.pools: {a: {core-size: 9, queue-capacity: 5}, b: {core-size: lots}}");
			context.getBean(ContextRefresher.class).refresh();
			assertThat(Apps.snapshot(context, "a").coreSize()).isEqualTo(2);
			assertThat(log).contains("nothing was changed", "'lots' is not a possible value");

			Files.writeString(file,
					"governed: {shutdown-timeout: 1s, pools: {a: {core-size: 9}, b: {core-size: 1, threads: fresh}, c: ~}}");
			context.getBean(ContextRefresher.class).refresh();
			assertThat(List.of(Apps.snapshot(context, "a"), Apps.snapshot(context, "b")))
				.extracting(PoolSnapshot::maxSize, PoolSnapshot::queueCapacity)
				.containsExactly(tuple(9, 1000), tuple(2, 77));
			assertThat(log).contains("changed by a refresh",
					"need a restart: governed.pools.c, governed.shutdown-timeout, governed.pools.b.core-size",
					"governed.pools.b.threads");
		}
	}

	@Test
	void aRefreshKeepsWhatCodeHasSetAsARestartWould(@TempDir Path directory, CapturedOutput log) throws IOException {
		Path file = Files.writeString(directory.resolve("live.yml"), "governed.pools.own.adopt: true");
		try (ConfigurableApplicationContext context = Apps.builder(Apps.Everything.class, ShapedByCode.class)
			.web(WebApplicationType.NONE)
			.run("--spring.config.import=file:" + file, "--spring.task.execution.mode=force")) {
			Controls controls = context.getBean(Controls.class);
			Map<String, String> own = controls.settingsOf("own");
			Map<String, String> scheduling = controls.settingsOf("scheduling");
			assertThat(own).containsEntry("rejection", "caller-runs");

			Files.writeString(file, """
					governed.defaults: {core-size: 16, queue-capacity: 10, rejection: discard, keep-alive: 7s}
					governed.pools.own: {adopt: true, core-size: 8, rejection: abort}
					governed.pools.scheduling.keep-alive: 5s
					""");
			context.getBean(ContextRefresher.class).refresh();
			assertThat(Maps.difference(controls.settingsOf("own"), own).entriesDiffering())
				.containsOnlyKeys("core-size", "rejection");
			assertThat(Maps.difference(controls.settingsOf("scheduling"), scheduling).entriesDiffering())
				.containsOnlyKeys("keep-alive");
			assertThat(controls.settingsOf("default")).containsAllEntriesOf(
					Map.of("core-size", "16", "max-size", "1000", "queue-capacity", "5000", "keep-alive", "7s"));

			Files.writeString(file, "governed.pools.own.adopt: true");
			context.getBean(ContextRefresher.class).refresh();
			assertThat(controls.settingsOf("own")).isEqualTo(own);
			assertThat(controls.settingsOf("scheduling")).isEqualTo(scheduling);
			assertThat(log).doesNotContain("need a restart");
		}
	}

	@ParameterizedTest
	@CsvSource({
			"core, governed.pools.default.core-size=4;governed.pools.default.max-size=30, governed.pools.default.core-size=4",
			"policy, governed.pools.default.core-size=8, governed.pools.default.core-size=1",
			"policy, spring.task.execution.pool.core-size=4, spring.task.execution.pool.queue-capacity=10",
			"policy, spring.task.execution.pool.queue-capacity=10, spring.task.execution.pool.core-size=4",
			"queue, governed.pools.default.rejection=discard, governed.pools.default.core-size=6",
			"queue, spring.task.execution.pool.max-size=30, governed.defaults.core-size=2",
			"queue, governed.defaults.keep-alive=5s, spring.task.execution.pool.max-size=30",
			"core, governed.defaults.keep-alive=5s, governed.defaults.core-size=2",
			"core, governed.pools.default.max-size=30, spring.task.execution.pool.queue-capacity=10" })
	void aRefreshLeavesACustomizedDefaultPoolAsARestartWould(String setByCode, String before, String after) {
		ApplicationContextRunner customized = Apps.runner()
			.withBean(ThreadPoolTaskExecutorCustomizer.class, () -> (executor) -> {
				switch (setByCode) {
					case "policy" -> executor.setRejectedExecutionHandler(new ThreadPoolExecutor.CallerRunsPolicy());
					case "queue" -> executor.setQueueCapacity(20);
					default -> executor.setCorePoolSize(8);
				}
			});
		customized.withPropertyValues(after.split(";"))
			.run((restarted) -> customized.withPropertyValues(before.split(";")).run((refreshed) -> {
				Stream.of(restarted, refreshed).forEach((context) -> context.getBean("applicationTaskExecutor"));
				MutablePropertySources sources = refreshed.getEnvironment().getPropertySources();
				sources.replace("test", restarted.getEnvironment().getPropertySources().get("test"));
				refreshed.getBean(Tuner.class).refresh(refreshed.getEnvironment());
				assertThat(refreshed.getBean(Controls.class).settingsOf("default"))
					.isEqualTo(restarted.getBean(Controls.class).settingsOf("default"));
			}));
	}

	@Test
	void aLowerCoreSizeThrottlesAnAdoptedExecutorThatHasNoMaximum() {
		Apps.runner("governed.pools.own.adopt=true", "governed.pools.own.core-size=1")
			.withBean("own", ThreadPoolTaskExecutor.class,
					() -> new ThreadPoolTaskExecutorBuilder().corePoolSize(8).build())
			.run((context) -> assertThat(Apps.snapshot(context, "own").maxSize()).isOne());
	}

	@Test
	void aDrillFailsOrDelaysOneKindIsMarkedAndEndsByItself() {
		try (ConfigurableApplicationContext context = Apps.web(Apps.Everything.class, WRITABLE,
				"governed.pools.work.core-size=2", "governed.drills.enabled=true")) {
			Http http = Apps.http(context);
			Function<String, CompletableFuture<Integer>> submit = (kind) -> Apps.pool(context, "work")
				.submitCompletable(GovernedTask.ofCallable(kind, () -> 1));
			submit.apply("risk").join();
			assertThat(http.post(POOL + "/risk/drill", "{\"fail\":true,\"duration\":\"1h\"}").body())
				.contains("at most 10 minutes");
			assertThat(http.post(POOL + "/risk/drill", "{\"fail\":true,\"duration\":\"5m\"}").statusCode())
				.isEqualTo(200);
			IntStream.range(0, 5)
				.forEach((i) -> assertThatThrownBy(submit.apply("risk")::join).hasMessageContaining("drill"));
			assertThat(submit.apply("other").join()).isOne();
			await().until(
					() -> JsonPath
						.<List<?>>read(http.get("/actuator/governedpools").body(),
								"$.alerts[?(@.type == 'failures' && @.drill == true)]")
						.size() == 1);
			assertThat(http.send(http.request(POOL + "/risk/drill").DELETE()).join().statusCode()).isEqualTo(200);

			assertThat(http.post(POOL + "/risk/drill", "{\"delay\":\"1h\",\"duration\":\"300ms\"}").statusCode())
				.isEqualTo(200);
			assertThat(submit.apply("risk").join()).isOne();
			await().until(() -> JsonPath.<List<?>>read(http.get(POOL).body(), "$.drills").isEmpty());
		}
	}

	@EnableScheduling
	static class ShapedByCode {

		@Bean
		ThreadPoolExecutor own() {
			return new ThreadPoolExecutor(1, 20, 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>(200),
					new ThreadPoolExecutor.CallerRunsPolicy());
		}

		@Bean
		ThreadPoolTaskExecutorCustomizer queue() {
			return (executor) -> executor.setQueueCapacity(5000);
		}

	}

}
