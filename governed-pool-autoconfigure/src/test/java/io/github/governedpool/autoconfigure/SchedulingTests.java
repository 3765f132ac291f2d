package io.github.governedpool.autoconfigure;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.util.concurrent.Uninterruptibles;
import io.github.governedpool.Gate;
import io.github.governedpool.GovernedPools;
import io.github.governedpool.GovernedTask;
import io.github.governedpool.PoolSnapshot;
import io.github.governedpool.TaskKind;
import io.github.governedpool.internal.alert.Alerts;
import io.github.governedpool.internal.tuning.Controls;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import reactor.core.publisher.Mono;

import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.context.LifecycleAutoConfiguration;
import org.springframework.boot.autoconfigure.task.TaskSchedulingAutoConfiguration;
import org.springframework.boot.task.ThreadPoolTaskSchedulerCustomizer;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.scheduling.support.PeriodicTrigger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

/**
 * Tests with a {@link Scheduler} parameter run on plain Spring too, to show no change.
 */
@ExtendWith(OutputCaptureExtension.class)
class SchedulingTests {

	private static final Duration OFTEN = Duration.ofMillis(5);

	@ParameterizedTest
	@EnumSource
	void jobsRunOneAtATimeOnBootsThreadAndOutliveTheirFailures(Scheduler scheduler, CapturedOutput log) {
		scheduler.runner().withUserConfiguration(Jobs.class).run((context) -> {
			Jobs jobs = context.getBean(Jobs.class);
			await().until(() -> Stream.of("rate", "delay", "cron").allMatch((job) -> jobs.runs.count(job) >= 2));
			assertThat(jobs.mostAtOnce).hasValue(1);
			assertThat(jobs.threads).containsExactly("scheduling-1");
			assertThat(log).contains("Unexpected error occurred in scheduled task").doesNotContain("failed in pool");
		});
	}

	@Test
	void eachJobIsAKindWithItsFailuresCounted() {
		Scheduler.GOVERNED.runner().withUserConfiguration(Jobs.class).run((context) -> {
			await().untilAsserted(() -> assertThat(Apps.snapshot(context, "scheduling").kinds())
				.extracting((kind) -> kind.name().replace("SchedulingTests.", ""),
						(kind) -> kind.tasks().completed() > 0, (kind) -> kind.tasks().failed() > 0)
				.containsExactlyInAnyOrder(tuple("Jobs.rate", true, false), tuple("polling", false, true),
						tuple("Jobs.cron", false, true)));
		});
	}

	@Test
	void aJobThatReturnsAPublisherIsNamedForItsMethodToo() {
		Scheduler.GOVERNED.runner()
			.withUserConfiguration(ReactiveJobs.class)
			.run((context) -> await().untilAsserted(() -> assertThat(Apps.snapshot(context, "scheduling").kinds())
				.extracting(PoolSnapshot.KindSnapshot::name)
				.containsExactlyInAnyOrder("SchedulingTests.ReactiveJobs.sync", "purging")));
	}

	@ParameterizedTest
	@EnumSource
	void withMoreThreadsAJobStillNeverOverlapsItselfAndARateCatchesUp(Scheduler scheduler) {
		scheduler.run((spring, context) -> {
			AtomicInteger other = new AtomicInteger();
			AtomicInteger runs = new AtomicInteger();
			try (Gate gate = new Gate()) {
				spring.scheduleAtFixedRate(gate, OFTEN);
				spring.scheduleWithFixedDelay(other::incrementAndGet, OFTEN);
				await().until(() -> other.get() > 10);
				gate.awaitEntered(1);
			}
			assertThat(spring.getScheduledThreadPoolExecutor().getCorePoolSize()).isEqualTo(3);
			ScheduledFuture<?> hourly = spring.scheduleAtFixedRate(runs::incrementAndGet, Duration.ofHours(1));
			await().until(() -> runs.get() == 1 && hourly.getDelay(TimeUnit.MINUTES) >= 58);
		}, "spring.task.scheduling.pool.size=3");
	}

	@ParameterizedTest
	@EnumSource
	void futuresGiveResultsFailAndCancel(Scheduler scheduler) {
		scheduler.run((spring, context) -> {
			assertThat(spring.submit(() -> 7)).succeedsWithin(Duration.ofMinutes(1)).isEqualTo(7);
			assertThat((Future<?>) spring.schedule(Jobs::fail, Instant.now())).failsWithin(Duration.ofMinutes(1))
				.withThrowableOfType(ExecutionException.class)
				.withMessageContaining("expected");
			Gate gate = new Gate();
			ScheduledFuture<?> repeating = spring.schedule(gate, new PeriodicTrigger(OFTEN));
			gate.awaitEntered(1);
			repeating.cancel(true);
			gate.awaitInterrupted(1);
			spring.setRemoveOnCancelPolicy(true);
			spring.schedule(gate, Instant.now().plusSeconds(3600)).cancel(false);
			await().until(spring.getScheduledThreadPoolExecutor().getQueue()::isEmpty);
		});
	}

	@ParameterizedTest
	@EnumSource
	void decoratorsAndCustomizersApplyOnce(Scheduler scheduler) {
		AtomicInteger decorated = new AtomicInteger();
		List<Throwable> handled = new CopyOnWriteArrayList<>();
		TaskDecorator decorator = (task) -> () -> {
			decorated.incrementAndGet();
			task.run();
		};
		scheduler.runner()
			.withBean(TaskDecorator.class, () -> decorator)
			.withBean(ThreadPoolTaskSchedulerCustomizer.class, () -> (spring) -> {
				spring.setErrorHandler(handled::add);
				spring.setDaemon(true);
			})
			.run((context) -> {
				ThreadPoolTaskScheduler spring = context.getBean(ThreadPoolTaskScheduler.class);
				spring.execute(Jobs::fail);
				assertThat(spring.submit(() -> Thread.currentThread().isDaemon()).get()).isTrue();
				assertThat(decorated).hasValue(2);
				assertThat(handled).hasSize(1);
			});
	}

	@ParameterizedTest
	@EnumSource
	void closingWaitsForTheRunningJobAndRunsWhatWasDue(Scheduler scheduler) {
		scheduler.run((spring, context) -> {
			AtomicBoolean ran = new AtomicBoolean();
			Gate gate = new Gate();
			spring.execute(gate);
			spring.execute(() -> ran.set(true));
			gate.awaitEntered(1);
			CompletableFuture<Void> closing = CompletableFuture.runAsync(context::close,
					(work) -> new Thread(work).start());
			await().until(spring.getScheduledExecutor()::isShutdown);
			assertThat(closing).isNotDone();
			gate.open();
			closing.join();
			gate.awaitInterrupted(0);
			assertThat(ran).isTrue();
			await().until(() -> spring.getScheduledExecutor().isTerminated() && spring.getPoolSize() == 0);
		}, "spring.task.scheduling.shutdown.await-termination=true",
				"spring.task.scheduling.shutdown.await-termination-period=1m", "governed.shutdown-timeout=1ms");
	}

	@ParameterizedTest
	@EnumSource
	void aJobThatOutlastsTheShutdownPhaseIsInterrupted(Scheduler scheduler) {
		Gate gate = new Gate();
		scheduler.run((spring, context) -> {
			spring.scheduleAtFixedRate(gate, OFTEN);
			gate.awaitEntered(1);
		}, "spring.lifecycle.timeout-per-shutdown-phase=100ms");
		gate.awaitInterrupted(1);
	}

	@ParameterizedTest
	@EnumSource
	void noJobRunsWhileTheContextIsStopped(Scheduler scheduler) {
		scheduler.run((spring, context) -> {
			context.stop();
			Future<Boolean> sawItRunning = spring.submit(spring::isRunning);
			assertThat(sawItRunning).failsWithin(Duration.ofMillis(100));
			context.start();
			assertThat(sawItRunning).succeedsWithin(Duration.ofMinutes(1)).isEqualTo(true);
		});
	}

	@ParameterizedTest
	@EnumSource
	void aJobThatWaitsForAThreadCanBeCancelledRemovedOrHandedBack(Scheduler scheduler) {
		scheduler.run((spring, context) -> {
			spring.setRemoveOnCancelPolicy(true);
			ScheduledThreadPoolExecutor executor = spring.getScheduledThreadPoolExecutor();
			try (Gate gate = new Gate()) {
				List<Future<?>> waiting = scheduler.holdUp(context, gate, Thread::yield, Thread::yield, Thread::yield);
				assertThat(waiting.get(0).cancel(false)).isTrue();
				assertThat(executor.remove((Runnable) waiting.get(1))).isTrue();
				assertThat(executor.shutdownNow()).singleElement().isSameAs(waiting.get(2));
			}
		});
	}

	@ParameterizedTest
	@EnumSource
	void aSchedulerThatWasShutDownCanBeInitializedAgain(Scheduler scheduler) {
		scheduler.run((spring, context) -> {
			AtomicInteger runs = new AtomicInteger();
			spring.shutdown();
			spring.initialize();
			spring.scheduleAtFixedRate(runs::incrementAndGet, OFTEN);
			await().until(() -> runs.get() > 1);
		});
	}

	@Test
	void aTimeoutInterruptsARunAndTheScheduleGoesOn() {
		Scheduler.GOVERNED.run((spring, context) -> {
			try (Gate gate = new Gate()) {
				spring.scheduleWithFixedDelay(gate, OFTEN);
				await().until(() -> Apps.snapshot(context, "scheduling").tasks().timedOut() >= 2);
				assertThat(Apps.snapshot(context, "scheduling").maxSize()).isEqualTo(1);
			}
		}, "governed.pools.scheduling.run-timeout=50ms");
	}

	@Test
	void aRejectionSkipsARepeatingJobAndDelaysAnyOtherTask() {
		Scheduler.GOVERNED.run((spring, context) -> {
			Multiset<String> runs = ConcurrentHashMultiset.create();
			Function<String, Runnable> job = (name) -> GovernedTask.of("job", () -> runs.add(name));
			spring.scheduleAtFixedRate(job.apply("rate"), OFTEN);
			spring.schedule(job.apply("trigger"), new PeriodicTrigger(OFTEN));
			spring.schedule(job.apply("once"), Instant.now());
			await().until(() -> Apps.snapshot(context, "scheduling").tasks().rejected() > 20);
			assertThat(runs).isEmpty();
			context.getBean(Controls.class).tune("scheduling", Map.of("kinds.job.paused", false), "a test");
			await().until(() -> runs.count("rate") > 1 && runs.count("trigger") > 1 && runs.count("once") == 1);
		}, "governed.pools.scheduling.kinds.job.paused=true");
	}

	@Test
	void aJobThatHoldsOthersUpIsNamedWithTheCure() {
		Scheduler.GOVERNED.run((spring, context) -> {
			try (Gate gate = new Gate()) {
				spring.scheduleAtFixedRate(GovernedTask.of("export", gate), OFTEN);
				spring.scheduleAtFixedRate(GovernedTask.of("heartbeat", Thread::onSpinWait), OFTEN);
				awaitAlert(context, "job 'export' has run for", "'heartbeat' fell due",
						"spring.task.scheduling.pool.size", "governed.pools.scheduling.kinds.export.run-timeout",
						"CountDownLatch.await");
			}
		}, "governed.pools.scheduling.alerts.stall-after=1s");
	}

	@Test
	void aJobThatHangsAloneIsNamedToo() {
		Scheduler.GOVERNED.run((spring, context) -> {
			try (Gate gate = new Gate()) {
				AtomicInteger runs = new AtomicInteger();
				spring.scheduleWithFixedDelay(GovernedTask.of("export", () -> {
					if (runs.incrementAndGet() > 1) {
						gate.run();
					}
				}), OFTEN);
				awaitAlert(context, "may be hanging: job 'export'", "run-timeout", "Gate.run");
			}
		}, "governed.pools.scheduling.alerts.busy-for=1s");
	}

	@Test
	void defaultsForOtherPoolsDoNotReachJobsAndNoPoolIsMadeWithoutScheduling() {
		Scheduler.GOVERNED.run(
				(spring, context) -> assertThat(context.getBean(Controls.class).settingsOf("scheduling"))
					.containsEntry("max-size", "1")
					.containsEntry("run-timeout", "0s"),
				"governed.defaults.core-size=9", "governed.defaults.run-timeout=1s",
				"governed.pools.scheduling.keep-alive=5s");
		Apps.runner()
			.run((context) -> assertThat(context.getBean(GovernedPools.class).snapshot("scheduling")).isEmpty());
	}

	private static void awaitAlert(ApplicationContext context, String... parts) {
		await().untilAsserted(() -> assertThat(context.getBean(Alerts.class).recent()).singleElement()
			.satisfies((alert) -> assertThat(alert.message()).contains(parts)));
	}

	@ParameterizedTest
	@EnumSource
	void jobsThatAreDueAreInItsQueueAndNotYetCompleted(Scheduler scheduler) {
		scheduler.run((spring, context) -> {
			ScheduledThreadPoolExecutor jdk = spring.getScheduledThreadPoolExecutor();
			AtomicInteger runs = new AtomicInteger();
			try (Gate gate = new Gate()) {
				List<Future<?>> due = scheduler.holdUp(context, gate, runs::incrementAndGet, runs::incrementAndGet);
				spring.schedule(runs::incrementAndGet, Instant.now().plusSeconds(3600));
				assertThat(jdk.getQueue()).hasSize(3).contains((Runnable) due.get(1));
				assertThat(jdk.getCompletedTaskCount()).isZero();
				assertThat(jdk.getTaskCount()).isEqualTo(4);
				jdk.getQueue().removeIf(due.get(0)::equals);
				assertThat(jdk.getQueue()).hasSize(2);
				assertThat(jdk.getQueue().drainTo(new ArrayList<>())).isOne();
				IntStream.range(0, 4).forEach((i) -> spring.execute(runs::incrementAndGet));
				scheduler.awaitDue(context, 4);
				BlockingQueue<Runnable> queue = jdk.getQueue();
				assertThat(queue.element()).isSameAs(queue.remove());
				assertThatNoException().isThrownBy(
						() -> assertThat(queue.poll(0, TimeUnit.SECONDS)).isNotNull().isNotSameAs(queue.take()));
				queue.clear();
				assertThat(jdk.getQueue()).isEmpty();
			}
			spring.submitCompletable(Thread::yield).join();
			assertThat(runs).hasValue(0);
		});
	}

	@ParameterizedTest
	@EnumSource
	void itsExecutorTakesAThreadFactory(Scheduler scheduler) {
		scheduler.run((spring, context) -> {
			spring.getScheduledThreadPoolExecutor().setThreadFactory(new CustomizableThreadFactory("own-"));
			assertThat(Apps.threadOf(spring)).isEqualTo("own-1");
		});
	}

	@Test
	void itsCoreSizeIsItsOnlySizeWhenSetOrTuned() {
		Scheduler.GOVERNED.run((spring, context) -> {
			assertThat(Apps.snapshot(context, "scheduling").maxSize()).isEqualTo(2);
			for (int size : new int[] { 6, 1 }) {
				context.getBean(GovernedPools.class).tune("scheduling", Map.of("core-size", size));
				assertThat(Apps.snapshot(context, "scheduling").maxSize()).isEqualTo(size);
			}
		}, "spring.task.scheduling.pool.size=4", "governed.pools.scheduling.core-size=2");
	}

	enum Scheduler {

		PLAIN, GOVERNED;

		ApplicationContextRunner runner(String... properties) {
			return ((this == GOVERNED) ? Apps.runner() : new ApplicationContextRunner())
				.withConfiguration(
						AutoConfigurations.of(TaskSchedulingAutoConfiguration.class, LifecycleAutoConfiguration.class))
				.withUserConfiguration(Enabled.class)
				.withPropertyValues(properties);
		}

		/** Takes the one thread, and returns the futures of jobs that wait for it. */
		List<Future<?>> holdUp(ApplicationContext context, Gate gate, Runnable... jobs) {
			ThreadPoolTaskScheduler spring = context.getBean(ThreadPoolTaskScheduler.class);
			spring.execute(gate);
			gate.awaitEntered(1);
			List<Future<?>> futures = Stream.of(jobs)
				.<Future<?>>map((job) -> spring.schedule(job, Instant.now()))
				.toList();
			awaitDue(context, jobs.length);
			return futures;
		}

		void awaitDue(ApplicationContext context, int jobs) {
			await().until(() -> this == PLAIN || Apps.snapshot(context, "scheduling").tasks().queued() == jobs);
		}

		void run(BiConsumer<ThreadPoolTaskScheduler, ConfigurableApplicationContext> test, String... properties) {
			runner(properties).run((context) -> test.accept(context.getBean(ThreadPoolTaskScheduler.class),
					context.getSourceApplicationContext()));
		}

	}

	@EnableScheduling
	static class Enabled {

	}

	static class Jobs {

		final Multiset<String> runs = ConcurrentHashMultiset.create();

		final Set<String> threads = ConcurrentHashMap.newKeySet();

		final AtomicInteger mostAtOnce = new AtomicInteger();

		private final AtomicInteger running = new AtomicInteger();

		static void fail() {
			throw new IllegalStateException("expected");
		}

		@Scheduled(fixedRate = 5)
		void rate() {
			note("rate");
		}

		@Scheduled(fixedDelay = 50)
		@TaskKind("polling")
		void delay() {
			note("delay");
			fail();
		}

		@Scheduled(cron = "* * * * * *")
		void cron() {
			note("cron");
			fail();
		}

		private void note(String job) {
			mostAtOnce.accumulateAndGet(running.incrementAndGet(), Math::max);
			threads.add(Thread.currentThread().getName());
			Uninterruptibles.sleepUninterruptibly(10, TimeUnit.MILLISECONDS);
			runs.add(job);
			running.decrementAndGet();
		}

	}

	@EnableScheduling
	static class ReactiveJobs {

		@Scheduled(fixedDelay = 5)
		Mono<Void> sync() {
			return Mono.empty();
		}

		@Scheduled(fixedRate = 5)
		@TaskKind("purging")
		Mono<Void> purge() {
			return Mono.empty();
		}

	}

}
