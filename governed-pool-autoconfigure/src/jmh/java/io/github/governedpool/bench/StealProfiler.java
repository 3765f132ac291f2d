package io.github.governedpool.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.ScalarResult;

/**
 * Reports steal time: the share of a virtual machine's cores that its host gave to
 * others. Only Linux says, so elsewhere it is zero.
 */
public final class StealProfiler implements InternalProfiler {

	static final String RESULT = "steal";

	private static final Path COUNTERS = Path.of("/proc/stat");

	/** Its place among the counters. The later ones are parts of the earlier. */
	private static final int STEAL = 7;

	private long[] before;

	@Override
	public String getDescription() {
		return "Steal time";
	}

	@Override
	public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {
		before = ticks();
	}

	@Override
	public List<ScalarResult> afterIteration(BenchmarkParams benchmark, IterationParams iteration,
			IterationResult result) {
		long[] after = ticks();
		long total = LongStream.of(after).sum() - LongStream.of(before).sum();
		double percent = 100.0 * (after[STEAL] - before[STEAL]) / Math.max(1, total);
		return List.of(new ScalarResult(RESULT, percent, "%", AggregationPolicy.AVG));
	}

	private static long[] ticks() {
		if (!Files.exists(COUNTERS)) {
			return new long[STEAL + 1];
		}
		try {
			String allCores = Files.readAllLines(COUNTERS).get(0);
			return Stream.of(allCores.split(" +")).skip(1).limit(STEAL + 1).mapToLong(Long::parseLong).toArray();
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

}
