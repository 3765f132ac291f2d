package io.github.governedpool.autoconfigure;

import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

import io.github.governedpool.ChildProcess;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import org.springframework.boot.WebApplicationType;
import org.springframework.context.ConfigurableApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;

class ExitTests {

	@Test
	void theDrainWaitsForOtherTasksAndNotForOneThatCallsExit(@TempDir Path directory) throws Exception {
		try (ChildProcess application = new ChildProcess(directory, Exiting.class)) {
			application.awaitExit();
			assertThat(application.output()).contains("Pool 'work' stopped: submitted=3 completed=2");
		}
	}

	static final class Exiting {

		private Exiting() {
		}

		public static void main(String[] arguments) {
			ConfigurableApplicationContext context = Apps.builder(GovernedPoolAutoConfiguration.class)
				.web(WebApplicationType.NONE)
				.properties("governed.pools.work.core-size=2", "governed.shutdown-timeout=10m")
				.run();
			Executor pool = Apps.pool(context, "work");
			CompletableFuture<Void> exit = new CompletableFuture<>();
			pool.execute(() -> {
				exit.exceptionally((failure) -> null).join();
				pool.execute(Thread::yield);
			});
			exit.completeAsync(() -> {
				System.exit(0);
				return null;
			}, pool);
		}

	}

}
