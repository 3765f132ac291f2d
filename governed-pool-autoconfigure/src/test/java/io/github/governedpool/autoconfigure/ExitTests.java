package io.github.governedpool.autoconfigure;

import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

import io.github.governedpool.ChildProcess;
import io.github.governedpool.Gate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import org.springframework.boot.WebApplicationType;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

import static org.assertj.core.api.Assertions.assertThat;

class ExitTests {

	@Test
	void theDrainWaitsForOtherTasksAndNotForOneThatCallsExit(@TempDir Path directory) throws Exception {
		try (ChildProcess application = new ChildProcess(directory, Exiting.class)) {
			application.awaitExit();
			assertThat(application.output()).contains("Pool 'work' stopped: submitted=3 completed=2");
		}
	}

	@Test
	void norDoesItWaitForACallbackThatCallsExit(@TempDir Path directory) throws Exception {
		try (ChildProcess application = new ChildProcess(directory, ExitingInACallback.class)) {
			application.awaitExit();
			assertThat(application.output()).contains("Pool 'work' stopped: submitted=1 completed=1");
		}
	}

	private static ThreadPoolTaskExecutor start() {
		return Apps.pool(Apps.builder(GovernedPoolAutoConfiguration.class)
			.web(WebApplicationType.NONE)
			.properties("governed.pools.work.core-size=2", "governed.shutdown-timeout=10m")
			.run(), "work");
	}

	static final class ExitingInACallback {

		private ExitingInACallback() {
		}

		public static void main(String[] arguments) {
			Gate gate = new Gate();
			start().submitCompletable(gate).thenRun(() -> System.exit(0));
			gate.open();
		}

	}

	static final class Exiting {

		private Exiting() {
		}

		public static void main(String[] arguments) {
			Executor pool = start();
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
