package io.github.governedpool.autoconfigure;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;

import com.google.common.util.concurrent.Uninterruptibles;
import io.github.governedpool.Gate;
import io.github.governedpool.GovernedTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.boot.task.SimpleAsyncTaskExecutorBuilder;
import org.springframework.boot.task.SimpleAsyncTaskExecutorCustomizer;
import org.springframework.boot.task.ThreadPoolTaskExecutorCustomizer;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

/** Sizing and closing a pool that stands in for Boot's executor or an adopted one. */
class StandInDifferentialTests {

	private static final String BOOTS = "applicationTaskExecutor";

	private static final String ADOPT = "governed.pools.own.adopt=true";

	@ParameterizedTest
	@ValueSource(strings = { BOOTS, "own" })
	void withNoBoundOnTheQueueALowerCoreSizeThrottles(String bean) {
		Program program = (run) -> {
			ThreadPoolTaskExecutor executor = run.context().getBean(bean, ThreadPoolTaskExecutor.class);
			executor.setCorePoolSize(1);
			for (int i = 0; i < 100; i++) {
				executor.execute(GovernedTask.of("kind" + (i % 4), run.gate()));
			}
			run.gate().awaitEntered(1);
			await().during(Duration.ofMillis(300)).until(() -> executor.getPoolSize() == 1);
			run.see(executor.getQueueSize());
		};
		program.assertSameOnBoth((application) -> bean.equals(BOOTS) ? application : withOwn(application));
	}

	@Test
	void aMaximumThatCodeSetsStaysWhenTheCoreSizeFalls() {
		Program program = (run) -> {
			run.spring().setMaxPoolSize(8);
			run.spring().setCorePoolSize(2);
			run.see(run.spring().getMaxPoolSize());
		};
		program.assertSameOnBoth(UnaryOperator.identity());
	}

	@Test
	void aThreadFactoryOutranksALaterSetter() {
		Program program = (run) -> run.see(Apps.threadOf(run.any()));
		program.assertSameOnBoth(
				(application) -> application.withBean(ThreadPoolTaskExecutorCustomizer.class, () -> (executor) -> {
					executor.setThreadFactory((work) -> new Thread(work, "mine"));
					executor.setDaemon(true);
				}));
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	@EnabledForJreRange(min = JRE.JAVA_21)
	void askingForVirtualThreadsOrNotDropsAnEarlierFactory(boolean virtual) {
		Program program = (run) -> run.see(Apps.threadOf(run.any()).equals("mine"));
		program.assertSameOnBoth(
				(application) -> application.withBean(ThreadPoolTaskExecutorCustomizer.class, () -> (executor) -> {
					executor.setThreadFactory((work) -> new Thread(work, "mine"));
					executor.setVirtualThreads(virtual);
					executor.setDaemon(true);
				}));
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	@EnabledForJreRange(min = JRE.JAVA_21)
	void bootsExecutorForVirtualThreadsUsesAFactoryOnlyWithoutThem(boolean virtual) {
		Program program = (run) -> run.see(Apps.threadOf(run.any()).equals("mine"));
		program.assertSameOnBoth((application) -> application.withPropertyValues("spring.threads.virtual.enabled=true")
			.withBean(SimpleAsyncTaskExecutorCustomizer.class, () -> (executor) -> {
				executor.setThreadFactory((work) -> new Thread(work, "mine"));
				if (!virtual) {
					executor.setVirtualThreads(false);
				}
			}));
	}

	@Test
	@EnabledForJreRange(min = JRE.JAVA_21)
	void anApplicationsOwnBuilderStartsWithoutVirtualThreads() {
		Program program = (run) -> run.see(Apps.threadOf(run.any()));
		program.assertSameOnBoth((application) -> application.withPropertyValues("spring.threads.virtual.enabled=true")
			.withBean(SimpleAsyncTaskExecutorBuilder.class, () -> new SimpleAsyncTaskExecutorBuilder()
				.customizers((executor) -> executor.setThreadFactory((work) -> new Thread(work, "mine")))));
	}

	@Test
	@EnabledForJreRange(min = JRE.JAVA_21)
	void aCustomizerThatTurnsVirtualThreadsOffCanShapeThePlatformOnes() {
		Program program = (run) -> run.see(
				CompletableFuture
					.supplyAsync(() -> Thread.currentThread().isDaemon() + " " + Thread.currentThread().getPriority(),
							run.any())
					.join());
		program.assertSameOnBoth((application) -> application.withPropertyValues("spring.threads.virtual.enabled=true")
			.withBean(SimpleAsyncTaskExecutorCustomizer.class, () -> (executor) -> {
				executor.setVirtualThreads(false);
				executor.setDaemon(true);
				executor.setThreadPriority(3);
			}));
	}

	@Test
	void aBeanMayNeedOneThatIsMadeInTheBackgroundHoweverLateItsThreadStarts() {
		Apps.runner().withUserConfiguration(InBackground.class).withBean(TaskDecorator.class, () -> (task) -> () -> {
			Uninterruptibles.sleepUninterruptibly(200, TimeUnit.MILLISECONDS);
			task.run();
		}).run((context) -> assertThat(context.getBean("report")).asString().startsWith("made on default-"));
	}

	@Test
	void aNegativeQueueCapacityMeansNoQueue() {
		Program program = (run) -> {
			run.block(20);
			run.see(run.spring().getPoolSize());
		};
		program.assertSameOnBoth(
				(application) -> application.withPropertyValues("spring.task.execution.pool.queue-capacity=-1"));
	}

	@ParameterizedTest
	@ValueSource(strings = { BOOTS, "own" })
	void cancellingACompletableFutureDoesNotInterrupt(String bean) {
		Program program = (run) -> {
			CompletableFuture<Boolean> interrupted = new CompletableFuture<>();
			Future<?> task = run.context().getBean(bean, ThreadPoolTaskExecutor.class).submitCompletable(() -> {
				run.gate().runUninterruptibly();
				interrupted.complete(Thread.interrupted());
			});
			run.gate().awaitEntered(1);
			task.cancel(true);
			run.gate().open();
			run.see(interrupted.get());
		};
		program.assertSameOnBoth((application) -> bean.equals(BOOTS) ? application : withOwn(application));
	}

	@Test
	void shuttingDownAnAdoptedExecutorWaitsAsItsCodeSaid() {
		Program program = (run) -> {
			ThreadPoolTaskExecutor executor = run.context().getBean("own", ThreadPoolTaskExecutor.class);
			Future<?> task = executor.submit(() -> Uninterruptibles.sleepUninterruptibly(200, TimeUnit.MILLISECONDS));
			executor.shutdown();
			run.see(task.isDone());
		};
		program.assertSameOnBoth(StandInDifferentialTests::withOwn);
	}

	@Test
	void aFirstTaskAfterTheCloseIsRejected() {
		Program program = (run) -> {
			Executor executor = run.any();
			run.context().close();
			run.attemptVoid(() -> executor.execute(Thread::yield));
		};
		program.assertSameOnBoth(UnaryOperator.identity());
	}

	@Test
	void anAdoptedJdkExecutorTakesTasksFromBeansThatAreBeingDestroyed() {
		flushingTo("own").assertSameOnBoth((application) -> application.withPropertyValues(ADOPT)
			.withBean("own", ExecutorService.class, () -> Executors.newFixedThreadPool(2),
					(definition) -> definition.setDestroyMethodName("shutdown")));
	}

	@Test
	@EnabledForJreRange(min = JRE.JAVA_21)
	void soDoesTheDefaultPoolOnVirtualThreads() {
		flushingTo(BOOTS)
			.assertSameOnBoth((application) -> application.withPropertyValues("spring.threads.virtual.enabled=true"));
	}

	@ParameterizedTest
	@ValueSource(strings = { BOOTS, "own" })
	void itTakesTasksUntilItsUsersAreDestroyed(String name) {
		Program program = (run) -> {
			Executor executor = run.context().getBean(name, Executor.class);
			DefaultListableBeanFactory beans = (DefaultListableBeanFactory) run.context()
				.getAutowireCapableBeanFactory();
			List<Integer> results = new ArrayList<>();
			beans.registerDisposableBean("user",
					() -> results.add(CompletableFuture.supplyAsync(() -> 1, executor).join()));
			beans.registerDependentBean(name, "user");
			((ConfigurableApplicationContext) run.context()).close();
			assertThat(results).containsExactly(1);
			run.see(results);
		};
		program.assertSameOnBoth((application) -> name.equals(BOOTS) ? application : withOwn(application));
	}

	@Test
	void aLateTaskDoesNotGetTheWholeDeadlineAgain() {
		Apps.runner("spring.task.execution.shutdown.await-termination=true", "governed.shutdown-timeout=4s",
				"governed.pools.other.core-size=1")
			.run((context) -> {
				ThreadPoolTaskExecutor executor = context.getBean(BOOTS, ThreadPoolTaskExecutor.class);
				Apps.pool(context, "other").execute(new Gate());
				List<Future<?>> late = new ArrayList<>();
				DefaultListableBeanFactory beans = (DefaultListableBeanFactory) context.getBeanFactory();
				beans.registerDisposableBean("buffer", () -> late
					.add(executor.submit(() -> new CountDownLatch(1).await(3500, TimeUnit.MILLISECONDS))));
				beans.registerDependentBean("governedPoolRegistry", "buffer");
				context.close();
				assertThatThrownBy(late.get(0)::get).hasCauseInstanceOf(InterruptedException.class);
			});
	}

	@Test
	void aPoolThatTakesLateTasksOutlastsItsOwnBean() {
		Apps.runner("spring.task.execution.shutdown.await-termination=true").run((context) -> {
			ThreadPoolTaskExecutor executor = context.getBean(BOOTS, ThreadPoolTaskExecutor.class);
			List<String> threads = new ArrayList<>();
			DefaultListableBeanFactory beans = (DefaultListableBeanFactory) context.getBeanFactory();
			beans.registerDisposableBean("buffer", () -> threads.add(Apps.threadOf(executor)));
			beans.registerDependentBean("governedPoolRegistry", "buffer");
			beans.registerDependentBean("buffer", BOOTS);
			context.close();
			assertThat(threads).hasSize(1);
			assertThat(executor.getThreadPoolExecutor().isShutdown()).isTrue();
		});
	}

	private static Program flushingTo(String bean) {
		return (run) -> {
			Executor executor = run.context().getBean(bean, Executor.class);
			DefaultListableBeanFactory beans = (DefaultListableBeanFactory) run.context().getBeanFactory();
			beans.registerDisposableBean("buffer",
					() -> run.attempt(() -> CompletableFuture.supplyAsync(() -> "flushed", executor).get()));
			beans.registerDependentBean(bean, "buffer");
			run.context().close();
			assertThat(run.seen()).containsExactly("[flushed]");
		};
	}

	private static ApplicationContextRunner withOwn(ApplicationContextRunner application) {
		return application.withPropertyValues(ADOPT).withBean("own", ThreadPoolTaskExecutor.class, () -> {
			ThreadPoolTaskExecutor executor = new ThreadPoolTaskExecutor();
			executor.setCorePoolSize(4);
			executor.setWaitForTasksToCompleteOnShutdown(true);
			executor.setAwaitTerminationSeconds(30);
			return executor;
		});
	}

	@Configuration(proxyBeanMethods = false)
	static class InBackground {

		@Bean(bootstrap = Bean.Bootstrap.BACKGROUND)
		static Thread maker() {
			return Thread.currentThread();
		}

		@Bean
		static String report(Thread maker) {
			return "made on " + maker.getName();
		}

	}

}
