package io.github.governedpool.internal.diagnostics;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

import com.google.common.base.Suppliers;
import com.google.common.base.Ticker;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.github.governedpool.RejectionReason;
import io.github.governedpool.TaskCounts;
import io.github.governedpool.internal.config.Limits;
import io.github.governedpool.internal.config.RejectionAction;
import io.github.governedpool.internal.runtime.Wording;
import io.github.governedpool.internal.runtime.WorkSource;
import org.jspecify.annotations.Nullable;

/**
 * One pool's recent past, and what can be said of it. One thread calls {@link #look}; any
 * may read.
 */
public final class PoolHistory {

	/** How often {@link #look} is meant to be called. */
	public static final Duration PERIOD = Duration.ofMillis(500);

	private static final int SAMPLES = 121;

	private static final int POINTS = 180;

	private static final double MINUTE_SECONDS = 60;

	private static final double ADVICE_SECONDS = 15;

	private final WorkSource source;

	private final Supplier<Diagnosis> diagnosis;

	private final Ticker ticker;

	private final SlowKinds slowKinds = new SlowKinds();

	private volatile Map<String, String> slowNow = Map.of();

	/** The kinds whose slowness is in the figures that advice would use. */
	private volatile List<String> slowLately = List.of();

	private volatile List<Sample> samples;

	private volatile List<ChartPoint> points = List.of();

	private int looks;

	private Sample latest;

	/** The sample at which the next point begins. */
	private Sample secondBegan;

	/** What {@link #latest} says. The first look finds news in any case. */
	private boolean calm;

	private boolean keptUp;

	private @Nullable Limits limitsAtLastLook;

	private long rejectionsAtLastLook;

	PoolHistory(WorkSource source, ThreadSampler sampler, Ticker ticker) {
		this.ticker = ticker;
		this.source = source;
		// However many ask, threads are sampled only a few times a second.
		this.diagnosis = Suppliers.memoizeWithExpiration(() -> sampler.diagnose(source), PERIOD.toMillis() / 2,
				TimeUnit.MILLISECONDS);
		this.latest = source.kinds().isEmpty() ? Sample.beforeAnyTask(ticker.read() / 1e9) : sample();
		this.secondBegan = latest;
		this.samples = List.of(latest);
	}

	public WorkSource source() {
		return source;
	}

	private Sample sample() {
		return Sample.of(source.limits(), source.inspect(), ticker.read() / 1e9);
	}

	/**
	 * Takes a sample. A pool that has served everything needs one only once a second, and
	 * if it had nothing to serve, its last is repeated.
	 */
	public void look(Instant now) {
		long served = (hasOtherNews() || !calm) ? -1 : latest.servedSince(source);
		boolean endsASecond = ++looks % 2 == 0;
		if (served < 0 || endsASecond) {
			add((served == 0) ? latest.at(ticker.read() / 1e9) : sample());
		}
		keptUp = served >= 0 && calm;
		if (endsASecond) {
			points = appended(points, ChartPoint.of(secondBegan, latest, now), POINTS);
			secondBegan = latest;
		}
	}

	private void add(Sample sample) {
		latest = sample;
		calm = sample.isCalm();
		samples = appended(samples, sample, SAMPLES);
		if (!calm || !slowLately.isEmpty()) {
			slowKinds.update(window(), source.limits(), Wording.of(source));
			slowNow = slowKinds.current(sample);
			slowLately = List.copyOf(slowKinds.within(ADVICE_SECONDS, sample).keySet());
		}
	}

	/**
	 * Whether something has changed since the last look that the counts of tasks would
	 * not show. A task that was rejected may yet complete, on its caller or after a wait.
	 */
	private boolean hasOtherNews() {
		Limits limits = source.limits();
		long rejections = 0;
		for (RejectionReason reason : RejectionReason.values()) {
			for (RejectionAction action : RejectionAction.values()) {
				rejections += source.rejections(reason, action);
			}
		}
		boolean same = Objects.equals(limits, limitsAtLastLook) && rejections == rejectionsAtLastLook;
		limitsAtLastLook = limits;
		rejectionsAtLastLook = rejections;
		return !same;
	}

	/**
	 * Tells the thread that looks whether the pool was calm, and had completed all that
	 * it was offered.
	 */
	public boolean hasKeptUp() {
		return keptUp;
	}

	private static <T> List<T> appended(List<T> list, T element, int limit) {
		return ImmutableList.<T>builder()
			.addAll(list.subList((list.size() < limit) ? 0 : 1, list.size()))
			.add(element)
			.build();
	}

	/** Returns the kinds that are slow, each with a clause that says how slow. */
	public Map<String, String> slowKinds() {
		return slowNow;
	}

	/** Returns at least the last minute. */
	public Window window() {
		return new Window(samples);
	}

	/** Returns the last three minutes, a point a second. */
	public List<ChartPoint> points() {
		return points;
	}

	/** May block for a moment. */
	public Diagnosis diagnosis() {
		return diagnosis.get();
	}

	/** May block for a moment. */
	public Sizing sizing() {
		List<Sample> all = window().tail(MINUTE_SECONDS).samples();
		// Time before the traffic began would water its rate down.
		int firstBusy = Iterables.indexOf(all, (sample) -> sample.tasks().submitted() > all.get(0).tasks().submitted());
		Window recent = new Window(all.subList(Math.max(0, firstBusy), all.size())).tail(ADVICE_SECONDS);
		List<Sizing.Load> loads = recent.last()
			.kinds()
			.keySet()
			.stream()
			.map((kind) -> new Sizing.Load(recent.arrivalsPerSecond(kind), recent.meanRunSeconds(kind)))
			.filter((load) -> load.rate() > 0 && Double.isFinite(load.runSeconds()))
			.toList();
		List<String> unended = recent.last()
			.kinds()
			.keySet()
			.stream()
			.filter((kind) -> recent.last().kind(kind).tasks().queued() > 0
					&& recent.first().kind(kind).tasks().running() > 0 && Double.isNaN(recent.meanRunSeconds(kind)))
			.toList();
		Diagnosis threads = diagnosis();
		double peak = points.stream().mapToDouble((point) -> point.perSecond(TaskCounts::submitted)).max().orElse(0);
		return Sizing.of(
				new Sizing.Measured(recent.seconds(), (long) recent.change((sample) -> (double) sample.finished()),
						loads, peak, recent.last().tasks().queued(), Runtime.getRuntime().availableProcessors(),
						threads.cpuShare(), threads.coresUsed(), slowLately, unended),
				source.limits(), Wording.of(source));
	}

}
