package io.github.governedpool.autoconfigure;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

import io.github.governedpool.Gate;
import io.github.governedpool.TaskCounts;
import io.github.governedpool.internal.alert.Alerts;
import io.github.governedpool.internal.runtime.WorkRegistry;
import io.github.governedpool.internal.runtime.WorkSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.mockito.Mockito;

import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.cloud.autoconfigure.RefreshAutoConfiguration;
import org.springframework.cloud.context.config.annotation.RefreshScope;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/** Watching executors that are not singleton thread pools. */
class OtherExecutorTests {

	@Test
	void aForkJoinPoolsBacklogIsAlertedWithTheBlockingCall() {
		ForkJoinPool pool = new ForkJoinPool(2);
		Apps.runner().withBean("forks", ForkJoinPool.class, () -> pool).run((context) -> {
			try (Gate gate = new Gate()) {
				IntStream.range(0, 5).forEach((i) -> pool.execute(gate));

				assertAlert(context, "Watched executor 'forks' is not keeping up", "holds 3 tasks",
						"holds 2 of 2 threads", "Gate.run");
			}
			await().untilAsserted(
					() -> assertThat(source(context, "forks").snapshot().tasks()).isEqualTo(TaskCounts.NONE));
		});
	}

	@Test
	void anExecutorWithAThreadForEachTaskKeepsItsDecoratorAndItsPileIsAlerted() {
		SimpleAsyncTaskExecutor executor = new SimpleAsyncTaskExecutor();
		AtomicInteger decorated = new AtomicInteger();
		executor.setTaskDecorator((task) -> {
			decorated.incrementAndGet();
			return task;
		});
		Apps.runner().withBean("simple", SimpleAsyncTaskExecutor.class, () -> executor).run((context) -> {
			try (Gate gate = new Gate()) {
				await().until(() -> {
					executor.execute(gate);
					return !source(context, "simple").concerns().isEmpty();
				});

				assertAlert(context, "Watched executor 'simple' has stalled", "Gate.run");
			}
			await().untilAsserted(() -> assertThat(source(context, "simple").snapshot().tasks())
				.isEqualTo(new TaskCounts(decorated.get(), decorated.get(), 0, 0, 0, 0, 0, 0)));
		});
	}

	@Test
	void soIsThePileOfACachedThreadPool() {
		ExecutorService pool = Executors.newCachedThreadPool();
		Apps.runner().withBean("cached", ExecutorService.class, () -> pool).run((context) -> {
			try (Gate gate = new Gate()) {
				await().until(() -> {
					pool.execute(gate);
					return !context.getBean(Alerts.class).recent().isEmpty();
				});

				assertAlert(context, "Watched executor 'cached' has stalled", "more keep starting", "Gate.run");
			}
		});
	}

	@Test
	@EnabledForJreRange(min = JRE.JAVA_21)
	void bootsSchedulerForVirtualThreadsIsWatchedAndSoIsItsOneThreadForFixedDelays() {
		Apps.runner("spring.threads.virtual.enabled=true").withUserConfiguration(Scheduled.class).run((context) -> {
			TaskScheduler scheduler = context.getBean(TaskScheduler.class);
			try (Gate gate = new Gate()) {
				scheduler.schedule(gate, Instant.now()).isDone();
				scheduler.scheduleWithFixedDelay(gate, Duration.ofMillis(10)).isDone();
				scheduler.scheduleWithFixedDelay(Thread::onSpinWait, Duration.ofMillis(10)).isDone();

				assertAlert(context, "Watched executor 'taskScheduler-fixed-delay' has stalled", "Gate.run");
				// Spring 7 decorates fixed-delay jobs too.
				assertThat(source(context, "taskScheduler").snapshot().tasks().running()).isBetween(1L, 2L);
			}
		});
	}

	@Test
	void anExecutorThatIsRefreshedIsFollowedUnderOneName() {
		Apps.runner()
			.withConfiguration(AutoConfigurations.of(RefreshAutoConfiguration.class))
			.withUserConfiguration(Refreshed.class)
			.run((context) -> {
				ThreadPoolTaskExecutor executor = Apps.pool(context, "refreshed");
				executor.submit(() -> 1).get();
				await().until(() -> source(context, "refreshed").snapshot().tasks().completed() == 1);

				context.getBean(org.springframework.cloud.context.scope.refresh.RefreshScope.class).refreshAll();
				executor.submit(() -> 2).get();

				await().untilAsserted(() -> assertThat(source(context, "refreshed").snapshot())
					.extracting("coreSize", "tasks.completed")
					.containsExactly(2, 2L));
				assertThat(context.getBean(WorkRegistry.class).all())
					.filteredOn((it) -> it.type() == WorkSource.Type.WATCHED)
					.hasSize(1);
			});
	}

	@Test
	void mocksOfThemAreLeftAlone() {
		Apps.runner()
			.withBean("simple", Executor.class, () -> Mockito.mock(SimpleAsyncTaskExecutor.class))
			.withBean("forks", Executor.class, () -> Mockito.mock(ForkJoinPool.class))
			.run((context) -> assertThat(context.getBean(WorkRegistry.class).all()).extracting(WorkSource::type)
				.doesNotContain(WorkSource.Type.WATCHED));
	}

	private static void assertAlert(ApplicationContext context, String... parts) {
		await().untilAsserted(() -> assertThat(context.getBean(Alerts.class).recent())
			.anySatisfy((alert) -> assertThat(alert.message()).contains(parts)));
	}

	private static WorkSource source(ApplicationContext context, String name) {
		return context.getBean(WorkRegistry.class).find(name).orElseThrow();
	}

	@EnableScheduling
	static class Scheduled {

	}

	static class Refreshed {

		private int made;

		@Bean
		@RefreshScope
		ThreadPoolTaskExecutor refreshed() {
			ThreadPoolTaskExecutor executor = new ThreadPoolTaskExecutor();
			executor.setCorePoolSize(++made);
			return executor;
		}

	}

}
