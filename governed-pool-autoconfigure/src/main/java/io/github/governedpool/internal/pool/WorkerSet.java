package io.github.governedpool.internal.pool;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

import com.google.common.util.concurrent.Runnables;
import io.github.governedpool.internal.pacing.Pacer;
import io.github.governedpool.internal.pacing.WakingLock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A pool's threads. The {@link Pacer} decides which of them are awake.
 * <p>
 * Making and starting a thread takes far longer than anything else under the lock, so it
 * is put off until the lock is released. If it then fails, its task waits for another
 * thread. So it is not put off where the task could not have waited: for the pool's only
 * thread, and when the queue is full. Nor is it while starts are failing.
 */
final class WorkerSet implements Dispatcher.Threads {

	private static final Logger logger = LoggerFactory.getLogger(WorkerSet.class);

	/**
	 * Makes and starts a worker's thread, which first runs the given code. Needs no lock.
	 */
	private final BiConsumer<Worker, Runnable> starter;

	private final WakingLock lock;

	private final Pacer pacer;

	private final BooleanSupplier queueHasRoom;

	/** Run under the lock when a worker that was counted on could not be started. */
	private final Runnable afterLoss;

	private final List<Worker> all = new ArrayList<>();

	private Starts latestStarts = new Starts();

	private int largest;

	private boolean startsAreFailing;

	WorkerSet(BiConsumer<Worker, Runnable> starter, WakingLock lock, Pacer pacer, BooleanSupplier queueHasRoom,
			Runnable afterLoss) {
		this.starter = starter;
		this.lock = lock;
		this.pacer = pacer;
		this.queueHasRoom = queueHasRoom;
		this.afterLoss = afterLoss;
	}

	@Override
	public int size() {
		return all.size();
	}

	int largest() {
		return largest;
	}

	List<Task> runningTasks() {
		List<Task> running = new ArrayList<>();
		for (Worker worker : all) {
			Task task = worker.running();
			if (task != null) {
				running.add(task);
			}
		}
		return running;
	}

	/** Returns those that are running a task or its callbacks. */
	List<Worker> busy() {
		return all.stream().filter(Worker::isBusy).toList();
	}

	List<Thread> threads() {
		return all.stream().filter(Worker::hasThread).map(Worker::thread).toList();
	}

	/** Leaves out the caller's own thread. */
	void interruptCallbacks() {
		for (Worker worker : all) {
			if (worker.isInCallback() && worker.thread() != Thread.currentThread()) {
				worker.thread().interrupt();
			}
		}
	}

	/** Returns a queued task for each worker that seems to be waiting for one. */
	List<Task> awaitedChildren() {
		return all.stream().flatMap(Worker::awaitedChild).toList();
	}

	/**
	 * Returns one of the ready tasks for which a callback waits, if every worker is in
	 * such a callback or the wait is overdue.
	 */
	Optional<Task> awaitedInVain(List<Task> ready, Predicate<Task> overdue) {
		List<Task> awaited = all.stream()
			.flatMap((worker) -> ready.stream().filter(worker::hasCallbackWaitingFor).limit(1))
			.toList();
		return awaited.stream()
			.filter((task) -> awaited.size() == all.size()
					|| (overdue.test(task) && all.stream().anyMatch((worker) -> worker.awaited == task)))
			.findFirst();
	}

	@Override
	public boolean start() {
		return start(!all.isEmpty() && !startsAreFailing && queueHasRoom.getAsBoolean());
	}

	boolean startNow() {
		return start(false);
	}

	private boolean start(boolean putOff) {
		Worker worker = new Worker();
		try {
			if (putOff) {
				startOnRelease(worker);
			}
			else {
				starter.accept(worker, Runnables.doNothing());
			}
		}
		catch (Throwable ex) {
			failed(ex);
			return false;
		}
		startsAreFailing = false;
		worker.index = all.size();
		all.add(worker);
		largest = Math.max(largest, all.size());
		pacer.add(worker);
		return true;
	}

	private void startOnRelease(Worker worker) {
		if (!lock.isDue(latestStarts)) {
			latestStarts = new Starts();
			lock.wakeOnRelease(latestStarts);
		}
		latestStarts.workers.add(worker);
	}

	private boolean startOrForget(Worker worker, Runnable first) {
		try {
			starter.accept(worker, first);
			return true;
		}
		catch (Throwable ex) {
			lock.lock();
			try {
				remove(worker);
				failed(ex);
				afterLoss.run();
			}
			finally {
				lock.unlock();
			}
			return false;
		}
	}

	private void failed(Throwable cause) {
		if (!startsAreFailing) {
			startsAreFailing = true;
			logger.error("Could not start a thread; the pool goes on with the {} that it has", all.size(), cause);
		}
	}

	@Override
	public void wakeOne() {
		pacer.wakeOne();
	}

	void remove(Worker worker) {
		Worker last = all.remove(all.size() - 1);
		if (last != worker) {
			last.index = worker.index;
			all.set(last.index, last);
		}
		pacer.remove(worker);
	}

	/**
	 * The starts that were put off in one hold of the lock. The holder may be the
	 * watchdog, or have a task whose time is running, so it starts only one thread, and
	 * that starts the rest. The list belongs first to the holder, and then to that
	 * thread.
	 */
	private final class Starts implements Runnable {

		private final Queue<Worker> workers = new ArrayDeque<>(1);

		@Override
		public void run() {
			boolean handedOver = false;
			while (!handedOver && !workers.isEmpty()) {
				handedOver = startOrForget(workers.remove(), this::startTheRest);
			}
		}

		private void startTheRest() {
			while (!workers.isEmpty()) {
				startOrForget(workers.remove(), Runnables.doNothing());
			}
		}

	}

}
