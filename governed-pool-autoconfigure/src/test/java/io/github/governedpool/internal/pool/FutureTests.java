package io.github.governedpool.internal.pool;

import java.io.IOException;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;

import io.github.governedpool.Gate;
import io.github.governedpool.TaskCounts;
import io.github.governedpool.internal.config.PoolSettings.Policy;
import io.github.governedpool.internal.executor.GovernedExecutor;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.MDC;

import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.TaskRejectedException;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

@ExtendWith(OutputCaptureExtension.class)
class FutureTests {

	@RegisterExtension
	final TestPools pools = new TestPools();

	private final Gate gate = pools.gate;

	/** Each cancel comes after the body has begun, at a random moment around its end. */
	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void aCancelThatComesAsTheTaskEndsAgreesWithTheLedger(boolean completable) {
		GovernedExecutor pool = pools.create(1, 1, 10);
		SplittableRandom random = new SplittableRandom(1);
		int cancelled = 0;
		for (int round = 0; round < 20_000; round++) {
			AtomicBoolean begun = new AtomicBoolean();
			Runnable body = () -> begun.set(true);
			Future<?> future = completable ? pool.submitCompletable(body) : pool.submit(body);
			for (int spins = 0; !begun.get(); spins++) {
				if (spins > 10_000) {
					Thread.yield();
				}
			}
			for (int spins = random.nextInt(1 << random.nextInt(10)); spins > 0; spins--) {
				Thread.onSpinWait();
			}
			cancelled += future.cancel(false) ? 1 : 0;
		}
		assertThat(pools.atRest(pool).cancelled()).isEqualTo(cancelled);
	}

	@Test
	void anExceptionThatNobodyReadsIsLoggedOnceAndCounted(CapturedOutput log) {
		GovernedExecutor pool = pools.create(1, 1, 10);
		pool.submit(() -> {
			throw new IOException("from submit");
		});
		pool.execute(() -> {
			throw new AssertionError("from execute");
		});
		pool.execute(new FutureTask<>(() -> {
			throw new IOException("from a FutureTask");
		}));
		assertThat(pools.atRest(pool).failed()).isEqualTo(3);
		assertThat(log).containsOnlyOnce("from submit")
			.containsOnlyOnce("from execute")
			.containsOnlyOnce("from a FutureTask");
		assertThat(pool.getThreadPoolExecutor().getLargestPoolSize()).isOne();
	}

	@Test
	void aDecoratorThatThrowsAfterTheWorkFailsTheFuture() {
		GovernedExecutor pool = pools.create(1, 1, 10);
		pool.setTaskDecorator((task) -> () -> {
			task.run();
			throw new IllegalStateException("from the decorator");
		});
		assertThat(pool.submit(() -> 1)).failsWithin(Duration.ofSeconds(10))
			.withThrowableOfType(ExecutionException.class)
			.withMessageContaining("from the decorator");
	}

	@Test
	void aStormOfOneFailureIsLoggedOnceInFullAndThenCounted(CapturedOutput log) {
		Consumer<Duration> time = pools.manualTime();
		GovernedExecutor pool = pools.create(2, 2, 10_000);
		IntStream.range(0, 5000).forEach((i) -> pool.execute(() -> checkState(false, "always the same")));
		IntStream.range(0, 5000).forEach((i) -> pool.execute(() -> checkArgument(false, "order %s", i)));
		pools.atRest(pool);
		time.accept(Duration.ofSeconds(1));

		assertThat(log).containsOnlyOnce("always the same")
			.contains("failed 4999 more times", "failed 4990 more times");
		time.accept(Duration.ofSeconds(10));
		pool.submitCompletable(() -> checkArgument(false, "after the storm")).exceptionally((failure) -> null).join();
		assertThat(log).contains("after the storm");
	}

	@Test
	void aFutureThatIsCompletedFromOutsideTakesItsTaskOutOfTheQueue() {
		GovernedExecutor pool = pools.blocked(3, Policy.ABORT);
		pool.submitCompletable(() -> 1).complete(2);
		pool.submitCompletable(gate).completeExceptionally(new IOException());
		CompletableFuture<Void> late = pool.submitCompletable(gate).orTimeout(1, TimeUnit.MILLISECONDS);

		assertThatThrownBy(late::join).hasCauseInstanceOf(TimeoutException.class);
		assertThat(pools.counts(pool)).isEqualTo(new TaskCounts(4, 0, 0, 0, 3, 0, 0, 1));
	}

	@Test
	void soDoesOneWhoseResultIsForced() {
		GovernedExecutor pool = pools.blocked(2, Policy.ABORT);
		CompletableFuture<Integer> forced = pool.submitCompletable(() -> 1);
		forced.obtrudeValue(2);
		forced.obtrudeValue(3);
		CompletableFuture<Integer> failed = pool.submitCompletable(() -> 1);
		failed.obtrudeException(new IOException());

		assertThat(forced).isCompletedWithValue(3);
		assertThatThrownBy(failed::join).hasCauseInstanceOf(IOException.class);
		assertThat(pools.counts(pool)).isEqualTo(new TaskCounts(3, 0, 0, 0, 2, 0, 0, 1));
	}

	@Test
	void anExceptionThatCannotBePrintedStillSettlesTheFuture(CapturedOutput log) {
		RuntimeException hostile = new RuntimeException() {
			@Override
			public StackTraceElement[] getStackTrace() {
				throw new IllegalStateException();
			}

			@Override
			public String toString() {
				throw new IllegalStateException();
			}
		};
		CompletableFuture<?> future = pools.create(1, 1, 1).submitCompletable(() -> {
			throw hostile;
		});
		assertThat(future.handle((result, failure) -> failure == hostile).join()).isTrue();
		assertThat(log).contains("cannot be printed");
	}

	@Test
	void callbacksGetAFailureAsTheyWouldFromSpringsExecutor() {
		Callable<Object> work = () -> {
			throw new CancellationException("of something else");
		};
		Throwable springs = new SimpleAsyncTaskExecutor().submitCompletable(work)
			.handle((result, failure) -> failure)
			.join();
		CompletableFuture<Object> ours = pools.create(1, 1, 1).submitCompletable(work);
		assertThat(ours.handle((result, failure) -> failure).join()).hasSameClassAs(springs)
			.hasMessage(springs.getMessage())
			.hasCauseInstanceOf(CancellationException.class);
		assertThat(ours.isCancelled()).isFalse();
	}

	@Test
	void callbacksSeeTheContextEvenAfterADecoratorClearedIt() {
		GovernedExecutor pool = pools.create(1, 1, 1);
		pool.setTaskDecorator((task) -> () -> {
			task.run();
			MDC.clear();
		});
		MDC.put("user", "ann");
		CompletableFuture<String> seen = pool.submitCompletable(gate).thenApply((done) -> MDC.get("user"));
		MDC.clear();
		gate.open();
		await().untilAsserted(() -> assertThat(seen).isCompletedWithValue("ann"));
	}

	@Test
	void aTaskIsCountedBeforeItsFutureCompletes() {
		GovernedExecutor pool = pools.create(1, 1, 1);
		for (int i = 1; i <= 1000; i++) {
			pool.submitCompletable(() -> 1).join();
			assertThat(pools.counts(pool).completed()).isEqualTo(i);
		}
	}

	@RepeatedTest(200)
	void everyFutureIsDoneOnceThePoolHasTerminated() throws InterruptedException {
		GovernedExecutor pool = pools.create(1, 1, 1);
		Future<?> future = pool.submit(gate);
		pool.shutdown();
		gate.open();
		assertThat(pool.getThreadPoolExecutor().awaitTermination(30, TimeUnit.SECONDS)).isTrue();
		assertThat(future).isDone();
	}

	@Test
	void cancellingAQueuedTaskFreesItsPlaceAtOnce() {
		GovernedExecutor pool = pools.blocked(1, Policy.ABORT);
		assertThat(pool.submit(gate).cancel(false)).isTrue();
		pool.execute(gate);
		gate.open();
		assertThat(pools.atRest(pool)).isEqualTo(new TaskCounts(3, 2, 0, 0, 1, 0, 0, 0));
		gate.awaitEntered(2);
	}

	@Test
	void cancellingARunningCompletableFutureInterruptsAndFreesTheWorker() throws Exception {
		GovernedExecutor pool = pools.create(1, 1, 1);
		CompletableFuture<Void> future = pool.submitCompletable(gate);
		gate.awaitEntered(1);
		assertThat(future.cancel(true)).isTrue();
		gate.awaitInterrupted(1);
		assertThat(pool.submit(() -> 1).get()).isOne();
		assertThat(pools.atRest(pool).cancelled()).isOne();
	}

	@Test
	void aCancelledTaskHoldsItsSlotUntilItsBodyEnds() {
		GovernedExecutor pool = pools.create(1, 1, 0);
		Future<?> future = pool.submit(gate::runUninterruptibly);
		gate.awaitEntered(1);
		future.cancel(true);
		assertThat(future).isCancelled();
		assertThatThrownBy(() -> pool.execute(gate)).isInstanceOf(TaskRejectedException.class);
	}

	@Test
	void anInterruptNeverReachesTheNextTask() {
		GovernedExecutor pool = pools.create(1, 1, 10);
		for (int i = 0; i < 5000; i++) {
			Future<?> victim = pool.submit(() -> Thread.currentThread().interrupt());
			CompletableFuture<Boolean> next = pool.submitCompletable(() -> Thread.currentThread().isInterrupted());
			victim.cancel(true);
			assertThat(victim).isDone();
			assertThat(next.join()).isFalse();
		}
	}

	@Test
	void aFutureSettlesWhenADecoratorSkipsItsTaskOrThrows() {
		GovernedExecutor pool = pools.create(1, 1, 10);
		pool.setTaskDecorator((task) -> Thread::yield);
		assertThatThrownBy(pool.submit(gate)::get).isInstanceOf(CancellationException.class);
		pool.setTaskDecorator((task) -> () -> {
			throw new IllegalStateException("decorator");
		});
		assertThatThrownBy(pool.submit(gate)::get).hasRootCauseMessage("decorator");
	}

	@Test
	void neitherAnIdleWorkerNorAFinishedFutureKeepsTheTaskAlive() {
		GovernedExecutor pool = pools.create(1, 1, 1);
		Runnable task = new AtomicInteger()::incrementAndGet;
		WeakReference<Runnable> reference = new WeakReference<>(task);
		Future<?> future = pool.submit(task);
		task = null;
		await().until(() -> {
			System.gc();
			return reference.get() == null;
		});
		assertThat(future).isDone();
	}

}
