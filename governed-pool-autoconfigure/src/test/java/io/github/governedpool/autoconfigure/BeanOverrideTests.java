package io.github.governedpool.autoconfigure;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;

import io.github.governedpool.GovernedPools;
import io.github.governedpool.ReplayableTask;
import io.github.governedpool.TaskCounts;
import io.github.governedpool.internal.runtime.WorkRegistry;
import io.github.governedpool.internal.runtime.WorkSource;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.bean.override.convention.TestBean;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.context.bean.override.mockito.MockitoSpyBean;
import org.springframework.test.util.AopTestUtils;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.clearInvocations;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.verifyNoInteractions;

/** Spring's bean overrides, on pools and on beans with replayable methods. */
@SpringBootTest(classes = BeanOverrideTests.Shop.class, webEnvironment = SpringBootTest.WebEnvironment.NONE,
		properties = { "governed.pools.mail.core-size=1", "governed.pools.order-notify.core-size=1",
				"governed.replay.backoff=1ms", "governed.replay.max-attempts=3" })
@DirtiesContext
@SuppressWarnings("unchecked")
class BeanOverrideTests {

	static ThreadPoolTaskExecutor sameThread() {
		return new ThreadPoolTaskExecutor() {
			@Override
			public void execute(Runnable task) {
				task.run();
			}
		};
	}

	abstract static class InShop {

		@Autowired
		ApplicationContext context;

		Orders orders() {
			return context.getBean(Orders.class);
		}

		ReplayApp.Mail mail() {
			return context.getBean(ReplayApp.Mail.class);
		}

		ReplayApp.Body body() {
			return context.getBean(ReplayApp.Body.class);
		}

		TaskCounts countsWhenIdle(String pool) {
			context.getBean(GovernedPools.class).awaitIdle(Duration.ofSeconds(30));
			return Apps.snapshot(context, pool).tasks();
		}

	}

	@Nested
	class MockedPool extends InShop {

		@MockitoBean(name = "order-notify")
		ThreadPoolTaskExecutor pool;

		@Test
		void isInjectedAndCalledInThePoolsPlace() {
			assertThat(orders().injected()).containsOnly(pool);
			orders().notifyCustomer();
			verify(pool).submit(any(Callable.class));
		}

	}

	@Nested
	@Import(OwnExecutor.class)
	class SpiedOwnExecutor extends InShop {

		@MockitoSpyBean(name = "own")
		ThreadPoolTaskExecutor own;

		@Test
		void isNotCalledByTheStarter() {
			clearInvocations(own);
			context.getBean(WorkRegistry.class).all().forEach(WorkSource::snapshot);
			verifyNoInteractions(own);
		}

	}

	@Nested
	class MockedPoolByQualifier extends InShop {

		@MockitoBean
		@Qualifier("order-notify")
		ThreadPoolTaskExecutor pool;

		@Test
		void isInjectedInThePoolsPlace() {
			assertThat(orders().injected()).containsOnly(pool);
		}

	}

	@Nested
	class MockedPoolByFieldName extends InShop {

		@MockitoBean
		ThreadPoolTaskExecutor orderNotifyExecutor;

		@Test
		void isInjectedInThePoolsPlace() {
			assertThat(orders().injected()).containsOnly(orderNotifyExecutor);
		}

	}

	@Nested
	class MockedDefaultPool extends InShop {

		@MockitoBean(name = "applicationTaskExecutor")
		ThreadPoolTaskExecutor pool;

		@Test
		void getsBareAsyncCalls() {
			orders().audit();
			verify(pool).submit(any(Callable.class));
		}

	}

	@Nested
	@EnabledIf("hasMockBean")
	@SuppressWarnings("removal")
	class MockedInBootThreesWay extends InShop {

		@org.springframework.boot.test.mock.mockito.MockBean(name = "mail")
		ThreadPoolTaskExecutor pool;

		@org.springframework.boot.test.mock.mockito.MockBean(name = "applicationTaskExecutor")
		ThreadPoolTaskExecutor standard;

		static boolean hasMockBean() {
			return SpringBootVersion.getVersion().startsWith("3.");
		}

		@Test
		void getsTheAsyncCalls() throws Exception {
			mail().send("a");
			verify(pool).submit(any(Callable.class));
			orders().audit();
			verify(standard).submit(any(Callable.class));
		}

	}

	@Nested
	class MockedPoolOfReplayables extends InShop {

		@MockitoBean(name = "mail")
		ThreadPoolTaskExecutor pool;

		@Test
		void getsTheirCallsAsPlainAsyncOnes() throws Exception {
			mail().send("a");
			verify(pool).submit(any(Callable.class));
		}

	}

	@Nested
	class SpiedPool extends InShop {

		@MockitoSpyBean(name = "order-notify")
		ThreadPoolTaskExecutor pool;

		@MockitoSpyBean
		ThreadPoolTaskExecutor mailExecutor;

		@MockitoSpyBean(name = "applicationTaskExecutor")
		ThreadPoolTaskExecutor standard;

		@Test
		void stillRunsAndCountsItsTasks() throws Exception {
			assertThat(orders().injected()).containsOnly(pool);
			assertThat(Apps.threadOf(pool)).startsWith("order-notify-");
			verify(pool).execute(any());
			orders().audit();
			verify(standard).submit(any(Callable.class));
			mail().send("a");
			assertThat(context.getBean("mail")).isSameAs(mailExecutor);
			assertThat(countsWhenIdle("order-notify").completed()).isOne();
			assertThat(body().ran).containsExactly("a");
		}

	}

	@Nested
	class ReplacedPool extends InShop {

		@TestBean(name = "order-notify", methodName = "sameThread")
		ThreadPoolTaskExecutor pool;

		@TestBean(name = "mail", methodName = "direct")
		Executor mailPool;

		@Test
		void runsTheTasksInThePoolsPlace() throws Exception {
			assertThat(orders().injected()).containsOnly(pool);
			mail().send("a");
			assertThat(body().ran).containsExactly("a");
		}

	}

	static Executor direct() {
		return Runnable::run;
	}

	@Nested
	class MockedReplayable extends InShop {

		@MockitoBean
		ReplayApp.Mail mail;

		@MockitoBean
		ReplayableTask<String> sms;

		@Test
		void isCalledDirectly() throws Exception {
			mail().send("a");
			verify(mail).send("a");
			assertThat(countsWhenIdle("mail").submitted()).isZero();
		}

	}

	@Nested
	class SpiedReplayable extends InShop {

		@MockitoSpyBean
		ReplayApp.Mail mail;

		@MockitoSpyBean
		ReplayableTask<String> sms;

		@Test
		void isStoredAndRetried() throws Exception {
			ReplayApp.Mail spy = AopTestUtils.getUltimateTargetObject(mail);
			doThrow(new IllegalStateException("down")).doCallRealMethod().when(spy).send("a");
			mail().send("a");
			ReplayApp.sendSms(context, "b");
			assertThat(countsWhenIdle("mail").failed()).isOne();
			verify(spy, times(2)).send("a");
			assertThat(body().ran).containsExactlyInAnyOrder("a", "b");
		}

	}

	static ReplayApp.Mail fakeMail() {
		return new ReplayApp.Mail(new ReplayApp.Body());
	}

	@Nested
	class ReplacedReplayable extends InShop {

		@TestBean(methodName = "fakeMail")
		ReplayApp.Mail mail;

		@Test
		void isCalledDirectly() throws Exception {
			assertThat(mail()).isSameAs(mail);
			mail().send("a");
			assertThat(countsWhenIdle("mail").submitted()).isZero();
		}

	}

	@Configuration(proxyBeanMethods = false)
	@EnableAutoConfiguration
	@EnableScheduling
	@Import({ ReplayApp.class, ReplayApp.Body.class, Orders.class })
	static class Shop {

	}

	static class OwnExecutor {

		@Bean
		ThreadPoolTaskExecutor own() {
			return new ThreadPoolTaskExecutor();
		}

	}

	static class Orders {

		private final List<Executor> injected;

		Orders(@Qualifier("order-notify") Executor qualified, Executor orderNotifyExecutor) {
			this.injected = List.of(qualified, orderNotifyExecutor);
		}

		List<Executor> injected() {
			return injected;
		}

		@Async("order-notify")
		void notifyCustomer() {
		}

		@Async
		void audit() {
		}

	}

}
