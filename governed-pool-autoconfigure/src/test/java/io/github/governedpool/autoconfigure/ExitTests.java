package io.github.governedpool.autoconfigure;

import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;

import com.google.common.util.concurrent.Uninterruptibles;
import io.github.governedpool.ChildProcess;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import org.springframework.boot.WebApplicationType;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ContextClosedEvent;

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
			CountDownLatch closing = new CountDownLatch(1);
			context.addApplicationListener((ContextClosedEvent event) -> closing.countDown());
			Executor pool = Apps.pool(context, "work");
			pool.execute(() -> {
				Uninterruptibles.awaitUninterruptibly(closing);
				pool.execute(Thread::yield);
			});
			pool.execute(() -> System.exit(0));
		}

	}

}
