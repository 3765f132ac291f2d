package io.github.governedpool.internal.pool;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.logging.Level;

import io.github.governedpool.internal.config.KindSettings;
import io.github.governedpool.internal.config.PoolSettings.Policy;
import io.github.governedpool.internal.executor.GovernedExecutor;
import kotlin.Unit;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.jvm.internal.SuspendLambda;
import kotlin.jvm.functions.Function2;
import kotlinx.coroutines.CoroutineScope;
import kotlinx.coroutines.CoroutineStart;
import kotlinx.coroutines.ExecutorsKt;
import kotlinx.coroutines.GlobalScope;
import kotlinx.coroutines.future.FutureKt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.mock.web.MockHttpServletResponse;
import org.springframework.web.context.request.async.StandardServletAsyncWebRequest;
import org.springframework.web.context.request.async.WebAsyncManager;
import org.springframework.web.context.request.async.WebAsyncUtils;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

/**
 * Frameworks whose tasks have someone waiting, and no future that the pool could fail.
 */
class FrameworkTaskTests {

	@RegisterExtension
	final TestPools pools = new TestPools();

	private final Consumer<Duration> time = pools.manualTime();

	@ParameterizedTest
	@EnumSource
	void eachPieceOfTheUsersCodeIsAKindOfItsOwn(Framework framework) throws Exception {
		GovernedExecutor pool = pools.create(1, 1, 10);
		assertThat(framework.start(pool, new First()).get()).isEqualTo("first");
		assertThat(framework.start(pool, new Second()).get()).isEqualTo("second");
		assertThat(pools.of(pool).kinds().all()).extracting(Kind::name)
			.containsExactly("FrameworkTaskTests.First", "FrameworkTaskTests.Second");
	}

	@ParameterizedTest
	@EnumSource
	void aTaskIsRunAndNeverDroppedFromTheQueue(Framework framework) throws Exception {
		GovernedExecutor pool = pools.blocked(5, (settings) -> settings.queueTimeout(Duration.ofSeconds(1)));
		CompletableFuture<Object> result = framework.start(pool, new First());

		time.accept(Duration.ofMinutes(1));
		pools.of(pool).update((settings) -> settings.kind("FrameworkTaskTests.First", new KindSettings(1, null, true)));
		assertThat(pools.of(pool).shutdown().atDeadline()).isEmpty();

		assertThat(result.get()).isEqualTo("first");
	}

	@Test
	void reactorsTasksCountAsCompletedThoughTheyCancelTheirOwnFutures() {
		GovernedExecutor pool = pools.blocked(5, Policy.ABORT);
		Scheduler scheduler = Schedulers.fromExecutorService(pool.getThreadPoolExecutor());
		CompletableFuture<List<Integer>> all = Flux.range(0, 3).publishOn(scheduler).collectList().toFuture();
		pools.gate.open();
		assertThat(all).succeedsWithin(Duration.ofSeconds(30)).isEqualTo(List.of(0, 1, 2));
		assertThat(pools.atRest(pool).completed()).isEqualTo(2);
	}

	@Test
	void aTaskThatCancelsItsOwnFutureAndThenThrowsHasFailed() {
		GovernedExecutor pool = pools.blocked(5, Policy.ABORT);
		AtomicReference<Future<?>> own = new AtomicReference<>();
		own.set(pool.submit(() -> {
			throw new IllegalStateException("cancelled: " + own.get().cancel(false));
		}));
		pools.gate.open();
		assertThat(pools.atRest(pool).failed()).isOne();
		assertThat(own.get()).isCancelled();
	}

	enum Framework {

		REACTOR {
			@Override
			CompletableFuture<Object> start(GovernedExecutor pool, Code code) {
				return Mono.fromCallable(code).subscribeOn(Schedulers.fromExecutor(pool)).toFuture();
			}
		},

		REACTOR_CHAIN_ON_AN_EXECUTOR_SERVICE {
			@Override
			CompletableFuture<Object> start(GovernedExecutor pool, Code code) {
				return Mono.fromCallable(code)
					.<Object>map(String::valueOf)
					.log("quiet", Level.FINEST)
					.subscribeOn(Schedulers.fromExecutorService(pool.getThreadPoolExecutor()))
					.toFuture();
			}
		},

		REACTOR_PUBLISH_ON {
			@Override
			CompletableFuture<Object> start(GovernedExecutor pool, Code code) {
				return Mono.just((Object) 1).hide().publishOn(Schedulers.fromExecutor(pool)).map(code).toFuture();
			}
		},

		MVC_CALLABLE {
			@Override
			CompletableFuture<Object> start(GovernedExecutor pool, Code code) {
				CompletableFuture<Object> dispatched = new CompletableFuture<>();
				MockHttpServletRequest request = new MockHttpServletRequest();
				request.setAsyncSupported(true);
				WebAsyncManager manager = WebAsyncUtils.getAsyncManager(request);
				manager.setTaskExecutor(pool);
				manager.setAsyncWebRequest(new StandardServletAsyncWebRequest(request, new MockHttpServletResponse()) {
					@Override
					public void dispatch() {
						dispatched.complete(manager.getConcurrentResult());
					}
				});
				assertThatCode(() -> manager.startCallableProcessing(code)).doesNotThrowAnyException();
				return dispatched;
			}
		},

		KOTLIN_COROUTINE {
			@Override
			CompletableFuture<Object> start(GovernedExecutor pool, Code code) {
				return FutureKt.future(GlobalScope.INSTANCE, ExecutorsKt.from((Executor) pool), CoroutineStart.DEFAULT,
						code);
			}
		};

		abstract CompletableFuture<Object> start(GovernedExecutor pool, Code code);

	}

	/**
	 * As a coroutine, it has the form that Kotlin's compiler gives a suspending lambda.
	 */
	abstract static class Code extends SuspendLambda implements Callable<Object>, Function<Object, Object>,
			Function2<CoroutineScope, Continuation<? super Object>, Object> {

		Code(Continuation<Object> completion) {
			super(2, completion);
		}

		abstract Code copy(Continuation<Object> completion);

		@Override
		public abstract Object call();

		@Override
		public Object apply(Object input) {
			return call();
		}

		@Override
		protected Object invokeSuspend(Object result) {
			return call();
		}

		@Override
		@SuppressWarnings("unchecked")
		public Continuation<Unit> create(Object receiver, Continuation<?> completion) {
			return (Continuation<Unit>) (Continuation<?>) copy((Continuation<Object>) completion);
		}

		@Override
		public Object invoke(CoroutineScope scope, Continuation<? super Object> completion) {
			return call();
		}

	}

	static final class First extends Code {

		First() {
			super(null);
		}

		First(Continuation<Object> completion) {
			super(completion);
		}

		@Override
		Code copy(Continuation<Object> completion) {
			return new First(completion);
		}

		@Override
		public Object call() {
			return "first";
		}

	}

	static final class Second extends Code {

		Second() {
			super(null);
		}

		Second(Continuation<Object> completion) {
			super(completion);
		}

		@Override
		Code copy(Continuation<Object> completion) {
			return new Second(completion);
		}

		@Override
		public Object call() {
			return "second";
		}

	}

}
