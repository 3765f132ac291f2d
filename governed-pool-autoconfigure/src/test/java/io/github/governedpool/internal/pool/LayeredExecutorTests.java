package io.github.governedpool.internal.pool;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.SubmissionPublisher;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.util.concurrent.ExecutionSequencer;
import com.google.common.util.concurrent.MoreExecutors;
import io.github.governedpool.internal.executor.GovernedExecutor;
import io.netty.channel.DefaultEventLoop;
import kotlinx.coroutines.ExecutorsKt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.slf4j.MDC;

import static org.assertj.core.api.Assertions.assertThat;

/** Executors that run their own queue on a pool. */
class LayeredExecutorTests {

	@RegisterExtension
	final TestPools pools = new TestPools();

	private final Consumer<Duration> time = pools.manualTime();

	@ParameterizedTest
	@EnumSource
	void oneSubmittersContextDoesNotReachAnothersTask(Layer layer) {
		assertThat(secondUsersTaskSees(layer.onTopOf.apply(pools.create(1, 1, 10)))).isNull();
	}

	@Test
	void norDoesItInAnEventLoop() throws InterruptedException {
		DefaultEventLoop loop = new DefaultEventLoop((Executor) pools.create(1, 1, 10));
		try {
			assertThat(secondUsersTaskSees(loop)).isNull();
		}
		finally {
			loop.shutdownGracefully(0, 0, TimeUnit.SECONDS).await();
		}
	}

	@ParameterizedTest
	@EnumSource
	void aWrapperOutsideItGivesEachTaskItsOwn(Layer layer) {
		Executor shared = layer.onTopOf.apply(pools.create(1, 1, 10));
		assertThat(secondUsersTaskSees((task) -> shared.execute(WayOfSubmitting.withMdc(task)))).isEqualTo("second");
	}

	@Test
	void aCachesListenerDoesNotRunAsWhoeverCausedItsUpkeep() {
		AtomicLong now = new AtomicLong();
		CompletableFuture<String> seen = new CompletableFuture<>();
		GovernedExecutor pool = pools.create(1, 1, 10);
		Cache<String, Integer> cache = Caffeine.newBuilder()
			.executor(pool)
			.ticker(now::get)
			.expireAfterWrite(Duration.ofMinutes(1))
			.removalListener((key, value, cause) -> seen.complete(MDC.get("user")))
			.build();
		cache.put("first's", 1);
		pool.submitCompletable(Thread::yield).join();

		now.set(Duration.ofHours(1).toNanos());
		MDC.put("user", "second");
		cache.put("second's", 2);

		assertThat(seen).succeedsWithin(Duration.ofSeconds(30)).isNull();
	}

	@Test
	void aTaskThatOnlyHoldsSuchAnExecutorKeepsItsContext() {
		GovernedExecutor pool = pools.create(1, 1, 10);
		Serial serial = new Serial(pool);
		MDC.put("user", "first");
		assertThat(pool.submitCompletable(() -> MDC.get("user") + serial.waiting.size()).join()).isEqualTo("first0");
	}

	@Test
	void itsTaskDoesNotExpireAndSoStopItsQueue() {
		GovernedExecutor pool = pools.blocked(5, (settings) -> settings.queueTimeout(Duration.ofSeconds(1)));
		Serial serial = new Serial(pool);
		serial.execute(Thread::yield);
		CompletableFuture<Integer> behind = CompletableFuture.supplyAsync(() -> 1, serial);
		time.accept(Duration.ofMinutes(1));
		pools.gate.open();
		assertThat(behind).succeedsWithin(Duration.ofSeconds(30));
	}

	private String secondUsersTaskSees(Executor executor) {
		MDC.put("user", "first");
		executor.execute(pools.gate);
		pools.gate.awaitEntered(1);
		MDC.put("user", "second");
		CompletableFuture<String> seen = CompletableFuture.supplyAsync(() -> MDC.get("user"), executor);
		pools.gate.open();
		return seen.join();
	}

	enum Layer {

		GUAVA(MoreExecutors::newSequentialExecutor),

		GUAVA_SEQUENCER((pool) -> {
			ExecutionSequencer sequencer = ExecutionSequencer.create();
			return (task) -> sequencer.submit(Executors.callable(task), pool);
		}),

		KOTLIN((pool) -> ExecutorsKt.asExecutor(ExecutorsKt.from(pool).limitedParallelism(1))),

		PUBLISHER((pool) -> {
			SubmissionPublisher<Runnable> publisher = new SubmissionPublisher<>(pool, 16);
			return (task) -> {
				if (!publisher.hasSubscribers()) {
					publisher.consume(Runnable::run);
				}
				publisher.submit(task);
			};
		}),

		TASK_BY_TASK(Serial::new),

		IN_A_LOOP(Looping::new);

		private final UnaryOperator<Executor> onTopOf;

		Layer(UnaryOperator<Executor> onTopOf) {
			this.onTopOf = onTopOf;
		}

	}

	/** Each task submits the next. */
	static final class Serial implements Executor {

		private final Queue<Runnable> waiting = new ArrayDeque<>();

		private final Executor pool;

		Serial(Executor pool) {
			this.pool = pool;
		}

		@Override
		public synchronized void execute(Runnable task) {
			waiting.add(task);
			if (waiting.size() == 1) {
				submit(task);
			}
		}

		private void submit(Runnable task) {
			pool.execute(() -> {
				task.run();
				ended();
			});
		}

		private synchronized void ended() {
			waiting.remove();
			if (!waiting.isEmpty()) {
				submit(waiting.element());
			}
		}

	}

	/** The first task goes on to run those that came meanwhile. */
	static final class Looping implements Executor {

		private final Queue<Runnable> waiting = new ConcurrentLinkedQueue<>();

		private final AtomicInteger unfinished = new AtomicInteger();

		private final Executor pool;

		Looping(Executor pool) {
			this.pool = pool;
		}

		@Override
		public void execute(Runnable task) {
			waiting.add(task);
			if (unfinished.getAndIncrement() == 0) {
				Runnable first = waiting.remove();
				pool.execute(() -> {
					first.run();
					while (unfinished.decrementAndGet() > 0) {
						waiting.remove().run();
					}
				});
			}
		}

	}

}
