package io.github.governedpool.internal.pool;

import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

import com.google.common.reflect.Reflection;
import io.github.governedpool.internal.executor.GovernedExecutor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.slf4j.MDC;

import static com.google.common.base.Preconditions.checkState;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/** A pool's future to which several users add stages. */
class SharedFutureTests {

	@RegisterExtension
	final TestPools pools = new TestPools();

	static Stream<Method> asyncStages() {
		return Stream.of(CompletionStage.class.getMethods())
			.filter((method) -> List.of(method.getParameterTypes()).contains(Executor.class));
	}

	@ParameterizedTest
	@MethodSource("asyncStages")
	void aStageRunsAsWhoeverAddedIt(Method stage) throws Exception {
		GovernedExecutor pool = pools.create(1, 1, 10);
		MDC.put("user", "first");
		CompletableFuture<Object> shared = pool.submitCompletable(pools.gate).thenApply((nothing) -> {
			checkState(!stage.getName().startsWith("exceptionally"));
			return 1;
		});

		MDC.put("user", "second");
		CompletableFuture<String> seen = new CompletableFuture<>();

		stage.invoke(shared, arguments(stage, pool, shared, seen));
		pools.gate.open();
		assertThat(seen.join()).isEqualTo("second");
	}

	private static Object step(Class<?> type, CompletableFuture<String> seen) {
		return Reflection.newProxy(type, (proxy, method, arguments) -> {
			seen.complete(MDC.get("user"));
			return seen;
		});
	}

	@Test
	void theCompletingThreadGetsItsOwnContextBack() {
		GovernedExecutor pool = pools.create(1, 1, 10);
		MDC.put("user", "first");
		CompletableFuture<Void> shared = pool.submitCompletable(pools.gate);
		CompletableFuture<String> callback = shared.thenApply((nothing) -> MDC.get("user"));
		MDC.put("user", "second");
		CompletableFuture<String> stage = shared.thenApplyAsync((nothing) -> MDC.get("user"), pool);
		pools.gate.open();
		assertThat(List.of(callback.join(), stage.join())).containsExactly("first", "second");
	}

	@ParameterizedTest
	@MethodSource("asyncStages")
	void aStageThatEndsFirstRunsNoCallbackOfAnotherUser(Method stage) throws Exception {
		GovernedExecutor pool = pools.create(2, 2, 10);
		MDC.put("user", "first");
		CompletableFuture<Object> shared = pool.submitCompletable(() -> {
			pools.gate.run();
			checkState(!stage.getName().startsWith("exceptionally"));
			return 1;
		});
		CompletableFuture<String> callback = shared.handle((value, failure) -> MDC.get("user"));
		// Callbacks run newest first, so this one holds up that one until the stage has
		// ended.
		shared.whenComplete(
				(value, failure) -> await().until(() -> pool.getThreadPoolExecutor().getCompletedTaskCount() == 2));
		MDC.put("user", "second");
		stage.invoke(shared, arguments(stage, pool, shared, CompletableFuture.completedFuture("")));

		pools.gate.open();

		await().until(callback::isDone);
		assertThat(callback).isCompletedWithValue("first");
	}

	@Test
	void aStageSeesAFailureAsItWasGiven() {
		GovernedExecutor pool = pools.create(1, 1, 10);
		CompletableFuture<Void> shared = pool.submitCompletable(pools.gate);
		CompletableFuture<Throwable> seen = shared.handleAsync((value, failure) -> failure, pool);
		Throwable given = new TimeoutException() {
			@Override
			public String getMessage() {
				throw new IllegalStateException();
			}
		};

		shared.completeExceptionally(given);
		pools.gate.open();

		assertThat(seen.join()).isSameAs(given);
	}

	@Test
	void aLongChainThatIsRejectedFailsToItsEnd() {
		CompletableFuture<Void> first = pools.create(1, 1, 10).submitCompletable(pools.gate);
		Executor rejecting = (stage) -> {
			throw new RejectedExecutionException();
		};
		CompletableFuture<Void> last = first;
		for (int i = 0; i < 20_000; i++) {
			last = last.whenCompleteAsync((value, failure) -> Thread.yield(), rejecting)
				.thenRunAsync(Thread::yield, rejecting);
		}

		pools.gate.open();

		await().until(last::isCompletedExceptionally);
	}

	private static Object[] arguments(Method stage, Executor pool, CompletionStage<?> other,
			CompletableFuture<String> seen) {
		return Stream.of(stage.getParameterTypes())
			.map((type) -> (type == Executor.class) ? pool : (type == CompletionStage.class) ? other : step(type, seen))
			.toArray();
	}

}
