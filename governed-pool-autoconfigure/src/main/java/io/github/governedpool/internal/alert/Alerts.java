package io.github.governedpool.internal.alert;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.EvictingQueue;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Queues;
import io.github.governedpool.Bulkhead;
import io.github.governedpool.PoolAlert;
import io.github.governedpool.PoolSnapshot;
import io.github.governedpool.internal.advice.Diagnosis;
import io.github.governedpool.internal.advice.Watch;
import io.github.governedpool.internal.pool.Pool;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.scheduling.support.TaskUtils;

import static java.util.Objects.requireNonNull;

/**
 * Looks at the pools twice a second from one thread, which logs each alert and hands it
 * to the {@link Deliveries}. This object's monitor guards the incidents.
 */
public final class Alerts implements AutoCloseable {

	private static final Logger logger = LoggerFactory.getLogger(Alerts.class);

	private static final int RECENT = 50;

	private static final Set<PoolAlert.Type> DIAGNOSED = EnumSet.of(PoolAlert.Type.REJECTION,
			PoolAlert.Type.QUEUE_FILLING, PoolAlert.Type.ALL_THREADS_BUSY, PoolAlert.Type.STALL,
			PoolAlert.Type.SLOW_KIND, PoolAlert.Type.TIMEOUTS);

	private final List<Watch> watches;

	private final List<Bulkhead> bulkheads;

	private final Duration quietPeriod;

	private final Deliveries deliveries;

	private final ScheduledExecutorService timer;

	private final Map<String, Subject> subjects = new HashMap<>();

	/** What other threads have reported since the last look, merged by pool and type. */
	private final Map<List<Object>, Reported> reported = new ConcurrentHashMap<>();

	private final Map<String, List<Trouble>> troubles = new ConcurrentHashMap<>();

	private final Queue<PoolAlert> recent = Queues.synchronizedQueue(EvictingQueue.create(RECENT));

	private volatile BooleanSupplier storeInTrouble = () -> false;

	public Alerts(List<Watch> watches, List<Bulkhead> bulkheads, Duration quietPeriod, Deliveries deliveries,
			ThreadFactory threads) {
		this.watches = watches;
		this.bulkheads = bulkheads;
		this.quietPeriod = quietPeriod;
		this.deliveries = deliveries;
		this.timer = Executors.newSingleThreadScheduledExecutor(threads);
	}

	@SuppressWarnings("FutureReturnValueIgnored")
	public void start() {
		long period = Watch.PERIOD.toMillis();
		timer.scheduleWithFixedDelay(TaskUtils.decorateTaskWithErrorHandler(() -> look(false), null, true), period,
				period, TimeUnit.MILLISECONDS);
	}

	/**
	 * Reports an event that no pool's figures show. Never blocks for long.
	 * @param pool empty for the store
	 */
	public void report(String pool, PoolAlert.Type type, String message) {
		reported.merge(List.of(pool, type), new Reported(pool, type, message, 1),
				(older, newer) -> new Reported(pool, type, message, older.count() + 1));
	}

	/**
	 * Gives the means to tell a store that has recovered from one that is not being used.
	 */
	public void watchStore(BooleanSupplier inTrouble) {
		storeInTrouble = inTrouble;
	}

	/** Sends word of a change at once. Each is news, so none is merged. */
	public void announce(String pool, String message) {
		boolean drill = watches.stream()
			.anyMatch((watch) -> watch.pool().name().equals(pool) && hasDrill(watch.pool()));
		send(new PoolAlert(pool, PoolAlert.Type.SETTING_CHANGED, (drill ? "[DRILL] " : "") + message, 1, Instant.now(),
				drill));
	}

	/** Returns the latest alerts, newest first. */
	public List<PoolAlert> recent() {
		return Lists.reverse(List.of(recent.toArray(PoolAlert[]::new)));
	}

	/** Returns what is wrong with a pool now, whether or not it was held back. */
	public List<Trouble> troubleIn(String pool) {
		return troubles.getOrDefault(pool, List.of());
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
		watches.forEach((watch) -> watch.look(Instant.now()));
		watches.forEach((watch) -> judge(watch, others.get(watch.pool().name()), last));
		for (Bulkhead bulkhead : bulkheads) {
			Bulkhead.Snapshot snapshot = bulkhead.snapshot();
			Subject subject = subject(snapshot.name(), "Bulkhead '" + snapshot.name() + "'");
			subject.incident()
				.update(subject.events().in(snapshot), Incident.Look.withNoThreads(last, false))
				.forEach(this::send);
		}
		subject("", "The task store").incident()
			.update(others.get(""), Incident.Look.withNoThreads(last, storeInTrouble.getAsBoolean()))
			.forEach(this::send);
	}

	private void judge(Watch watch, List<Finding> reportedOfIt, boolean last) {
		Pool pool = watch.pool();
		Subject subject = subject(pool.name(), "Pool '" + pool.name() + "'");
		if (watch.isAtRest() && reportedOfIt.isEmpty() && troubleIn(pool.name()).isEmpty()
				&& subject.incident().isClosed()) {
			return;
		}
		List<Finding> findings = new ArrayList<>(Conditions.in(watch.window(), pool.settings()));
		PoolSnapshot snapshot = pool.snapshot();
		findings.addAll(subject.events().in(snapshot));
		subject.lately().add(List.copyOf(findings));
		troubles.put(pool.name(), Trouble.in(subject.lately()));
		findings.addAll(reportedOfIt);
		List<String> paused = snapshot.kinds()
			.stream()
			.filter(PoolSnapshot.KindSnapshot::paused)
			.map(PoolSnapshot.KindSnapshot::name)
			.toList();
		subject.incident()
			.update(findings,
					new Incident.Look(Instant.now(), last, hasDrill(pool),
							Conditions.isQueueNearlyFull(watch.window().last(), pool.settings()), paused,
							(finding) -> diagnose(watch, finding)))
			.forEach(this::send);
	}

	private ListMultimap<String, Finding> takeReported() {
		ListMultimap<String, Finding> findings = ArrayListMultimap.create();
		for (List<Object> key : List.copyOf(reported.keySet())) {
			Reported event = requireNonNull(reported.remove(key));
			String pool = watches.stream().anyMatch((watch) -> watch.pool().name().equals(event.pool())) ? event.pool()
					: "";
			findings.put(pool, new Finding(event.type(), "", event.count(),
					(count) -> event.message() + ((count > 1) ? " (the latest of " + count + ")." : ".")));
		}
		return findings;
	}

	private static Optional<Diagnosis.Holder> diagnose(Watch watch, Finding finding) {
		if (!DIAGNOSED.contains(finding.type()) || finding.subject().equals(Events.PAUSED)) {
			return Optional.empty();
		}
		return (finding.type() == PoolAlert.Type.SLOW_KIND) ? watch.diagnosis().of(finding.subject())
				: watch.diagnosis().holders().stream().findFirst();
	}

	private static boolean hasDrill(Pool pool) {
		return pool.allKinds().stream().anyMatch((kind) -> kind.drill().isPresent());
	}

	private Subject subject(String name, String title) {
		return subjects.computeIfAbsent(name, (unseen) -> new Subject(new Events(),
				new Incident(name, title, quietPeriod), EvictingQueue.create(Trouble.LOOKS)));
	}

	private void send(PoolAlert alert) {
		if (alert.type() == PoolAlert.Type.RECOVERY || alert.type() == PoolAlert.Type.SETTING_CHANGED) {
			logger.info("{}", alert.message());
		}
		else {
			logger.warn("{}", alert.message());
		}
		recent.add(alert);
		deliveries.offer(alert);
	}

	private record Subject(Events events, Incident incident, Queue<List<Finding>> lately) {
	}

	private record Reported(String pool, PoolAlert.Type type, String message, long count) {
	}

}
