package io.github.governedpool.autoconfigure;

import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import javax.sql.DataSource;

import com.google.common.collect.ObjectArrays;
import com.jayway.jsonpath.JsonPath;
import io.github.governedpool.Gate;
import io.github.governedpool.Http;
import io.github.governedpool.PoolSnapshot;
import io.github.governedpool.RejectionReason;
import io.github.governedpool.Replayable;
import io.github.governedpool.ReplayableTask;
import io.github.governedpool.TaskCounts;
import io.github.governedpool.TestDatabase;
import io.github.governedpool.autoconfigure.ReplayApp.Mail;
import io.github.governedpool.internal.jdbc.EmbeddedDatabase;
import io.github.governedpool.internal.jdbc.JdbcTaskStore;
import io.github.governedpool.internal.replay.Replay;
import io.github.governedpool.store.StoredTask;
import io.github.governedpool.store.StoredTask.State;
import io.github.governedpool.store.TaskStore;
import io.github.governedpool.store.TaskStoreException;
import io.micrometer.context.ContextRegistry;
import io.micrometer.context.ThreadLocalAccessor;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.MDC;

import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;

import static com.google.common.base.Preconditions.checkState;
import static io.github.governedpool.autoconfigure.ReplayApp.stored;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

@ExtendWith(OutputCaptureExtension.class)
class ReplayTests {

	private final ReplayApp.Body body = new ReplayApp.Body();

	private final Gate gate = new Gate();

	@TempDir
	Path directory;

	private ApplicationContextRunner runner(String... properties) {
		return bare().withUserConfiguration(ReplayApp.class).withPropertyValues(properties);
	}

	private ApplicationContextRunner bare() {
		return Apps
			.runner("governed.store.path=" + directory.resolve("tasks.db"), "governed.pools.mail.core-size=1",
					"governed.pools.mail.queue-capacity=1", "governed.replay.backoff=1ms")
			.withBean(ReplayApp.Body.class, () -> body);
	}

	@AfterEach
	void cleanUp() {
		gate.open();
		MDC.clear();
		SecurityContextHolder.clearContext();
	}

	@Test
	void aCallIsStoredBeforeItReturnsAndRemovedOnceItHasRun() {
		body.action = (text) -> gate.run();
		runner().run((context) -> {
			context.getBean(Mail.class).send("ahead");
			context.getBean(Mail.class).sendHot("hot");
			assertThat(stored(context)).extracting(StoredTask::name, StoredTask::arguments, StoredTask::state)
				.containsExactly(tuple("send", "[\"ahead\"]", State.LEASED));
			gate.open();
			body.awaitRan("ahead", "hot");
			await().until(() -> stored(context).isEmpty());
		});
	}

	@Test
	void tasksThatAFullPoolRejectsWaitInTheStoreAndReturnAsNewSubmissions() {
		runner().run((context) -> {
			fill(context);
			context.getBean(Mail.class).send("ahead");
			context.getBean(Mail.class).sendHot("hot");
			ReplayApp.sendSms(context, "sms");
			assertThat(stored(context)).hasSize(3);
			gate.open();
			body.awaitRan("ahead", "hot", "sms");
			await().untilAsserted(() -> assertThat(Apps.snapshot(context, "mail").tasks())
				.isEqualTo(new TaskCounts(8, 5, 0, 0, 0, 3, 0, 0)));
			assertThat(Apps.snapshot(context, "mail").rejections())
				.containsExactly(new PoolSnapshot.RejectionCount(RejectionReason.FULL, "store", 3));
		});
	}

	@Test
	void liveTrafficThatKeepsThePoolFullDoesNotStarveABacklog() {
		runner("governed.pools.mail.rejection=discard").run((context) -> {
			fill(context);
			for (int i = 0; i < 5; i++) {
				context.getBean(Mail.class).send("stored");
			}
			gate.open();
			while (body.ran.size() < 5) {
				Apps.pool(context, "mail").execute(() -> LockSupport.parkNanos(1_000_000));
			}
			assertThat(body.ran).containsOnly("stored");
		});
	}

	@Test
	void aTaskHasItsStoredContextAndNoLoginTheFirstTimeAndOnReplay() {
		ThreadLocal<String> tenant = new ThreadLocal<>();
		Queue<String> seen = new ConcurrentLinkedQueue<>();
		body.action = (text) -> {
			seen.add(MDC.get("request") + " " + tenant.get() + " "
					+ SecurityContextHolder.getContext().getAuthentication() + " "
					+ TransactionSynchronizationManager.isActualTransactionActive());
			checkState(seen.size() > 1, "not yet");
		};
		runner().withUserConfiguration(AfterCommitTests.Database.class)
			.withBean(ThreadLocalAccessor.class,
					() -> new ContextRegistry().registerThreadLocalAccessor("tenant", tenant)
						.getThreadLocalAccessors()
						.get(0))
			.run((context) -> {
				MDC.put("request", "r1");
				tenant.set("acme");
				SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken("ann", "s3cret"));
				context.getBean(Mail.class).send("x");
				body.awaitRan("x");
				assertThat(seen).containsExactly("r1 acme null true", "r1 acme null true");
			});
	}

	@Test
	void aTaskThatKeepsFailingEndsDeadWithItsLastErrorAndAnAlert(CapturedOutput log) {
		AtomicInteger attempts = new AtomicInteger();
		body.action = (text) -> {
			throw new IOException("attempt\0\n" + attempts.incrementAndGet());
		};
		runner("governed.replay.max-attempts=3").run((context) -> {
			context.getBean(Mail.class).sendHot("x");
			await().untilAsserted(() -> assertThat(stored(context))
				.extracting(StoredTask::state, StoredTask::attempts, StoredTask::lastError)
				.containsExactly(tuple(State.DEAD, 3, "java.io.IOException: attempt 3")));
			await().untilAsserted(() -> assertThat(log).contains("is dead after 3 attempts"));
		});
	}

	@Test
	void whatShutdownCutsOffRunsAfterARestartWithNoAttemptUsed() {
		// This body returns normally when it is interrupted.
		body.action = (text) -> new Gate().run();
		runner("governed.shutdown-timeout=10ms", "governed.pools.mail.queue-capacity=5").run((context) -> {
			Mail mail = context.getBean(Mail.class);
			mail.sendHot("running");
			mail.send("queued");
			mail.sendHot("queued-hot");
		});
		body.ran.clear();
		body.action = (text) -> gate.run();
		runner().run((context) -> {
			assertThat(stored(context)).hasSize(3).allMatch((task) -> task.attempts() == 0);
			gate.open();
			body.awaitRan("running", "queued", "queued-hot");
		});
	}

	@Test
	void aTaskSubmittedWhileBeansAreDestroyedIsStoredForTheNextStart() {
		runner("spring.task.execution.shutdown.await-termination=true").withBean(LastWords.class)
			.run(ConfigurableApplicationContext::close);
		assertThat(body.ran).isEmpty();
		runner().run((context) -> body.awaitRan("goodbye"));
	}

	@Test
	void aLongTaskKeepsItsLeaseThroughShutdownSoNoOtherInstanceRunsIt() {
		body.action = (text) -> gate.run();
		runner("governed.replay.lease=1500ms").run((first) -> runner("governed.replay.lease=1500ms").run((second) -> {
			first.getBean(Mail.class).send("long");
			gate.awaitEntered(1);
			CompletableFuture<Void> closed = CompletableFuture.runAsync(first::close);
			await().during(Duration.ofSeconds(3)).until(() -> Apps.snapshot(second, "mail").tasks().submitted() == 0);
			gate.open();
			closed.join();
			assertThat(stored(second)).isEmpty();
			body.awaitRan("long");
		}));
	}

	@Test
	void aFullStoreOrAnOversizedPayloadIsRefusedAndLosesNothing() {
		runner("governed.store.max-tasks=2", "governed.store.max-payload=1kb").run((context) -> {
			Mail mail = context.getBean(Mail.class);
			fill(context);
			assertThatThrownBy(() -> mail.send("x".repeat(2000))).isInstanceOf(TaskStoreException.class)
				.hasMessageContaining("max-payload");
			mail.send("a");
			mail.send("b");
			assertThatThrownBy(() -> mail.send("c")).isInstanceOf(TaskStoreException.class)
				.hasMessageContaining("max-tasks");
			gate.open();
			body.awaitRan("a", "b");
			await().ignoreExceptions().untilAsserted(() -> mail.send("d"));
		});
	}

	@Test
	void whileTheStoreIsDownCallersAreToldAndAfterwardsPollingResumes() {
		AtomicReference<Runnable> fault = new AtomicReference<>(Thread::yield);
		try (JdbcTaskStore real = new JdbcTaskStore(new EmbeddedDatabase(directory.resolve("own.db")), "shop", true)) {
			ProxyFactory flaky = new ProxyFactory(TaskStore.class, (MethodInterceptor) (call) -> {
				fault.get().run();
				return call.getMethod().invoke(real, call.getArguments());
			});
			runner("governed.store.write-timeout=2s").withBean(TaskStore.class, () -> (TaskStore) flaky.getProxy())
				.run((context) -> {
					Mail mail = context.getBean(Mail.class);
					fill(context);
					mail.send("before");
					fault.set(() -> {
						throw new TaskStoreException("connection refused");
					});
					assertThatThrownBy(() -> mail.send("refused")).isInstanceOf(TaskStoreException.class)
						.hasMessageContaining("connection refused");
					try (Gate hang = new Gate()) {
						fault.set(hang::runUninterruptibly);
						assertThatThrownBy(() -> mail.send("in doubt"))
							.hasMessageContaining("did not answer within 2000 ms")
							.hasMessageContaining("may yet run");
					}
					gate.open();
					body.awaitRan("before", "in doubt");
					await().until(() -> context.getBean(Replay.class).census().trouble() == null);
				});
		}
	}

	/**
	 * The fixture has a waiting, a leased, a dead and an undecodable task, and one whose
	 * name no code knows. It must never be regenerated.
	 */
	@Test
	void aVersion1DatabaseOpensWholeAndOneBadRowHoldsUpNoOther(CapturedOutput log) throws IOException {
		Files.copy(new ClassPathResource("store-v1.db").getInputStream(), directory.resolve("tasks.db"));
		List<String> seen = new CopyOnWriteArrayList<>();
		bare().withPropertyValues("spring.application.name=shop", "governed.replay.max-attempts=2")
			.withBean(Renamed.class, seen)
			.run((context) -> {
				await().untilAsserted(() -> assertThat(stored(context)).extracting(StoredTask::name, StoredTask::state)
					.containsExactly(tuple("invoice", State.DEAD), tuple("invoice", State.DEAD),
							tuple("retired", State.WAITING)));
				assertThat(seen).containsExactlyInAnyOrder("1 Invoice[to=Zoë 通知, amount=19.90, due=2024-02-29] r-1",
						"2 null null");
				assertThat(stored(context).get(1).lastError()).contains("no longer fit").doesNotContain("private");
				assertThat(log).doesNotContain("private");
			});
	}

	@Test
	void tasksInTheFileMoveToADatabaseThatTheApplicationGains() {
		String url = TestDatabase.POSTGRESQL.create();
		runner("governed.shutdown-timeout=1ms").run((context) -> {
			fill(context);
			context.getBean(Mail.class).send("left behind");
		});
		runner().withBean(DataSource.class, () -> TestDatabase.connect(url)).run((context) -> {
			body.awaitRan("left behind");
			await().until(() -> new JdbcTemplate(context.getBean(DataSource.class))
				.queryForObject("select count(*) from governed_task", Long.class) == 0);
		});
		runner().run((context) -> assertThat(stored(context)).isEmpty());
	}

	@Test
	void withNoReplayableTheStoreIsNotOpened() {
		bare().run((context) -> assertThat(directory).isEmptyDirectory());
	}

	@Test
	void aLazyBeansTasksAreKnownFromTheStart() {
		bare().withBean(Renamed.class, () -> new Renamed(List.of()), (definition) -> definition.setLazyInit(true))
			.run((context) -> assertThat(context.getBean(Replay.class).knows("invoice")).isTrue());
	}

	@Test
	void onACloudPlatformTheEmbeddedStoreNeedsAPath() {
		runner("spring.main.cloud-platform=kubernetes", "governed.store.path=")
			.run((context) -> assertThat(context.getStartupFailure()).hasMessageContaining("persistent volume"));
	}

	@Test
	void whatCannotWorkStopsStartUpWithTheReason() {
		runner().withBean(Wrong.class)
			.withBean("plain", ThreadPoolTaskExecutor.class)
			.run((context) -> assertThat(context.getStartupFailure()).hasMessageContainingAll("5 problems",
					"returns a value", "has the same name", "not a governed pool", "cannot be read back",
					"not an @Async method"));
	}

	@Test
	void aTaskThatIsNotABeanOrIsGivenAFutureIsRefused() {
		runner().run((context) -> {
			Runnable call = ReplayableTask.of("stray", String.class, body::run).with("x");
			assertThatThrownBy(() -> Apps.pool(context, "mail").execute(call)).hasMessageContaining("is not a bean");
			assertThatThrownBy(() -> Apps.pool(context, "mail").submit(call)).hasMessageContaining("Use execute()");
		});
	}

	@Test
	void theEndpointListsTasksAndWithAccessRetriesAndDeletesThem() {
		body.action = (text) -> checkState(false, "bounced");
		String[] properties = { "governed.store.path=" + directory.resolve("tasks.db"),
				"governed.pools.mail.core-size=1", "governed.replay.max-attempts=1",
				"management.endpoint.health.show-details=always" };
		try (ConfigurableApplicationContext context = web(properties)) {
			Http http = Apps.http(context);
			List.of("private-1", "private-2", "private-3").forEach((text) -> ReplayApp.sendSms(context, text));
			await().until(() -> JsonPath.<Integer>read(http.get("/actuator/governedtasks").body(), "$.dead") == 3);
			String page = http.get("/actuator/governedtasks?state=dead&limit=2").body();
			assertThat(page).contains("bounced", "\"known\":true").doesNotContain("private");
			assertThat(JsonPath.<List<?>>read(
					http.get("/actuator/governedtasks?after=" + JsonPath.read(page, "$.next")).body(), "$.tasks"))
				.hasSize(1);
			assertThat(http.get("/actuator/governedtasks?state=zombie").body()).contains("waiting, leased and dead");
			assertThat(http.post("/actuator/governedtasks/" + stored(context).get(0).id(), "{}").statusCode()).isIn(404,
					405);
			assertThat(http.get("/actuator/prometheus").body()).contains("governed_store_tasks{state=\"dead\"} 3",
					"governed_store_events_total{event=\"died\"} 3");
			assertThat(JsonPath.<Integer>read(http.get("/actuator/health").body(),
					"$.components.governedStore.details.dead"))
				.isEqualTo(3);
		}
		body.action = (text) -> {
		};
		try (ConfigurableApplicationContext context = web(
				ObjectArrays.concat(properties, new String[] { "management.endpoint.governedtasks.access=unrestricted",
						"governed.store.show-payloads=true" }, String.class))) {
			Http http = Apps.http(context);
			List<StoredTask> dead = stored(context).stream()
				.sorted(Comparator.comparing(StoredTask::arguments))
				.toList();
			assertThat(http.get("/actuator/governedtasks").body()).contains("private-1");
			assertThat(http.post("/actuator/governedtasks/" + dead.get(0).id(), "{}").statusCode()).isEqualTo(200);
			assertThat(
					http.send(http.request("/actuator/governedtasks/" + dead.get(1).id()).DELETE()).join().statusCode())
				.isEqualTo(200);
			assertThat(http.post("/actuator/governedtasks", "{\"name\":\"sms\"}").body()).isEqualTo("{\"retried\":1}");
			body.awaitRan("private-1", "private-3");
		}
	}

	private ConfigurableApplicationContext web(String... properties) {
		return Apps.web(Apps.builder(Apps.Everything.class, ReplayApp.class)
			.initializers((context) -> context.getBeanFactory().registerSingleton("body", body)), properties);
	}

	private void fill(ApplicationContext context) {
		Apps.pool(context, "mail").execute(gate);
		Apps.pool(context, "mail").execute(gate);
	}

	record LastWords(Executor executor, ReplayableTask<String> sms) implements DisposableBean {

		@Override
		public void destroy() {
			executor.execute(sms.with("goodbye"));
		}

	}

	static class Renamed {

		private final List<String> seen;

		Renamed(List<String> seen) {
			this.seen = seen;
		}

		@Async("mail")
		@Replayable("invoice")
		void underAnotherMethodName(long id, Invoice invoice) {
			seen.add(id + " " + invoice + " " + MDC.get("request"));
		}

	}

	record Invoice(String to, BigDecimal amount, LocalDate due) {
	}

	static class Wrong {

		@Async
		@Replayable("a")
		CompletableFuture<String> returns() {
			return null;
		}

		@Async("mail")
		@Replayable("sms")
		void duplicate() {
		}

		@Async("plain")
		@Replayable("b")
		void ungoverned() {
		}

		@Async("mail")
		@Replayable("c")
		void unreadable(InputStream stream) {
		}

		@Replayable("d")
		void synchronous() {
		}

	}

}
