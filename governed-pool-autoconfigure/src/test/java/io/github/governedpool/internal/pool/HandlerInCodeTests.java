package io.github.governedpool.internal.pool;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;

import com.google.common.util.concurrent.Uninterruptibles;
import io.github.governedpool.GovernedTask;
import io.github.governedpool.PoolSnapshot;
import io.github.governedpool.internal.executor.GovernedExecutor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;

/** A rejection handler of the JDK's type that puts the task back in the queue. */
class HandlerInCodeTests {

	@RegisterExtension
	final TestPools pools = new TestPools();

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void aTaskKeepsItsKeyThoughAThreadIsFree(boolean withFuture) {
		GovernedExecutor pool = blockingWhenFull(pools.create(2, 2, 1));
		Executor caller = withFuture ? pool::submit : pool;
		List<String> ran = new CopyOnWriteArrayList<>();
		caller.execute(GovernedTask.of("step", pools.gate).orderedBy("order"));
		caller.execute(GovernedTask.of("step", () -> ran.add("second")).orderedBy("order"));
		CompletableFuture<?> third = pools.submitAndWait(() -> {
			caller.execute(GovernedTask.of("step", () -> ran.add("third")).orderedBy("order"));
			return null;
		});
		assertThat(ran).isEmpty();
		pools.gate.open();
		third.join();
		assertThat(pools.atRest(pool).rejected()).isOne();
		assertThat(ran).containsExactly("second", "third");
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void aTaskKeepsItsKind(boolean withFuture) {
		GovernedExecutor pool = blockingWhenFull(pools.create(1, 1, 0));
		Executor caller = withFuture ? (task) -> pool.submit(GovernedTask.of("mail", task)) : pool.ofKind("mail");
		caller.execute(pools.gate);
		CompletableFuture<?> second = pools.submitAndWait(() -> {
			caller.execute(Thread::onSpinWait);
			return null;
		});
		pools.gate.open();
		second.join();
		assertThat(pools.atRest(pool).completed()).isEqualTo(2);
		assertThat(pools.of(pool).snapshot().kinds()).extracting(PoolSnapshot.KindSnapshot::name)
			.containsExactly("mail");
	}

	@Test
	void anOfferThatIsRejectedFailsWithoutCallingTheHandlerAgain() {
		GovernedExecutor pool = pools.create(1, 1, 1);
		List<Boolean> offers = new CopyOnWriteArrayList<>();
		pool.setRejectedExecutionHandler((task, executor) -> {
			offers.add(executor.getQueue().offer(task));
			pools.threadsAvailable.set(true);
			offers.add(executor.getQueue().offer(task));
		});
		pools.threadsAvailable.set(false);
		AtomicInteger runs = new AtomicInteger();
		pool.execute(runs::incrementAndGet);
		pools.atRest(pool);
		assertThat(offers).containsExactly(false, true);
		assertThat(runs).hasValue(1);
	}

	private static GovernedExecutor blockingWhenFull(GovernedExecutor pool) {
		pool.setRejectedExecutionHandler(
				(task, executor) -> Uninterruptibles.putUninterruptibly(executor.getQueue(), task));
		return pool;
	}

}
