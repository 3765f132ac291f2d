package io.github.governedpool.autoconfigure;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import com.google.common.base.Throwables;
import com.jayway.jsonpath.JsonPath;
import io.github.governedpool.Gate;
import io.github.governedpool.GovernedPools;
import io.github.governedpool.GovernedTask;
import io.github.governedpool.Http;
import io.github.governedpool.TaskCounts;
import io.github.governedpool.internal.alert.Alerts;
import io.github.governedpool.internal.audit.Audit;
import io.github.governedpool.internal.executor.GovernedExecutor;
import io.github.governedpool.internal.runtime.WorkRegistry;
import io.github.governedpool.internal.runtime.WorkSource;
import io.github.governedpool.internal.settings.InvalidSettingsException;
import io.github.governedpool.internal.stats.Inspection;
import io.github.governedpool.internal.tuning.Controls;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.mockito.Mockito;

import org.springframework.aop.framework.ProxyFactory;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.concurrent.ConcurrentTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.web.context.request.RequestScope;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

/** Watching and adopting the application's own executors. */
class OwnExecutorTests {

	private static final String PLAIN = "threadPoolTaskExecutor";

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void aWrappedExecutorKeepsItsWrapperNamesAndDecorator(boolean adopt) {
		runner(OwnExecutorApps.Wrapping.class, adopt ? "task-executor" : null).run((context) -> {
			assertThat(context.getBean(OwnExecutorApps.Mailer.class).send().join()).isEqualTo("shop-task-1 decorated");
			assertThat(context.getBean(OwnExecutorApps.CountingExecutor.class).tasks).hasValue(1);
			WorkSource source = source(context, "taskExecutor");
			assertThat(source.type()).isEqualTo(adopt ? WorkSource.Type.POOL : WorkSource.Type.WATCHED);
			await().untilAsserted(() -> assertThat(source.snapshot())
				.extracting("coreSize", "maxSize", "queueCapacity", "tasks.submitted", "tasks.completed")
				.containsExactly(2, 4, 50, 1L, 1L));
			assertThat(context.getBean(WorkRegistry.class).all()).hasSize(3);
		});
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void aPlainExecutorKeepsItsPolicyAndItsBareAsyncCalls(boolean adopt) {
		runner(OwnExecutorApps.Plain.class, adopt ? PLAIN : null).withBean(OwnExecutorApps.Mailer.class)
			.withBean(TaskDecorator.class, () -> (task) -> () -> {
				throw new IllegalStateException("This executor never had it");
			})
			.run((context) -> {
				ThreadPoolTaskExecutor executor = context.getBean(ThreadPoolTaskExecutor.class);
				assertThat(executor instanceof GovernedExecutor).isEqualTo(adopt);
				assertThat(context.getBean(OwnExecutorApps.Mailer.class).send().join()).startsWith(PLAIN + "-1");
				await().until(() -> executor.getActiveCount() == 0);
				try (Gate gate = new Gate()) {
					executor.execute(gate);
					gate.awaitEntered(1);
					IntStream.range(0, 4).forEach((i) -> executor.execute(gate));
					gate.awaitEntered(2);
					CompletableFuture<Thread> ranOn = new CompletableFuture<>();
					executor.execute(() -> ranOn.complete(Thread.currentThread()));
					await().until(ranOn::isDone);
					assertThat(ranOn.join()).isSameAs(Thread.currentThread());
					assertThat(source(context, PLAIN).snapshot().rejections()).extracting("action", "count")
						.containsExactly(tuple("caller-runs", 1L));
				}
				assertThat(executor.getKeepAliveSeconds()).isEqualTo(300);
				assertThat(executor.getThreadPoolExecutor().getRejectedExecutionHandler())
					.isInstanceOf(ThreadPoolExecutor.CallerRunsPolicy.class);
			});
	}

	@Test
	void tasksTakenFromAWatchedQueueCountAsCancelled() {
		runner(OwnExecutorApps.Plain.class, null).run((context) -> {
			ThreadPoolTaskExecutor executor = Apps.pool(context, PLAIN);
			try (Gate gate = new Gate()) {
				IntStream.range(0, 3).forEach((i) -> executor.execute(gate));
				await().until(() -> source(context, PLAIN).snapshot().tasks().submitted() == 3);
				executor.getThreadPoolExecutor().getQueue().clear();
			}
			await().untilAsserted(() -> assertThat(source(context, PLAIN).snapshot().tasks())
				.isEqualTo(new TaskCounts(3, 1, 0, 0, 2, 0, 0, 0)));
		});
	}

	@Test
	void aStallIsAlertedWithTheBlockingCallAndTasksThatAreNotDueAreNoBacklog() {
		runner(OwnExecutorApps.Plain.class, null).run((context) -> {
			ScheduledExecutorService scheduler = context.getBean(ScheduledExecutorService.class);
			try (Gate gate = new Gate()) {
				scheduler.schedule(gate, 1, TimeUnit.HOURS).isDone();
				IntStream.range(0, 3)
					.forEach((i) -> List.of(scheduler, Apps.pool(context, PLAIN))
						.forEach((executor) -> executor.execute(gate)));
				for (String name : List.of(PLAIN, "scheduledExecutorService")) {
					await().untilAsserted(() -> assertThat(context.getBean(Alerts.class).recent())
						.anySatisfy((alert) -> assertThat(alert.message()).contains("Watched executor '" + name + "'",
								"Gate.run", "CountDownLatch.await")));
					assertThat(source(context, name).snapshot().tasks().queued()).isEqualTo(2);
				}
			}
			scheduler.shutdownNow();
			assertThat(context.getBean(GovernedPools.class).snapshot("scheduling")).isEmpty();
		});
	}

	@Test
	void aTaskThatSpringHoldsBackInAStoppedContextIsQueuedAndNotRunning() {
		runner(OwnExecutorApps.Plain.class, null).run((context) -> {
			try (Gate gate = new Gate()) {
				context.stop();
				Apps.pool(context, PLAIN).execute(gate);
				await().until(() -> Apps.pool(context, PLAIN).getActiveCount() == 1);
				assertThat(source(context, PLAIN).snapshot().tasks()).extracting("queued", "running")
					.containsExactly(1L, 0L);
				context.start();
				gate.awaitEntered(1);
				assertThat(source(context, PLAIN).snapshot().tasks()).extracting("queued", "running")
					.containsExactly(0L, 1L);
				Apps.pool(context, PLAIN).stop();
				assertThat(source(context, PLAIN).snapshot().tasks().running()).isOne();
			}
		});
	}

	@Test
	void mocksAndScopedProxiesAreNeitherWatchedNorAdopted() {
		ThreadPoolTaskExecutor spring = Mockito.mock(ThreadPoolTaskExecutor.class);
		Apps.runner("governed.pools.replaced.adopt=true").withInitializer((context) -> {
			context.getBeanFactory().registerSingleton("spring", spring);
			context.getBeanFactory().registerSingleton("jdk", Mockito.mock(ThreadPoolExecutor.class));
			context.getBeanFactory().registerScope("request", new RequestScope());
		})
			.withBean("replaced", Executor.class, () -> Mockito.mock(ThreadPoolTaskExecutor.class))
			.withUserConfiguration(OwnExecutorApps.PerRequest.class)
			.run((context) -> {
				assertThat(context.getBean("perRequest")).isInstanceOf(ThreadPoolTaskExecutor.class);
				assertThat(context.getBean(WorkRegistry.class).all()).extracting(WorkSource::type)
					.doesNotContain(WorkSource.Type.WATCHED);
				Mockito.verify(spring, Mockito.never()).getThreadPoolExecutor();
			});
	}

	@Test
	void onlyBusyThreadsAreBlamed() {
		ExecutorService pool = Executors.newFixedThreadPool(3);
		Apps.runner().withBean("fixed", ExecutorService.class, () -> pool).run((context) -> {
			try (Gate gate = new Gate()) {
				List.<Runnable>of(Thread::onSpinWait, Thread::onSpinWait, gate).forEach(pool::execute);
				await().untilAsserted(() -> assertThat(source(context, "fixed").inspect())
					.extracting((seen) -> seen.running().size(), (seen) -> seen.threads().size())
					.containsExactly(1, 3));
			}
		});
	}

	@Test
	void theEndpointListsAndResizesThemAndSaysWhatTheyLack() {
		try (ConfigurableApplicationContext context = Apps.web(
				Apps.builder(Apps.Everything.class, OwnExecutorApps.Plain.class),
				"management.endpoint.governedpools.access=unrestricted")) {
			Http http = Apps.http(context);
			String all = http.get("/actuator/governedpools").body();
			assertThat(JsonPath.<List<String>>read(all, "$.pools[?(@.type == 'watched')].name")).containsExactly(PLAIN,
					"scheduledExecutorService");
			assertThat(all).contains("set governed.pools." + PLAIN + ".adopt=true",
					"cannot be adopted: it is a scheduler");
			String path = "/actuator/governedpools/";
			assertThat(http.post(path + PLAIN, "{\"coreSize\":5}").statusCode()).isEqualTo(200);
			assertThat(Apps.pool(context, PLAIN)).extracting("corePoolSize", "maxPoolSize").containsExactly(5, 5);
			assertThat(http.post(path + PLAIN, "{\"coreSize\":1,\"maxSize\":2}").statusCode()).isEqualTo(200);
			assertThat(http.post(path + "scheduledExecutorService", "{\"coreSize\":3}").statusCode()).isEqualTo(200);
			for (String refused : List.of("{\"maxSize\":0}", "{\"coreSize\":3,\"maxSize\":2}", "{\"coreSize\":99999}",
					"{\"queueCapacity\":9}", "{\"runTimeout\":\"1s\"}")) {
				assertThat(http.post(path + PLAIN, refused).statusCode()).as(refused).isEqualTo(400);
			}
			assertThat(http.post(path + "requests", "{\"maxSize\":5}").body()).contains("cannot be tuned");
			assertThat(http.get(path + "requests").statusCode()).isEqualTo(200);
			assertThat(JsonPath.<Map<String, String>>read(http.get(path + PLAIN).body(), "$.settings"))
				.isEqualTo(Map.of("core-size", "1", "max-size", "2"));
			await().untilAsserted(() -> assertThat(http.get("/actuator/prometheus").body())
				.contains("governed_pool_queued{kind=\"all\",pool=\"" + PLAIN + "\"} 0",
						"governed_pool_threads_max{pool=\"scheduledExecutorService\"} 3")
				.doesNotContainPattern("histogram_total.*pool=\"(requests|" + PLAIN + ")\""));
		}
	}

	@Test
	void proxiesAndLazyBeansAreSeenAndSharedThreadsAreListedOnce() {
		ThreadPoolExecutor shared = fixed();
		Apps.runner("governed.pools.a.core-size=1")
			.withBean("proxied", Executor.class, () -> (Executor) new ProxyFactory(shared).getProxy())
			.withBean("again", Executor.class, () -> new ConcurrentTaskExecutor(shared))
			.withBean("scheduler", ThreadPoolTaskScheduler.class, ThreadPoolTaskScheduler::new)
			.withBean("lazy", Executor.class, OwnExecutorTests::fixed, (definition) -> definition.setLazyInit(true))
			.run((context) -> {
				context.getBean("lazy");
				assertThat(context.getBean(WorkRegistry.class).all()).extracting(WorkSource::name)
					.containsExactly("a", "default", "proxied", "scheduler", "lazy");
			});
	}

	@Test
	void twoContextsThatShareAnExecutorWrapItsHandlerOnce() {
		ThreadPoolExecutor shared = fixed();
		shared.setRejectedExecutionHandler((task, executor) -> task.run());
		ApplicationContextRunner runner = Apps.runner().withBean("shared", Executor.class, () -> shared);
		runner.run((first) -> {
			RejectedExecutionHandler wrapped = shared.getRejectedExecutionHandler();
			runner.run((second) -> assertThat(shared.getRejectedExecutionHandler()).isSameAs(wrapped));
		});
	}

	@Test
	void anExecutorThatRefusesAnotherHandlerIsStillWatched() {
		ThreadPoolExecutor closed = new ThreadPoolExecutor(1, 1, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>()) {
			@Override
			public void setRejectedExecutionHandler(RejectedExecutionHandler handler) {
				throw new UnsupportedOperationException();
			}
		};
		Apps.runner()
			.withBean("closed", Executor.class, () -> closed)
			.run((context) -> assertThat(source(context, "closed").caveat()).contains("Rejections are not counted"));
	}

	@Test
	void theAuditsLineAdoptsAnUnboundedExecutorAndOtherKeysOverrideItsCode() {
		ApplicationContextRunner runner = Apps.runner("governed.defaults.run-timeout=1s")
			.withBean("reports", Executor.class, () -> new ConcurrentTaskExecutor(fixed()));
		runner.run((context) -> assertThat(context.getBean(Audit.class).findings()).singleElement()
			.satisfies((finding) -> assertThat(finding.mend()).endsWith("governed.pools.reports.adopt=true")));
		runner
			.withPropertyValues("governed.pools.reports.adopt=true", "governed.pools.reports.core-size=3",
					"governed.pools.reports.thread-name-prefix=r-")
			.run((context) -> {
				assertThat(context.getBean(Audit.class).findings()).isEmpty();
				assertThat(Apps.threadOf(context.getBean("reports", Executor.class))).startsWith("r-");
				assertThat(context.getBean(Controls.class).settingsOf("reports")).containsAllEntriesOf(
						Map.of("max-size", "3", "queue-capacity", "100000", "rejection", "wait", "run-timeout", "0s"));
			});
	}

	@Test
	void anAdoptedSingleThreadKeepsItsOrderAndIsDrained() {
		List<Integer> order = new CopyOnWriteArrayList<>();
		Apps.runner("governed.pools.serial.adopt=true")
			.withBean("serial", ThreadPoolExecutor.class, OwnExecutorTests::fixed)
			.run((context) -> IntStream.range(0, 2000)
				.forEach((i) -> context.getBean("serial", ThreadPoolExecutor.class)
					.execute(GovernedTask.of((i % 10 == 0) ? "rare" : "common", () -> order.add(i)))));
		assertThat(order).hasSize(2000).isSorted();
	}

	@Test
	void aWatchedExecutorKeepsItsFactoryAndItsPolicysNameAndItsEarlyThreadsAreSeen() {
		ThreadPoolExecutor own = new ThreadPoolExecutor(2, 2, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>());
		ThreadFactory factory = own.getThreadFactory();
		own.prestartAllCoreThreads();
		Apps.runner().withBean("own", ThreadPoolExecutor.class, () -> own).run((context) -> {
			assertThat(own.getThreadFactory()).isSameAs(factory);
			assertThat(own.getRejectedExecutionHandler().getClass().getSimpleName()).isEqualTo("AbortPolicy");
			try (Gate gate = new Gate()) {
				AtomicReference<Thread> busy = new AtomicReference<>();
				own.execute(() -> {
					busy.set(Thread.currentThread());
					gate.run();
				});
				gate.awaitEntered(1);
				await().untilAsserted(() -> assertThat(source(context, "own").inspect().running())
					.extracting(Inspection.Running::thread)
					.containsExactly(busy.get()));
			}
		});
	}

	@Test
	void anAdoptedWrappersOriginalWorksUntilTheContextCloses() {
		ThreadPoolExecutor original = fixed();
		Apps.runner("governed.pools.own.adopt=true")
			.withBean("own", Executor.class, () -> new ConcurrentTaskExecutor(original))
			.run((context) -> assertThat(original.submit(() -> "ran").get()).isEqualTo("ran"));
		assertThat(original.isShutdown()).isTrue();
	}

	@ParameterizedTest
	@ValueSource(strings = { "first", "second" })
	void anExecutorThatTwoBeansShareCannotBeAdopted(String adopted) {
		ThreadPoolExecutor shared = fixed();
		Apps.runner("governed.pools." + adopted + ".adopt=true")
			.withBean("first", Executor.class, () -> new ConcurrentTaskExecutor(shared))
			.withBean("second", Executor.class, () -> new ConcurrentTaskExecutor(shared))
			.run((context) -> assertThat(Throwables.getRootCause(context.getStartupFailure()))
				.hasMessageContainingAll("cannot be adopted", "'first'", "'second'"));
	}

	@Test
	void norCanOneOfSpringsThatTwoBeansReturn() {
		ThreadPoolTaskExecutor shared = new ThreadPoolTaskExecutor();
		Apps.runner("governed.pools.first.adopt=true")
			.withBean("first", Executor.class, () -> shared)
			.withBean("second", Executor.class, () -> shared)
			.run((context) -> assertThat(Throwables.getRootCause(context.getStartupFailure()))
				.hasMessageContaining("'second' uses its threads too"));
	}

	@ParameterizedTest
	@MethodSource
	void whatCannotBeAdoptedSafelyStopsStartUp(String reason, Supplier<Object> bean) {
		Apps.runner("governed.pools.own.adopt=true")
			.withBean(reason.equals("no bean named") ? "other" : "own", Object.class, bean)
			.run((context) -> assertThat(Throwables.getRootCause(context.getStartupFailure()))
				.isInstanceOf(InvalidSettingsException.class)
				.hasMessageContaining(reason));
	}

	static Stream<Arguments> whatCannotBeAdoptedSafelyStopsStartUp() {
		return Map.<String, Supplier<Object>>of("it is a scheduler", () -> Executors.newScheduledThreadPool(1),
				"the code of its class", () -> new ThreadPoolTaskExecutor() {
				}, "the order of its queue",
				() -> new ThreadPoolExecutor(1, 1, 0, TimeUnit.SECONDS, new PriorityBlockingQueue<>()),
				"no single thread pool", Executors::newSingleThreadExecutor, "cannot be replaced inside",
				() -> (Executor) fixed()::execute, "not an executor", Object::new, "no bean named", Object::new,
				"in use before", () -> {
					ThreadPoolExecutor used = fixed();
					used.execute(used::shutdown);
					return used;
				})
			.entrySet()
			.stream()
			.map((each) -> Arguments.of(each.getKey(), each.getValue()));
	}

	private static ThreadPoolExecutor fixed() {
		return new ThreadPoolExecutor(1, 1, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>());
	}

	private static ApplicationContextRunner runner(Class<?> application, @Nullable String adopted) {
		return ((adopted != null) ? Apps.runner("governed.pools." + adopted + ".adopt=true") : Apps.runner())
			.withUserConfiguration(application);
	}

	private static WorkSource source(ApplicationContext context, String name) {
		return context.getBean(WorkRegistry.class).find(name).orElseThrow();
	}

}
