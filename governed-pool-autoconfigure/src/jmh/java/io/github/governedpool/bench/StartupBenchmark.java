package io.github.governedpool.bench;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import com.google.common.base.Splitter;
import com.google.common.math.Quantiles;

import org.springframework.util.FileSystemUtils;

import static com.google.common.base.Preconditions.checkState;

/**
 * What the starter adds to the start-up of an empty web application with the actuator:
 * the time from launching a JVM until the application is ready, and until it has answered
 * a first request. Runs with and without the starter's jars alternate. The arguments are
 * the number of pairs, then any JVM options.
 */
public final class StartupBenchmark {

	/** The jars of {@code spring-boot-starter-web} and of the actuator's starter. */
	private static final Pattern WEB_AND_ACTUATOR = Pattern
		.compile("(spring-(aop|beans|context|core|expression|jcl|web|webmvc)-\\d"
				+ "|spring-boot(-autoconfigure|-actuator|-actuator-autoconfigure)?-\\d|jackson-.*-2\\."
				+ "|micrometer-(core|commons|observation|jakarta9)|HdrHistogram|LatencyUtils|tomcat-embed|logback"
				+ "|slf4j-api|log4j|jul-to-slf4j|snakeyaml|jakarta.annotation).*jar");

	private static final Pattern BROUGHT_BY_STARTER = Pattern.compile("(guava|failureaccess|listenablefuture"
			+ "|error_prone_annotations|j2objc|jspecify|context-propagation|sqlite-jdbc).*jar");

	private StartupBenchmark() {
	}

	public static void main(String[] args) throws Exception {
		int pairs = (args.length > 0) ? Integer.parseInt(args[0]) : 20;
		List<String> options = Stream.of(args).skip(1).toList();
		Path directory = Files.createTempDirectory("startup");
		try {
			List<String> without = new ArrayList<>(List.of(applicationJar(directory)));
			without.addAll(jars(WEB_AND_ACTUATOR));
			List<String> with = new ArrayList<>(without);
			with.add(libraryJar(directory));
			with.addAll(jars(BROUGHT_BY_STARTER));
			List<Times> plain = new ArrayList<>();
			List<Times> governed = new ArrayList<>();
			// The first run fills the file cache, and is not counted.
			start(with, options, true);
			for (int run = 0; run < 2 * pairs; run++) {
				boolean starter = run % 4 == 1 || run % 4 == 2;
				(starter ? governed : plain).add(start(starter ? with : without, options, starter));
			}
			compare("Until ready", plain, governed, Times::ready);
			compare("Until the first answer", plain, governed, Times::answered);
		}
		finally {
			FileSystemUtils.deleteRecursively(directory);
		}
	}

	private static Times start(List<String> classPath, List<String> options, boolean starter)
			throws IOException, InterruptedException {
		List<String> command = new ArrayList<>(
				List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
		command.addAll(options);
		command.addAll(List.of("-cp", String.join(File.pathSeparator, classPath), EmptyWebApplication.class.getName(),
				"--server.address=127.0.0.1", "--server.port=0"));
		long start = System.nanoTime();
		Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
		try (BufferedReader output = process.inputReader()) {
			checkState(output.lines().anyMatch((EmptyWebApplication.READY + starter)::equals), "Did not start: %s",
					command);
			long ready = System.nanoTime();
			String port = output.lines()
				.filter((line) -> line.startsWith(EmptyWebApplication.PORT))
				.findFirst()
				.orElseThrow()
				.substring(EmptyWebApplication.PORT.length());
			try (InputStream health = URI.create("http://127.0.0.1:" + port + "/actuator/health")
				.toURL()
				.openConnection(Proxy.NO_PROXY)
				.getInputStream()) {
				health.readAllBytes();
			}
			return new Times((ready - start) / 1e6, (System.nanoTime() - start) / 1e6);
		}
		finally {
			process.getOutputStream().close();
			process.waitFor();
		}
	}

	private static Stream<Path> classPath() {
		return Splitter.on(File.pathSeparator).splitToStream(System.getProperty("java.class.path")).map(Path::of);
	}

	private static List<String> jars(Pattern names) {
		return classPath().filter((jar) -> names.matcher(jar.getFileName().toString()).matches())
			.map(Path::toString)
			.toList();
	}

	private static String applicationJar(Path directory) {
		String file = EmptyWebApplication.class.getName().replace('.', '/') + ".class";
		return jar(directory.resolve("application.jar"), file, file);
	}

	/** Classes load from a jar at another speed than from a folder. */
	private static String libraryJar(Path directory) {
		return jar(directory.resolve("library.jar"), ".", "META-INF/spring.factories",
				"io/github/governedpool/GovernedPools.class");
	}

	/** Packs a part of each folder on the class path that has one of the files. */
	private static String jar(Path jar, String part, String... files) {
		List<String> arguments = new ArrayList<>(List.of("cf", jar.toString()));
		classPath().filter((folder) -> Stream.of(files).anyMatch((each) -> Files.exists(folder.resolve(each))))
			.forEach((folder) -> arguments.addAll(List.of("-C", folder.toString(), part)));
		checkState(ToolProvider.findFirst("jar")
			.orElseThrow()
			.run(System.out, System.err, arguments.toArray(String[]::new)) == 0);
		return jar.toString();
	}

	private static void compare(String title, List<Times> plain, List<Times> governed, ToDoubleFunction<Times> time) {
		double[] without = plain.stream().mapToDouble(time).toArray();
		double[] with = governed.stream().mapToDouble(time).toArray();
		System.out.println(title);
		print("without the starter, ms", without);
		print("with the starter, ms", with);
		print("added in each pair, %",
				IntStream.range(0, with.length).mapToDouble((i) -> 100 * (with[i] / without[i] - 1)).toArray());
	}

	private static void print(String title, double[] values) {
		Map<Integer, Double> quartiles = Quantiles.quartiles().indexes(1, 2, 3).compute(values);
		System.out.printf("  %s: median %.1f, quartiles %.1f to %.1f%n", title, quartiles.get(2), quartiles.get(1),
				quartiles.get(3));
	}

	/** Milliseconds from the launch. */
	private record Times(double ready, double answered) {
	}

}
