package io.github.governedpool.internal.diagnostics;

import java.util.ArrayList;
import java.util.List;

import com.google.common.base.Joiner;
import io.github.governedpool.internal.config.Limits;
import io.github.governedpool.internal.runtime.Wording;
import io.github.governedpool.internal.text.Formats;

/**
 * Sizing advice, with its working. A figure that does not apply or cannot be known is
 * NaN.
 *
 * @param verdict the advice in a sentence
 * @param working how each figure was reached
 */
public record Sizing(String verdict, double threadsNeeded, double cpuBoundThreads, double ioBoundThreads,
		double queueCapacity, double secondsUntilRejection, List<String> working) {

	private static final int MIN_TASKS = 30;

	private static final double MIN_SECONDS = 3;

	/** Above this part of the processors, more threads would only take turns. */
	private static final double SATURATED = 0.7;

	static Sizing of(Measured traffic, Limits pool, Wording words) {
		if (!traffic.slowKinds().isEmpty()) {
			return withoutFigures("More threads would not help: '" + traffic.slowKinds().get(0)
					+ "' has been slower than usual, and would take those too. " + words.cure());
		}
		if (!traffic.unendedKinds().isEmpty() && traffic.seconds() >= MIN_SECONDS) {
			return withoutFigures("No advice: '" + traffic.unendedKinds().get(0) + "' has " + words.items()
					+ " waiting, and none has ended in " + Formats.time(traffic.seconds())
					+ ". If they hang, more threads would not help.");
		}
		double needed = traffic.loads().stream().mapToDouble((load) -> load.rate() * load.runSeconds()).sum();
		if (traffic.finished() < MIN_TASKS || traffic.seconds() < MIN_SECONDS || needed == 0) {
			return withoutFigures("Too little data. Advice needs " + MIN_TASKS + " recent " + words.items()
					+ ", over at least " + Formats.time(MIN_SECONDS) + ".");
		}
		List<String> working = new ArrayList<>();
		working.add("Threads needed = rate x run time = " + Joiner.on(" + ").join(traffic.loads()) + " = "
				+ Formats.number(needed));

		double cpuBound = traffic.cores() + 1.0;
		working.add("If CPU-bound: cores + 1 = " + Formats.number(cpuBound));
		double waitPerCompute = (traffic.cpuShare() > 0) ? (1 - traffic.cpuShare()) / traffic.cpuShare() : Double.NaN;
		double ioBound = traffic.cores() * (1 + waitPerCompute);
		working.add("If IO-bound: cores x (1 + wait / compute) = " + (Double.isNaN(ioBound)
				? "unknown, since no CPU time was measured"
				: traffic.cores() + " x (1 + " + Formats.number(waitPerCompute) + ") = " + Formats.number(ioBound)));

		double service = pool.maxSize() * traffic.rate() / needed;
		double backlog = pool.alerts().tolerableBacklog().toMillis() / 1000.0;
		double capacity = Math.max(0, traffic.peakRate() - service) * backlog;
		working.add("Service rate = threads / mean run time = " + pool.maxSize() + " / "
				+ Formats.time(needed / traffic.rate()) + " = " + Formats.number(service) + "/s");
		working.add("Queue capacity = (peak rate - service rate) x tolerable backlog = ("
				+ Formats.number(traffic.peakRate()) + " - " + Formats.number(service) + ")/s x "
				+ Formats.time(backlog)
				+ ((capacity > 0) ? " = " + Formats.number(capacity) : ", so the peak needs no queue"));

		long room = Math.max(0, pool.queueCapacity() - traffic.queued());
		double untilRejection = (traffic.rate() > service) ? room / (traffic.rate() - service) : Double.NaN;
		if (!Double.isNaN(untilRejection)) {
			working.add("Time until rejection = free places / (rate - service rate) = " + room + " / ("
					+ Formats.number(traffic.rate()) + " - " + Formats.number(service) + ")/s = "
					+ Formats.time(untilRejection));
		}
		return new Sizing(verdict(traffic, pool, needed, words), needed, cpuBound, ioBound, capacity, untilRejection,
				List.copyOf(working));
	}

	private static Sizing withoutFigures(String verdict) {
		return new Sizing(verdict, Double.NaN, Double.NaN, Double.NaN, Double.NaN, Double.NaN, List.of());
	}

	private static String verdict(Measured traffic, Limits pool, double needed, Wording words) {
		if (traffic.coresUsed() >= SATURATED * traffic.cores()) {
			return "More threads would not help: the " + words.items() + " already use "
					+ Formats.number(traffic.coresUsed()) + " of " + Formats.count(traffic.cores(), "core") + ".";
		}
		if (needed <= pool.eagerSize()) {
			return "The pool is large enough, and more threads would not help: this traffic needs "
					+ Formats.number(needed) + " of its " + pool.maxSize() + ".";
		}
		int enough = (int) Math.ceil(needed + Math.sqrt(needed));
		if (needed <= pool.maxSize()) {
			return "This traffic needs " + Formats.number(needed) + " threads, and the pool grows past "
					+ pool.eagerSize() + " only once its queue is full. Raise core-size to about "
					+ Math.min(enough, pool.maxSize()) + (words.governed() ? ", or set growth: threads-first." : ".");
		}
		return "This traffic needs " + Formats.number(needed) + " threads, and the pool has " + pool.maxSize()
				+ ". Raise " + (pool.queuesBeforeGrowing() ? "core-size and " : "")
				+ (words.equals(Wording.REQUESTS) ? "the server's threads.max" : "max-size") + " to about " + enough
				+ ", if what the " + words.items() + " call can take it.";
	}

	/** One kind's arrivals per second and mean run time. */
	record Load(double rate, double runSeconds) {

		@Override
		public String toString() {
			return Formats.number(rate) + "/s x " + Formats.time(runSeconds);
		}

	}

	/**
	 * What was seen of a pool's recent traffic.
	 *
	 * @param unendedKinds those with a backlog and no run time, since no task has ended
	 */
	record Measured(double seconds, long finished, List<Load> loads, double peakRate, long queued, int cores,
			double cpuShare, double coresUsed, List<String> slowKinds, List<String> unendedKinds) {

		double rate() {
			return loads.stream().mapToDouble(Load::rate).sum();
		}

	}

}
