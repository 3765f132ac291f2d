package io.github.governedpool.internal.replay;

import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Collectors;

import com.google.common.util.concurrent.Uninterruptibles;
import io.github.governedpool.store.StoredTask;
import io.github.governedpool.store.TaskStore;
import io.github.governedpool.store.TaskStoreException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import static java.util.Objects.requireNonNullElse;

/**
 * The one thread that keeps the store and the pools in step. In each round it records
 * endings, and claims rows for pools that have room. If the store fails, the round is
 * tried again a little later.
 */
final class ReplayPoller {

	private static final Logger logger = LoggerFactory.getLogger(ReplayPoller.class);

	/**
	 * How long endings may gather, so that they share a commit. A crash within it repeats
	 * those tasks.
	 */
	private static final long LINGER_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

	private static final int MAX_CLAIM = 500;

	/**
	 * The payloads of claimed tasks that any queue may take into memory. Each also has an
	 * equal share of as much again, so that a slow one cannot hold up the rest.
	 */
	private static final long MAX_BYTES = 16 << 20;

	private final Map<List<String>, ReplayQueue> queues = new ConcurrentHashMap<>();

	/** The calls of {@link #unfinished()} that have no answer yet. */
	private final Queue<CompletableFuture<Set<String>>> questions = new ConcurrentLinkedQueue<>();

	private final TaskStore store;

	private final StoreQuota quota;

	private final Catalog catalog;

	private final ReplayAttempt.Host host;

	private final CrashSuspects suspects;

	private final Supplier<Claiming> claiming;

	private final StoreStatus status;

	private final ReplayClock clock;

	private final Leases leases;

	private final ReplaySettings settings;

	private final long pollNanos;

	private final ThreadFactory threads;

	private final Thread thread;

	private volatile boolean open = true;

	private long recordAt;

	private boolean recordingFails;

	private long polledAt;

	ReplayPoller(OpenStore opened, Catalog catalog, TaskCodec codec, Leases leases, Supplier<Claiming> claiming,
			ThreadFactory threads) {
		this.store = opened.tasks();
		this.quota = opened.quota();
		this.catalog = catalog;
		this.host = new ReplayAttempt.Host(opened, codec, leases.owner, this::ended);
		this.suspects = new CrashSuspects(leases);
		this.claiming = claiming;
		this.status = opened.status();

		this.clock = opened.clock();
		this.leases = leases;
		this.settings = opened.settings();
		this.pollNanos = opened.pollNanos();
		this.threads = threads;
		this.recordAt = clock.nanos();
		this.polledAt = recordAt;
		this.thread = threads.newThread(this::work);
		thread.start();
	}

	ReplayQueue queue(Declaration declaration, String pool) {
		ReplayQueue queue = queues.get(List.of(declaration.name(), pool));
		if (queue == null) {
			// Finding the pool may create beans, which must not happen inside the map.
			ReplayQueue fresh = new ReplayQueue(declaration, pool, catalog.poolOf(declaration, pool));
			queue = requireNonNullElse(queues.putIfAbsent(List.of(declaration.name(), pool), fresh), fresh);
		}
		return queue;
	}

	ReplayAttempt newAttempt(StoredTask row, ReplayQueue queue, ReplayAttempt.Origin origin, long leasedUntil) {
		ReplayAttempt attempt = new ReplayAttempt(row, queue, origin, host);
		attempt.leasedUntil = leasedUntil;
		return attempt;
	}

	/** Says that a call has added a row that is due. */
	void markDue(ReplayQueue queue, StoredTask row) {
		queue.stored(row.id());
		queue.hasOwnBacklog = true;
		if (!queue.hasBacklog) {
			queue.hasBacklog = true;
			LockSupport.unpark(thread);
		}
	}

	CompletableFuture<Set<String>> unfinished() {
		CompletableFuture<Set<String>> question = new CompletableFuture<>();
		questions.add(question);
		LockSupport.unpark(thread);
		return question;
	}

	/** A queue has nothing due only if a claim has just found nothing. */
	private Set<String> findUnfinished() {
		if (leases.unrecorded() > 0) {
			recordEndings();
		}
		Set<String> names = leases.names().collect(Collectors.toCollection(TreeSet::new));
		quota.count();
		poll();
		for (ReplayQueue queue : queues.values()) {
			if (queue.hasBacklog && claiming.get().allows(queue) && !queue.isStopped()
					&& (queue.awaitsRetry(clock.nanos()) || claim(queue) || queue.hasBacklog)) {
				names.add(queue.declaration.name());
			}
		}
		return names;
	}

	private void ended(ReplayAttempt attempt) {
		attempt.queue.ended(attempt);
		if (leases.ended(attempt) == 1 || attempt.queue.hasBacklog) {
			LockSupport.unpark(thread);
		}
	}

	private void work() {
		while (open) {
			try {
				LockSupport.parkNanos(round());
			}
			catch (RuntimeException | Error ex) {
				status.failed(ex);
				Uninterruptibles.sleepUninterruptibly(pollNanos, TimeUnit.NANOSECONDS);
			}
		}
	}

	/** Returns how long there is nothing to do for, unless a task ends or is stored. */
	private long round() {
		while (!questions.isEmpty()) {
			questions.element().complete(findUnfinished());
			questions.remove();
		}
		long now = clock.nanos();
		if (leases.unrecorded() > 0 && (now - recordAt >= 0 || (leases.unrecorded() >= MAX_CLAIM && !recordingFails))) {
			recordEndings();
		}
		if (now - polledAt >= pollNanos) {
			poll();
			polledAt = now;
		}
		long idle = (leases.unrecorded() > 0) ? LINGER_NANOS : pollNanos - (now - polledAt);
		for (ReplayQueue queue : queues.values()) {
			if (queue.retryAt != null && queue.retryAt - now <= 0) {
				queue.retryAt = null;
				queue.hasBacklog = true;
			}
			if (queue.hasBacklog && claiming.get().allows(queue) && claim(queue)) {
				idle = 0;
			}
			idle = (queue.retryAt != null) ? Math.min(idle, queue.retryAt - now) : idle;
		}
		suspects.next().ifPresent(this::start);
		return idle;
	}

	/** A failure here must not keep rows from being claimed. */
	private void recordEndings() {
		try {
			leases.recordEndings();
			recordingFails = false;
		}
		catch (TaskStoreException ex) {
			status.stillUnwritable(ex);
			recordingFails = true;
		}
		recordAt = clock.nanos() + (recordingFails ? pollNanos : LINGER_NANOS);
	}

	/**
	 * Finds the rows that nobody told this instance about: those of other instances and
	 * earlier runs.
	 */
	private void poll() {
		queues.values().forEach(ReplayQueue::polled);
		for (TaskStore.Group group : status.groups()) {
			// Making a queue may create beans, so that waits until the application is
			// ready.
			if (group.total() > group.dead()
					&& (claiming.get() == Claiming.ALL || queues.containsKey(List.of(group.name(), group.pool())))) {
				catalog.find(group.name())
					.ifPresent((declaration) -> queue(declaration, group.pool()).hasBacklog = true);
			}
		}
	}

	private boolean claim(ReplayQueue queue) {
		int sharing = (int) queues.values()
			.stream()
			.filter((other) -> other.hasBacklog
					&& other.submitter.settings().name().equals(queue.submitter.settings().name()))
			.count();
		int wanted = Math.min(MAX_CLAIM, queue.claimLimit(Math.max(1, sharing)));
		long bytes = Math.max(MAX_BYTES - queues.values().stream().mapToLong((any) -> any.bytes.get()).sum(),
				MAX_BYTES / queues.size() - queue.bytes.get());
		if (wanted <= 0 || leases.hasTooManyUnrecorded() || (bytes <= 0 && queue.replaying.get() > 0)) {
			return false;
		}
		queue.claiming();
		long expiry = leases.expiryFromNow();
		String probe = queue.nextProbe();
		List<StoredTask> claimed = (probe != null)
				? store.claimById(probe, leases.owner, settings.lease()).stream().toList()
				: store.claim(new TaskStore.Claim(queue.declaration.name(), queue.pool, wanted, bytes), leases.owner,
						settings.lease());
		for (StoredTask row : claimed) {
			ReplayAttempt attempt = newAttempt(row, queue, ReplayAttempt.Origin.REPLAYED, expiry);
			if (leases.hold(attempt)) {
				accept(attempt);
			}
		}
		boolean mayHaveMore = probe != null || !claimed.isEmpty();
		if (mayHaveMore) {
			queue.hasBacklog = true;
		}
		return mayHaveMore;
	}

	private void accept(ReplayAttempt attempt) {
		attempt.queue.replaying.incrementAndGet();
		attempt.queue.bytes.addAndGet(attempt.row.size());
		status.record(StoreStatus.Event.REPLAYED, 1);
		if (claiming.get() == Claiming.NONE) {
			// The context stopped while the claim was under way.
			attempt.returned();
		}
		else if (!suspects.holdBack(attempt)) {
			start(attempt);
		}
	}

	private void start(ReplayAttempt attempt) {
		try {
			attempt.prepare().submitWhenThereIsRoom();
		}
		catch (TaskStoreException unreadable) {
			logger.error("{}", unreadable.getMessage());
			attempt.afterRun(false, unreadable, null);
		}
	}

	/**
	 * Stops the thread and records every ending. It gives up when the store has taken
	 * none for as long as a caller would wait.
	 */
	void close() {
		open = false;
		LockSupport.unpark(thread);
		Uninterruptibles.joinUninterruptibly(thread, settings.writeTimeout().toNanos(), TimeUnit.NANOSECONDS);
		leases.returnAll();
		Thread last = threads.newThread(this::recordAllEndings);
		last.start();
		int before;
		do {
			before = leases.unrecorded();
			Uninterruptibles.joinUninterruptibly(last, settings.writeTimeout().toNanos(), TimeUnit.NANOSECONDS);
		}
		while (last.isAlive() && leases.unrecorded() < before);
		last.interrupt();
		if (leases.unrecorded() > 0) {
			logger.error(
					"At shutdown the store could not be told about {} tasks. {} of them were never written and are lost; the rest will run again. {}",
					leases.unrecorded(), leases.unwritten(), requireNonNullElse(status.trouble(), "It did not answer"));
		}
	}

	private void recordAllEndings() {
		while (leases.unrecorded() > 0 && !Thread.currentThread().isInterrupted()) {
			try {
				leases.recordEndings();
			}
			catch (RuntimeException ex) {
				status.failed(ex);
			}
			LockSupport.parkNanos((leases.unrecorded() > 0) ? LINGER_NANOS : 0);
		}
	}

}
