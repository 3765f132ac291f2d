package io.github.governedpool.bench;

import java.io.File;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.github.governedpool.bench.Throughput.Load;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;

/**
 * Runs {@link Throughput} for each pool beside its peers, and prints the ratios.
 * Arguments choose parts by name, and the option {@code -Dshapes=2:2} chooses shapes.
 */
public final class OverheadBenchmark {

	private static final List<String> PARTS = List.of("EMPTY", "MDC", "MDC_AND_TIMEOUTS", "FIVE_MICROSECONDS",
			"REJECTED", "SCALE", "IDLE");

	private static final Map<Load, List<Subject>> PEERS = Map.of(Load.EMPTY,
			List.of(Subject.SPRING, Subject.JDK_LINKED, Subject.JDK_ARRAY, Subject.RESILIENCE4J), Load.MDC,
			List.of(Subject.HAND_ASSEMBLED, Subject.DYNAMIC_TP), Load.MDC_AND_TIMEOUTS, List.of(Subject.DYNAMIC_TP),
			Load.FIVE_MICROSECONDS, List.of(Subject.JDK_LINKED), Load.REJECTED, List.of(Subject.JDK_LINKED));

	private OverheadBenchmark() {
	}

	/**
	 * JMH's forks get this class path. Spring Security would register context of its own,
	 * which no peer carries.
	 */
	static void hideSpringSecurity() {
		System.setProperty("java.class.path",
				Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
					.filter((jar) -> !jar.contains("spring-security"))
					.collect(Collectors.joining(File.pathSeparator)));
	}

	public static void main(String[] arguments) throws Exception {
		hideSpringSecurity();
		for (String part : (arguments.length > 0) ? List.of(arguments) : PARTS) {
			switch (part) {
				case "SCALE" -> scale();
				case "IDLE" -> idle();
				default -> compare(Load.valueOf(part));
			}
		}
	}

	private static void compare(Load load) throws RunnerException {
		for (String shape : System.getProperty("shapes", (load == Load.REJECTED) ? "2:2" : "1:1,2:2,4:16").split(",")) {
			List<Subject> subjects = Stream.concat(Stream.of(Subject.GOVERNED), PEERS.get(load).stream()).toList();
			List<Score> scores = Score.of(subjects.stream().map((subject) -> options(subject, load, shape)).toList());
			System.out.printf("%s, %s: GOVERNED %s%n", load, shape, scores.get(0));
			for (int i = 1; i < subjects.size(); i++) {
				System.out.printf("    %s of %s, %s%n", scores.get(0).over(scores.get(i)), subjects.get(i),
						scores.get(i));
			}
		}
	}

	private static void scale() throws RunnerException {
		List<Score> scores = Score
			.of(List.of(withKinds(Subject.GOVERNED, 3), withKinds(Subject.GOVERNED, 3).param("queue", "10000"),
					withKinds(Subject.GOVERNED, 30), withKinds(Subject.GOVERNED, 3).param("pools", "10"),
					withKinds(Subject.SPRING, 3), withKinds(Subject.SPRING, 3).param("pools", "10")));
		System.out.println("SCALE, 2:2, three named kinds: " + scores.get(0));
		List<String> larger = List.of("queue", "kinds", "pools");
		for (int i = 1; i <= larger.size(); i++) {
			System.out.printf("    %s with ten times the %s, %s%n", scores.get(i).over(scores.get(0)),
					larger.get(i - 1), scores.get(i));
		}
		System.out.printf("    %s for Spring's executor with ten pools, %s%n", scores.get(5).over(scores.get(4)),
				scores.get(5));
	}

	/** Beside ten pools' threads, the compiler needs about nine seconds. */
	private static ChainedOptionsBuilder withKinds(Subject subject, int kinds) {
		return options(subject, Load.EMPTY, "2:2").param("kinds", String.valueOf(kinds)).warmupIterations(12);
	}

	private static void idle() throws Exception {
		Subject.Running running = Subject.GOVERNED.start(8, 1000, false, 10);
		running.pools().forEach((pool) -> IntStream.range(0, 1000).forEach((i) -> pool.execute(Thread::yield)));
		Thread.sleep(5_000);
		Map<String, Long> before = cpuNanosByRole();
		Thread.sleep(10_000);
		cpuNanosByRole().forEach((role, nanos) -> System.out
			.printf("IDLE, ten pools: %s threads use %.2f%% of a core%n", role, (nanos - before.get(role)) / 1e8));
		running.stop().close();
	}

	private static Map<String, Long> cpuNanosByRole() {
		return Thread.getAllStackTraces()
			.keySet()
			.stream()
			.filter((thread) -> thread.getName().matches("work\\d.*|governed-.*"))
			.collect(Collectors.toMap((thread) -> thread.getName().replaceAll("\\d*-\\d+$", ""),
					(thread) -> ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId()), Long::sum,
					TreeMap::new));
	}

	private static ChainedOptionsBuilder options(Subject subject, Load load, String shape) {
		return new OptionsBuilder().include("Throughput." + ((load == Load.REJECTED) ? "rejection" : "task"))
			.param("subject", subject.name())
			.param("load", load.name())
			.param("workers", shape.split(":")[1])
			.threads(Integer.parseInt(shape.split(":")[0]));
	}

}
