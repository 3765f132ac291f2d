package io.github.governedpool.internal.isolation;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntToDoubleFunction;

/**
 * Works out each kind's reserve from its traffic. A pure function.
 * <p>
 * By Little's law a kind keeps {@code rate x run time} threads busy. Threads are shared
 * out in two rounds, and in each the smaller claims are met first. First each kind gets
 * its <em>need</em>, which goes by the tasks that it ends, so a stalled kind needs next
 * to nothing. What is left becomes headroom, for its recent peak and for random swings.
 * So in a tight pool, threads go to work and not to headroom.
 * <p>
 * Reserves are fractions. Six kinds that each need a hundredth of a thread hold a few
 * threads between them, and not six.
 */
final class ReservePlanner {

	private ReservePlanner() {
	}

	/**
	 * Returns a reserve for each demand, in the same order. It runs too seldom to be
	 * compiled early, and so uses no streams, which would be half of the watchdog's time.
	 */
	static List<Reserve> plan(List<Demand> demands, int threads, int queueCapacity) {
		int kinds = demands.size();
		double[] needs = smallestFirst(kinds, (i) -> demands.get(i).need(threads), threads);
		double[] headroom = smallestFirst(kinds, (i) -> Math.max(0, demands.get(i).wanted(threads, kinds) - needs[i]),
				threads - sum(needs));
		double[] places = smallestFirst(kinds, (i) -> demands.get(i).places(), queueCapacity / 2.0);
		Reserve[] reserves = new Reserve[kinds];
		Arrays.setAll(reserves, (i) -> new Reserve(needs[i], needs[i] + headroom[i], (int) places[i]));
		return Arrays.asList(reserves);
	}

	/**
	 * Max-min fairness: nobody gets less than it asks while another gets more than that.
	 */
	private static double[] smallestFirst(int kinds, IntToDoubleFunction claim, double budget) {
		double[] wants = new double[kinds];
		Arrays.setAll(wants, claim);
		if (sum(wants) <= budget) {
			return wants;
		}
		Integer[] order = new Integer[kinds];
		Arrays.setAll(order, Integer::valueOf);
		Arrays.sort(order, Comparator.comparingDouble((i) -> wants[i]));
		double[] given = new double[kinds];
		double left = Math.max(0, budget);
		for (int served = 0; served < order.length; served++) {
			given[order[served]] = Math.min(wants[order[served]], left / (order.length - served));
			left -= given[order[served]];
		}
		return given;
	}

	private static double sum(double[] values) {
		double sum = 0;
		for (double value : values) {
			sum += value;
		}
		return sum;
	}

	/**
	 * One kind's traffic. Rates are per second.
	 *
	 * @param peakRate the highest recent rate of arrival
	 * @param runSeconds its normal run time, or zero if no task has succeeded
	 */
	record Demand(double arrivalRate, double peakRate, double endRate, double runSeconds, boolean slowed,
			int maxConcurrency) {

		/** A kind given exactly its load would never catch up with a backlog. */
		double need(int threads) {
			double load = Math.min(endRate, arrivalRate) * runSeconds;
			double margin = slowed ? 0 : Math.min(load, Math.sqrt(load)) / 2;
			return isHopeless(threads) ? 0 : Math.min(load + margin, maxConcurrency);
		}

		/** A past peak counts for no more than half of the pool. */
		double wanted(int threads, int kinds) {
			if (isHopeless(threads)) {
				return 0;
			}
			double now = withSwings(Math.min(endRate, arrivalRate) * runSeconds, kinds);
			double peak = Math.min(withSwings(peakRate * runSeconds, kinds), threads / 2.0);
			return Math.min(Math.max(now, peak), maxConcurrency);
		}

		/** Random swings grow as the square root of the load. */
		private static double withSwings(double load, int kinds) {
			return Math.max(1.1 * load + 3 * Math.sqrt(load), 1 / Math.sqrt(kinds));
		}

		/** Room for a second of its traffic. */
		double places() {
			return Math.ceil(peakRate) + 1;
		}

		/**
		 * Whether its tasks are long, and even the whole pool could not keep up with
		 * them. That is how a stall looks if it began before the application did.
		 */
		private boolean isHopeless(int threads) {
			return runSeconds >= Limiter.LONG_TASK_SECONDS
					&& Math.min(arrivalRate * runSeconds, maxConcurrency) > threads;
		}

	}

	/**
	 * What one kind is given.
	 *
	 * @param need the threads that it may have, whatever other kinds have reserved
	 * @param threads those and its headroom, which other kinds must leave free
	 * @param queue places in the queue kept for it
	 */
	record Reserve(double need, double threads, int queue) {

		static final Reserve NONE = new Reserve(0, 0, 0);

	}

}
