package io.github.governedpool.bench;

import java.time.Instant;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

import com.google.common.util.concurrent.MoreExecutors;
import io.github.governedpool.Bulkhead;
import io.github.governedpool.GovernedTask;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;

import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.task.TaskSchedulingAutoConfiguration;
import org.springframework.boot.task.SimpleAsyncTaskExecutorBuilder;
import org.springframework.boot.task.ThreadPoolTaskSchedulerBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/**
 * Throughput of near-empty tasks through each feature that Spring's executor lacks,
 * against what a team would use in its place. Arguments choose features by name.
 */
@State(Scope.Benchmark)
public class FeatureBenchmark {

	private static final int WORKERS = 2;

	private static final int KEYS = 16;

	private static final int PRIORITIES = 5;

	private static final int MANY_THREADS = 1000;

	@Param
	public Feature feature;

	@Param({ "true", "false" })
	public boolean governed;

	private AutoCloseable resources = () -> {
	};

	private Executor executor;

	public static void main(String[] arguments) throws RunnerException {
		OverheadBenchmark.hideSpringSecurity();
		for (Feature each : (arguments.length > 0) ? Stream.of(arguments).map(Feature::valueOf).toList()
				: List.of(Feature.values())) {
			if (each == Feature.VIRTUAL_THREADS && Runtime.version().feature() < 21) {
				System.out.println(each + " needs Java 21");
				continue;
			}
			Score.compare(each, options(each, true), options(each, false));
		}
	}

	private static ChainedOptionsBuilder options(Feature feature, boolean governed) {
		return new OptionsBuilder().include("FeatureBenchmark.batch")
			.param("feature", feature.name())
			.param("governed", String.valueOf(governed))
			.threads(Integer.getInteger("callers", 2));
	}

	@Setup
	public void start() {
		Starter.logOnlyErrors();
		executor = governed ? ours() : peers();
	}

	private Executor ours() {
		ConfigurableApplicationContext context = Starter.run((beans) -> beans.registerBean(WithScheduling.class),
				"governed.pools.work.queue-capacity=100000", "governed.bulkheads.bank.max-concurrency=" + MANY_THREADS,
				"spring.task.scheduling.pool.size=" + WORKERS,
				"governed.pools.work.core-size=" + ((feature == Feature.VIRTUAL_THREADS) ? MANY_THREADS : WORKERS),
				"governed.pools.work.threads=" + ((feature == Feature.VIRTUAL_THREADS) ? "virtual" : "pooled"));
		Starter.monitor(context);
		resources = context;
		Executor pool = context.getBean("work", Executor.class);
		return switch (feature) {
			case KEYS -> (task) -> pool.execute(GovernedTask.of("keyed", task).orderedBy(anyBelow(KEYS)));
			case PRIORITIES -> (task) -> pool.execute(GovernedTask.of("ranked", task).priority(anyBelow(PRIORITIES)));
			case VIRTUAL_THREADS -> pool;
			case JOBS -> scheduling(context.getBean(ThreadPoolTaskScheduler.class));
			case BULKHEAD -> {
				Bulkhead bulkhead = context.getBean(Bulkhead.class);
				yield (task) -> bulkhead.call(() -> {
					task.run();
					return null;
				});
			}
		};
	}

	private Executor peers() {
		return switch (feature) {
			case KEYS -> {
				Subject.Running spring = Subject.SPRING.start(WORKERS, 100_000, false, 1);
				resources = spring.stop();
				List<Executor> byKey = Stream.generate(() -> MoreExecutors.newSequentialExecutor(spring.pools().get(0)))
					.limit(KEYS)
					.toList();
				yield (task) -> byKey.get(anyBelow(KEYS)).execute(task);
			}
			case PRIORITIES -> {
				ThreadPoolExecutor pool = new ThreadPoolExecutor(WORKERS, WORKERS, 1, TimeUnit.MINUTES,
						new PriorityBlockingQueue<>());
				resources = pool::shutdown;
				yield (task) -> pool.execute(new Ranked(task, anyBelow(PRIORITIES)));
			}
			case VIRTUAL_THREADS ->
				new SimpleAsyncTaskExecutorBuilder().virtualThreads(true).concurrencyLimit(MANY_THREADS).build();
			case JOBS -> {
				ThreadPoolTaskScheduler scheduler = new ThreadPoolTaskSchedulerBuilder().poolSize(WORKERS).build();
				scheduler.initialize();
				resources = scheduler::shutdown;
				yield scheduling(scheduler);
			}
			case BULKHEAD -> io.github.resilience4j.bulkhead.Bulkhead.of("bank",
					BulkheadConfig.custom().maxConcurrentCalls(MANY_THREADS).build())::executeRunnable;
		};
	}

	private static Executor scheduling(TaskScheduler scheduler) {
		return (task) -> scheduler.schedule(task, Instant.now());
	}

	private static int anyBelow(int bound) {
		return ThreadLocalRandom.current().nextInt(bound);
	}

	/** Submits a batch of tasks, and waits for them all. */
	@Benchmark
	@OperationsPerInvocation(CallingBenchmark.BATCH)
	public void batch() throws InterruptedException {
		CallingBenchmark.countDown((done) -> executor.execute(() -> done.countDown()));
	}

	@TearDown
	public void stop() throws Exception {
		resources.close();
	}

	/** What is measured. */
	public enum Feature {

		KEYS, PRIORITIES, JOBS, BULKHEAD, VIRTUAL_THREADS

	}

	private record Ranked(Runnable task, int priority) implements Runnable, Comparable<Ranked> {

		@Override
		public void run() {
			task.run();
		}

		@Override
		public int compareTo(Ranked other) {
			return Integer.compare(other.priority, priority);
		}

	}

	@EnableScheduling
	@ImportAutoConfiguration(TaskSchedulingAutoConfiguration.class)
	static class WithScheduling {

	}

}
