package io.github.governedpool.autoconfigure;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import javax.sql.DataSource;

import io.github.governedpool.PoolAlert;
import io.github.governedpool.TestDatabase;
import io.github.governedpool.store.TaskStoreException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.TestContextManager;
import org.springframework.test.context.TestPropertySource;

import static io.github.governedpool.autoconfigure.ReplayApp.stored;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

/** Where the embedded file may lie, and whose tasks leave it. */
@ExtendWith(OutputCaptureExtension.class)
class StoreFileTests extends ReplayFixture {

	@Test
	void inAContainerTheFileNeedsADeliberatePath() throws IOException {
		assumeTrue(Files.getFileStore(Path.of("")).equals(Files.getFileStore(Path.of("").toAbsolutePath().getRoot())),
				"The checkout is on a volume");
		ApplicationContextRunner onEcs = runner("ECS_CONTAINER_METADATA_URI_V4=set");
		// On a thread of its own, where nothing shows that this is a test.
		CompletableFuture.runAsync(() -> {
			onEcs.withPropertyValues("governed.store.path=")
				.run((context) -> assertThat(context.getStartupFailure()).hasMessageContainingAll("governed.store.path",
						"container's own disk"));
			onEcs.run((context) -> assertThat(context).hasNotFailed());
		}, (work) -> new Thread(work).start()).join();
	}

	@Test
	void underSpringsTestContextEachContextHasATemporaryStore(CapturedOutput log) {
		TestContext first = new TestContextManager(First.class).getTestContext();
		TestContext second = new TestContextManager(Second.class).getTestContext();
		ReplayApp.sendSms(first.getApplicationContext(), "first");
		assertThat(stored(first.getApplicationContext())).hasSize(1);
		assertThat(stored(second.getApplicationContext())).isEmpty();
		List<Path> files = Pattern.compile("tasks are stored in (.*db)")
			.matcher(log.getAll())
			.results()
			.map((found) -> Path.of(found.group(1)))
			.toList();
		assertThat(files).hasSize(2).allMatch(Files::exists);
		first.markApplicationContextDirty(null);
		second.markApplicationContextDirty(null);
		assertThat(files).noneMatch(Files::exists);
	}

	@Test
	void tasksInTheFileMoveToADatabaseThatTheApplicationGains() {
		leaveATask(runner());
		assertThat(tasksMovedBy(runner())).isOne();
		runner().run((context) -> assertThat(stored(context)).isEmpty());
	}

	@Test
	void tasksOfARunOnH2StayInTheFile(CapturedOutput log) {
		leaveATask(runner().withBean(DataSource.class, ReplayFixture::h2));
		leaveATask(runner());
		assertThat(tasksMovedBy(runner())).isZero();
		assertThat(log).contains("holds 2 tasks, which stay there");
	}

	@Test
	void tasksOfAnotherProfileStayInTheFile() {
		leaveATask(runner().withInitializer((context) -> context.getEnvironment().setActiveProfiles("dev")));
		assertThat(tasksMovedBy(runner())).isZero();
	}

	@Test
	void tasksOfAnotherUnnamedApplicationStayInTheFile() {
		leaveATask(inPackage("com.example.billing"));
		assertThat(tasksMovedBy(inPackage("com.example.shop"))).isZero();
		assertThat(tasksMovedBy(inPackage("com.example.billing"))).isOne();
	}

	@Test
	void aDeletedFileIsMadeAgainWithItsTasksAndRaisesAnAlert() {
		alerting(PAUSED).run((context) -> {
			ReplayApp.sendSms(context, "before");
			for (String name : List.of("tasks.db", "tasks.db-wal", "tasks.db-shm")) {
				Files.deleteIfExists(directory.resolve(name));
			}
			ReplayApp.sendSms(context, "after");
			assertThat(awaitAlert(PoolAlert.Type.STORE_TROUBLE)).contains("was deleted");
		});
		runner().run((context) -> body.awaitRan("before", "after"));
	}

	@Test
	void aDamagedFileRefusesCallsAndRaisesAnAlert() {
		runner().run(ConfigurableApplicationContext::close);
		alerting(PAUSED).run((context) -> {
			Files.write(directory.resolve("tasks.db"), "x".repeat(50_000).getBytes(StandardCharsets.US_ASCII));
			assertThatThrownBy(() -> ReplayApp.sendSms(context, "x")).isInstanceOf(TaskStoreException.class)
				.hasMessageContaining("is damaged");
			assertThat(awaitAlert(PoolAlert.Type.STORE_TROUBLE)).contains("is damaged");
		});
	}

	private ApplicationContextRunner inPackage(String name) {
		return runner()
			.withInitializer((context) -> AutoConfigurationPackages.register((BeanDefinitionRegistry) context, name));
	}

	private static void leaveATask(ApplicationContextRunner application) {
		application.withPropertyValues(PAUSED).run((context) -> ReplayApp.sendSms(context, "left behind"));
	}

	private static int tasksMovedBy(ApplicationContextRunner application) {
		String url = TestDatabase.POSTGRESQL.create();
		AtomicInteger moved = new AtomicInteger();
		application.withPropertyValues(PAUSED)
			.withBean(DataSource.class, () -> TestDatabase.connect(url))
			.run((context) -> moved.set(stored(context).size()));
		return moved.get();
	}

	@org.springframework.test.context.ContextConfiguration(
			classes = { ReplayApp.class, ReplayApp.Body.class, GovernedPoolAutoConfiguration.class })
	@TestPropertySource(properties = { "governed.pools.mail.core-size=1", PAUSED })
	static class First {

	}

	/** Its configuration has a path, and the test sets that to nothing. */
	@TestPropertySource(locations = "classpath:store-path.properties", properties = "governed.store.path=")
	static class Second extends First {

	}

}
