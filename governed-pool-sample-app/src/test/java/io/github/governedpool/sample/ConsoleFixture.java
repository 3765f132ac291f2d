package io.github.governedpool.sample;

import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

import com.google.common.util.concurrent.Uninterruptibles;
import io.github.governedpool.GovernedPools;
import io.github.governedpool.GovernedTask;
import io.github.governedpool.Replayable;
import io.github.governedpool.internal.replay.Replay;
import io.github.governedpool.store.StoredTask;
import io.github.governedpool.store.TaskStore;
import org.junit.jupiter.api.AfterEach;

import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * A browser, and a small application whose faults a test controls. None of its classes is
 * a component, so the sample does not pick them up.
 */
abstract class ConsoleFixture {

	final Browser browser = new Browser();

	/** What blocked tasks and requests wait for. */
	final CountDownLatch release = new CountDownLatch(1);

	ConfigurableApplicationContext application;

	String site;

	private long lastId;

	void start(List<Class<?>> more, String... properties) {
		application = new SpringApplicationBuilder(Application.class).sources(more.toArray(Class<?>[]::new))
			.properties("spring.config.name=none", "spring.application.name=shop", "server.address=127.0.0.1",
					"server.port=0", "spring.sql.init.mode=never", "management.endpoints.web.exposure.include=*",
					"management.endpoint.governedpools.access=unrestricted",
					"management.endpoint.governedtasks.access=unrestricted", "governed.drills.enabled=true",
					"governed.store.path=target/test-" + UUID.randomUUID() + ".db", "governed.pools.mail.core-size=2",
					"governed.pools.work.core-size=4")
			.properties(properties)
			.run();
		site = "http://127.0.0.1:" + application.getEnvironment().getProperty("local.server.port");
	}

	void open(String rest) {
		browser.driver.get(site + "/actuator/governedconsole" + rest);
	}

	/**
	 * Stores them as dead, so that no alert about failures moves the page under a click.
	 */
	void addDeadTasks(String name, int count) {
		application.getBean(Replay.class)
			.store()
			.orElseThrow()
			.add(Stream.generate(() -> TaskStore.Placement
				.due(new StoredTask(new UUID(0, ++lastId).toString(), name, "mail", "[]", "{\"mdc\":{},\"locals\":{}}",
						Instant.now(), 1, "The post office is closed", StoredTask.State.DEAD)))
				.limit(count)
				.toList());
	}

	Mail mail() {
		return application.getBean(Mail.class);
	}

	GovernedPools pools() {
		return application.getBean(GovernedPools.class);
	}

	void submit(String pool, String kind, Runnable task) {
		application.getBean(pool, ThreadPoolTaskExecutor.class).execute(GovernedTask.of(kind, task));
	}

	void block() {
		Uninterruptibles.awaitUninterruptibly(release);
	}

	@AfterEach
	void stop() {
		try (browser) {
			release.countDown();
			application.close();
			assertThat(browser.errors()).isEmpty();
		}
	}

	@EnableAutoConfiguration
	@Import(Mail.class)
	static class Application {

	}

	static class Mail {

		private final AtomicInteger sent = new AtomicInteger();

		@Async("mail")
		@Replayable("letter")
		void letter() {
			sent.incrementAndGet();
		}

		@Async("mail")
		@Replayable("parcel")
		void parcel() {
			sent.incrementAndGet();
		}

		int sent() {
			return sent.get();
		}

	}

}
