package io.github.governedpool.internal.metrics;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.governedpool.PoolSnapshot;
import io.github.governedpool.RejectionReason;
import io.github.governedpool.internal.config.RejectionAction;
import io.github.governedpool.internal.runtime.WorkRegistry;
import io.github.governedpool.internal.runtime.WorkSource;
import io.github.governedpool.internal.stats.KindStats;
import io.github.governedpool.internal.stats.KindSum;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;

import org.springframework.scheduling.support.TaskUtils;

import static java.util.Objects.requireNonNull;

/**
 * Binds meters that read the pools' own counts when they are scraped. A task never calls
 * a registry, so a slow or broken one cannot hurt it. Meters for new kinds are registered
 * from a thread of their own.
 */
public final class PoolMeters implements MeterBinder, AutoCloseable {

	private final WorkRegistry work;

	private final boolean kindHistograms;

	@GuardedBy("this")
	private final Map<MeterRegistry, KindMeters> registries = new LinkedHashMap<>();

	/** One pass that is yet to start sees everything, so more need not wait. */
	private final ExecutorService registrar;

	/**
	 * The meters that each registry has been given, by the registry and what they read.
	 */
	@GuardedBy("this")
	private final Map<List<Object>, List<Meter>> bound = new HashMap<>();

	/** What each pool's histograms read. */
	@GuardedBy("this")
	private final Map<WorkSource, KindSum> poolSums = new HashMap<>();

	/**
	 * Makes the binder.
	 * @param kindHistograms whether each kind has histograms, in place of its pool's
	 */
	public PoolMeters(WorkRegistry work, boolean kindHistograms, ThreadFactory threads) {
		this.work = work;
		this.kindHistograms = kindHistograms;
		this.registrar = new ThreadPoolExecutor(1, 1, 0, TimeUnit.SECONDS, new ArrayBlockingQueue<>(1), threads,
				new ThreadPoolExecutor.DiscardPolicy());
		work.addListener(this::refresh);
	}

	@Override
	public synchronized void bindTo(MeterRegistry registry) {
		registries.computeIfAbsent(registry, KindMeters::new);
		update();
	}

	/** Has meters registered soon for any new figures. Never blocks. */
	private void refresh() {
		registrar.execute(TaskUtils.decorateTaskWithErrorHandler(this::update, null, true));
	}

	@Override
	public void close() {
		registrar.shutdownNow();
	}

	/**
	 * Registers what is new, and removes the meters of kinds that have given up their
	 * places.
	 */
	private synchronized void update() {
		Map<List<Object>, Supplier<List<Meter>>> wanted = new LinkedHashMap<>();
		for (MeterRegistry registry : registries.keySet()) {
			for (WorkSource source : work.all()) {
				Tags tags = Tags.of("pool", source.name());
				wanted.put(List.of(registry, source), () -> sourceMeters(registry, source, tags));
				wantRejections(wanted, registry, source, tags);
				wantKinds(wanted, registry, source, tags);
			}
		}
		for (List<Object> key : List.copyOf(bound.keySet())) {
			if (key.get(1) instanceof KindStats kind && !wanted.containsKey(key)) {
				requireNonNull(registries.get((MeterRegistry) key.get(0))).retire(kind,
						requireNonNull(bound.remove(key)));
			}
		}
		for (Map.Entry<List<Object>, Supplier<List<Meter>>> meters : wanted.entrySet()) {
			// Noted first, so that a registry that refuses a meter is not asked again.
			if (bound.putIfAbsent(meters.getKey(), List.of()) == null) {
				bound.put(meters.getKey(), meters.getValue().get());
			}
		}
	}

	@GuardedBy("this")
	private void wantKinds(Map<List<Object>, Supplier<List<Meter>>> wanted, MeterRegistry registry, WorkSource source,
			Tags tags) {
		KindMeters meters = requireNonNull(registries.get(registry));
		// Boot times routes already, and a watched executor's times are estimates.
		boolean histograms = source.type() == WorkSource.Type.POOL;
		List<KindStats> kinds = source.kinds();
		for (KindStats kind : kinds) {
			wanted.put(List.of(registry, kind),
					() -> meters.add(kind, tags.and("kind", kind.name()), histograms && kindHistograms));
		}
		if (histograms && !kindHistograms) {
			KindSum all = poolSums.computeIfAbsent(source, (unseen) -> new KindSum());
			all.setKinds(kinds);
			wanted.put(List.of(registry, all), () -> meters.addHistograms(all, tags));
		}
	}

	private static List<Meter> sourceMeters(MeterRegistry registry, WorkSource source, Tags tags) {
		return List.of(
				Meters.gauge(registry, "queue.capacity", "The most tasks that may wait", tags, source,
						(it) -> it.limits().queueCapacity()),
				Meters.gauge(registry, "threads.max", "The most tasks that may run at once", tags, source,
						(it) -> it.snapshot().maxSize()),
				Meters.gauge(registry, "stuck", "Tasks that have ignored their timeout's interrupt", tags, source,
						(it) -> it.snapshot().kinds().stream().mapToInt(PoolSnapshot.KindSnapshot::stuck).sum()),
				Meters.gauge(registry, "threads.largest", "The most threads that were ever alive at once", tags, source,
						(it) -> it.snapshot().largestThreads()));
	}

	/**
	 * The likeliest rejection is there from the start, so that a monitoring system sees
	 * its first increase.
	 */
	private static void wantRejections(Map<List<Object>, Supplier<List<Meter>>> wanted, MeterRegistry registry,
			WorkSource source, Tags tags) {
		for (RejectionReason reason : RejectionReason.values()) {
			for (RejectionAction action : RejectionAction.values()) {
				boolean likely = reason == RejectionReason.FULL && action == source.limits().action();
				if (likely || source.rejections(reason, action) > 0) {
					wanted.put(List.of(registry, source, reason, action),
							() -> List.of(Meters.counter(registry, "rejections", "Tasks for which there was no place",
									tags.and("reason", reason.label(), "action", action.label()), source,
									(it) -> it.rejections(reason, action))));
				}
			}
		}
	}

}
