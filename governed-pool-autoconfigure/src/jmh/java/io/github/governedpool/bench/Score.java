package io.github.governedpool.bench;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

import com.google.common.collect.Streams;
import com.google.common.math.Quantiles;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * One JMH configuration's throughput in each of several rounds. Configurations that are
 * to be compared take turns, so that a machine whose speed drifts treats them alike.
 */
final class Score {

	private static final int WARM_UP_SECONDS = 7;

	private final List<Double> perSecond = new ArrayList<>();

	private double bytes;

	private double worstSteal;

	/** Runs each once a round, in a JVM of its own. */
	static List<Score> of(List<ChainedOptionsBuilder> configurations) throws RunnerException {
		List<Score> scores = Stream.generate(Score::new).limit(configurations.size()).toList();
		for (int round = 0; round < Integer.getInteger("rounds", 3); round++) {
			for (int i = 0; i < scores.size(); i++) {
				scores.get(i).measure(configurations.get(i));
			}
		}
		return scores;
	}

	private void measure(ChainedOptionsBuilder configuration) throws RunnerException {
		Options given = configuration.build();
		Options options = new OptionsBuilder().parent(given)
			.forks(1)
			.jvmArgs("-Xms1g", "-Xmx1g")
			.warmupIterations(given.getWarmupIterations().orElse(WARM_UP_SECONDS))
			.warmupTime(TimeValue.seconds(1))
			.measurementIterations(Integer.getInteger("seconds", 3))
			.measurementTime(TimeValue.seconds(1))
			.addProfiler(GCProfiler.class)
			.addProfiler(StealProfiler.class)
			.shouldFailOnError(true)
			.verbosity(VerboseMode.SILENT)
			.build();
		RunResult result = new Runner(options).runSingle();
		worstSteal = Math.max(worstSteal, result.getSecondaryResults().get(StealProfiler.RESULT).getScore());
		perSecond.add(result.getPrimaryResult().getScore());
		bytes = result.getSecondaryResults().get("gc.alloc.rate.norm").getScore();
	}

	/** Runs ours and a peer's in turns, and prints how they compare. */
	static void compare(Object title, ChainedOptionsBuilder ours, ChainedOptionsBuilder peers) throws RunnerException {
		List<Score> scores = of(List.of(ours, peers));
		System.out.printf("%s: %s. Ours %s; the peer's %s%n", title, scores.get(0).over(scores.get(1)), scores.get(0),
				scores.get(1));
	}

	/** Returns the median of the rounds' ratios, and their range. */
	String over(Score other) {
		List<Double> ratios = Streams.zip(perSecond.stream(), other.perSecond.stream(), (ours, theirs) -> ours / theirs)
			.toList();
		return String.format("%.2fx (%.2f-%.2f)", Quantiles.median().compute(ratios), Collections.min(ratios),
				Collections.max(ratios));
	}

	@Override
	public String toString() {
		return String.format("%.2f M/s (%.2f-%.2f), %.0f bytes each, steal up to %.0f%%",
				Quantiles.median().compute(perSecond) / 1e6, Collections.min(perSecond) / 1e6,
				Collections.max(perSecond) / 1e6, bytes, worstSteal);
	}

}
