package io.github.governedpool.internal.pacing;

import java.util.ArrayList;
import java.util.List;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

import static org.assertj.core.api.Assertions.assertThat;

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
