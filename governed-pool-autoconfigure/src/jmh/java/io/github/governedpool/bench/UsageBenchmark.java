package io.github.governedpool.bench;

import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.Blackhole;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;

import org.springframework.boot.task.ThreadPoolTaskExecutorBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

import static com.google.common.base.Preconditions.checkState;

/**
 * Throughput of pools that are set up and used in other common ways than in
 * {@link CallingBenchmark}, against Spring's bare executor of the same shape. Arguments
 * choose usages by name.
 */
@State(Scope.Benchmark)
public class UsageBenchmark {

	private static final long SLEEP_NANOS = 500_000;

	/** About two microseconds. */
	private static final int WORK_TOKENS = 1_000;

	@Param
	public Usage usage;

	@Param({ "true", "false" })
	public boolean governed;

	private AutoCloseable resources;

	private ThreadPoolTaskExecutor pool;

	public static void main(String[] arguments) throws RunnerException {
		OverheadBenchmark.hideSpringSecurity();
		for (Usage each : (arguments.length > 0) ? Stream.of(arguments).map(Usage::valueOf).toList()
				: List.of(Usage.values())) {
			Score.compare(each, options(each, true), options(each, false));
		}
	}

	private static ChainedOptionsBuilder options(Usage usage, boolean governed) {
		return new OptionsBuilder().include("UsageBenchmark.batch")
			.param("usage", usage.name())
			.param("governed", String.valueOf(governed))
			.threads(Integer.getInteger("callers", 2));
	}

	@Setup
	public void start() {
		Starter.logOnlyErrors();
		if (governed) {
			ConfigurableApplicationContext context = Starter.run((beans) -> {
			}, "governed.pools.work.core-size=" + usage.core, "governed.pools.work.max-size=" + usage.max,
					"governed.pools.work.queue-capacity=" + usage.queue, "governed.pools.work.rejection=caller-runs");
			Starter.monitor(context);
			pool = context.getBean("work", ThreadPoolTaskExecutor.class);
			resources = context;
		}
		else {
			pool = new ThreadPoolTaskExecutorBuilder().corePoolSize(usage.core)
				.maxPoolSize(usage.max)
				.queueCapacity(usage.queue)
				.build();
			pool.setRejectedExecutionHandler(new ThreadPoolExecutor.CallerRunsPolicy());
			pool.initialize();
			resources = pool::shutdown;
		}
	}

	/** Submits a batch of tasks, and waits for them all. */
	@Benchmark
	@OperationsPerInvocation(CallingBenchmark.BATCH)
	public void batch() throws InterruptedException {
		CallingBenchmark.countDown((done) -> {
			checkState(usage != Usage.SIZE_GETTERS || pool.getQueueSize() + pool.getActiveCount() < usage.queue);
			pool.execute(() -> work(done));
		});
	}

	private void work(CountDownLatch done) {
		if (usage == Usage.MANY_THREADS) {
			LockSupport.parkNanos(SLEEP_NANOS);
		}
		else if (usage != Usage.CALLER_RUNS_NOTHING) {
			Blackhole.consumeCPU(WORK_TOKENS);
		}
		done.countDown();
	}

	@TearDown
	public void stop() throws Exception {
		resources.close();
	}

	/** A pool's shape, and what is done with it. */
	public enum Usage {

		/** The tasks sleep briefly. */
		MANY_THREADS(200, 200, 1_000),
		/** It could grow, but its queue never fills. */
		BELOW_MAXIMUM(2, 8, 10_000),
		/** The caller reads two sizes before each task. */
		SIZE_GETTERS(4, 4, 10_000),
		/** It is often full. */
		CALLER_RUNS(4, 8, 20),
		/** The same with empty tasks. */
		CALLER_RUNS_NOTHING(4, 8, 20);

		private final int core;

		private final int max;

		private final int queue;

		Usage(int core, int max, int queue) {
			this.core = core;
			this.max = max;
			this.queue = queue;
		}

	}

}
