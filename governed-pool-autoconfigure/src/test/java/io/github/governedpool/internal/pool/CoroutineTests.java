package io.github.governedpool.internal.pool;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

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
import kotlinx.coroutines.sync.Mutex;
import kotlinx.coroutines.sync.MutexKt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.slf4j.MDC;

import static org.assertj.core.api.Assertions.assertThat;

/** Kotlin's coroutines on a pool. */
class CoroutineTests {

	@RegisterExtension
	final TestPools pools = new TestPools();

	@Test
	void oneStartsWithItsOwnersContextAndNeverResumesWithAnothers() {
		GovernedExecutor pool = pools.create(1, 1, 10);
		Mutex mutex = MutexKt.Mutex(true);
		MDC.put("user", "owner");
		CompletableFuture<Object> seen = FutureKt.future(GlobalScope.INSTANCE, ExecutorsKt.from((Executor) pool),
				CoroutineStart.DEFAULT, new Locking(mutex, null));
		pool.submitCompletable(Thread::yield).join();

		MDC.put("user", "other");
		mutex.unlock(null);
		assertThat(seen.join()).isEqualTo("owner, then null");
	}

	/** What Kotlin's compiler makes of a block that reads the MDC around a lock. */
	static final class Locking extends SuspendLambda
			implements Function2<CoroutineScope, Continuation<? super Object>, Object> {

		private final Mutex mutex;

		private int label;

		private String before;

		Locking(Mutex mutex, Continuation<Object> completion) {
			super(2, completion);
			this.mutex = mutex;
		}

		@Override
		protected Object invokeSuspend(Object result) {
			if (label++ == 0) {
				before = MDC.get("user");
				return mutex.lock(null, this);
			}
			return before + ", then " + MDC.get("user");
		}

		@Override
		@SuppressWarnings("unchecked")
		public Continuation<Unit> create(Object receiver, Continuation<?> completion) {
			return (Continuation<Unit>) (Continuation<?>) new Locking(mutex, (Continuation<Object>) completion);
		}

		@Override
		public Object invoke(CoroutineScope scope, Continuation<? super Object> completion) {
			return ((Locking) (Continuation<?>) create(scope, completion)).invokeSuspend(Unit.INSTANCE);
		}

	}

}
