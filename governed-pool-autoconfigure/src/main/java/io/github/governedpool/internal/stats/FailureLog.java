package io.github.governedpool.internal.stats;

import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/**
 * Logs the exceptions of one pool's tasks without flooding the log. Failures are grouped
 * by kind, exception type and the line that threw. In each period a group logs a few
 * different failures in full, and counts the rest. Thread-safe.
 */
public final class FailureLog {

	private static final Logger logger = LoggerFactory.getLogger(FailureLog.class);

	private static final long PERIOD_NANOS = TimeUnit.SECONDS.toNanos(10);

	private static final long COUNT_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);

	/** The most failures, different in message or MDC, that a group logs in a period. */
	private static final int MAX_IN_FULL = 10;

	private final String pool;

	@GuardedBy("this")
	private final Map<Source, Group> groups = new HashMap<>();

	@GuardedBy("this")
	private long now;

	@GuardedBy("this")
	private long countedAt;

	public FailureLog(String pool, long now) {
		this.pool = pool;
		this.now = now;
		this.countedAt = now;
	}

	/** Logs or counts a failure. Call it with the task's MDC in place. */
	public void log(String kind, Throwable failure) {
		if (failure instanceof ReportedFailure) {
			return;
		}
		try {
			if (isNew(Source.of(kind, failure), Arrays.asList(failure.getMessage(), MDC.getCopyOfContextMap()))) {
				logger.error("Task '{}' failed in pool '{}'", kind, pool, failure);
			}
		}
		catch (Throwable unprintable) {
			logger.error("Task '{}' failed in pool '{}' with a {} that cannot be printed", kind, pool,
					failure.getClass().getName());
		}
	}

	private synchronized boolean isNew(Source source, Object details) {
		long start = now;
		Group group = groups.computeIfAbsent(source, (unseen) -> new Group(start));
		if (group.logged.size() < MAX_IN_FULL && group.logged.add(details)) {
			return true;
		}
		group.repeats++;
		return false;
	}

	/** Logs the counts once a second, and ends the periods that are over. */
	public void tick(long time) {
		synchronized (this) {
			now = time;
			if (groups.isEmpty() || time - countedAt < COUNT_INTERVAL_NANOS) {
				return;
			}
			countedAt = time;
		}
		flush();
	}

	/** Logs the counts that are not yet in the log. */
	public void flush() {
		takeRepeats()
			.forEach((source, repeats) -> logger.error("Task '{}' failed {} more times in pool '{}' with {} at {}",
					source.kind(), repeats, pool, source.type().getName(), source.line()));
	}

	private synchronized Map<Source, Long> takeRepeats() {
		Map<Source, Long> repeats = new HashMap<>();
		long time = now;
		groups.forEach((source, group) -> {
			if (group.repeats > 0) {
				repeats.put(source, group.repeats);
				group.repeats = 0;
			}
		});
		groups.values().removeIf((group) -> time - group.since >= PERIOD_NANOS);
		return repeats;
	}

	private record Source(String kind, Class<?> type, String line) {

		static Source of(String kind, Throwable failure) {
			StackTraceElement[] stack = failure.getStackTrace();
			return new Source(kind, failure.getClass(), (stack.length > 0) ? stack[0].toString() : "an unknown line");
		}

	}

	private static final class Group {

		final Set<Object> logged = new HashSet<>();

		final long since;

		long repeats;

		Group(long since) {
			this.since = since;
		}

	}

}
