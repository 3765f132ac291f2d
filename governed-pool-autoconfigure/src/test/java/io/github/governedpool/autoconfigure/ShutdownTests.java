package io.github.governedpool.autoconfigure;

import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.Uninterruptibles;
import io.github.governedpool.ChildProcess;
import io.github.governedpool.Gate;
import io.github.governedpool.Http;
import io.github.governedpool.RejectionHandler;
import io.github.governedpool.internal.async.AsyncMethod;
import io.github.governedpool.internal.async.AsyncRouting;
import io.github.governedpool.internal.pool.PoolShutdown;
import io.github.governedpool.internal.runtime.PoolRegistry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.RequestScope;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

class ShutdownTests {

	private final ApplicationContextRunner runner = Apps.runner("governed.pools.work.core-size=1");

	@Test
	void onSigtermRequestsInFlightAnswerAndEveryTaskFinishesBeforeTheDataSourceCloses(@TempDir Path directory)
			throws Exception {
		// The tasks take 30 x 150 ms, which is longer than Boot's timeout for a phase.
		try (ChildProcess app = new ChildProcess(directory, App.class, "--server.address=127.0.0.1", "--server.port=0",
				"--governed.pools.work.core-size=1", "--governed.shutdown-timeout=1m",
				"--spring.lifecycle.timeout-per-shutdown-phase=3s")) {
			Http http = new Http(Integer.parseInt(app.awaitOutput("started on port (\\d+)").group(1)));
			IntStream.range(0, 25).forEach((i) -> assertThat(http.get("/now").statusCode()).isEqualTo(200));
			List<CompletableFuture<HttpResponse<String>>> inFlight = IntStream.range(0, 5)
				.mapToObj((i) -> http.send(http.request("/during-shutdown")))
				.toList();
			app.awaitOutput("in flight: 5");
			app.sigterm();
			app.awaitExit();
			assertThat(inFlight).allMatch((response) -> response.join().statusCode() == 200);
			assertThat(app.output()).containsSubsequence("Graceful shutdown complete", "rows: 30",
					"Pool 'work' stopped: submitted=30 completed=30 failed=0", "HikariPool-1 - Shutdown initiated");
		}
	}

	@Test
	void aStoppedContextCanStartAgainAndStillDrainsWhenItCloses() {
		runner.withInitializer((context) -> context.addApplicationListener(ShutdownTests::failOnClose))
			.run((context) -> {
				ThreadPoolTaskExecutor pool = Apps.pool(context, "work");
				context.stop();
				context.start();
				assertThat(Apps.threadOf(pool)).startsWith("work-");
				context.stop();
				Gate gate = new Gate();
				pool.execute(gate);
				Future<Integer> queued = pool.submit(() -> 1);
				CompletableFuture<Void> closed = CompletableFuture.runAsync(context::close);
				await().during(Duration.ofMillis(100)).until(() -> !closed.isDone());
				gate.open();
				closed.join();
				assertThat(queued.get()).isOne();
				await().until(pool.getThreadPoolExecutor()::isTerminated);
			});
	}

	@Test
	@EnabledForJreRange(min = JRE.JAVA_21)
	void bootsSettingToCancelRemainingTasksInterruptsThemAtOnce() {
		runner
			.withPropertyValues("spring.threads.virtual.enabled=true", "governed.shutdown-timeout=1h",
					"spring.task.execution.simple.cancel-remaining-tasks-on-close=true")
			.run((context) -> {
				try (Gate gate = new Gate()) {
					Apps.pool(context, "applicationTaskExecutor").execute(gate);
					gate.awaitEntered(1);
					assertThat(CompletableFuture.runAsync(context::close)).succeedsWithin(Duration.ofSeconds(30));
					gate.awaitInterrupted(1);
				}
			});
	}

	@Test
	void theDefaultPoolGetsAsLongAsBootsExecutorDidIfItHasTasks() {
		runner.withPropertyValues("spring.lifecycle.timeout-per-shutdown-phase=2m").run((context) -> {
			PoolShutdown shutdown = context.getBean(PoolRegistry.class).findPool("default").orElseThrow().shutdown();
			ThreadPoolTaskExecutor pool = Apps.pool(context, "applicationTaskExecutor");
			assertThat(shutdown.requiredWait()).isZero();
			try (Gate gate = new Gate()) {
				pool.execute(gate);
				pool.setPhase(0);
				assertThat(shutdown.requiredWait()).hasMinutes(2);
				pool.setAcceptTasksAfterContextClose(true);
				assertThat(shutdown.requiredWait()).isZero();
			}
		});
	}

	@Test
	void aPoolWithALowerPhaseTakesTasksUntilItsUsersAreDestroyed() {
		AtomicReference<String> thread = new AtomicReference<>();
		runner.run((context) -> {
			ThreadPoolTaskExecutor pool = Apps.pool(context, "work");
			pool.setPhase(0);
			DefaultListableBeanFactory beans = (DefaultListableBeanFactory) context.getBeanFactory();
			beans.registerDisposableBean("broker", () -> thread.set(Apps.threadOf(pool)));
			beans.registerDependentBean("work", "broker");
		});
		assertThat(thread.get()).startsWith("work-");
	}

	@Test
	@ExtendWith(OutputCaptureExtension.class)
	void aTaskThatTheDeadlineInterruptedIsWarnedOfThoughItEnded(CapturedOutput log) {
		runner.withPropertyValues("governed.shutdown-timeout=1ms").run((context) -> {
			Gate gate = new Gate();
			Apps.pool(context, "work").execute(gate);
			gate.awaitEntered(1);
		});
		assertThat(log).contains("Pool 'work' stopped at its deadline", "its last tasks were interrupted");
	}

	@Test
	void underLazyInitializationADestroyMethodNeedsNoNewBean() {
		List<String> seen = new CopyOnWriteArrayList<>();
		runner.withPropertyValues("governed.pools.work.rejection-handler=spill")
			.withInitializer(
					(context) -> context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor()))
			.withBean("spill", RejectionHandler.class, () -> (task, rejection) -> seen.add("spilled"))
			.withBean("own", Executor.class, () -> Runnable::run)
			.withBean(TaskDecorator.class, () -> (task) -> task)
			.run((context) -> {
				ThreadPoolTaskExecutor pool = Apps.pool(context, "work");
				AsyncRouting routing = context.getBean(AsyncRouting.class);
				((DefaultListableBeanFactory) context.getBeanFactory()).registerDisposableBean("user", () -> {
					pool.execute(Thread::yield);
					routing.executorOf(new AsyncMethod(Object.class, Object.class.getMethod("notify"), ""));
					seen.add("routed");
				});
			});
		assertThat(seen).containsExactly("spilled", "routed");
	}

	/** Keeps the event from every later listener. */
	private static void failOnClose(ApplicationEvent event) {
		if (event instanceof ContextClosedEvent) {
			throw new IllegalStateException();
		}
	}

	@Test
	void aRejectionHandlerMayHaveAScopeThatIsNotActiveAtStartUp() {
		runner.withPropertyValues("governed.pools.work.rejection-handler=spill")
			.withInitializer((context) -> context.getBeanFactory().registerScope("request", new RequestScope()))
			.withBean("spill", RejectionHandler.class, () -> (task, rejection) -> task.toString(),
					(bean) -> bean.setScope("request"))
			.run((context) -> assertThat(context).hasNotFailed());
	}

	@Test
	void theDefaultPoolTakesLateTasks() {
		AtomicBoolean ran = new AtomicBoolean();
		runner.withBean(SubmitsWhenDestroyed.class, (Runnable) () -> ran.set(true))
			.run(ConfigurableApplicationContext::close);
		assertThat(ran).isTrue();
	}

	@ParameterizedTest
	@ValueSource(classes = { Poller.class, AsyncPoller.class })
	@ExtendWith(OutputCaptureExtension.class)
	void aLoopThatALifecycleOwnsDoesNotHoldUpClosingAndQueuedWorkStillEndsFirst(Class<?> poller, CapturedOutput log) {
		Resource resource = new Resource();
		runner.withPropertyValues("governed.shutdown-timeout=30s", "governed.pools.work.core-size=2")
			.withBean("resource", Resource.class, () -> resource)
			.withBean(Loop.class)
			.withBean(poller)
			.run((context) -> {
				List<Future<Boolean>> queued = IntStream.range(0, 5)
					.mapToObj((i) -> Apps.pool(context, "work").submit(() -> {
						Thread.sleep(20);
						return resource.isRunning();
					}))
					.toList();
				context.close();
				assertThat(log).contains("Pool 'work' stopped: submitted=6 completed=6");
				assertThat(queued).extracting(Futures::getDone).containsOnly(true);
			});
	}

	@Test
	void whereSpringWouldNotWaitALoopFromStartUpMayBeEndedByADestroyMethod() {
		runner.withPropertyValues("spring.task.execution.shutdown.await-termination=true")
			.withBean(LoopsUntilDestroyed.class)
			.run((context) -> {
				LoopsUntilDestroyed bean = context.getBean(LoopsUntilDestroyed.class);
				context.close();
				assertThat(bean.interrupted).isCompletedWithValue(false);
			});
	}

	@Test
	void soMayOneThatWouldHaveHadAThreadOfItsOwn() {
		runner.withBean(ExecutorService.class, Executors::newSingleThreadExecutor)
			.withPropertyValues("governed.pools.default.thread-name-prefix=loop-")
			.withUserConfiguration(LoopOnDefault.class)
			.run((context) -> {
				LoopsUntilDestroyed bean = context.getBean(LoopsUntilDestroyed.class);
				context.close();
				assertThat(bean.interrupted).isCompletedWithValue(false);
			});
	}

	@Test
	void theDefaultPoolTakesLateTasksAfterTheDeadlineHasEndedItsOthers() {
		AtomicBoolean ran = new AtomicBoolean();
		runner.withPropertyValues("governed.shutdown-timeout=1ms")
			.withBean(SubmitsWhenDestroyed.class, (Runnable) () -> ran.set(!Thread.interrupted()))
			.run((context) -> Apps.pool(context, "applicationTaskExecutor").execute(new Gate()));
		assertThat(ran).isTrue();
	}

	static class LoopOnDefault extends LoopsUntilDestroyed {

		LoopOnDefault(@Qualifier("default") AsyncTaskExecutor executor) {
			super(executor);
		}

	}

	static class LoopsUntilDestroyed implements DisposableBean {

		final CompletableFuture<Boolean> interrupted;

		private final CountDownLatch destroyed = new CountDownLatch(1);

		LoopsUntilDestroyed(AsyncTaskExecutor executor) {
			interrupted = executor.submitCompletable(() -> {
				destroyed.await();
				return Thread.interrupted();
			});
		}

		@Override
		public void destroy() {
			destroyed.countDown();
		}

	}

	static class Resource implements SmartLifecycle {

		private volatile boolean running;

		@Override
		public void start() {
			running = true;
		}

		@Override
		public void stop() {
			running = false;
		}

		@Override
		public boolean isRunning() {
			return running;
		}

		@Override
		public int getPhase() {
			return 0;
		}

	}

	static class Loop {

		@Async("work")
		void runWhile(BooleanSupplier wanted) {
			while (wanted.getAsBoolean()) {
				LockSupport.parkNanos(1_000_000);
			}
		}

	}

	static class Poller extends Resource {

		@Autowired
		Executor workExecutor;

		@Override
		public void start() {
			super.start();
			workExecutor.execute(() -> new Loop().runWhile(this::isRunning));
		}

	}

	static class AsyncPoller extends Resource {

		@Autowired
		Loop loop;

		@Override
		public void start() {
			super.start();
			loop.runWhile(this::isRunning);
		}

	}

	@Test
	void closingAChildContextLeavesThePoolsRunning() {
		runner.run((context) -> {
			new ApplicationContextRunner().withParent(context).run(ConfigurableApplicationContext::close);
			context.stop();
			assertThat(Apps.threadOf(Apps.pool(context, "work"))).startsWith("work-");
		});
	}

	@Test
	void aFailedStartLeavesNoThreadToKeepTheProcessAlive() {
		Gate gate = new Gate();
		runner.withBean(FailsAfterSubmitting.class, gate).run((context) -> {
			assertThat(context).hasFailed();
			gate.awaitInterrupted(1);
		});
	}

	record SubmitsWhenDestroyed(Executor executor, Runnable task) implements DisposableBean {

		@Override
		public void destroy() {
			executor.execute(task);
		}

	}

	static class FailsAfterSubmitting {

		FailsAfterSubmitting(Executor workExecutor, Gate gate) {
			workExecutor.execute(gate);
			gate.awaitEntered(1);
			throw new IllegalStateException();
		}

	}

	@EnableAutoConfiguration
	@RestController
	static class App implements ApplicationListener<ContextClosedEvent> {

		private final Gate closing = new Gate();

		private final AtomicInteger inFlight = new AtomicInteger();

		private final Executor work;

		private final JdbcTemplate jdbc;

		App(Executor work, JdbcTemplate jdbc) {
			this.work = work;
			this.jdbc = jdbc;
			jdbc.execute("create table done (id int)");
		}

		public static void main(String[] arguments) {
			SpringApplication.run(App.class, arguments);
		}

		@GetMapping("/now")
		void now() {
			work.execute(() -> {
				closing.run();
				Uninterruptibles.sleepUninterruptibly(150, TimeUnit.MILLISECONDS);
				jdbc.update("insert into done values (1)");
				System.out.println("rows: " + jdbc.queryForObject("select count(*) from done", Integer.class));
			});
		}

		@GetMapping("/during-shutdown")
		void duringShutdown() {
			System.out.println("in flight: " + inFlight.incrementAndGet());
			closing.run();
			Uninterruptibles.sleepUninterruptibly(200, TimeUnit.MILLISECONDS);
			now();
		}

		@Override
		public void onApplicationEvent(ContextClosedEvent event) {
			closing.open();
		}

	}

}
