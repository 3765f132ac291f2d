package io.github.governedpool.internal.pacing;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;

import org.springframework.core.task.VirtualThreadTaskExecutor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class WakeUpTests {

	private final WakingLock lock = new WakingLock();

	@Test
	void wakeUpsWaitForTheOutermostRelease() {
		List<Boolean> held = new ArrayList<>();
		lock.lock();
		lock.lock();
		lock.wakeOnRelease(() -> held.add(lock.isHeldByCurrentThread()));
		lock.unlock();
		lock.unlock();
		assertThat(held).containsExactly(false);
	}

	@Test
	@EnabledForJreRange(min = JRE.JAVA_21)
	void aPlatformThreadGetsTheLockPastAVirtualOneThatHasNoCarrier() throws InterruptedException {
		Executor virtual = new VirtualThreadTaskExecutor();
		Runnable takeTheLock = () -> {
			lock.lock();
			lock.unlock();
		};
		lock.lock();
		virtual.execute(takeTheLock);
		await().until(lock::hasQueuedThreads);
		CountDownLatch carriers = new CountDownLatch(Runtime.getRuntime().availableProcessors());
		Thread platform = new Thread(takeTheLock);
		platform.start();
		await().until(() -> lock.getQueueLength() == 2);
		AtomicBoolean done = new AtomicBoolean();
		try {
			LongStream.range(0, carriers.getCount()).forEach((i) -> virtual.execute(() -> {
				carriers.countDown();
				while (!done.get()) {
					Thread.onSpinWait();
				}
			}));
			carriers.await();
			lock.unlock();
			platform.join();
		}
		finally {
			done.set(true);
		}
	}

	/** As when the thread fails to start, and its task is left to this worker. */
	@Test
	void aWorkerThatIsWokenWhileItStartsAnotherDoesNotPark() {
		List<Runnable> starts = new ArrayList<>();
		Pacer pacer = new Pacer(lock, new PollingSleep(), () -> starts.forEach(lock::wakeOnRelease), () -> false);
		starts.add(() -> {
			lock.lock();
			pacer.wakeOne();
			lock.unlock();
		});
		PacedWorker worker = new CurrentThread();
		lock.lock();
		pacer.add(worker);
		pacer.awake(worker);
		pacer.idle(worker, 0, Long.MAX_VALUE);
		assertThat(pacer.hasSpare()).isFalse();
	}

}
