package io.github.governedpool.bench;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

import com.google.common.collect.Lists;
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

import org.springframework.boot.task.ThreadPoolTaskExecutorBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

import static com.google.common.base.Preconditions.checkState;

/**
 * Throughput of near-empty tasks by each way of calling, against Spring's bare executor.
 * Each way and pool gets a JVM of its own. Arguments choose ways by name.
 */
@State(Scope.Benchmark)
public class CallingBenchmark {

	static final int BATCH = 200;

	private static final int FAN_OUT = 10;

	private static final int STAGES = 5;

	@Param
	public Way way;

	@Param({ "SPRING", "GOVERNED" })
	public Subject subject;

	@Param("2")
	public int workers;

	private ConfigurableApplicationContext context;

	private ThreadPoolTaskExecutor pool;

	private Service service;

	public static void main(String[] arguments) throws RunnerException {
		OverheadBenchmark.hideSpringSecurity();
		for (Way each : (arguments.length > 0) ? Stream.of(arguments).map(Way::valueOf).toList()
				: List.of(Way.values())) {
			int callers = (each == Way.MANY_CALLERS) ? 200 : Integer.getInteger("callers", 2);
			int workers = Integer.getInteger("workers", 2);
			Score.compare(each + " at " + callers + ":" + workers, options(each, Subject.GOVERNED, callers, workers),
					options(each, Subject.SPRING, callers, workers));
		}
	}

	private static ChainedOptionsBuilder options(Way way, Subject subject, int callers, int workers) {
		return new OptionsBuilder().include("CallingBenchmark.batch")
			.param("way", way.name())
			.param("subject", subject.name())
			.param("workers", String.valueOf(workers))
			.threads(callers);
	}

	@Setup
	public void start() {
		if (subject == Subject.GOVERNED) {
			context = Starter.run((beans) -> beans.registerBean(Service.class),
					"governed.pools.work.core-size=" + workers, "governed.pools.work.queue-capacity=100000");
			Starter.monitor(context);
		}
		else {
			AnnotationConfigApplicationContext plain = new AnnotationConfigApplicationContext();
			Starter.logOnlyErrors();
			plain.register(Service.class, WithAsync.class);
			plain.registerBean("work", ThreadPoolTaskExecutor.class,
					() -> new ThreadPoolTaskExecutorBuilder().corePoolSize(workers)
						.maxPoolSize(workers)
						.queueCapacity(100_000)
						.build());
			plain.refresh();
			context = plain;
		}
		pool = context.getBean("work", ThreadPoolTaskExecutor.class);
		service = context.getBean(Service.class);
	}

	/** Submits a batch of tasks, and waits for them all. */
	@Benchmark
	@OperationsPerInvocation(BATCH)
	public void batch() throws Exception {
		switch (way) {
			case EXECUTE, MANY_CALLERS -> countDown((done) -> pool.execute(() -> done.countDown()));
			case VOID_ASYNC -> countDown(service::run);
			case SUBMIT -> joinAll(() -> pool.submit(() -> 1));
			case ASYNC_WITH_FUTURE -> joinAll(service::call);
			case SUPPLY_ASYNC -> joinAll(() -> CompletableFuture.supplyAsync(() -> 1, pool));
			case INVOKE_ALL ->
				pool.getThreadPoolExecutor().invokeAll(Collections.<Callable<Integer>>nCopies(BATCH, () -> 1));
			case FAN_OUT_AND_JOIN -> {
				for (int i = 0; i < BATCH; i += FAN_OUT) {
					CompletableFuture<?>[] parts = new CompletableFuture<?>[FAN_OUT];
					Arrays.setAll(parts, (part) -> pool.submitCompletable(() -> 1));
					CompletableFuture.allOf(parts).join();
				}
			}
			case CHAINS -> {
				CompletableFuture<?>[] chains = new CompletableFuture<?>[BATCH / STAGES];
				Arrays.setAll(chains, (chain) -> chain());
				CompletableFuture.allOf(chains).join();
			}
			case NESTED -> {
				CountDownLatch done = new CountDownLatch(BATCH);
				for (int i = 0; i < BATCH; i += FAN_OUT) {
					pool.execute(() -> parent(done));
				}
				done.await();
			}
			case ONE_AT_A_TIME -> {
				for (int i = 0; i < BATCH; i++) {
					checkState(pool.submit(() -> 1).get() == 1);
				}
			}
		}
	}

	private CompletableFuture<Integer> chain() {
		CompletableFuture<Integer> stage = CompletableFuture.supplyAsync(() -> 1, pool);
		for (int i = 1; i < STAGES; i++) {
			stage = stage.thenApplyAsync((count) -> count + 1, pool);
		}
		return stage;
	}

	private void parent(CountDownLatch done) {
		for (int i = 1; i < FAN_OUT; i++) {
			pool.execute(() -> done.countDown());
		}
		done.countDown();
	}

	static void countDown(Consumer<CountDownLatch> submission) throws InterruptedException {
		CountDownLatch done = new CountDownLatch(BATCH);
		for (int i = 0; i < BATCH; i++) {
			submission.accept(done);
		}
		done.await();
	}

	private static void joinAll(Supplier<Future<Integer>> submission) throws Exception {
		List<Future<Integer>> futures = new ArrayList<>(BATCH);
		for (int i = 0; i < BATCH; i++) {
			futures.add(submission.get());
		}
		for (Future<Integer> future : Lists.reverse(futures)) {
			checkState(future.get() == 1);
		}
	}

	@TearDown
	public void stop() {
		context.close();
	}

	/** How the tasks are submitted. */
	public enum Way {

		EXECUTE, SUBMIT, SUPPLY_ASYNC, VOID_ASYNC, ASYNC_WITH_FUTURE, INVOKE_ALL, FAN_OUT_AND_JOIN, MANY_CALLERS,
		ONE_AT_A_TIME, CHAINS, NESTED

	}

	/** The methods behind the two forms of {@code @Async}. */
	public static class Service {

		@Async("work")
		public void run(CountDownLatch done) {
			done.countDown();
		}

		@Async("work")
		public CompletableFuture<Integer> call() {
			return CompletableFuture.completedFuture(1);
		}

	}

	@EnableAsync
	static class WithAsync {

	}

}
