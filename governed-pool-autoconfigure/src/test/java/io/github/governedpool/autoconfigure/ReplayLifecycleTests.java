package io.github.governedpool.autoconfigure;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

import com.google.common.base.Stopwatch;
import io.github.governedpool.Gate;
import io.github.governedpool.GovernedPools;
import io.github.governedpool.autoconfigure.ReplayApp.Mail;
import io.github.governedpool.internal.replay.Replay;
import io.github.governedpool.internal.replay.StoreStatus;
import io.github.governedpool.store.TaskStoreException;
import org.junit.jupiter.api.Test;

import org.springframework.boot.CommandLineRunner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

import static io.github.governedpool.autoconfigure.ReplayApp.stored;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

class ReplayLifecycleTests extends ReplayFixture {

	@Test
	void aRunnerThatWaitsForMoreTasksThanThePoolHoldsGetsThemAndOlderNamesWaitForReadiness() {
		runner("governed.pools.mail.kinds.send.paused=true")
			.run((context) -> context.getBean(Mail.class).send("older"));
		try (ConfigurableApplicationContext context = Apps.builder(ReplayApp.class, Importer.class)
			.web(WebApplicationType.NONE)
			.initializers((starting) -> starting.getBeanFactory().registerSingleton("body", body))
			.properties("governed.store.path=" + directory.resolve("tasks.db"), "governed.pools.mail.core-size=1",
					"governed.pools.mail.queue-capacity=1")
			.run()) {
			body.awaitRan("1", "2", "3", "4", "5", "older");
		}
	}

	@Test
	void aProgramThatClosesAsSoonAsItIsReadyRunsWhatAnEarlierRunLeft() {
		runner(PAUSED).run((context) -> ReplayApp.sendSms(context, "older"));

		runner().run(ConfigurableApplicationContext::close);

		assertThat(body.ran).containsExactly("older");
	}

	@Test
	void aStoppedContextClaimsNothingUntilItStartsAgain() {
		runner(PAUSED).run((context) -> {
			context.stop();
			ReplayApp.sendSms(context, "x");
			context.getBean(GovernedPools.class).tune("mail", Map.of("kinds.sms.paused", false));
			await().during(Duration.ofMillis(1200)).until(() -> claims(context) == 0);
			context.start();
			body.awaitRan("x");
		});
	}

	@Test
	void aCallAfterTheCloseIsRefusedByTheStore() {
		runner().run((context) -> {
			Mail mail = context.getBean(Mail.class);
			mail.send("first");
			body.awaitRan("first");
			context.close();
			assertThatExceptionOfType(TaskStoreException.class).isThrownBy(() -> mail.send("late"));
		});
	}

	@Test
	void aChildContextThatCouldNotStoreItsCallsDoesNotStart() {
		bare().run((parent) -> new ApplicationContextRunner().withParent(parent)
			.withBean(Renamed.class, List.of())
			.run((child) -> assertThat(child).getFailure()
				.hasMessageContaining("underAnotherMethodName")
				.hasMessageContaining("child context")));
	}

	/** A queue timeout gives tasks back unstarted, as a cut-off does. */
	@Test
	void tasksThatThePoolGivesBackUseNoAttemptAndAreNotClaimedInALoop() {
		runner().run((context) -> {
			Apps.pool(context, "mail").execute(gate);
			gate.awaitEntered(1);
			context.getBean(GovernedPools.class).tune("mail", Map.of("queue-timeout", "1ms"));

			Stopwatch refusing = Stopwatch.createStarted();
			ReplayApp.sendSms(context, "x");
			await().until(() -> claims(context) >= 4);
			assertThat(claims(context)).isLessThanOrEqualTo(2 + refusing.elapsed().toMillis() / 500);
			assertThat(stored(context)).allMatch((task) -> task.attempts() == 0);
			context.getBean(GovernedPools.class).tune("mail", Map.of("queue-timeout", "0s"));
			gate.open();
			body.awaitRan("x");
		});
	}

	private static long claims(ApplicationContext context) {
		return context.getBean(Replay.class).status().total(StoreStatus.Event.REPLAYED);
	}

	@ImportAutoConfiguration(GovernedPoolAutoConfiguration.class)
	static class Importer {

		@Bean
		CommandLineRunner importAll(ApplicationContext context, ReplayApp.Body body) {
			return (arguments) -> {
				try (Gate full = new Gate()) {
					Apps.pool(context, "mail").execute(full);
					IntStream.rangeClosed(1, 5).forEach((i) -> ReplayApp.sendSms(context, Integer.toString(i)));
				}
				body.awaitRan("1", "2", "3", "4", "5");
			};
		}

	}

}
