package io.github.governedpool.bench;

import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;

import com.google.common.collect.Maps;
import com.google.common.math.StatsAccumulator;
import com.google.common.util.concurrent.Uninterruptibles;

/**
 * The CPU that a task costs at a steady rate, and the memory of a million queued tasks,
 * against Spring's bare executor. Arguments are the rates, in tasks a second.
 */
public final class FootprintBenchmark {

	private static final List<Subject> SUBJECTS = List.of(Subject.GOVERNED, Subject.SPRING);

	private static final int ROUNDS = 20;

	private static final int BACKLOG = 1_000_000;

	private FootprintBenchmark() {
	}

	public static void main(String[] arguments) throws Exception {
		Starter.logOnlyErrors();
		for (String rate : (arguments.length > 0) ? List.of(arguments) : List.of("1000", "10000")) {
			compareCpu(Integer.parseInt(rate));
		}
		for (Subject subject : SUBJECTS) {
			System.out.printf("A million queued, %s: %.1f MB%n", subject, backlogBytes(subject) / (double) (1 << 20));
		}
	}

	private static void compareCpu(int rate) throws Exception {
		Map<Subject, Subject.Running> pools = Maps.toMap(SUBJECTS, (subject) -> subject.start(8, 100_000, false, 1));
		Executor ours = pools.get(Subject.GOVERNED).pools().get(0);
		Executor springs = pools.get(Subject.SPRING).pools().get(0);
		for (Executor pool : List.of(ours, springs)) {
			submitSteadily(pool, 20_000, 5);
		}
		StatsAccumulator ratios = new StatsAccumulator();
		StatsAccumulator springsNanos = new StatsAccumulator();
		for (int round = 0; round < ROUNDS; round++) {
			double ourCost = nanosPerTask(ours, rate, "work\\d.*|governed-.*");
			double theirCost = nanosPerTask(springs, rate, "ThreadPoolTaskExecutor-.*");
			ratios.add(ourCost / theirCost);
			springsNanos.add(theirCost);
		}
		System.out.printf("CPU at %d a second: %.2fx (%.2f-%.2f) Spring's %.0f ns a task%n", rate, ratios.mean(),
				ratios.min(), ratios.max(), springsNanos.mean());
		for (Subject.Running running : pools.values()) {
			running.stop().close();
		}
	}

	/** Counts the time in {@code execute}, and all the CPU of the threads named. */
	private static double nanosPerTask(Executor pool, int rate, String threads) {
		long before = cpuNanos(threads);
		long submitting = submitSteadily(pool, rate, 2);
		return (cpuNanos(threads) - before + submitting) / (2.0 * rate);
	}

	/**
	 * Returns the time spent submitting. It spins between tasks, to space them evenly.
	 */
	private static long submitSteadily(Executor pool, int rate, int seconds) {
		long spent = 0;
		long due = System.nanoTime();
		for (int i = 0; i < rate * seconds; i++) {
			long start;
			do {
				start = System.nanoTime();
			}
			while (start - due < 0);
			pool.execute(Thread::onSpinWait);
			spent += System.nanoTime() - start;
			due = start + 1_000_000_000L / rate;
		}
		return spent;
	}

	private static long cpuNanos(String threads) {
		return Thread.getAllStackTraces()
			.keySet()
			.stream()
			.filter((thread) -> thread.getName().matches(threads))
			.mapToLong((thread) -> ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId()))
			.sum();
	}

	private static long backlogBytes(Subject subject) throws Exception {
		Subject.Running running = subject.start(1, BACKLOG, false, 1);
		Executor pool = running.pools().get(0);
		CountDownLatch measured = new CountDownLatch(1);
		CountDownLatch done = new CountDownLatch(BACKLOG);
		Runnable task = () -> {
			Uninterruptibles.awaitUninterruptibly(measured);
			done.countDown();
		};
		long before = liveBytes();
		for (int i = 0; i < BACKLOG; i++) {
			pool.execute(task);
		}
		long bytes = liveBytes() - before;
		measured.countDown();
		done.await();
		running.stop().close();
		return bytes;
	}

	private static long liveBytes() {
		System.gc();
		return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
	}

}
