package io.github.governedpool.autoconfigure;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.governedpool.PoolAlert;
import io.github.governedpool.Replayable;
import io.github.governedpool.ReplayableTask;
import io.github.governedpool.autoconfigure.ReplayApp.Mail;
import io.github.governedpool.store.DeadTasks;
import io.github.governedpool.store.StoredTask;
import io.github.governedpool.store.StoredTask.State;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.aop.interceptor.AsyncUncaughtExceptionHandler;
import org.springframework.context.ApplicationContext;
import org.springframework.scheduling.annotation.Async;

import static com.google.common.base.Preconditions.checkState;
import static io.github.governedpool.autoconfigure.ReplayApp.stored;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

class ReplayRetryTests extends ReplayFixture {

	@Test
	void aSingleFailingTaskRaisesAnAlertLongBeforeItIsDeadWithoutItsMessage() {
		body.action = (text) -> {
			throw new IOException("POST /send?key=s3cret");
		};
		alerting("governed.replay.backoff=5m").run((context) -> {
			ReplayApp.sendSms(context, "x");
			assertThat(awaitAlert(PoolAlert.Type.FAILURES)).contains("Task sms", "java.io.IOException")
				.doesNotContain("s3cret");
		});
	}

	@Test
	void theMessageOfADeadTaskStaysInTheStoreAndOutOfAlerts() {
		body.action = (text) -> {
			throw new UncheckedIOException("POST /send?key=s3cret", new IOException("s3cret"));
		};
		alerting("governed.replay.max-attempts=1").run((context) -> {
			ReplayApp.sendSms(context, "x");
			assertThat(awaitAlert(PoolAlert.Type.DEAD_TASK))
				.contains("UncheckedIOException, caused by java.io.IOException");
			assertThat(stored(context).get(0).lastError()).contains("s3cret");
		});
		assertThat(alerts.toString()).doesNotContain("s3cret");
	}

	@Test
	void aMethodHasItsOwnAttemptsBackoffAndFinalFailures() {
		bare().withPropertyValues("governed.replay.backoff=1h", "charge.backoff=1ms")
			.withBean(Payments.class)
			.run((context) -> {
				context.getBean(Payments.class).charge(false);
				context.getBean(Payments.class).charge(true);
				awaitDeadAfter(context, Map.of("[false]", 3, "[true]", 1));
			});
	}

	@Test
	void anExceptionHandlerThatThrowsChangesNoRetry() {
		bare().withPropertyValues("charge.backoff=1ms")
			.withBean(AsyncUncaughtExceptionHandler.class, () -> (failure, method, arguments) -> {
				throw new UnsupportedOperationException();
			})
			.withBean(Payments.class)
			.run((context) -> {
				context.getBean(Payments.class).charge(true);
				awaitDeadAfter(context, Map.of("[true]", 1));
			});
	}

	@Test
	void eachNameThatDiesRaisesItsOwnAlert() {
		body.action = (text) -> {
			throw new IOException();
		};
		alerting("governed.replay.max-attempts=1").run((context) -> {
			ReplayApp.sendSms(context, "x");
			context.getBean(ReplayApp.Mail.class).sendHot("x");
			await()
				.untilAsserted(() -> assertThat(alerts).filteredOn((alert) -> alert.type() == PoolAlert.Type.DEAD_TASK)
					.extracting(PoolAlert::message)
					.anyMatch((text) -> text.contains("Task sms"))
					.anyMatch((text) -> text.contains("Task send-hot")));
		});
	}

	@Test
	void soHasATaskBean() {
		ReplayableTask<Boolean> charge = ReplayableTask.of("charge", Boolean.class, new Payments()::charge)
			.maxAttempts(2)
			.backoff(Duration.ofMillis(1))
			.noRetryFor(IllegalArgumentException.class);
		bare().withPropertyValues("governed.replay.backoff=1h")
			.withBean(ReplayableTask.class, () -> charge)
			.run((context) -> {
				Stream.of(false, true).map(charge::with).forEach(Apps.pool(context, "mail")::execute);
				awaitDeadAfter(context, Map.of("[false]", 2, "[true]", 1));
			});
	}

	@ParameterizedTest
	@ValueSource(strings = { "500", "soon", "0s", "-1s" })
	void aBackoffThatIsNoPositiveDurationStopsStartUp(String backoff) {
		bare().withPropertyValues("charge.backoff=" + backoff)
			.withBean(Payments.class)
			.run((context) -> assertThat(context.getStartupFailure())
				.hasMessageContaining("positive duration with a unit"));
	}

	@Test
	void aTaskThatOverrunsItsTimeoutAndThenEndsWellRunsOnce() {
		body.action = (text) -> gate.runUninterruptibly();
		runner("governed.pools.mail.run-timeout=10ms", "governed.replay.backoff=1h").run((context) -> {
			ReplayApp.sendSms(context, "slow");
			await().until(() -> Apps.snapshot(context, "mail").kinds().stream().anyMatch((kind) -> kind.stuck() > 0));
			gate.open();
			await().until(() -> stored(context).isEmpty());
			assertThat(body.ran).containsExactly("slow");
		});
	}

	@Test
	void deadTasksOfANameAreRetriedAndDeletedFromJava() {
		body.action = (text) -> checkState(false);
		runner("governed.replay.max-attempts=1").run((context) -> {
			ReplayApp.sendSms(context, "retried");
			context.getBean(Mail.class).send("deleted");
			awaitDeadAfter(context, Map.of("[\"retried\"]", 1, "[\"deleted\"]", 1));
			body.action = (text) -> {
			};
			DeadTasks dead = context.getBean(DeadTasks.class);
			assertThat(List.of(dead.delete("send"), dead.retry("send"), dead.retry("sms"))).containsExactly(1, 0, 1);
			body.awaitRan("retried");
		});
	}

	private static void awaitDeadAfter(ApplicationContext context, Map<String, Integer> attempts) {
		await().untilAsserted(() -> assertThat(stored(context).stream()
			.filter((task) -> task.state() == State.DEAD)
			.collect(Collectors.toMap(StoredTask::arguments, StoredTask::attempts))).isEqualTo(attempts));
	}

	static class Payments {

		@Async("mail")
		@Replayable(value = "charge", maxAttempts = 3, backoff = "${charge.backoff}",
				noRetryFor = IllegalArgumentException.class)
		void charge(boolean invalid) {
			throw new IllegalStateException(invalid ? new NumberFormatException() : null);
		}

	}

}
