package io.github.governedpool.autoconfigure;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.IntStream;

import io.github.governedpool.Gate;
import io.github.governedpool.GovernedPools;
import io.github.governedpool.PoolSnapshot;
import io.github.governedpool.internal.tuning.Tuner;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;

import org.springframework.aop.Advisor;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.interceptor.AsyncUncaughtExceptionHandler;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Role;
import org.springframework.core.OverridingClassLoader;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.TaskRejectedException;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.AsyncAnnotationAdvisor;
import org.springframework.scheduling.annotation.AsyncConfigurer;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.security.concurrent.DelegatingSecurityContextExecutor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.mockito.BDDMockito.given;
import static org.mockito.Mockito.mock;

@ExtendWith(OutputCaptureExtension.class)
class AsyncTests {

	private final ApplicationContextRunner runner = Apps.runner("governed.pools.mail.core-size=1")
		.withBean(Mailer.class);

	@Test
	void aNamedAsyncRunsOnItsPoolAsAKindOfItsOwn(CapturedOutput log) {
		runner.run((context) -> {
			assertThat(context.getBean(Mailer.class).named().join()).isEqualTo("mail-0");
			assertThat(Apps.snapshot(context, "mail").kinds()).extracting(PoolSnapshot.KindSnapshot::name)
				.containsExactly("AsyncTests.Mailer.named");
			assertThat(log).contains("Applied @EnableAsync");
		});
	}

	@Test
	void aBareAsyncRunsOnTheDefaultPool() {
		assertBareRunsOn(runner, "default-");
		assertBareRunsOn(runner.withUserConfiguration(Scheduling.class), "default-");
	}

	@Test
	void aBareAsyncStaysOnTheApplicationsOwnExecutor() {
		assertBareRunsOn(runner.withBean("own", ThreadPoolTaskExecutor.class), "own-");
		assertBareRunsOn(runner.withBean("own", ThreadPoolTaskExecutor.class)
			.withBean("taskExecutor", ThreadPoolTaskExecutor.class), "taskExecutor-");
	}

	@Test
	void whereSpringWouldMakeAThreadPerCallABareAsyncRunsOnTheDefaultPool() {
		assertBareRunsOn(runner.withBean("a", ThreadPoolTaskExecutor.class).withBean("b", ThreadPoolTaskExecutor.class),
				"default-");
		assertBareRunsOn(runner.withBean(ExecutorService.class, Executors::newSingleThreadExecutor), "default-");
		assertBareRunsOn(runner.withBean(ExecutorService.class, Executors::newSingleThreadExecutor)
			.withUserConfiguration(Scheduling.class), "default-");
		assertBareRunsOn(runner.withUserConfiguration(Scheduling.class, OwnHandler.class), "default-");
	}

	@Test
	void callsThatHadAThreadEachStillRunAtOnceUnlessThePoolIsGivenASize() {
		ApplicationContextRunner application = runner.withBean(ExecutorService.class,
				Executors::newSingleThreadExecutor);
		application
			.withPropertyValues("spring.task.execution.pool.core-size=2", "governed.pools.default.run-timeout=1m")
			.run((context) -> {
				try (Gate gate = new Gate()) {
					IntStream.range(0, 50)
						.forEach((i) -> context.getBean(GovernedPools.class).executor("default", "call").execute(gate));
					gate.awaitEntered(50);
				}
			});
		application.withPropertyValues("governed.defaults.core-size=3")
			.run((context) -> assertThat(Apps.snapshot(context, "default").maxSize()).isEqualTo(3));
		application.withUserConfiguration(Scheduling.class)
			.run((context) -> assertThat(Apps.snapshot(context, "default").maxSize()).isEqualTo(8));
		application.withUserConfiguration(Scheduling.class)
			.withBean("own", Executor.class, ThreadPoolTaskExecutor::new, (definition) -> definition.setLazyInit(true))
			.run((context) -> assertThat(Apps.snapshot(context, "default").maxSize()).isEqualTo(1000));
	}

	@Test
	void thatPoolsIdleThreadsDoNotKeepAProgramAlive() {
		runner.withBean(ExecutorService.class, Executors::newSingleThreadExecutor).run((context) -> {
			context.getBean(Mailer.class).bare().join();
			await().until(() -> Apps.snapshot(context, "default").threads() == 0);
		});
	}

	@Test
	void aRefreshSizesThatPoolAndUnsizesIt() {
		runner.withBean(ExecutorService.class, Executors::newSingleThreadExecutor).run((context) -> {
			Map<String, Object> refreshed = new HashMap<>(Map.of("governed.pools.default.max-size", 8));
			context.getEnvironment().getPropertySources().addFirst(new MapPropertySource("refreshed", refreshed));
			context.getBean(Tuner.class).refresh(context.getEnvironment());
			assertThat(Apps.snapshot(context, "default").maxSize()).isEqualTo(8);
			refreshed.clear();
			context.getBean(Tuner.class).refresh(context.getEnvironment());
			assertThat(Apps.snapshot(context, "default").maxSize()).isEqualTo(1000);
		});
	}

	@Test
	void aFactoryBeansProductMayNameAnAbsentClass() throws Exception {
		Class<?> type = new OverridingClassLoader(getClass().getClassLoader()) {
			@Override
			protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
				if (name.equals(Reports.class.getName())) {
					throw new ClassNotFoundException(name);
				}
				return super.loadClass(name, resolve);
			}
		}.loadClass(Client.class.getName());
		FactoryBean<Object> factory = mock();
		given(factory.getObject()).willReturn(type.getConstructor().newInstance());

		runner.withInitializer((context) -> context.getBeanFactory().registerSingleton("client", factory))
			.run((context) -> assertThat(context.getBean("client").getClass()).isSameAs(type));
	}

	@Test
	void aBeanThatALibraryImplementsIsNamedForItsInterface() {
		ProxyFactory repository = new ProxyFactory(Reports.class,
				(MethodInterceptor) (call) -> CompletableFuture.completedFuture(1));
		repository.setTarget(new Object());
		runner.withBean(Reports.class, () -> (Reports) repository.getProxy()).run((context) -> {
			context.getBean(Reports.class).search().join();
			assertThat(Apps.snapshot(context, "default").kinds()).extracting(PoolSnapshot.KindSnapshot::name)
				.containsExactly("AsyncTests.Reports.search");
		});
	}

	@Test
	void aChildContextKeepsItsOwnExecutor() {
		Apps.runner().withBean("parents", ThreadPoolTaskExecutor.class).run((parent) -> {
			assertBareRunsOn(runner.withParent(parent).withBean("own", ThreadPoolTaskExecutor.class), "own-");
			assertBareRunsOn(runner.withParent(parent), "parents-");
		});
	}

	@Test
	void soDoesOneWithoutAutoConfiguration() {
		Apps.runner("governed.pools.mail.core-size=1")
			.withBean("parents", ThreadPoolTaskExecutor.class)
			.run((parent) -> {
				ApplicationContextRunner child = new ApplicationContextRunner().withParent(parent)
					.withBean(Mailer.class);
				assertBareRunsOn(child.withUserConfiguration(OwnConfigurer.class), "configured-");
				assertBareRunsOn(
						child.withUserConfiguration(Enabled.class).withBean("own", ThreadPoolTaskExecutor.class),
						"own-");
			});
	}

	@Test
	void itDoesNotTakeItsParentsOnlyPoolForItsExecutor() {
		Apps.runner("governed.pools.mail.core-size=1")
			.withBean(ExecutorService.class, Executors::newSingleThreadExecutor)
			.run((parent) -> assertBareRunsOn(new ApplicationContextRunner().withParent(parent)
				.withUserConfiguration(Enabled.class)
				.withBean(Mailer.class), "default-"));
	}

	@Test
	void theStarterAddsNoConfigurerForOtherLibrariesConditionsToSee() {
		runner.withBean("own", ThreadPoolTaskExecutor.class)
			.withConfiguration(AutoConfigurations.of(LibrarysConfigurer.class))
			.run((context) -> assertThat(context.getBean(Mailer.class).bare().join()).startsWith("configured-"));
	}

	@Test
	void aChildContextLeavesAnAdoptionToTheParentThatHasTheBean() {
		Apps.runner("governed.pools.parents.adopt=true")
			.withBean("parents", ThreadPoolTaskExecutor.class)
			.run((parent) -> {
				assertBareRunsOn(runner.withParent(parent), "parents-");
				assertThat(Apps.snapshot(parent, "parents").tasks().submitted()).isOne();
			});
	}

	@Test
	void aChildContextDoesNotTakeItsParentsSchedulerForAnExecutor() {
		Apps.runner()
			.withBean(ExecutorService.class, Executors::newSingleThreadExecutor)
			.withUserConfiguration(Scheduling.class)
			.run((parent) -> assertBareRunsOn(runner.withParent(parent), "default-"));
	}

	@Test
	void theApplicationsOwnConfigurerWins(CapturedOutput log) {
		assertBareRunsOn(runner.withUserConfiguration(OwnConfigurer.class), "configured-");
		assertThat(log).doesNotContain("Applied @EnableAsync");
	}

	private static void assertBareRunsOn(ApplicationContextRunner application, String threadPrefix) {
		application.run((context) -> {
			assertThat(context.getBean(Mailer.class).bare().join()).startsWith(threadPrefix);
			assertThat(context.getBean(Mailer.class).named().join()).startsWith("mail-");
		});
	}

	@Test
	void withAnAsyncAdvisorOfTheApplicationsOwnACallIsSubmittedOnce() {
		runner.withUserConfiguration(OwnAdvisor.class).run((context) -> {
			assertThat(context.getBean(Mailer.class).named().join()).startsWith("mail-");
			assertThat(context.getBean(Mailer.class).bare().join()).startsWith("advised-");
			assertThat(Apps.snapshot(context, "mail").tasks().submitted()).isOne();
			assertThat(Apps.snapshot(context, "default").tasks().submitted()).isZero();
		});
	}

	@Test
	void anAsyncMethodKeepsItsKindAndItsFailureBehindAWrappingExecutor(CapturedOutput log) {
		runner.withUserConfiguration(WrappingConfigurer.class).run((context) -> {
			context.getBean(Mailer.class).failBare();
			await().until(() -> Apps.snapshot(context, "mail").tasks().failed() == 1);
			assertThat(Apps.snapshot(context, "mail").kinds()).extracting(PoolSnapshot.KindSnapshot::name)
				.containsExactly("AsyncTests.Mailer.failBare");
			assertThat(log).containsOnlyOnce("mailbox full");
		});
	}

	/** The interface's method returns an {@code Object}, and has no {@code @Async}. */
	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void aMethodOfAGenericInterfaceKeepsItsPoolAndItsFailure(boolean subclassProxy) {
		runner.withPropertyValues("spring.aop.proxy-target-class=" + subclassProxy)
			.withBean("quotes", Quotes.class)
			.run((context) -> {
				Supplier<?> quotes = context.getBean("quotes", Supplier.class);
				assertThatThrownBy(((CompletableFuture<?>) quotes.get())::join).hasRootCauseMessage("no quote");
				assertThat(Apps.snapshot(context, "mail").tasks().failed()).isOne();
			});
	}

	@Test
	void asyncCanBeLeftOff() {
		runner.withPropertyValues("governed.async.enabled=OFF")
			.run((context) -> assertThat(context.getBean(Mailer.class).bare().join())
				.isEqualTo(Thread.currentThread().getName()));
	}

	@Test
	void aVoidMethodsExceptionIsLoggedOnceWithoutItsArgumentsAndCounted(CapturedOutput log) {
		runner.run((context) -> {
			context.getBean(Mailer.class).fail("s3cret");
			await().until(() -> Apps.snapshot(context, "mail").tasks().failed() == 1);
			assertThat(log).containsOnlyOnce("no route to host").doesNotContain("s3cret");
		});
	}

	@Test
	void aVoidMethodsExceptionReachesTheApplicationsHandlerAndIsStillCounted(CapturedOutput log) {
		runner.withUserConfiguration(OwnHandler.class).run((context) -> {
			context.getBean(Mailer.class).fail("argument");
			await().until(() -> Apps.snapshot(context, "mail").tasks().failed() == 1);
			assertThat(log).containsOnlyOnce("handled [argument]").doesNotContain("no route to host");
		});
	}

	@Test
	void aFailedFutureIsLoggedOnceAndCounted(CapturedOutput log) {
		runner.run((context) -> {
			assertThatThrownBy(context.getBean(Mailer.class).failLater()::join).hasCauseInstanceOf(IOException.class);
			assertThat(Apps.snapshot(context, "mail").tasks().failed()).isOne();
			assertThat(log).containsOnlyOnce("bounced");
		});
	}

	@Test
	void aFutureStillQueuedAtTheShutdownDeadlineFails() {
		runner.withPropertyValues("governed.shutdown-timeout=10ms").run((context) -> {
			Apps.pool(context, "mail").execute(new Gate());
			CompletableFuture<String> queued = context.getBean(Mailer.class).named();
			context.close();
			assertThatThrownBy(queued::join).hasCauseInstanceOf(TaskRejectedException.class);
		});
	}

	/** The interface would hide the class behind a JDK proxy. */
	static class Mailer implements Comparable<Mailer> {

		@Async
		CompletableFuture<String> bare() {
			return CompletableFuture.completedFuture(Thread.currentThread().getName());
		}

		@Async("${mail.pool:mail}")
		CompletableFuture<String> named() {
			return bare();
		}

		@Async("mail")
		void fail(String argument) throws IOException {
			throw new IOException("no route to host");
		}

		@Async
		void failBare() {
			throw new IllegalStateException("mailbox full");
		}

		@Async("mailExecutor")
		CompletableFuture<String> failLater() {
			return CompletableFuture.failedFuture(new IOException("bounced"));
		}

		@Override
		public int compareTo(Mailer other) {
			return 0;
		}

	}

	static class Quotes implements Supplier<CompletableFuture<String>> {

		@Override
		@Async("mail")
		public CompletableFuture<String> get() {
			throw new IllegalStateException("no quote");
		}

	}

	static class OwnAdvisor {

		@Bean
		@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
		static Advisor ownAdvisor() {
			return new AsyncAnnotationAdvisor(new SimpleAsyncTaskExecutor("advised-"), null);
		}

	}

	record WrappingConfigurer(BeanFactory beans) implements AsyncConfigurer {

		@Override
		public Executor getAsyncExecutor() {
			return new DelegatingSecurityContextExecutor(beans.getBean("mail", Executor.class));
		}

	}

	@EnableScheduling
	static class Scheduling {

	}

	@EnableAsync(proxyTargetClass = true)
	static class OwnConfigurer implements AsyncConfigurer {

		@Override
		public Executor getAsyncExecutor() {
			return new SimpleAsyncTaskExecutor("configured-");
		}

	}

	static class OwnHandler implements AsyncConfigurer {

		@Override
		public AsyncUncaughtExceptionHandler getAsyncUncaughtExceptionHandler() {
			return (failure, method, arguments) -> LoggerFactory.getLogger(OwnHandler.class)
				.info("handled {}", List.of(arguments));
		}

	}

	@AutoConfiguration(after = GovernedPoolAutoConfiguration.class)
	static class LibrarysConfigurer {

		@Bean
		@ConditionalOnMissingBean
		AsyncConfigurer librarysConfigurer() {
			return new OwnConfigurer();
		}

	}

	public static class Client {

		void use(Reports optional) {
		}

	}

	interface Reports {

		@Async
		CompletableFuture<Integer> search();

	}

	@EnableAsync(proxyTargetClass = true)
	static class Enabled {

	}

}
