package io.github.governedpool.internal.adoption;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.locks.AbstractQueuedSynchronizer;
import java.util.concurrent.locks.Lock;
import java.util.stream.Stream;

import io.github.governedpool.internal.jdk.JdkInternals;
import org.jspecify.annotations.Nullable;

/**
 * The threads of a watched executor, which the JDK does not list. They are read from its
 * fields, since code may cast its thread factory. Where the JDK will not show those,
 * there are none, and alerts lack the blocking call.
 */
final class WorkerThreads {

	private static final Optional<JdkInternals.Getter> LOCK = JdkInternals.getter(ThreadPoolExecutor.class, "mainLock");

	private static final Optional<JdkInternals.Getter> WORKERS = JdkInternals.getter(ThreadPoolExecutor.class,
			"workers");

	private static final Optional<JdkInternals.Getter> STATE = JdkInternals.getter(AbstractQueuedSynchronizer.class,
			"state");

	private static final Optional<JdkInternals.Getter> THREAD = workerClass()
		.flatMap((type) -> JdkInternals.getter(type, "thread"));

	private WorkerThreads() {
	}

	static List<Thread> alive(@Nullable ThreadPoolExecutor pool) {
		return threads(pool, false);
	}

	/** Returns the threads that are running tasks. */
	static List<Thread> busy(@Nullable ThreadPoolExecutor pool) {
		return threads(pool, true);
	}

	private static List<Thread> threads(@Nullable ThreadPoolExecutor pool, boolean onlyBusy) {
		if (pool == null || !(read(LOCK, pool) instanceof Lock lock)
				|| !(read(WORKERS, pool) instanceof Collection<?> workers)) {
			return List.of();
		}
		lock.lock();
		try {
			// A worker is a lock, which it holds while it runs a task.
			return workers.stream()
				.filter((worker) -> !onlyBusy || Integer.valueOf(1).equals(read(STATE, worker)))
				.flatMap((worker) -> THREAD.map((thread) -> (Thread) thread.get(worker)).stream())
				.toList();
		}
		finally {
			lock.unlock();
		}
	}

	private static @Nullable Object read(Optional<JdkInternals.Getter> field, Object owner) {
		return field.map((getter) -> getter.get(owner)).orElse(null);
	}

	private static Optional<Class<?>> workerClass() {
		return Stream.of(ThreadPoolExecutor.class.getDeclaredClasses())
			.filter((type) -> type.getSimpleName().equals("Worker"))
			.findAny();
	}

}
