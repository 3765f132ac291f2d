package io.github.governedpool.bench;

/**
 * Runs the jcstress tests in {@code PoolRaces}. Arguments replace the default options.
 */
public final class RaceBenchmark {

	private RaceBenchmark() {
	}

	public static void main(String[] arguments) throws Exception {
		org.openjdk.jcstress.Main.main((arguments.length > 0) ? arguments : new String[] { "-m", "quick", "-sc",
				"false", "-af", "NONE", "-iters", "2", "-time", "1000", "-jvmArgs", "-XX:+UseSerialGC" });
	}

}
