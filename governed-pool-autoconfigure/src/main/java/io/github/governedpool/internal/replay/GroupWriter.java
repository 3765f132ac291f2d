package io.github.governedpool.internal.replay;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeoutException;

import com.google.common.collect.Lists;
import com.google.common.util.concurrent.Uninterruptibles;
import io.github.governedpool.store.StoredTask;
import io.github.governedpool.store.TaskStore;
import io.github.governedpool.store.TaskStoreException;
import org.jspecify.annotations.Nullable;

import static java.util.Objects.requireNonNull;

/**
 * Writes new rows from one thread. Whatever arrives during one commit goes into the next,
 * so many callers share the cost of a commit and a lone caller never waits for company.
 * The queue is bounded by the callers, each of whom blocks on its one row.
 */
final class GroupWriter {

	private static final int MAX_GROUP = 1000;

	private final BlockingQueue<Write> queue = new LinkedBlockingQueue<>();

	private final TaskStore store;

	private final ReplaySettings settings;

	private final Census census;

	private final Thread thread;

	private volatile boolean open = true;

	GroupWriter(TaskStore store, ReplaySettings settings, Census census, ThreadFactory threads) {
		this.store = store;
		this.settings = settings;
		this.census = census;
		this.thread = threads.newThread(this::work);
		thread.start();
	}

	/**
	 * Returns once the row is durable. An interrupt does not cut the wait short, since
	 * that would only leave the caller in doubt.
	 */
	void write(TaskStore.Placement row) {
		Write write = new Write(row, new CompletableFuture<>());
		queue.add(write);
		if (!open && queue.remove(write)) {
			throw refused(row.task(), "the store has closed", null);
		}
		try {
			Uninterruptibles.getUninterruptibly(write.done(), settings.writeTimeout());
		}
		catch (ExecutionException ex) {
			throw refused(row.task(), requireNonNull(ex.getCause()).getMessage(), ex.getCause());
		}
		catch (TimeoutException ex) {
			String fate = queue.remove(write) ? "" : "; the write is still under way, so the task may yet run";
			throw refused(row.task(), "the store did not answer within " + settings.writeTimeout().toMillis()
					+ " ms (governed.store.write-timeout)" + fate, null);
		}
	}

	/** Writes a row in the caller's transaction, if the store can. */
	boolean writeInTransaction(StoredTask row) {
		try {
			if (room() <= 0) {
				throw full();
			}
			boolean written = store.addInTransaction(row);
			census.record(Census.Event.WRITTEN, written ? 1 : 0);
			return written;
		}
		catch (TaskStoreException ex) {
			throw refused(row, ex.getMessage(), ex);
		}
	}

	private TaskStoreException refused(StoredTask row, @Nullable String why, @Nullable Throwable cause) {
		TaskStoreException refusal = new TaskStoreException("Could not store a call of '" + row.name() + "': " + why,
				cause);
		census.record(Census.Event.REFUSED, 1);
		census.troubled(refusal);
		return refusal;
	}

	private void work() {
		while (open || !queue.isEmpty()) {
			List<Write> group = new ArrayList<>();
			try {
				group.add(queue.take());
				queue.drainTo(group, MAX_GROUP - 1);
				commit(group);
			}
			catch (Throwable ex) {
				group.forEach((write) -> write.done().completeExceptionally(ex));
			}
		}
	}

	private void commit(List<Write> group) {
		if (room() < group.size() && census.mayBeOverestimated()) {
			census.count(store);
		}
		int fitting = (int) Math.min(group.size(), Math.max(0, room()));
		List<Write> accepted = group.subList(0, fitting);
		group.subList(fitting, group.size()).forEach((write) -> write.done().completeExceptionally(full()));
		if (fitting > 0) {
			store.add(Lists.transform(accepted, Write::row));
			census.record(Census.Event.WRITTEN, fitting);
			accepted.forEach((write) -> write.done().complete(true));
		}
	}

	private long room() {
		return settings.maxTasks() - census.estimatedSize();
	}

	private TaskStoreException full() {
		return new TaskStoreException("the store is full, at " + settings.maxTasks()
				+ " tasks (governed.store.max-tasks). See what it holds at /actuator/governedtasks");
	}

	void close() {
		open = false;
		thread.interrupt();
		Uninterruptibles.joinUninterruptibly(thread, settings.writeTimeout());
	}

	private record Write(TaskStore.Placement row, CompletableFuture<Boolean> done) {
	}

}
