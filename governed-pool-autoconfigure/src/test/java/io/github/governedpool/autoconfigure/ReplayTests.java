package io.github.governedpool.autoconfigure;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

import io.github.governedpool.Gate;
import io.github.governedpool.GovernedTask;
import io.github.governedpool.PoolAlert;
import io.github.governedpool.PoolSnapshot;
import io.github.governedpool.RejectionReason;
import io.github.governedpool.ReplayableTask;
import io.github.governedpool.TaskCounts;
import io.github.governedpool.autoconfigure.ReplayApp.Mail;
import io.github.governedpool.store.StoredTask;
import io.github.governedpool.store.StoredTask.State;
import org.junit.jupiter.api.Test;

import org.springframework.beans.factory.DisposableBean;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

import static io.github.governedpool.autoconfigure.ReplayApp.stored;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

class ReplayTests extends ReplayFixture {

	@Test
	void aCallIsStoredEvenIfItIsOfferedToTheQueueOrGivenAKind() {
		runner().run((context) -> {
			fill(context);
			ThreadPoolTaskExecutor pool = Apps.pool(context, "mail");
			BlockingQueue<Runnable> queue = pool.getThreadPoolExecutor().getQueue();
			assertThat(queue.offer(ReplayApp.smsCall(context, "offered"))).isTrue();
			assertThat(queue.offer(GovernedTask.of("named", ReplayApp.smsCall(context, "named")))).isTrue();
			pool.execute(ReplayApp.smsCall(context, "executed"));
			assertThat(stored(context)).hasSize(3);
			gate.open();
			body.awaitRan("offered", "named", "executed");
		});
	}

	@Test
	void aCallIsStoredBeforeItReturnsAndRemovedOnceItHasRun() {
		body.action = (text) -> gate.run();
		runner().run((context) -> {
			context.getBean(Mail.class).send("ahead");
			context.getBean(Mail.class).sendHot("hot");
			assertThat(stored(context)).extracting(StoredTask::name, StoredTask::arguments, StoredTask::state)
				.containsExactly(tuple("send", "[\"ahead\"]", State.LEASED));
			gate.open();
			body.awaitRan("ahead", "hot");
			await().until(() -> stored(context).isEmpty());
		});
	}

	@Test
	void tasksThatAFullPoolRejectsWaitInTheStoreAndReturnAsNewSubmissions() {
		runner().run((context) -> {
			fill(context);
			context.getBean(Mail.class).send("ahead");
			context.getBean(Mail.class).sendHot("hot");
			ReplayApp.sendSms(context, "sms");
			assertThat(stored(context)).hasSize(3);
			gate.open();
			body.awaitRan("ahead", "hot", "sms");
			await().untilAsserted(() -> assertThat(Apps.snapshot(context, "mail").tasks())
				.isEqualTo(new TaskCounts(8, 5, 0, 0, 0, 3, 0, 0)));
			assertThat(Apps.snapshot(context, "mail").rejections())
				.containsExactly(new PoolSnapshot.RejectionCount(RejectionReason.FULL, "store", 3));
		});
	}

	@Test
	void liveTrafficThatKeepsThePoolFullDoesNotStarveABacklog() {
		runner("governed.pools.mail.rejection=discard").run((context) -> {
			fill(context);
			for (int i = 0; i < 5; i++) {
				context.getBean(Mail.class).send("stored");
			}
			gate.open();
			while (body.ran.size() < 5) {
				Apps.pool(context, "mail").execute(() -> LockSupport.parkNanos(1_000_000));
			}
			assertThat(body.ran).containsOnly("stored");
		});
	}

	@Test
	void aTaskThatKeepsFailingEndsDeadWithItsLastErrorAndAnAlert() {
		AtomicInteger attempts = new AtomicInteger();
		body.action = (text) -> {
			throw new IOException("attempt\0\n" + attempts.incrementAndGet());
		};
		alerting("governed.replay.max-attempts=3").run((context) -> {
			context.getBean(Mail.class).sendHot("x");
			await().untilAsserted(() -> assertThat(stored(context))
				.extracting(StoredTask::state, StoredTask::attempts, StoredTask::lastError)
				.containsExactly(tuple(State.DEAD, 3, "java.io.IOException: attempt 3")));
			await().untilAsserted(() -> assertThat(alerts).anyMatch((alert) -> alert.type() == PoolAlert.Type.DEAD_TASK
					&& alert.message().contains("is dead after 3 attempts")));
		});
	}

	@Test
	void whatShutdownCutsOffRunsAfterARestartWithNoAttemptUsed() {
		// This body returns normally when it is interrupted.
		body.action = (text) -> new Gate().run();
		runner("governed.shutdown-timeout=10ms", "governed.pools.mail.queue-capacity=5").run((context) -> {
			Mail mail = context.getBean(Mail.class);
			mail.sendHot("running");
			mail.send("queued");
			mail.sendHot("queued-hot");
		});
		body.ran.clear();
		body.action = (text) -> gate.run();
		runner().run((context) -> {
			assertThat(stored(context)).hasSize(3).allMatch((task) -> task.attempts() == 0);
			gate.open();
			body.awaitRan("running", "queued", "queued-hot");
		});
	}

	@Test
	void aTaskSubmittedWhileBeansAreDestroyedIsStoredForTheNextStart() {
		runner("spring.task.execution.shutdown.await-termination=true").withBean(LastWords.class)
			.run(ConfigurableApplicationContext::close);
		assertThat(body.ran).isEmpty();
		runner().run((context) -> body.awaitRan("goodbye"));
	}

	@Test
	void aLongTaskKeepsItsLeaseThroughShutdownSoNoOtherInstanceRunsIt() {
		body.action = (text) -> gate.run();
		runner("governed.replay.lease=1500ms").run((first) -> runner("governed.replay.lease=1500ms").run((second) -> {
			first.getBean(Mail.class).send("long");
			gate.awaitEntered(1);
			CompletableFuture<Void> closed = CompletableFuture.runAsync(first::close);
			await().during(Duration.ofSeconds(3)).until(() -> Apps.snapshot(second, "mail").tasks().submitted() == 0);
			gate.open();
			closed.join();
			assertThat(stored(second)).isEmpty();
			body.awaitRan("long");
		}));
	}

	record LastWords(Executor executor, ReplayableTask<String> sms) implements DisposableBean {

		@Override
		public void destroy() {
			executor.execute(sms.with("goodbye"));
		}

	}

}
