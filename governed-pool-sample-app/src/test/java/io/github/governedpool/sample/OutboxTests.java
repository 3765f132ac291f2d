package io.github.governedpool.sample;

import java.time.Duration;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.ActiveProfiles;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

/** Needs the servers that {@code .ci/databases} and {@code .ci/broker} start. */
@EnabledIfEnvironmentVariable(named = "TEST_RABBITMQ_PORT", matches = ".+")
@EnabledIfEnvironmentVariable(named = "TEST_POSTGRESQL_URL", matches = ".+")
@SpringBootTest(webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
		properties = { "spring.rabbitmq.port=${TEST_RABBITMQ_PORT}", "governed.replay.backoff=100ms" })
@ActiveProfiles("broker")
@DirtiesContext
class OutboxTests {

	@Autowired
	private ShipmentController shipments;

	@Autowired
	private JdbcClient database;

	@Autowired
	private RabbitTemplate rabbit;

	@DynamicPropertySource
	static void newDatabase(DynamicPropertyRegistry properties) {
		String server = System.getenv("TEST_POSTGRESQL_URL");
		String name = "t" + UUID.randomUUID().toString().replace("-", "");
		new JdbcTemplate(new DriverManagerDataSource(server)).execute("create database " + name);
		properties.add("spring.datasource.url", () -> server.replaceFirst("/\\w*\\?", "/" + name + "?"));
	}

	@Test
	@Timeout(value = 10, unit = TimeUnit.MINUTES)
	void everyCommittedShipmentAndNoOtherIsPublishedThoughTheBrokerIsKilled() throws Exception {
		// The first connection declares the queue.
		assertThat(rabbit.receive(ShipmentOutbox.QUEUE)).isNull();
		broker("sync");
		Set<String> committed = new HashSet<>();
		for (int i = 0; i < 500; i++) {
			committed.add(shipments.ship("ann"));
			if (i % 50 == 0) {
				assertThatExceptionOfType(DataIntegrityViolationException.class)
					.isThrownBy(() -> shipments.ship("x".repeat(101)));
			}
			if (i == 250) {
				await().atMost(Duration.ofMinutes(1)).until(() -> stored() < 200);
				broker("kill");
			}
		}
		assertThat(stored()).isGreaterThanOrEqualTo(249);

		broker("revive");

		await().atMost(Duration.ofMinutes(5)).until(() -> stored() == 0);
		assertThat(Stream.generate(() -> rabbit.receive(ShipmentOutbox.QUEUE))
			.takeWhile(Objects::nonNull)
			.map((message) -> message.getMessageProperties().getMessageId())
			.collect(Collectors.toSet())).isEqualTo(committed);
	}

	private long stored() {
		return database.sql("select count(*) from governed_task").query(Long.class).single();
	}

	private static void broker(String command) throws Exception {
		assertThat(new ProcessBuilder("bash", System.getenv("TEST_RABBITMQ_CONTROL"), command).redirectErrorStream(true)
			.redirectOutput(ProcessBuilder.Redirect.DISCARD)
			.start()
			.waitFor()).as(command).isZero();
	}

}
