package io.github.governedpool.autoconfigure;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

import io.github.governedpool.Bulkhead;
import io.github.governedpool.Gate;
import io.github.governedpool.GovernedPools;
import io.github.governedpool.GovernedTask;
import io.github.governedpool.PoolSnapshot;
import io.github.governedpool.ReplayableTask;
import io.github.governedpool.TaskKind;
import io.github.governedpool.internal.endpoint.Overview;
import io.github.governedpool.internal.endpoint.PoolsEndpoint;
import io.github.governedpool.internal.metrics.BulkheadMeters;
import io.github.governedpool.internal.settings.Settings;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.scheduling.annotation.Async;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

class KindSettingsTests {

	private final ApplicationContextRunner runner = Apps.runner("governed.pools.work.core-size=2")
		.withBean(Checks.class);

	@Test
	void labelsNameKindsAndSettingsFindThemHoweverTheyAreSpelled() {
		runner
			.withPropertyValues("governed.defaults.kinds.riskCheck.paused=true",
					"governed.pools.work.kinds.KindSettingsTests.Checks.unlabelled.paused=true")
			.run((context) -> {
				Checks checks = context.getBean(Checks.class);
				Stream
					.<Runnable>of(checks::labelled, checks::unlabelled,
							() -> Apps.pool(context, "work").execute(new Labelled()),
							() -> CompletableFuture.runAsync(Thread::yield,
									context.getBean(GovernedPools.class).executor("work", "risk-check")))
					.forEach((submission) -> assertThatThrownBy(submission::run).hasMessageContaining("is paused"));
				assertThat(Apps.snapshot(context, "work").kinds())
					.extracting(PoolSnapshot.KindSnapshot::name, (kind) -> kind.tasks().rejected())
					.containsExactly(tuple("risk-check", 3L), tuple("KindSettingsTests.Checks.unlabelled", 1L));
			});
	}

	@Test
	void anAsyncMethodsLabelOutranksItsExecutorsKindWhichOutranksItsName() {
		runner.withUserConfiguration(OfOneKind.class).run((context) -> {
			context.getBean(OfOneKind.Calls.class).labelled();
			context.getBean(OfOneKind.Calls.class).unlabelled();
			assertThat(Apps.snapshot(context, "work").kinds()).extracting(PoolSnapshot.KindSnapshot::name)
				.containsExactly("declared", "given");
		});
	}

	@ParameterizedTest
	@CsvSource({ "काम, कम", "ข้าว, ขาว", "𠮷田, 田" })
	void everyLetterAndMarkOfANameCounts(String paused, String other) {
		runner.withPropertyValues("governed.pools.work.kinds." + paused + ".paused=true").run((context) -> {
			GovernedPools pools = context.getBean(GovernedPools.class);
			assertThat(Apps.threadOf(pools.executor("work", other))).startsWith("work");
			assertThatThrownBy(() -> Apps.threadOf(pools.executor("work", paused))).hasMessageContaining("is paused");
		});
	}

	@Test
	void theWatchdogEnforcesTimeoutsExceptOnTheDefaultPoolWhichInheritsNone() {
		runner.withPropertyValues("governed.defaults.run-timeout=20ms").run((context) -> {
			assertThatThrownBy(Apps.pool(context, "work").submit(new Gate())::get)
				.hasCauseInstanceOf(TimeoutException.class);
			assertThat(context.getBean(Settings.class).pools().get(0).runTimeout()).isZero();
		});
	}

	@Test
	void aPausedKindsReplayablesWaitInTheStoreAndCannotBeOrdered(@TempDir Path directory) {
		Apps.runner("governed.store.path=" + directory.resolve("tasks.db"), "governed.pools.mail.kinds.sms.paused=true")
			.withUserConfiguration(ReplayApp.class)
			.withBean(ReplayApp.Body.class)
			.run((context) -> {
				ReplayApp.sendSms(context, "later");
				assertThatThrownBy(() -> Apps.pool(context, "mail")
					.execute(GovernedTask.of("k", context.getBean(ReplayableTask.class).with("x")).orderedBy(1)))
					.hasMessageContaining("cannot be ordered");
				await().during(Duration.ofMillis(700))
					.until(() -> Apps.snapshot(context, "mail").tasks().submitted() == 1);
				context.getBean(GovernedPools.class).tune("mail", Map.of("kinds.sms.paused", false));
				context.getBean(ReplayApp.Body.class).awaitRan("later");
			});
	}

	@Test
	void aBulkheadIsABeanWithMetersAndAPlaceInTheEndpoint() {
		runner
			.withPropertyValues("governed.bulkheads.bank.max-concurrency=30",
					"governed.bulkheads.post.max-concurrency=1")
			.withBean(Teller.class)
			.run((context) -> {
				MeterRegistry registry = new SimpleMeterRegistry();
				context.getBean(BulkheadMeters.class).bindTo(registry);
				assertThat(context.getBean(Teller.class)
					.bankBulkhead()
					.call(() -> registry.get("governed.bulkhead.active").tag("bulkhead", "bank").gauge().value()))
					.isOne();
				assertThat(new PoolsEndpoint(context.getBean(Overview.class)).pools().get("bulkheads")).asString()
					.contains("name=bank, maxConcurrency=30", "admitted=1");
			});
		runner.withPropertyValues("governed.bulkheads.bank.max-wait=1s", "governed.bulkheads.work.max-concurrency=1")
			.run((context) -> assertThat(context.getStartupFailure()).hasMessageContainingAll("It has no limit",
					"needs the bean name 'work'"));
	}

	record Teller(Bulkhead bankBulkhead) {
	}

	@Import(OfOneKind.Calls.class)
	static class OfOneKind {

		@Bean
		Executor given(GovernedPools pools) {
			return pools.executor("work", "given");
		}

		static class Calls {

			@Async("given")
			@TaskKind("declared")
			void labelled() {
			}

			@Async("given")
			void unlabelled() {
			}

		}

	}

	static class Checks {

		@Async("work")
		@TaskKind("risk-check")
		void labelled() {
		}

		@Async("work")
		void unlabelled() {
		}

	}

	@TaskKind("risk-check")
	static class Labelled implements Runnable {

		@Override
		public void run() {
		}

	}

}
