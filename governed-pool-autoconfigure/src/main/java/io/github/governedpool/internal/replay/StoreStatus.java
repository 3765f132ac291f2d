package io.github.governedpool.internal.replay;

import java.net.URL;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;

import com.google.common.util.concurrent.RateLimiter;
import io.github.governedpool.PoolAlert;
import io.github.governedpool.internal.text.Formats;
import io.github.governedpool.store.StoredTask;
import io.github.governedpool.store.TaskStore;
import io.github.governedpool.store.TaskStoreException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.util.function.SingletonSupplier;

/**
 * What meters, health and alerts are told about the store: its last count, what this
 * instance has done with tasks, and any trouble. Thread-safe.
 */
public final class StoreStatus {

	/**
	 * A store that can be read may still be unwritable, so only a write or this long ends
	 * that trouble.
	 */
	private static final long REFUSAL_NANOS = TimeUnit.MINUTES.toNanos(1);

	private static final long RETRIED_WRITE_NANOS = TimeUnit.SECONDS.toNanos(5);

	/** A task that will not have run by this age is reported when it fails. */
	private static final Duration FAILING_AFTER = Duration.ofSeconds(20);

	private static final Pattern URL = Pattern.compile("(jdbc:|\\b\\w+://)\\S+");

	private static final Logger logger = LoggerFactory.getLogger(StoreStatus.class);

	private final Supplier<RateLimiter> logLimit = SingletonSupplier.of(() -> RateLimiter.create(1));

	private final LongAdder[] events = new LongAdder[Event.values().length];

	private final ReplayClock clock;

	private final Reporter alerts;

	private volatile List<TaskStore.Group> groups = List.of();

	private final AtomicReference<@Nullable Trouble> trouble = new AtomicReference<>();

	StoreStatus(Reporter alerts, ReplayClock clock) {
		this.clock = clock;
		this.alerts = alerts;
		Arrays.setAll(events, (event) -> new LongAdder());
	}

	/** Returns the last count. */
	public List<TaskStore.Group> groups() {
		return groups;
	}

	public long total(Event event) {
		return events[event.ordinal()].sum();
	}

	/** Returns what is wrong with the store, unless it has worked since. */
	public @Nullable String trouble() {
		Trouble current = trouble.get();
		return (current != null) ? current.message() : null;
	}

	public static long sum(List<TaskStore.Group> groups, ToLongFunction<TaskStore.Group> figure) {
		return groups.stream().mapToLong(figure).sum();
	}

	public Duration oldestAge(List<TaskStore.Group> groups) {
		Instant now = clock.now();
		return Duration.between(groups.stream()
			.map(TaskStore.Group::oldest)
			.filter(Objects::nonNull)
			.reduce(now, BinaryOperator.minBy(Comparator.naturalOrder())), now);
	}

	/**
	 * A count that worked ends any trouble that is old enough, unless the store is full.
	 */
	void counted(List<TaskStore.Group> counted, long startedAt, boolean hasRoom) {
		groups = counted;
		Trouble current = trouble.get();
		if (current != null && startedAt - current.until() >= 0 && hasRoom) {
			clear(current);
		}
	}

	void record(Event event, long count) {
		events[event.ordinal()].add(count);
	}

	void wrote(int count) {
		record(Event.WRITTEN, count);
		Trouble current = trouble.get();
		if (current != null && count > 0) {
			clear(current);
		}
	}

	/** The failure is null for a task that kept stopping its process. */
	void died(StoredTask task, @Nullable Failure failure) {
		record(Event.DIED, 1);
		String why = (failure != null) ? Formats.count(task.attempts(), "attempt") + ": " + failure.typeNames()
				: "its process stopped " + task.crashes() + " times while it ran";
		alerts.report(task.pool(), PoolAlert.Type.DEAD_TASK, task.name(),
				"Task " + task + " is dead after " + why + ". See, retry or delete it at /actuator/governedtasks");
	}

	/**
	 * One task is too few for the pool's own alert about failures, and it may be a day
	 * before the task is dead. A failure that the next try soon cures raises nothing.
	 */
	void willRetry(TaskStore.Placement next, Failure failure) {
		record(Event.RETRIED, 1);
		StoredTask task = next.task();
		if (clock.now().plus(next.delay()).isAfter(task.submittedAt().plus(FAILING_AFTER))) {
			alerts.report(task.pool(), PoolAlert.Type.FAILURES, "",
					"Task " + task + " has failed " + Formats.count(task.attempts(), "time") + ", and will be retried: "
							+ failure.typeNames() + ". Its message is in the log");
		}
	}

	void refused(TaskStoreException refusal) {
		record(Event.REFUSED, 1);
		failed(refusal, REFUSAL_NANOS);
	}

	/**
	 * For a write that is tried again and again. A count between two tries must not end
	 * the trouble.
	 */
	void stillUnwritable(TaskStoreException failure) {
		failed(failure, RETRIED_WRITE_NANOS);
	}

	void failed(Throwable failure) {
		failed(failure, 0);
	}

	private void failed(Throwable failure, long atLeastNanos) {
		Failure described = Failure.of(failure);
		String message = withoutUrls(
				(failure instanceof TaskStoreException) ? String.valueOf(failure.getMessage()).replaceAll("\\s+", " ")
						: "The task store failed: " + described.text());
		long until = clock.nanos() + atLeastNanos;
		Trouble older = trouble.getAndUpdate(
				(last) -> new Trouble(message, (last != null && last.until() - until > 0) ? last.until() : until));
		// Only our own words go to channels. A driver's may quote a task or a password.
		boolean ownWords = described.types().stream().allMatch(TaskStoreException.class::equals);
		if (!ownWords && (older == null || !older.message().equals(message)) && logLimit.get().tryAcquire()) {
			logger.warn("{}", message);
		}
		alerts.report("", PoolAlert.Type.STORE_TROUBLE, "", ownWords ? message
				: "The task store failed with " + described.typeNames() + ". Its message is in the log");
	}

	/** A database's URL may hold its password. */
	public static String withoutUrls(@Nullable String message) {
		return URL.matcher(String.valueOf(message)).replaceAll("<URL>");
	}

	private void clear(Trouble over) {
		trouble.compareAndSet(over, null);
	}

	/** Where alerts go. */
	@FunctionalInterface
	public interface Reporter {

		void report(String pool, PoolAlert.Type type, String subject, String message);

	}

	/** What this instance counts. */
	public enum Event {

		/** A task was written. */
		WRITTEN,

		/** A submitter was told that its task could not be written. */
		REFUSED,

		/** A task was claimed from the store. */
		REPLAYED,

		/** A task failed, and will be tried again. */
		RETRIED,

		/** A task failed for the last time. */
		DIED,

		/**
		 * A lease ran out and another instance took the task, which may therefore run
		 * twice.
		 */
		LEASE_LOST

	}

	private record Trouble(String message, long until) {
	}

}
