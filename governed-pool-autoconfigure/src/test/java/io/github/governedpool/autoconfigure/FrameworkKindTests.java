package io.github.governedpool.autoconfigure;

import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

import io.github.governedpool.PoolSnapshot;
import io.github.governedpool.TaskKind;
import org.aspectj.lang.JoinPoint;
import org.aspectj.runtime.internal.AroundClosure;
import org.aspectj.runtime.reflect.Factory;
import org.junit.jupiter.api.Test;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.AdviceMode;
import org.springframework.context.annotation.Bean;
import org.springframework.integration.channel.ExecutorChannel;
import org.springframework.integration.config.EnableIntegration;
import org.springframework.integration.dsl.IntegrationFlow;
import org.springframework.integration.dsl.IntegrationFlowBuilder;
import org.springframework.integration.dsl.MessageChannels;
import org.springframework.integration.dsl.Pollers;
import org.springframework.integration.dsl.context.IntegrationFlowContext;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageChannel;
import org.springframework.messaging.MessageHandler;
import org.springframework.messaging.support.GenericMessage;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.aspectj.AbstractAsyncExecutionAspect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.mockito.Mockito.mock;

/** Frameworks that submit all of an application's work as one class of task. */
class FrameworkKindTests {

	private final ApplicationContextRunner runner = Apps.runner("governed.pools.work.core-size=1");

	@Test
	void eachOfSpringIntegrationsHandlersAndPollersIsAKind() {
		runner.withUserConfiguration(Flows.class).run((context) -> {
			Stream.of("first", "second", "named", "broadcast")
				.forEach((channel) -> context.getBean(channel, MessageChannel.class).send(new GenericMessage<>(1)));
			await().untilAsserted(() -> assertThat(kindsOf(context, "work")).hasSize(5)
				.contains("invoices", "audit", "inbox")
				.filteredOn((name) -> name.startsWith("FrameworkKindTests.Flows."))
				.hasSize(2));
			assertThat(kindsOf(context, "scheduling")).containsExactly("inbox");
		});
	}

	@Test
	void aHandlerMayDeclareItsKindAndNeedNotBeAKey() {
		runner.run((context) -> {
			ExecutorChannel channel = new ExecutorChannel(Apps.pool(context, "work"));
			channel.setBeanFactory(context);
			channel.afterPropertiesSet();
			channel.subscribe(new Awkward());
			channel.send(new GenericMessage<>(1));
			assertThat(kindsOf(context, "work")).containsExactly("awkward");
		});
	}

	@Test
	void flowsThatAreMadeAtRunTimeShareAKind() {
		runner.withUserConfiguration(Flows.class).run((context) -> {
			for (int i = 0; i < 3; i++) {
				IntegrationFlow flow = IntegrationFlow.from(MessageChannels.executor(Apps.pool(context, "default")))
					.handle(Integer.class, (payload, headers) -> null)
					.get();
				IntegrationFlow lambda = (steps) -> steps
					.channel(MessageChannels.executor(Apps.pool(context, "default")))
					.handle(Integer.class, (payload, headers) -> null);
				Stream.of(flow, lambda)
					.map((each) -> context.getBean(IntegrationFlowContext.class).registration(each).register())
					.forEach((registered) -> registered.getInputChannel().send(new GenericMessage<>(1)));
			}
			assertThat(kindsOf(context, "default")).hasSize(2);
		});
	}

	/** Calls the aspect as woven code does. */
	@Test
	void underAspectJEachMethodIsAKindOnTheDefaultPool() {
		runner.withBean(ExecutorService.class, Executors::newSingleThreadExecutor)
			.withUserConfiguration(Woven.class)
			.run((context) -> {
				Method advice = Stream.of(AbstractAsyncExecutionAspect.class.getMethods())
					.filter((method) -> method.getName().startsWith("ajc$around$"))
					.findAny()
					.orElseThrow();
				for (String name : List.of("plain", "labelled")) {
					Factory factory = new Factory("Woven.java", Woven.class);
					JoinPoint.StaticPart site = factory.makeSJP(JoinPoint.METHOD_EXECUTION, factory.makeMethodSig(0,
							name, Woven.class, new Class<?>[0], new String[0], new Class<?>[0], void.class), 1);
					advice.invoke(context.getBean(AbstractAsyncExecutionAspect.class), mock(AroundClosure.class), site,
							Factory.makeJP(site, null, null));
				}
				assertThat(kindsOf(context, "default")).containsExactly("FrameworkKindTests.Woven.plain", "quick");
			});
	}

	private static List<String> kindsOf(ApplicationContext context, String pool) {
		return Apps.snapshot(context, pool).kinds().stream().map(PoolSnapshot.KindSnapshot::name).toList();
	}

	@TaskKind("awkward")
	static class Awkward implements MessageHandler {

		@Override
		public void handleMessage(Message<?> message) {
		}

		public String getComponentName() {
			throw new IllegalStateException();
		}

		@Override
		public boolean equals(Object other) {
			throw new IllegalStateException();
		}

		@Override
		public int hashCode() {
			throw new IllegalStateException();
		}

	}

	@EnableAsync(mode = AdviceMode.ASPECTJ)
	static class Woven {

		@Async
		void plain() {
		}

		@Async
		@TaskKind("quick")
		void labelled() {
		}

	}

	@EnableIntegration
	@EnableScheduling
	static class Flows {

		@Autowired
		Executor workExecutor;

		@Bean
		IntegrationFlow one() {
			return from("first").handle((message) -> Thread.yield()).get();
		}

		@Bean
		IntegrationFlow another() {
			return from("second").handle((message) -> Thread.onSpinWait()).get();
		}

		@Bean
		IntegrationFlow withAnId() {
			return from("named")
				.handle(Integer.class, (payload, headers) -> null, (endpoint) -> endpoint.id("invoices"))
				.get();
		}

		@Bean
		IntegrationFlow toAll() {
			return IntegrationFlow.from(MessageChannels.publishSubscribe("broadcast", workExecutor))
				.handle(Integer.class, (payload, headers) -> null, (endpoint) -> endpoint.id("audit"))
				.get();
		}

		@Bean
		IntegrationFlow polled() {
			return IntegrationFlow
				.fromSupplier(() -> 1,
						(source) -> source.id("inbox").poller(Pollers.fixedDelay(60_000).taskExecutor(workExecutor)))
				.nullChannel();
		}

		private IntegrationFlowBuilder from(String channel) {
			return IntegrationFlow.from(MessageChannels.executor(channel, workExecutor));
		}

	}

}
