package io.github.governedpool.autoconfigure;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import io.github.governedpool.Gate;
import io.github.governedpool.PoolSnapshot;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.commons.util.ExceptionUtils;
import reactor.core.publisher.Mono;

import org.springframework.aop.interceptor.AsyncUncaughtExceptionHandler;
import org.springframework.boot.task.SimpleAsyncTaskExecutorBuilder;
import org.springframework.boot.task.SimpleAsyncTaskExecutorCustomizer;
import org.springframework.boot.task.ThreadPoolTaskExecutorBuilder;
import org.springframework.boot.task.ThreadPoolTaskExecutorCustomizer;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.TaskRejectedException;
import org.springframework.scheduling.SchedulingTaskExecutor;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.AsyncConfigurer;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

import static com.google.common.base.Preconditions.checkState;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

/** {@code @Async}, and Boot's task settings, builders, customizers and decorators. */
class BootDifferentialTests {

	private static final String VIRTUAL = "spring.threads.virtual.enabled=true";

	private static void sameWith(Consumer<ThreadPoolTaskExecutor> customizer, Program program) {
		program.assertSameOnBoth((application) -> application.withBean(ThreadPoolTaskExecutorCustomizer.class,
				() -> customizer::accept));
	}

	private static void sameOnAsync(Program program) {
		program.assertSameOnBoth((application) -> application.withBean(Service.class));
	}

	private static Service service(Program.Run run) {
		return run.context().getBean(Service.class);
	}

	@Test
	void aLoopOfTwentyThousandAsyncCallsAllRun() {
		sameOnAsync((run) -> {
			CountDownLatch done = new CountDownLatch(20_000);
			run.block(8);
			IntStream.range(0, 20_000).forEach((i) -> service(run).run(done::countDown));
			run.gate().open();
			run.see(done.await(1, TimeUnit.MINUTES));
		});
	}

	@Test
	void pastItsQueueTheDefaultPoolMakesTheSubmitterWaitForAsLongAsTasksEnd() {
		Apps.runner("governed.pools.default.rejection-wait=1s", "spring.task.execution.pool.core-size=1")
			.run((context) -> {
				ThreadPoolTaskExecutor pool = Apps.pool(context, "default");
				assertThat(pool.getQueueCapacity()).isEqualTo(100_000);
				Gate gate = new Gate();
				pool.execute(gate);
				IntStream.range(0, 50)
					.forEach((i) -> pool
						.execute(() -> Uninterruptibles.sleepUninterruptibly(30, TimeUnit.MILLISECONDS)));
				pool.setQueueCapacity(1);
				assertThatThrownBy(() -> pool.execute(gate)).isInstanceOf(TaskRejectedException.class);
				gate.open();
				assertThat(pool.submit(() -> "waited for 50 tasks").get()).isNotNull();
			});
	}

	@Test
	void asyncResultsAndFailures() {
		sameOnAsync((run) -> {
			run.attempt(service(run).completable(() -> 1)::get);
			run.attempt(service(run).plain(() -> 2)::get);
			run.attempt(service(run).nothing()::get);
			Callable<Object> failing = () -> {
				throw new IOException();
			};
			run.attempt(service(run).completable(failing)::join);
			run.attempt(service(run).plain(failing)::get);
		});
	}

	@Test
	void anAsyncMethodFinishesWhenReactorCancelsItsFuture() {
		sameOnAsync((run) -> {
			CompletableFuture<Boolean> interrupted = new CompletableFuture<>();
			CompletableFuture<Object> future = service(run).completable(() -> {
				run.gate().runUninterruptibly();
				return interrupted.complete(Thread.interrupted());
			});
			run.gate().awaitEntered(1);
			Mono.fromFuture(future).subscribe().dispose();
			run.gate().open();
			run.see(future.isCancelled(), interrupted.get());
		});
	}

	@Test
	void theApplicationsExceptionHandler() {
		Handler handler = new Handler();
		Program program = (run) -> {
			service(run).run(() -> checkState(false));
			run.see(handler.handled.take());
		};
		program.assertSameOnBoth(
				(application) -> application.withBean(Service.class).withBean(AsyncConfigurer.class, () -> handler));
	}

	@ParameterizedTest
	@CsvSource({ "own, true", "own, false", "taskExecutor, false" })
	void anExecutorBesideAForcedOneAndAConfigurerThatNamesNone(String name, boolean primary) {
		Program program = (run) -> run
			.see(service(run).completable(() -> Thread.currentThread().getName().startsWith(name)).get());
		program.assertSameOnBoth((application) -> application.withPropertyValues("spring.task.execution.mode=force")
			.withBean(Service.class)
			.withBean(AsyncConfigurer.class, Handler::new)
			.withBean(name, ThreadPoolTaskExecutor.class, ThreadPoolTaskExecutor::new,
					(bean) -> bean.setPrimary(primary)));
	}

	@Test
	void whatADecoratorIsGiven() {
		Program program = (run) -> {
			List<Runnable> given = run.context().getBean(Recorder.class).given;
			run.spring().submit(() -> "result").get();
			await().until(((Future<?>) given.get(0))::isDone);
			run.see(given.get(0) instanceof FutureTask, ((Future<?>) given.get(0)).get());
			run.attempt(run.spring().submit(() -> checkState(false))::get);
			run.attempt(((Future<?>) given.get(1))::get);
			run.spring().execute(run.gate());
			run.see(given.get(2) == run.gate(), given.size());
		};
		program.assertSameOnBoth((application) -> application.withBean(Recorder.class));
	}

	@Test
	void callbacksSeeWhatADecoratorPutInPlace() {
		ThreadLocal<String> tenant = new ThreadLocal<>();
		sameWith((executor) -> executor.setTaskDecorator((task) -> () -> {
			tenant.set("acme");
			task.run();
			tenant.remove();
		}), (run) -> {
			CompletableFuture<String> seen = run.spring()
				.submitCompletable(run.gate())
				.thenApply((done) -> tenant.get());
			run.gate().open();
			await().until(seen::isDone);
			run.see(seen.get());
		});
	}

	@Test
	void aDecoratorAndAnUncaughtExceptionHandlerSeeEvenACheckedExceptionOfExecute() {
		BlockingQueue<String> told = new LinkedBlockingQueue<>();
		sameWith((executor) -> {
			executor.setThreadFactory(
					new ThreadFactoryBuilder().setUncaughtExceptionHandler((thread, ex) -> told.add(ex.getMessage()))
						.build());
			executor.setTaskDecorator((task) -> () -> {
				task.run();
				told.add("returned");
			});
		}, (run) -> {
			run.spring().execute(() -> ExceptionUtils.throwAsUncheckedException(new IOException("checked")));
			run.see(told.take());
		});
	}

	@Test
	void shutdownWaitsIfItWasToldTo() {
		Program program = (run) -> {
			Future<?> slow = run.spring()
				.submit(() -> Uninterruptibles.sleepUninterruptibly(200, TimeUnit.MILLISECONDS));
			run.spring().shutdown();
			run.see(slow.isDone());
		};
		program.assertSameOnBoth(
				(application) -> application.withPropertyValues("spring.task.execution.shutdown.await-termination=true",
						"spring.task.execution.shutdown.await-termination-period=1m"));
	}

	@Test
	void aTaskThatAHandlerPutsBackIsDecoratedOnceAndCanBeCancelled() {
		AtomicInteger depth = new AtomicInteger();
		sameWith((executor) -> {
			oneThreadAndOnePlace(executor);
			executor.setTaskDecorator((task) -> () -> {
				depth.incrementAndGet();
				task.run();
				depth.decrementAndGet();
			});
		}, (run) -> {
			run.jdk().setRejectedExecutionHandler((task, executor) -> {
				executor.getQueue().clear();
				executor.getQueue().add(task);
			});
			fill(run);
			Future<?> cancelled = run.spring().submit(() -> run.see("ran"));
			run.see(cancelled.cancel(true), cancelled.isCancelled());
			Future<Integer> last = run.spring().submit(depth::get);
			run.gate().open();
			run.see(last.get());
		});
	}

	@Test
	void aCustomizersSizesAndThreads() {
		sameWith((executor) -> {
			executor.setCorePoolSize(2);
			executor.setThreadNamePrefix("custom-");
			executor.setDaemon(true);
			executor.setThreadPriority(3);
			executor.setThreadGroupName("reports");
		}, (run) -> {
			run.see(run.spring().submit(BootDifferentialTests::describeThread).get());
			run.block(2);
			run.spring().execute(run.gate());
			run.see(run.spring().getPoolSize(), run.spring().getQueueSize());
		});
	}

	private static List<Object> describeThread() {
		Thread thread = Thread.currentThread();
		return List.of(thread.getName().replaceAll("\\d", ""), thread.isDaemon(), thread.getPriority(),
				thread.getThreadGroup().getName());
	}

	@Test
	void aCustomizersThreadFactory() {
		sameWith((executor) -> executor.setThreadFactory((work) -> new Thread(work, "made by hand")),
				(run) -> run.see(run.spring().submit(BootDifferentialTests::describeThread).get()));
	}

	@Test
	void aQueueThatACustomizerBounds() {
		sameWith(BootDifferentialTests::oneThreadAndOnePlace, (run) -> {
			fill(run);
			run.attempt(() -> run.spring().submit(() -> 1));
		});
	}

	private static void oneThreadAndOnePlace(ThreadPoolTaskExecutor executor) {
		executor.setCorePoolSize(1);
		executor.setMaxPoolSize(1);
		executor.setQueueCapacity(1);
	}

	private static void fill(Program.Run run) {
		run.block(1);
		run.spring().execute(Thread::yield);
	}

	@ParameterizedTest
	@ValueSource(strings = { "runs it", "passes it on", "waits for room", "throws" })
	void aRejectedExecutionHandlerOfTheApplicationsOwn(String that) {
		Program program = (run) -> {
			run.jdk().setRejectedExecutionHandler((task, executor) -> {
				switch (that) {
					case "runs it" -> task.run();
					case "passes it on" -> CompletableFuture.delayedExecutor(10, TimeUnit.MILLISECONDS).execute(task);
					case "waits for room" -> {
						run.see(executor.getQueue().offer(task));
						run.gate().open();
						Uninterruptibles.putUninterruptibly(executor.getQueue(), task);
					}
					default -> throw new RejectedExecutionException("busy");
				}
			});
			fill(run);
			run.attempt(() -> run.spring().submit(() -> "submitted").get());
			if (!that.equals("waits for room")) {
				run.attempt(() -> run.spring().submitCompletable(() -> checkState(false)).get());
				run.attempt(() -> CompletableFuture.supplyAsync(() -> "supplied", run.spring()).get());
			}
		};
		sameWith(BootDifferentialTests::oneThreadAndOnePlace, program);
	}

	@Test
	void theFutureOfATaskThatSuchAHandlerDropsFailsInTheEnd() {
		Program program = (run) -> {
			oneThreadAndOnePlace(run.spring());
			run.spring().setRejectedExecutionHandler((task, executor) -> run.see("dropped"));
			fill(run);
			Future<?> future = run.spring().submit(Thread::yield);
			await().until(() -> {
				System.gc();
				return future.isDone();
			});
			run.attempt(future::get);
		};
		assertThat(program.seenOn(Apps.runner())).containsExactly("[dropped]", "[ExecutionException < rejected]");
	}

	@Test
	void aBuilderOfTheApplicationsOwn() {
		Program program = (run) -> {
			run.see(run.spring().submit(BootDifferentialTests::describeThread).get(), run.spring().getCorePoolSize(),
					run.context().getBean(Recorder.class).given.size());
		};
		Recorder unused = new Recorder();
		for (Integer core : Arrays.asList(null, 3)) {
			program.assertSameOnBoth((application) -> {
				Recorder recorder = new Recorder();
				ThreadPoolTaskExecutorBuilder builder = new ThreadPoolTaskExecutorBuilder().threadNamePrefix("built-")
					.taskDecorator(recorder);
				return application.withBean(Recorder.class, () -> recorder)
					.withBean(ThreadPoolTaskExecutorBuilder.class,
							() -> (core != null) ? builder.corePoolSize(core) : builder)
					.withBean(ThreadPoolTaskExecutorCustomizer.class,
							() -> (executor) -> executor.setTaskDecorator(unused));
			});
		}
		assertThat(unused.given).isEmpty();
	}

	@Test
	void thePoolsOwnSettingsOutrankABuilder() {
		Apps.runner("governed.pools.default.core-size=5")
			.withBean(ThreadPoolTaskExecutorBuilder.class,
					() -> new ThreadPoolTaskExecutorBuilder().corePoolSize(2).maxPoolSize(2).queueCapacity(7))
			.run((context) -> assertThat(Apps.snapshot(context, "default"))
				.extracting(PoolSnapshot::coreSize, PoolSnapshot::maxSize, PoolSnapshot::queueCapacity)
				.containsExactly(5, 5, 7));
	}

	@Test
	void aCustomizerThatWaitsForTasksAtShutdown() {
		AtomicInteger ran = new AtomicInteger();
		Program program = (run) -> {
			run.context().close();
			run.see(ran.getAndSet(0));
		};
		program.assertSameOnBoth((application) -> application
			.withBean(ShutdownTests.SubmitsWhenDestroyed.class, (Runnable) ran::incrementAndGet)
			.withBean(ThreadPoolTaskExecutorCustomizer.class, () -> (executor) -> {
				executor.setWaitForTasksToCompleteOnShutdown(true);
				executor.setAwaitTerminationSeconds(60);
			}));

	}

	@Test
	@EnabledForJreRange(min = JRE.JAVA_21)
	void virtualThreadsHaveNoSmallLimit() {
		Program program = (run) -> {
			run.block(3000);
			run.see(run.any() instanceof SchedulingTaskExecutor pooled && pooled.prefersShortLivedTasks());
			run.see(run.any().submit(() -> Thread.currentThread().toString().startsWith("VirtualThread")).get());
		};
		program.assertSameOnBoth((application) -> application.withPropertyValues(VIRTUAL));
	}

	@ParameterizedTest
	@ValueSource(strings = { "property", "customizer", "builder" })
	@EnabledForJreRange(min = JRE.JAVA_21)
	void aConcurrencyLimitMakesCallersWait(String from) {
		Program program = (run) -> {
			run.block(2);
			Thread caller = new Thread(
					() -> run.any().execute(() -> run.see(Thread.currentThread().getName().replaceAll("\\d", ""))));
			caller.start();
			await().until(
					() -> caller.getState() == Thread.State.WAITING || caller.getState() == Thread.State.TIMED_WAITING);
			run.see("waits");
			run.gate().open();
			await().until(() -> run.seen().size() == 2);
		};
		program.assertSameOnBoth((application) -> switch (from) {
			case "property" -> application.withPropertyValues(VIRTUAL,
					"spring.task.execution.simple.concurrency-limit=2", "spring.task.execution.thread-name-prefix=v-");
			case "customizer" -> application.withPropertyValues(VIRTUAL)
				.withBean(SimpleAsyncTaskExecutorCustomizer.class, () -> (executor) -> {
					executor.setConcurrencyLimit(2);
					executor.setThreadNamePrefix("v-");
				});
			default -> application.withPropertyValues(VIRTUAL)
				.withBean(SimpleAsyncTaskExecutorBuilder.class,
						() -> new SimpleAsyncTaskExecutorBuilder().virtualThreads(true)
							.concurrencyLimit(2)
							.threadNamePrefix("v-"));
		});
	}

	@Test
	@EnabledForJreRange(min = JRE.JAVA_21)
	void aConcurrencyLimitThatRejects() {
		Program program = (run) -> {
			run.block(1);
			run.attemptVoid(() -> run.any().execute(Thread::yield));
		};
		program.assertSameOnBoth((application) -> application.withPropertyValues(VIRTUAL,
				"spring.task.execution.simple.concurrency-limit=1",
				"spring.task.execution.simple.reject-tasks-when-limit-reached=true"));
	}

	static class Service {

		@Async
		void run(Runnable body) {
			body.run();
		}

		@Async
		CompletableFuture<Object> completable(Callable<Object> body) throws Exception {
			return CompletableFuture.completedFuture(body.call());
		}

		@Async
		Future<Object> plain(Callable<Object> body) throws Exception {
			return completable(body);
		}

		@Async
		Future<Object> nothing() {
			return null;
		}

	}

	static class Handler implements AsyncConfigurer {

		final BlockingQueue<String> handled = new LinkedBlockingQueue<>();

		@Override
		public AsyncUncaughtExceptionHandler getAsyncUncaughtExceptionHandler() {
			return (failure, method, arguments) -> handled
				.add(failure.getClass() + method.getName() + arguments.length);
		}

	}

	static class Recorder implements TaskDecorator {

		final List<Runnable> given = new CopyOnWriteArrayList<>();

		@Override
		public Runnable decorate(Runnable task) {
			given.add(task);
			return task::run;
		}

	}

}
