package io.github.governedpool.internal.observe;

import java.math.BigDecimal;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;

import io.github.governedpool.PoolSnapshot;
import io.github.governedpool.RejectionReason;
import io.github.governedpool.internal.pool.Action;
import io.github.governedpool.internal.pool.Histogram;
import io.github.governedpool.internal.pool.Kind;
import io.github.governedpool.internal.pool.Outcome;
import io.github.governedpool.internal.pool.Pool;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;

import org.springframework.scheduling.support.TaskUtils;

/**
 * Binds meters that read the pools' own counts when they are scraped. A task never calls
 * a registry, so a slow or broken one cannot hurt it. Meters for new kinds are registered
 * from a thread of their own.
 */
public final class PoolMeters implements MeterBinder, AutoCloseable {

	private final List<Pool> pools;

	private final List<MeterRegistry> registries = new CopyOnWriteArrayList<>();

	/** One pass that is yet to start sees everything, so more need not wait. */
	private final ExecutorService registrar;

	/** What each registry has been given. Guarded by this object's monitor. */
	private final Set<List<Object>> bound = new HashSet<>();

	public PoolMeters(List<Pool> pools, ThreadFactory threads) {
		this.pools = pools;
		this.registrar = new ThreadPoolExecutor(1, 1, 0, TimeUnit.SECONDS, new ArrayBlockingQueue<>(1), threads,
				new ThreadPoolExecutor.DiscardPolicy());
	}

	@Override
	public void bindTo(MeterRegistry registry) {
		registries.add(registry);
		bindNew();
	}

	/** Has meters registered soon for any new figures. Never blocks. */
	public void refresh() {
		registrar.execute(TaskUtils.decorateTaskWithErrorHandler(this::bindNew, null, true));
	}

	@Override
	public void close() {
		registrar.shutdownNow();
	}

	private synchronized void bindNew() {
		for (MeterRegistry registry : registries) {
			for (Pool pool : pools) {
				Tags tags = Tags.of("pool", pool.name());
				if (bound.add(List.of(registry, pool))) {
					bindPool(registry, pool, tags);
				}
				bindRejections(registry, pool, tags);
				for (Kind kind : pool.allKinds()) {
					if (bound.add(List.of(registry, kind))) {
						bindKind(registry, kind, tags.and("kind", kind.name()));
					}
				}
			}
		}
	}

	private static void bindPool(MeterRegistry registry, Pool pool, Tags tags) {
		gauge(registry, "queue.capacity", "The most tasks that may wait", tags, pool,
				(it) -> it.settings().queueCapacity());
		gauge(registry, "stuck", "Tasks that have ignored their timeout's interrupt", tags, pool,
				(it) -> it.snapshot().kinds().stream().mapToInt(PoolSnapshot.KindSnapshot::stuck).sum());
		gauge(registry, "threads.largest", "The most threads that were ever alive at once", tags, pool,
				(it) -> it.snapshot().largestThreads());
	}

	/**
	 * The likeliest rejection is there from the start, so that a monitoring system sees
	 * its first increase.
	 */
	private void bindRejections(MeterRegistry registry, Pool pool, Tags tags) {
		for (RejectionReason reason : RejectionReason.values()) {
			for (Action action : Action.values()) {
				boolean likely = reason == RejectionReason.FULL && action == pool.settings().action();
				if ((likely || pool.rejections().count(reason, action) > 0)
						&& bound.add(List.of(registry, pool, reason, action))) {
					counter(registry, "rejections", "Tasks for which there was no place",
							tags.and("reason", reason.label(), "action", action.label()), pool.rejections(),
							(it) -> it.count(reason, action));
				}
			}
		}
	}

	private static void bindKind(MeterRegistry registry, Kind kind, Tags tags) {
		counter(registry, "submitted", "Tasks handed to the pool", tags, kind, Kind::submitted);
		for (Outcome outcome : Outcome.values()) {
			counter(registry, "tasks", "Tasks that have ended", tags.and("outcome", outcome.label()), kind,
					(it) -> it.ended(outcome));
		}
		gauge(registry, "queued", "Tasks waiting for a thread", tags, kind, Kind::queued);
		gauge(registry, "running", "Tasks holding a thread", tags, kind, Kind::running);
		timer(registry, "task.wait", "Time from submission to start", tags, kind.waits());
		timer(registry, "task.run", "Time from start to end", tags, kind.runs());
	}

	private static void timer(MeterRegistry registry, String name, String description, Tags tags, Histogram times) {
		FunctionTimer.builder(meterName(name), times, Histogram::count, Histogram::totalNanos, TimeUnit.NANOSECONDS)
			.description(description)
			.tags(tags)
			.register(registry);
		for (int i = 0; i <= Histogram.BOUNDS.size(); i++) {
			int bucket = i;
			String bound = (i < Histogram.BOUNDS.size())
					? BigDecimal.valueOf(Histogram.BOUNDS.get(i).toNanos(), 9).stripTrailingZeros().toPlainString()
					: "+Inf";
			counter(registry, name + ".histogram", description + ": tasks within 'le' seconds", tags.and("le", bound),
					times, (it) -> it.countUpTo(bucket));
		}
	}

	private static <T> void counter(MeterRegistry registry, String name, String description, Tags tags, T source,
			ToDoubleFunction<T> value) {
		FunctionCounter.builder(meterName(name), source, value).description(description).tags(tags).register(registry);
	}

	private static <T> void gauge(MeterRegistry registry, String name, String description, Tags tags, T source,
			ToDoubleFunction<T> value) {
		Gauge.builder(meterName(name), source, value).description(description).tags(tags).register(registry);
	}

	private static String meterName(String name) {
		return "governed.pool." + name;
	}

}
