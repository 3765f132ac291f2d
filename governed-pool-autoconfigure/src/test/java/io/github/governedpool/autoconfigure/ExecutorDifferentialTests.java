package io.github.governedpool.autoconfigure;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

import com.google.common.util.concurrent.Uninterruptibles;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.util.ReflectionUtils;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

/**
 * The contracts of {@link ExecutorService} and {@link ThreadPoolTaskExecutor}, on one
 * thread.
 */
class ExecutorDifferentialTests {

	private static final List<Throwable> FAILURES = List.of(new IOException(), new IllegalStateException(),
			new AssertionError(), new CompletionException(new IOException()), new ExecutionException(new IOException()),
			new InterruptedException());

	private static void same(Program program, String... properties) {
		program
			.assertSameOnBoth((application) -> application.withPropertyValues("spring.task.execution.pool.core-size=1")
				.withPropertyValues(properties));
	}

	private static Callable<Object> throwing(Throwable failure) {
		return () -> {
			ReflectionUtils.rethrowException(failure);
			return null;
		};
	}

	@Test
	void results() {
		same((run) -> {
			run.see(run.spring().submit(() -> 1).get(), run.spring().submit(Thread::yield).get(),
					run.jdk().submit(Thread::yield, "given").get(), run.spring().submit(() -> null).get(),
					run.spring().submitCompletable(() -> 2).get(), run.spring().submitCompletable(Thread::yield).get());
			run.see(run.spring().submit(() -> 1) instanceof FutureTask);
		});
	}

	@Test
	void exceptions() {
		same((run) -> {
			for (Throwable failure : FAILURES) {
				run.attempt(run.spring().submit(throwing(failure))::get);
				CompletableFuture<Object> completable = run.spring().submitCompletable(throwing(failure));
				run.attempt(completable::get);
				run.attempt(completable::join);
				run.see(completable.handle((value, thrown) -> Program.Run.typesOf(thrown)).join(),
						completable.isCancelled());
			}
		});
	}

	@Test
	void nullArguments() {
		same((run) -> {
			run.attemptVoid(() -> run.spring().execute(null));
			run.attempt(() -> run.spring().submit((Callable<?>) null));
			run.attempt(() -> run.jdk().submit((Runnable) null));
			run.attempt(() -> run.jdk().invokeAll(null));
			run.attempt(() -> run.jdk().invokeAll(Arrays.<Callable<Object>>asList(() -> 1, null)));
			run.attempt(() -> run.jdk().invokeAny(List.of()));
			run.attempt(() -> run.jdk().invokeAll(List.of()));
			run.attemptVoid(() -> run.jdk().setRejectedExecutionHandler(null));
			run.attemptVoid(() -> run.jdk().setThreadFactory(null));
			run.attemptVoid(() -> run.jdk().setCorePoolSize(-1));
			run.attemptVoid(() -> run.jdk().setMaximumPoolSize(0));
			run.attemptVoid(() -> run.jdk().setKeepAliveTime(-1, TimeUnit.SECONDS));
		});
	}

	@Test
	void cancelling() {
		same((run) -> {
			Future<?> running = run.spring().submit(run.gate());
			run.gate().awaitEntered(1);
			for (Future<?> queued : List.of(run.spring().submit(() -> run.see("ran")),
					run.spring().submitCompletable(() -> run.see("ran")))) {
				run.attempt(() -> queued.get(1, TimeUnit.MILLISECONDS));
				run.see(queued.cancel(false), queued.cancel(true), queued.isCancelled(), queued.isDone());
				run.see(catchThrowable(queued::get).getClass());
			}
			run.see(running.cancel(true));
			run.gate().awaitInterrupted(1);
			Future<Boolean> next = run.spring().submit(() -> Thread.currentThread().isInterrupted());
			run.see(next.get(), next.cancel(true), next.isCancelled());
		});
	}

	@Test
	void anInterruptedCaller() {
		same((run) -> {
			run.block(1);
			Thread.currentThread().interrupt();
			Future<Integer> future = run.spring().submit(() -> 1);
			run.see(Thread.currentThread().isInterrupted());
			run.attempt(future::get);
			run.see(Thread.interrupted());
			Thread.currentThread().interrupt();
			run.attempt(() -> run.jdk().invokeAll(List.of(() -> 1)));
			run.see(Thread.interrupted());
		});
	}

	@Test
	void tasksOfAnyKindRunInOrderAndOneAtATime() {
		same((run) -> {
			run.block(1);
			for (int i = 0; i < 200; i++) {
				int number = i;
				run.spring().execute(() -> run.see(number));
				run.spring().submit(() -> run.see(-number));
				CompletableFuture.runAsync(() -> run.see(number + 0.5), run.spring());
			}
			run.gate().open();
			run.spring().submit(() -> 1).get();
			run.see(run.jdk().getLargestPoolSize());
		});
	}

	@Test
	void theThreadThatATaskRunsOn() {
		same((run) -> run.see(run.spring().submit(() -> {
			Thread thread = Thread.currentThread();
			return List.of(thread.isDaemon(), thread.getPriority(), thread.isInterrupted(),
					thread.getName().replaceAll("\\d", ""),
					thread.getContextClassLoader() == getClass().getClassLoader());
		}).get()), "spring.task.execution.thread-name-prefix=mine-");
	}

	@Test
	void invokeAllAndInvokeAny() {
		same((run) -> {
			run.jdk()
				.invokeAll(List.of(() -> 1, throwing(new IOException()), () -> 3))
				.forEach((future) -> run.attempt(future::get));
			run.attempt(() -> run.jdk().invokeAny(List.of(throwing(new IOException()), () -> 2)));
			run.attempt(
					() -> run.jdk().invokeAny(List.of(throwing(new IOException()), throwing(new AssertionError()))));
			run.block(1);
			run.see(run.jdk()
				.invokeAll(List.of(() -> 1, () -> 2), 5, TimeUnit.MILLISECONDS)
				.stream()
				.map(Future::isCancelled)
				.toList());
			run.see(run.jdk().invokeAll(List.of(() -> 1), -1, TimeUnit.MILLISECONDS).get(0).isCancelled());
			run.attempt(() -> run.jdk().invokeAny(List.of(() -> 1), 5, TimeUnit.MILLISECONDS));
		});
	}

	@Test
	void theDeadlineOfInvokeAllAndInvokeAnyOnAFullCallerRunsPool() {
		same((run) -> {
			run.jdk().setRejectedExecutionHandler(new ThreadPoolExecutor.CallerRunsPolicy());
			run.block(1);
			AtomicInteger ran = new AtomicInteger();
			List<Callable<Object>> slow = Collections.nCopies(40, () -> {
				ran.incrementAndGet();
				Thread.sleep(30);
				throw new IOException();
			});
			run.see(run.jdk().invokeAll(slow, 100, TimeUnit.MILLISECONDS).get(39).isCancelled(), ran.get() <= 4);
			run.see(run.jdk().invokeAny(List.of(() -> "first", slow.get(0)), 100, TimeUnit.MILLISECONDS),
					ran.get() <= 4);
		}, "spring.task.execution.pool.max-size=1", "spring.task.execution.pool.queue-capacity=0");
	}

	@Test
	void figures() {
		same((run) -> {
			ThreadPoolTaskExecutor spring = run.spring();
			run.see(spring.getCorePoolSize(), spring.getMaxPoolSize(), spring.getQueueCapacity(),
					spring.getKeepAliveSeconds(), spring.getPoolSize(), run.jdk().allowsCoreThreadTimeOut(),
					spring.isRunning());
			run.block(1);
			IntStream.range(0, 3).forEach((i) -> spring.execute(run.gate()));
			run.gate().awaitEntered(2);
			run.attemptVoid(() -> spring.execute(run.gate()));
			run.see(spring.getActiveCount(), spring.getPoolSize(), spring.getQueueSize(),
					run.jdk().getQueue().remainingCapacity(), run.jdk().getTaskCount(),
					run.jdk().getCompletedTaskCount(), run.jdk().getLargestPoolSize());
			run.gate().open();
			await().until(() -> run.jdk().getCompletedTaskCount() == 4);
		}, "spring.task.execution.pool.max-size=2", "spring.task.execution.pool.queue-capacity=2",
				"spring.task.execution.pool.keep-alive=7s");
	}

	@Test
	void lookingAtTheQueueAndTakingTasksOut() {
		same((run) -> {
			run.block(1);
			BlockingQueue<Runnable> queue = run.jdk().getQueue();
			Runnable plain = () -> run.see("ran");
			run.spring().execute(plain);
			Future<?> submitted = run.spring().submit(plain);
			FutureTask<?> own = new FutureTask<>(plain, 1);
			run.spring().execute(own);
			run.see(queue.peek() == plain, queue.contains(submitted), queue.contains(own), queue.toArray().length);
			run.see(run.jdk().remove((Runnable) submitted), run.jdk().remove((Runnable) submitted), queue.size());
			own.cancel(false);
			run.jdk().purge();
			run.see(queue.size(), queue.poll() == plain, queue.poll(), queue.poll(1, TimeUnit.MILLISECONDS));
			IntStream.range(0, 4).forEach((i) -> run.spring().execute(plain));
			run.see(queue.drainTo(new ArrayList<>(), 1), queue.remove(plain), queue.size(),
					queue.removeIf(plain::equals), queue.size());
			run.spring().submit(plain);
			queue.clear();
			run.see(queue.isEmpty());
			run.gate().open();
			run.spring().submit(() -> 1).get();
		});
	}

	@Test
	void theFiguresInItsDescription() {
		same((run) -> {
			run.block(1);
			run.spring().execute(Thread::yield);
			run.see(run.jdk().toString().replaceFirst(".*?(?=pool size)", ""));
		});
	}

	@Test
	void runningAQueuedFutureOneself() {
		same((run) -> {
			run.block(1);
			Future<Thread> future = run.spring().submit(Thread::currentThread);
			((Runnable) future).run();
			run.see(future.get() == Thread.currentThread());
		});
	}

	@Test
	void shuttingDownAndStartingAgain() {
		same((run) -> {
			run.block(1);
			Future<Integer> queued = run.spring().submit(() -> 1);
			run.jdk().shutdown();
			run.attempt(() -> run.spring().submit(() -> 2));
			run.see(run.jdk().isShutdown(), run.jdk().isTerminating(),
					run.jdk().awaitTermination(1, TimeUnit.MILLISECONDS));
			run.gate().open();
			run.see(queued.get(), run.jdk().awaitTermination(1, TimeUnit.MINUTES), run.jdk().isTerminated());
			for (int i = 0; i < 2; i++) {
				run.spring().initialize();
				run.see(run.spring().submit(() -> "again").get(), run.jdk().isShutdown());
				run.spring().shutdown();
				run.attemptVoid(() -> run.spring().execute(Thread::yield));
			}
		});
	}

	@Test
	void shutdownNow() {
		same((run) -> {
			run.block(1);
			Runnable queued = () -> run.see("ran by the caller");
			run.spring().execute(queued);
			run.spring().submit(queued);
			List<Runnable> unrun = run.jdk().shutdownNow();
			run.gate().awaitInterrupted(1);
			run.see(unrun.get(0) == queued, run.jdk().awaitTermination(1, TimeUnit.MINUTES));
			unrun.forEach(Runnable::run);
		});
	}

	@Test
	void workThatShutdownNowHandsBackCanStillBeRun() {
		same((run) -> {
			run.block(1);
			CompletableFuture.supplyAsync(() -> run.seen().add("supplied"), run.spring());
			CompletableFuture.runAsync(() -> run.see("ran"), (task) -> run.spring().execute(() -> task.run()));
			run.jdk().shutdownNow().forEach(Runnable::run);
		});
	}

	@Test
	void aTaskThatMerelyHoldsAFuture() {
		same((run) -> {
			RunnableFuture<String> once = new FutureTask<>(() -> "value");
			run.block(1);
			run.spring().submit(() -> once.get()).cancel(false);
			run.gate().open();
			for (int i = 0; i < 2; i++) {
				run.see(run.spring().submit(() -> {
					once.run();
					return once.get();
				}).get(), run.spring().submit(once).get());
			}
		});
	}

	@Test
	void resizing() {
		same((run) -> {
			run.block(1);
			IntStream.range(0, 3).forEach((i) -> run.spring().execute(run.gate()));
			run.spring().setCorePoolSize(3);
			run.gate().awaitEntered(3);
			run.see(run.spring().getQueueSize(), run.jdk().prestartCoreThread());
			run.spring().setCorePoolSize(6);
			run.gate().awaitEntered(4);
			run.jdk().prestartAllCoreThreads();
			run.see(run.spring().getPoolSize());
		});
	}

	/**
	 * With Boot's executor such a future never ends, or ends without its task being run.
	 */
	@ParameterizedTest
	@ValueSource(strings = { "clear", "remove", "shutdownNow", "discard" })
	void aFutureWhoseTaskIsTakenAwaySettlesOnlyOnOurs(String how) {
		Program program = (run) -> {
			run.jdk().setRejectedExecutionHandler(new ThreadPoolExecutor.DiscardOldestPolicy());
			run.block(1);
			Future<?> future = run.spring().submit(Thread::yield);
			switch (how) {
				case "clear" -> run.jdk().getQueue().clear();
				case "remove" -> run.jdk().remove((Runnable) future);
				case "shutdownNow" -> run.jdk().shutdownNow();
				default -> run.spring().execute(Thread::yield);
			}
			run.see(future.isDone());
		};
		String[] small = { "spring.task.execution.pool.core-size=1", "spring.task.execution.pool.max-size=1",
				"spring.task.execution.pool.queue-capacity=1" };
		assertThat(program.seenOn(Program.withoutStarter().withPropertyValues(small))).containsExactly("[false]");
		assertThat(program.seenOn(Apps.runner(small))).containsExactly("[true]");
	}

	@Test
	void aTaskMaySubmitAnotherWhileTheContextCloses() {
		Program program = (run) -> {
			ThreadPoolTaskExecutor executor = run.spring();
			run.context().addApplicationListener((event) -> run.gate().open());
			executor.execute(() -> {
				run.gate().runUninterruptibly();
				Uninterruptibles.sleepUninterruptibly(200, TimeUnit.MILLISECONDS);
				run.attempt(() -> executor.submit(() -> "ran").get());
			});
			run.gate().awaitEntered(1);
			run.context().close();
			await().until(() -> !run.seen().isEmpty());
		};
		assertThat(program.seenOn(Apps.runner())).containsExactly("[ran]");
	}

}
