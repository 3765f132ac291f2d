package io.github.governedpool.bench;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import com.google.common.math.Quantiles;
import io.github.governedpool.internal.context.Propagation;
import io.github.governedpool.internal.context.TaskContext;
import io.micrometer.context.ContextRegistry;

import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.FileSystemUtils;

/**
 * Generates an application of 2,000 classes, and starts it in new JVMs with and without
 * the search for its thread-locals. Prints the medians of the start, and of what context
 * costs a task before and after the application has used its thread-locals.
 */
public final class ThreadLocalsBenchmark {

	private static final int CLASSES = 2000;

	private static final int HOLDERS = 10;

	private static final List<String> FIGURES = List.of("start, ms", "a task with only the MDC and accessors, ns",
			"a task while all ten holders are unused, ns", "a task once they are in use, ns");

	private static final String MAIN = """
			package generated;
			@org.springframework.context.annotation.ComponentScan
			@org.springframework.boot.autoconfigure.ImportAutoConfiguration(
					io.github.governedpool.autoconfigure.GovernedPoolAutoConfiguration.class)
			%s public class %s {}
			""";

	private ThreadLocalsBenchmark() {
	}

	public static void main(String[] arguments) throws Exception {
		Path directory = Files.createTempDirectory("generated");
		try {
			String classPath = generate(directory);
			List<double[]> without = new ArrayList<>();
			List<double[]> with = new ArrayList<>();
			for (int i = 0; i < Integer.getInteger("forks", 11); i++) {
				without.add(fork(classPath, "Unsearched"));
				with.add(fork(classPath, "Searched"));
			}
			for (int i = 0; i < FIGURES.size(); i++) {
				System.out.printf("%s: %s with the search, %s without%n", FIGURES.get(i), summary(with, i),
						summary(without, i));
			}
		}
		finally {
			FileSystemUtils.deleteRecursively(directory);
		}
	}

	private static String summary(List<double[]> runs, int figure) {
		List<Double> values = runs.stream().map((run) -> run[figure]).sorted().toList();
		return String.format("%.0f (%.0f-%.0f)", Quantiles.median().compute(values), values.get(0),
				values.get(values.size() - 1));
	}

	/** One class in four is a bean. Returns the class path. */
	private static String generate(Path directory) throws IOException {
		// The optional libraries are here only because the library is built against them.
		String libraries = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
			.filter((jar) -> !jar
				.matches(".*(spring-security|transmittable|tracing|shiro|pagehelper|baomidou|sa-token).*"))
			.collect(Collectors.joining(File.pathSeparator));
		Path classes = directory.resolve("classes");
		List<String> javac = new ArrayList<>(List.of("-proc:none", "-g", "-cp", libraries, "-d", classes.toString()));
		javac.add(write(directory, "Unsearched", MAIN.formatted("", "Unsearched")));
		javac.add(write(directory, "Searched",
				MAIN.formatted("@org.springframework.boot.autoconfigure.AutoConfigurationPackage", "Searched")));
		String members = IntStream.range(0, 10)
			.mapToObj(("private String value%1$d; public String describe%1$d(java.util.List<String> parts) {"
					+ " return value%1$d + String.join(\"%1$d\", parts); }\n")::formatted)
			.collect(Collectors.joining());
		for (int i = 0; i < CLASSES; i++) {
			javac.add(write(directory, "Type" + i, "package generated.part%d; %s public class Type%d { %s %s }"
				.formatted(i % 50, (i % 4 == 0 && i >= HOLDERS) ? "@org.springframework.stereotype.Component" : "", i,
						(i < HOLDERS) ? "static final ThreadLocal<String> USER = new ThreadLocal<>();" : "", members)));
		}
		run("javac", javac.toArray(String[]::new));
		Path jar = directory.resolve("application.jar");
		run("jar", "cf", jar.toString(), "-C", classes.toString(), ".");
		return jar + File.pathSeparator + libraries;
	}

	private static String write(Path directory, String name, String source) throws IOException {
		return Files.writeString(directory.resolve(name + ".java"), source).toString();
	}

	private static void run(String tool, String... arguments) {
		if (ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, arguments) != 0) {
			throw new IllegalStateException(tool + " failed");
		}
	}

	private static double[] fork(String classPath, String application) throws IOException {
		Process process = new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-cp",
				classPath, Fork.class.getName(), "generated." + application)
			.redirectError(ProcessBuilder.Redirect.INHERIT)
			.start();
		return new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8).lines()
			.mapToDouble(Double::parseDouble)
			.toArray();
	}

	/** Starts the application once, and prints each figure on a line. */
	public static final class Fork {

		private Fork() {
		}

		public static void main(String[] arguments) throws Exception {
			long start = System.nanoTime();
			try (ConfigurableApplicationContext context = new SpringApplicationBuilder(Class.forName(arguments[0]))
				.web(WebApplicationType.NONE)
				.properties("spring.main.banner-mode=off", "logging.level.root=off")
				.run()) {
				System.out.println((System.nanoTime() - start) / 1e6);
				System.out.println(
						nanosPerTask(new Propagation(ContextRegistry.getInstance(), List.of(), List.of(), List.of())));
				System.out.println(nanosPerTask(context.getBean(Propagation.class)));
				for (int i = 0; i < HOLDERS; i++) {
					Class.forName("generated.part" + i + ".Type" + i);
				}
				System.out.println(nanosPerTask(context.getBean(Propagation.class)));
			}
		}

		/** The best of many rounds, of which the first warm up. */
		private static double nanosPerTask(Propagation propagation) {
			double best = Double.MAX_VALUE;
			for (long end = System.nanoTime() + 400_000_000; System.nanoTime() < end;) {
				long start = System.nanoTime();
				for (int i = 0; i < 5000; i++) {
					task(propagation);
				}
				best = Math.min(best, (System.nanoTime() - start) / 5000.0);
			}
			return best;
		}

		private static void task(Propagation propagation) {
			TaskContext context = propagation.capture();
			context.enter().close();
			context.clearThread();
		}

	}

}
