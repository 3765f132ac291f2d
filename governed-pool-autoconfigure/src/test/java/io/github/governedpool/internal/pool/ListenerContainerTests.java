package io.github.governedpool.internal.pool;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;

import io.github.governedpool.internal.executor.GovernedExecutor;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageListener;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import org.springframework.jms.listener.DefaultMessageListenerContainer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.mockito.Mockito.RETURNS_MOCKS;
import static org.mockito.Mockito.mock;

/** A pool that a JMS listener container shares with other work. */
class ListenerContainerTests {

	@RegisterExtension
	final TestPools pools = new TestPools();

	private final Consumer<Duration> time = pools.manualTime();

	/** Each permit ends one wait for a message. */
	private final Semaphore polls = new Semaphore(0);

	private final DefaultMessageListenerContainer container = new DefaultMessageListenerContainer() {
		@Override
		protected Message receiveMessage(MessageConsumer consumer) {
			polls.acquireUninterruptibly();
			return null;
		}
	};

	private final GovernedExecutor pool = pools.create(8, 8, 100);

	@AfterEach
	void stop() {
		container.stop();
		polls.release(10_000);
		container.shutdown();
	}

	@Test
	void consumersWhoseQueuesGoQuietAreNeitherStalledNorHeldBack() throws Exception {
		start(7);
		for (int tick = 0; tick < 60; tick++) {
			awaitPolling(7);
			runOtherWork();
			polls.release((tick < 20 || tick > 55) ? 7 : 0);
		}
		assertThat(pools.of(pool).kinds().all()).noneMatch((kind) -> kind.load.isStalled());
	}

	@Test
	void consumersThatHangLeaveAThreadForOtherWork() throws Exception {
		start(10);
		for (int tick = 0; tick < 60; tick++) {
			awaitPolling(7);
			runOtherWork();
		}
		assertThat(pools.counts(pool).queued()).isEqualTo(3);
	}

	private void start(int consumers) throws Exception {
		for (int tick = 0; tick < 10; tick++) {
			runOtherWork();
		}
		container.setConnectionFactory(mock(ConnectionFactory.class, RETURNS_MOCKS));
		container.setDestinationName("orders");
		container.setMessageListener(mock(MessageListener.class));
		container.setConcurrentConsumers(consumers);
		container.setMaxMessagesPerTask(1);
		container.setTaskExecutor(pool);
		container.afterPropertiesSet();
		container.start();
	}

	private void awaitPolling(int consumers) {
		await().pollInterval(Duration.ofMillis(1))
			.until(() -> polls.availablePermits() == 0 && polls.getQueueLength() == consumers);
	}

	private void runOtherWork() throws Exception {
		pool.submit(() -> 1).get();
		pool.submit(() -> 2).get();
		time.accept(Duration.ofMillis(100));
	}

}
