package io.github.governedpool.internal.replay;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

import com.google.common.util.concurrent.Runnables;
import io.github.governedpool.ReplayableTask;
import io.github.governedpool.internal.executor.DurableSubmitter;
import io.github.governedpool.internal.runtime.PoolLifecycle;
import io.github.governedpool.internal.transaction.Transactions;
import io.github.governedpool.store.StoredTask;
import io.github.governedpool.store.TaskStore;
import org.jspecify.annotations.Nullable;

import org.springframework.core.Ordered;

/**
 * Takes calls of replayable tasks, and owns the threads that store and replay them. The
 * store is opened only when it is first needed.
 */
public final class Replay implements PoolLifecycle.Listener, Ordered, AutoCloseable {

	public static final String BEAN_NAME = "governedReplay";

	private static final long FIRST_CLAIM_SECONDS = 2;

	private final Catalog catalog;

	private final TaskCodec codec;

	private final ReplaySettings settings;

	private final StoreStatus status;

	private final Supplier<TaskStore> stores;

	private final ThreadFactory threads;

	private final ReplayClock clock;

	/** Written under this object's monitor. */
	private volatile @Nullable Open open;

	private volatile boolean drained;

	private volatile boolean ready;

	private volatile boolean stopped;

	private volatile boolean closing;

	public Replay(Supplier<TaskStore> stores, Catalog catalog, TaskCodec codec, ReplaySettings settings,
			StoreStatus.Reporter alerts, ThreadFactory threads, ReplayClock clock) {
		this.stores = stores;
		this.catalog = catalog;
		this.codec = codec;
		this.settings = settings;
		this.status = new StoreStatus(alerts, clock);
		this.clock = clock;
		this.threads = threads;
	}

	public void submit(DurableSubmitter pool, ReplayableTask.Call<?> call) {
		submit(pool, catalog.declarationOf(call.task()), new Object[] { call.argument() });
	}

	/**
	 * Returns once the task is certain to run, or with {@code after-commit}, certain to
	 * if the transaction commits.
	 */
	public void submit(DurableSubmitter pool, Declaration declaration, @Nullable Object[] arguments) {
		Open parts = opened();
		StoredTask row = codec.encode(declaration, pool, arguments, clock.now());
		ReplayQueue queue = parts.poller().queue(declaration, row.pool());
		Transactions.Pending transaction = pool.pendingTransaction();
		if (transaction == null) {
			send(parts, queue, row).run();
		}
		else if (declaration.options().writeAhead() && transaction.isJoinable()
				&& parts.writer().writeInTransaction(row)) {
			transaction.whenEnded(() -> parts.poller().markDue(queue, row), () -> parts.quota().removed(1));
		}
		else {
			transaction.beginAtCommit(() -> send(parts, queue, row));
		}
	}

	/**
	 * Begins any write that the task needs, and returns what waits for that and does the
	 * rest.
	 */
	private Runnable send(Open parts, ReplayQueue queue, StoredTask row) {
		boolean writeAhead = queue.declaration.options().writeAhead() || parts.leases().hasTooManyUnrecorded();
		ReplayAttempt attempt = parts.poller()
			.newAttempt(row, queue, writeAhead ? ReplayAttempt.Origin.WRITTEN_AHEAD : ReplayAttempt.Origin.MEMORY,
					parts.leases().expiryFromNow());
		if (drained) {
			return storeForLater(parts, attempt);
		}
		if (writeAhead) {
			return writeAndOffer(parts, attempt);
		}
		return offer(parts, attempt) ? Runnables.doNothing() : storeForLater(parts, attempt);
	}

	/** Writes the row for whoever next has room. */
	private static Runnable storeForLater(Open parts, ReplayAttempt attempt) {
		GroupWriter.Write write = parts.writer().begin(TaskStore.Placement.due(attempt.row));
		return () -> {
			write.await();
			parts.poller().markDue(attempt.queue, attempt.row);
		};
	}

	/**
	 * If the pool has room, the row is written with our lease on it, which saves a claim.
	 */
	private Runnable writeAndOffer(Open parts, ReplayAttempt attempt) {
		DurableSubmitter.PreparedTask prepared = attempt.prepare();
		if (prepared.rejectIfFull()) {
			return storeForLater(parts, attempt);
		}
		GroupWriter.Write write = parts.writer()
			.begin(new TaskStore.Placement(attempt.row, parts.leases().owner, settings.lease()));
		return () -> {
			write.await();
			if (parts.leases().hold(attempt) && !prepared.offer()) {
				attempt.returned();
			}
		};
	}

	private static boolean offer(Open parts, ReplayAttempt attempt) {
		DurableSubmitter.PreparedTask prepared = attempt.prepare();
		parts.leases().hold(attempt);
		if (prepared.offer()) {
			return true;
		}

		parts.leases().forget(attempt);
		return false;
	}

	/** Opens the store, unless it is open. */
	public void open() {
		opened();
	}

	private Open opened() {
		Open parts = open;
		// The store is a bean, and creating one must not happen under a lock of ours.
		return (parts != null) ? parts : openOnce(stores.get());
	}

	private synchronized Open openOnce(TaskStore store) {
		Open parts = open;
		if (parts == null) {
			OpenStore opened = OpenStore.of(store, status, settings, clock);
			opened.quota().count();
			Leases leases = new Leases(opened);
			parts = new Open(store, opened.quota(), leases, new GroupWriter(opened, threads),
					new ReplayPoller(opened, catalog, codec, leases, this::claiming, threads),
					new StoreHeartbeat(opened, leases, threads));
			open = parts;
		}
		return parts;
	}

	/** Returns the store, if any task needs one. */
	public Optional<TaskStore> store() {
		return Optional.ofNullable(open).map(Open::store);
	}

	public StoreStatus status() {
		return status;
	}

	public boolean knows(String name) {
		return catalog.find(name).isPresent();
	}

	/** Counts the store now, so that what an operator changed in it is acted on. */
	public List<TaskStore.Group> recount() {
		return Optional.ofNullable(open).map((parts) -> parts.quota().count()).orElse(List.of());
	}

	/**
	 * Has the store searched now, and gives the names of the tasks that are due or that
	 * this instance has yet to finish with.
	 */
	public CompletableFuture<Set<String>> unfinished() {
		Open parts = open;
		return (parts == null || drained) ? CompletableFuture.completedFuture(Set.of()) : parts.poller().unfinished();
	}

	/** Returns the task's attempt, if this instance has it queued or running. */
	Optional<ReplayAttempt> attemptAt(String id) {
		return Optional.ofNullable(open).map((parts) -> parts.leases().find(id));
	}

	/**
	 * Told when the application has started. It waits for a first claim of what earlier
	 * runs left, since a program that does its work in a runner closes next.
	 */
	public void ready() {
		ready = true;
		if (status.groups().stream().anyMatch((group) -> group.total() > group.dead())) {
			unfinished().completeOnTimeout(Set.of(), FIRST_CLAIM_SECONDS, TimeUnit.SECONDS).join();
		}
	}

	/** A context that is stopped or paused claims nothing. It still takes calls. */
	public void setStopped(boolean value) {
		stopped = value;
	}

	private Claiming claiming() {
		if (stopped || closing) {
			return Claiming.NONE;
		}
		return ready ? Claiming.ALL : Claiming.OWN;
	}

	/** Leases are still renewed, and new tasks still stored. */
	@Override
	public void closing() {
		closing = true;
	}

	/**
	 * Gives the store every task that the pools did not finish. Tasks submitted after
	 * this go straight to it.
	 */
	@Override
	public synchronized void drained() {
		Open parts = open;
		if (parts != null && !drained) {
			drained = true;
			closing = true;
			parts.poller().close();
			parts.heartbeat().close();
		}
	}

	/** Before the alerts close, so that they can tell of a store that fails now. */
	@Override
	public int getOrder() {
		return 0;
	}

	@Override
	public void close() {
		drained();
		Optional.ofNullable(open).ifPresent((parts) -> parts.writer().close());
	}

	private record Open(TaskStore store, StoreQuota quota, Leases leases, GroupWriter writer, ReplayPoller poller,
			StoreHeartbeat heartbeat) {
	}

}
