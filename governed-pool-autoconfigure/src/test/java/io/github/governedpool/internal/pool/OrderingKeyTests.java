package io.github.governedpool.internal.pool;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

import com.google.common.util.concurrent.Uninterruptibles;
import io.github.governedpool.Gate;
import io.github.governedpool.GovernedTask;
import io.github.governedpool.TaskCounts;
import io.github.governedpool.internal.config.PoolSettings;
import io.github.governedpool.internal.executor.GovernedExecutor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import static com.google.common.base.Preconditions.checkState;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class OrderingKeyTests {

	@RegisterExtension
	final TestPools pools = new TestPools();

	@Test
	void aKeyThatThrowsFailsOnlyItsOwnSubmission() {
		GovernedExecutor pool = pools.blocked(10, PoolSettings.Policy.ABORT);
		pool.execute(keyed(new Key(1, false)));
		pool.execute(keyed(new Key(1, false)));

		assertThatThrownBy(() -> pool.execute(keyed(new Key(1, true)))).hasMessage("from equals");
		assertThatThrownBy(() -> pool.execute(keyed(new Key(-1, false)))).hasMessage("from hashCode");
		// With no other key of its hash it is accepted, and is never asked again.
		pool.execute(keyed(new Key(2, true)));
		pool.execute(keyed(new Key(2, false)));

		pools.gate.open();
		assertThat(pools.atRest(pool)).isEqualTo(new TaskCounts(5, 5, 0, 0, 0, 0, 0, 0));
	}

	/**
	 * A search of the queue for each task's place would take minutes, and time the test
	 * out.
	 */
	@Test
	void aMillionQueuedTasksWithKeysRunInOrderOfArrival() {
		int tasks = 1_000_000;
		GovernedExecutor pool = pools.blocked(tasks, PoolSettings.Policy.ABORT);
		AtomicInteger next = new AtomicInteger();
		CountDownLatch done = new CountDownLatch(tasks);
		IntStream.range(0, tasks).forEach((i) -> pool.execute(GovernedTask.of("k", () -> {
			next.compareAndSet(i, i + 1);
			done.countDown();
		}).orderedBy(i % (tasks / 4))));

		pools.gate.open();
		Uninterruptibles.awaitUninterruptibly(done);
		assertThat(next).hasValue(tasks);
	}

	@Test
	void aWaitingSubmitterWhoseKeyIsFreeTakesAThreadBeforeOneWhoseKeyIsNot() {
		GovernedExecutor pool = pools.create(2, 2, 1,
				(settings) -> settings.rejection(PoolSettings.Policy.WAIT).rejectionWait(Duration.ofMinutes(5)));
		Gate other = new Gate();
		pool.execute(GovernedTask.of("k", pools.gate).orderedBy("a"));
		pool.execute(GovernedTask.of("k", other).orderedBy("b"));
		pool.execute(keyed("a"));
		CompletableFuture<?> blocked = pools.submitAndWait(() -> pool.submitCompletable(keyed("a")));
		CompletableFuture<?> free = pools.submitAndWait(() -> pool.submitCompletable(keyed("c")).join());

		other.open();
		assertThat(free).succeedsWithin(Duration.ofSeconds(30));
		assertThat(blocked).isNotDone();
		pools.gate.open();
		blocked.join();
	}

	private static Runnable keyed(Object key) {
		return GovernedTask.of("k", Thread::yield).orderedBy(key);
	}

	private record Key(int hash, boolean broken) {

		@Override
		public boolean equals(Object other) {
			checkState(!broken, "from equals");
			return other instanceof Key key && key.hash == hash && !key.broken;
		}

		@Override
		public int hashCode() {
			checkState(hash >= 0, "from hashCode");
			return hash;
		}

	}

}
