package io.github.governedpool.internal.pool;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

import io.github.governedpool.Gate;
import io.github.governedpool.TaskCounts;
import io.github.governedpool.internal.executor.GovernedExecutor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/** What still runs once the application has cancelled or completed a task's future. */
class GivenUpFutureTests {

	@RegisterExtension
	final TestPools pools = new TestPools();

	private final Gate gate = pools.gate;

	private final Consumer<Duration> time = pools.manualTime();

	private final AtomicInteger runs = new AtomicInteger();

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void aCancelledSubclassOfFutureTaskKeepsItsTurnUnlessItIsPurged(boolean purged) {
		GovernedExecutor pool = pools.blocked(5, (settings) -> settings);
		AtomicInteger releases = new AtomicInteger();
		FutureTask<Integer> task = new FutureTask<>(runs::incrementAndGet) {
			@Override
			public void run() {
				super.run();
				releases.incrementAndGet();
			}
		};
		pool.execute(task);
		task.cancel(false);
		time.accept(Duration.ofSeconds(1));
		if (purged) {
			pool.getThreadPoolExecutor().purge();
		}

		gate.open();
		await().until(pools.of(pool).shutdown()::isIdle);
		assertThat(pools.atRest(pool).cancelled()).isEqualTo(1);
		assertThat(releases).hasValue(purged ? 0 : 1);
		assertThat(runs).hasValue(0);
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void aTaskThatIsAlsoAFutureRunsThoughThatIsComplete(boolean beforeSubmission) {
		GovernedExecutor pool = pools.blocked(5, (settings) -> settings);
		Job job = new Job();
		if (beforeSubmission) {
			job.complete("started");
		}
		pool.execute(job);
		job.complete("started");
		time.accept(Duration.ofSeconds(1));

		gate.open();
		assertThat(pools.atRest(pool)).isEqualTo(new TaskCounts(2, 2, 0, 0, 0, 0, 0, 0));
		assertThat(runs).hasValue(1);
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void aWrapperThatItsSubmitterHasGivenUpNeverRuns(boolean byCompleting) {
		GovernedExecutor pool = pools.blocked(5, (settings) -> settings);
		FutureTask<Integer> inner = new FutureTask<>(() -> 1);
		Runnable work = inner;
		CompletableFuture<Void> future = pool.submitCompletable(() -> {
			runs.incrementAndGet();
			work.run();
		});
		assertThat(byCompleting ? future.complete(null) : future.cancel(false)).isTrue();

		gate.open();
		await().until(pools.of(pool).shutdown()::isIdle);
		assertThat(inner.isCancelled()).isTrue();
		assertThat(runs).hasValue(0);
	}

	@Test
	void aFutureTaskThatIsRunningKeepsItsResultWhenItsSubmissionIsCancelled() throws Exception {
		FutureTask<String> inner = new FutureTask<>(gate, "done");
		Future<?> future = pools.create(1, 1, 5).submit(inner);
		gate.awaitEntered(1);
		assertThat(future.cancel(false)).isTrue();

		gate.open();
		assertThat(inner.get()).isEqualTo("done");
	}

	@Test
	void cancellingInterruptsAThreadThatRunsTheFutureItself() {
		GovernedExecutor pool = pools.blocked(5, (settings) -> settings);
		Future<?> future = pool.submit(() -> {
			runs.incrementAndGet();
			Thread.currentThread().join();
			return null;
		});
		Thread helper = new Thread((Runnable) future);
		helper.setDaemon(true);
		helper.start();
		await().until(() -> runs.get() == 1);

		assertThat(future.cancel(true)).isTrue();
		await().until(() -> !helper.isAlive());
	}

	private final class Job extends CompletableFuture<String> implements Runnable {

		@Override
		public void run() {
			runs.incrementAndGet();
		}

	}

}
