package io.github.governedpool.internal.alert;

import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.governedpool.Bulkhead;
import io.github.governedpool.PoolAlert;
import io.github.governedpool.internal.alert.channel.Deliveries;
import io.github.governedpool.internal.diagnostics.PoolHistories;
import io.github.governedpool.internal.diagnostics.PoolHistory;
import io.github.governedpool.internal.runtime.PoolLifecycle;
import io.github.governedpool.internal.runtime.Wording;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.scheduling.support.TaskUtils;

import static java.util.Objects.requireNonNull;

/**
 * Looks at the pools twice a second from one thread, which logs each alert and hands it
 * to the {@link Deliveries}.
 */
public final class Alerts implements PoolLifecycle.Listener, AutoCloseable {

	private static final Logger logger = LoggerFactory.getLogger(Alerts.class);

	private static final int RECENT = 50;

	private final PoolHistories histories;

	private final List<Bulkhead> bulkheads;

	private final Duration quietPeriod;

	private final Deliveries deliveries;

	private final ScheduledExecutorService timer;

	private final Clock clock;

	/** The bulkheads, by name. */
	@GuardedBy("this")
	private final Map<String, Subject> subjects = new HashMap<>();

	@GuardedBy("this")
	private final Incident store;

	/**
	 * What other threads have reported since the last look, merged by what it is about.
	 */
	private final Map<List<Object>, Reported> reported = new ConcurrentHashMap<>();

	private final Map<String, PoolMonitor> monitors = new ConcurrentHashMap<>();

	/** Newest first. Guarded by its own monitor. */
	private final Deque<PoolAlert> recent = new ArrayDeque<>();

	private volatile BooleanSupplier storeInTrouble = () -> false;

	public Alerts(PoolHistories histories, List<Bulkhead> bulkheads, Duration quietPeriod, Deliveries deliveries,
			ThreadFactory threads, Clock clock) {
		this.clock = clock;
		this.histories = histories;
		this.bulkheads = bulkheads;
		this.quietPeriod = quietPeriod;
		this.deliveries = deliveries;
		this.store = new Incident("", "The task store", Wording.POOL, quietPeriod);
		this.timer = Executors.newSingleThreadScheduledExecutor(threads);
	}

	@Override
	@SuppressWarnings("FutureReturnValueIgnored")
	public void started() {
		long period = PoolHistory.PERIOD.toMillis();
		timer.scheduleWithFixedDelay(TaskUtils.decorateTaskWithErrorHandler(() -> look(false), null, true), period,
				period, TimeUnit.MILLISECONDS);
	}

	/**
	 * Reports an event that no pool's figures show. Never blocks for long.
	 * @param pool empty for the store
	 * @param subject events are merged only with those that have the same
	 */
	public void report(String pool, PoolAlert.Type type, String subject, String message) {
		reported.merge(List.of(pool, type, subject), new Reported(pool, type, subject, message, 1),
				(older, newer) -> new Reported(pool, type, subject, message, older.count() + 1));
	}

	/**
	 * Gives the means to tell a store that has recovered from one that is not being used.
	 */
	public void watchStore(BooleanSupplier inTrouble) {
		storeInTrouble = inTrouble;
	}

	/** Sends word of a change at once. Each is news, so none is merged. */
	public void announce(String pool, String message) {
		boolean drill = histories.find(pool).filter((history) -> !history.source().drills().isEmpty()).isPresent();
		send(new PoolAlert(pool, PoolAlert.Type.SETTING_CHANGED, (drill ? "[DRILL] " : "") + message, 1,
				clock.instant(), drill));
	}

	/** Returns the latest alerts, newest first. */
	public List<PoolAlert> recent() {
		synchronized (recent) {
			return List.copyOf(recent);
		}
	}

	/** Returns what is wrong with a pool now, whether or not it was held back. */
	public List<Trouble> troubleIn(String pool) {
		return Optional.ofNullable(monitors.get(pool)).map(PoolMonitor::troubles).orElse(List.of());
	}

	@Override
	public void drained() {
		close();
	}

	/**
	 * Raises what was being held back, and gives channels a moment to deliver it while
	 * their beans still work.
	 */
	@Override
	public void close() {
		timer.shutdown();
		look(true);
		deliveries.close();
	}

	private synchronized void look(boolean last) {
		ListMultimap<String, Finding> others = takeReported();
		// All are sampled first, because a diagnosis takes a while.
		List<PoolHistory> all = histories.all();
		all.forEach((history) -> history.look(clock.instant()));
		for (PoolHistory history : all) {
			String name = history.source().name();
			monitors.computeIfAbsent(name, (unseen) -> new PoolMonitor(history, quietPeriod))
				.look(clock.instant(), others.get(name), last)
				.forEach(this::send);
		}
		for (Bulkhead bulkhead : bulkheads) {
			Bulkhead.Snapshot snapshot = bulkhead.snapshot();
			Subject subject = subjects.computeIfAbsent(snapshot.name(), this::newSubject);
			subject.incident()
				.update(subject.events().in(snapshot), Incident.Look.withNoThreads(clock.instant(), last, false))
				.forEach(this::send);
		}
		if (others.containsKey("") || !store.isClosed()) {
			store
				.update(others.get(""),
						Incident.Look.withNoThreads(clock.instant(), last, storeInTrouble.getAsBoolean()))
				.forEach(this::send);
		}
	}

	private ListMultimap<String, Finding> takeReported() {
		if (reported.isEmpty()) {
			return ImmutableListMultimap.of();
		}
		ListMultimap<String, Finding> findings = ArrayListMultimap.create();
		for (List<Object> key : List.copyOf(reported.keySet())) {
			Reported event = requireNonNull(reported.remove(key));
			String pool = histories.find(event.pool()).isPresent() ? event.pool() : "";
			findings.put(pool, new Finding(event.type(), event.subject(), event.count(),
					(count) -> event.message() + ((count > 1) ? " (the latest of " + count + ")." : ".")));
		}
		return findings;
	}

	private Subject newSubject(String bulkhead) {
		return new Subject(new Events(),
				new Incident(bulkhead, "Bulkhead '" + bulkhead + "'", Wording.POOL, quietPeriod));
	}

	private void send(PoolAlert alert) {
		if (alert.type() == PoolAlert.Type.RECOVERY || alert.type() == PoolAlert.Type.SETTING_CHANGED) {
			logger.info("{}", alert.message());
		}
		else {
			logger.warn("{}", alert.message());
		}
		synchronized (recent) {
			recent.addFirst(alert);
			if (recent.size() > RECENT) {
				recent.removeLast();
			}
		}
		deliveries.offer(alert);
	}

	private record Subject(Events events, Incident incident) {
	}

	private record Reported(String pool, PoolAlert.Type type, String subject, String message, long count) {
	}

}
