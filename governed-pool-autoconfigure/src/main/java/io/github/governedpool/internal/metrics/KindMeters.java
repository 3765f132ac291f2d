package io.github.governedpool.internal.metrics;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

import io.github.governedpool.internal.stats.Histogram;
import io.github.governedpool.internal.stats.KindStats;
import io.github.governedpool.internal.stats.KindSum;
import io.github.governedpool.internal.stats.Outcome;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;

/**
 * The meters in one registry that read the figures of kinds. A {@code MeterFilter} may
 * give several kinds one meter, which then reads their sum. Not thread-safe.
 */
final class KindMeters {

	private static final List<Time> TIMES = List.of(
			new Time("task.wait", "Time from submission to start", KindStats::waits),
			new Time("task.run", "Time from start to end", KindStats::runs));

	private final MeterRegistry registry;

	/** What each meter of a kind reads. */
	private final Map<Meter.Id, KindSum> sums = new HashMap<>();

	KindMeters(MeterRegistry registry) {
		this.registry = registry;
	}

	List<Meter> add(KindStats kind, Tags tags, boolean withHistograms) {
		List<Registration> registrations = countsAndTimes(tags);
		if (withHistograms) {
			registrations.addAll(histograms(tags));
		}
		List<Meter> meters = new ArrayList<>();
		for (Registration registration : registrations) {
			KindSum own = new KindSum();
			Meter meter = registration.reading(own);
			sums.computeIfAbsent(meter.getId(), (unseen) -> own).add(kind);
			meters.add(meter);
		}
		return meters;
	}

	/** Removes those of a kind's meters that no other kind shares. */
	void retire(KindStats kind, List<Meter> meters) {
		for (Meter meter : meters) {
			KindSum sum = sums.get(meter.getId());
			if (sum != null && !sum.retire(kind)) {
				sums.remove(meter.getId());
				registry.remove(meter);
			}
		}
	}

	List<Meter> addHistograms(KindSum pool, Tags tags) {
		return histograms(tags).stream().map((registration) -> registration.reading(pool)).toList();
	}

	private List<Registration> countsAndTimes(Tags tags) {
		List<Registration> meters = new ArrayList<>();
		meters.add(counter("submitted", "Tasks handed to the pool", tags, KindStats::submitted));
		for (Outcome outcome : Outcome.values()) {
			meters.add(counter("tasks", "Tasks that have ended", tags.and("outcome", outcome.label()),
					(kind) -> kind.ended(outcome)));
		}
		meters.add(gauge("queued", "Tasks waiting for a thread", tags, KindStats::queued));
		meters.add(gauge("running", "Tasks holding a thread", tags, KindStats::running));
		meters.add(gauge("cut.off", "1 while the kind is cut off", tags, (kind) -> kind.isCutOff() ? 1 : 0));
		for (Time time : TIMES) {
			meters.add((sum) -> FunctionTimer
				.builder(Meters.PREFIX + time.name(), sum,
						(it) -> (long) it.of((kind) -> time.of().apply(kind).count()),
						(it) -> it.of((kind) -> time.of().apply(kind).totalNanos()), TimeUnit.NANOSECONDS)
				.description(time.description())
				.tags(tags)
				.register(registry));
		}
		return meters;
	}

	private List<Registration> histograms(Tags tags) {
		List<Registration> meters = new ArrayList<>();
		for (Time time : TIMES) {
			for (int i = 0; i <= Histogram.BOUNDS.size(); i++) {
				int bucket = i;
				String bound = (i < Histogram.BOUNDS.size())
						? BigDecimal.valueOf(Histogram.BOUNDS.get(i).toNanos(), 9).stripTrailingZeros().toPlainString()
						: "+Inf";
				meters.add(counter(time.name() + ".histogram", time.description() + ": tasks within 'le' seconds",
						tags.and("le", bound), (kind) -> time.of().apply(kind).countUpTo(bucket)));
			}
		}
		return meters;
	}

	private Registration counter(String name, String description, Tags tags, ToDoubleFunction<KindStats> figure) {
		return (sum) -> Meters.counter(registry, name, description, tags, sum, (it) -> it.of(figure));
	}

	private Registration gauge(String name, String description, Tags tags, ToDoubleFunction<KindStats> figure) {
		return (sum) -> Meters.gauge(registry, name, description, tags, sum, (it) -> it.of(figure));
	}

	/** Registers one meter, or returns the one that already has its id. */
	private interface Registration {

		Meter reading(KindSum sum);

	}

	/** One of the two times that are measured for each task. */
	private record Time(String name, String description, Function<KindStats, Histogram> of) {
	}

}
