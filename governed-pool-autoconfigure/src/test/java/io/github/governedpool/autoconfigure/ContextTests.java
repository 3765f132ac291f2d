package io.github.governedpool.autoconfigure;

import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TimeZone;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import brave.Tracing;
import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.LoggingEvent;
import com.alibaba.ttl.TransmittableThreadLocal;
import io.github.governedpool.Gate;
import io.github.governedpool.internal.context.Propagation;
import io.micrometer.context.ContextRegistry;
import io.micrometer.context.ThreadLocalAccessor;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.tracing.Tracer;
import io.micrometer.tracing.brave.bridge.BraveCurrentTraceContext;
import io.micrometer.tracing.brave.bridge.BraveTracer;
import io.micrometer.tracing.handler.DefaultTracingObservationHandler;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

import org.springframework.beans.factory.BeanFactoryInitializer;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.core.annotation.Order;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.support.CompositeTaskDecorator;
import org.springframework.core.task.support.ContextPropagatingTaskDecorator;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.context.SecurityContextHolderStrategy;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class ContextTests {

	private final ThreadLocal<String> tenant = new ThreadLocal<>();

	private final ApplicationContextRunner runner = Apps.runner("governed.pools.one.core-size=1",
			"governed.pools.full.core-size=1", "governed.pools.full.queue-capacity=0",
			"governed.pools.full.rejection=caller-runs");

	@AfterEach
	void clear() {
		MDC.clear();
		LocaleContextHolder.resetLocaleContext();
		SecurityContextHolder.clearContext();
		ContextRegistry.getInstance().removeThreadLocalAccessor("tenant");
	}

	@Test
	void aTaskSeesItsSubmittersContextAndNothingOfTheTaskBefore() {
		runner.run((context) -> {
			become("ann");
			assertThat(call(context, ContextTests::whoAmI)).isEqualTo("{user=ann} ann");
			clear();
			assertThat(call(context, ContextTests::whoAmI)).isEqualTo("{} nobody");
			call(context, () -> become("intruder"));
			assertThat(call(context, ContextTests::whoAmI)).isEqualTo("{} nobody");
		});
	}

	@Test
	void aChangeToTheMdcReachesNoOtherThreadOrTask() {
		runner.run((context) -> {
			Gate gate = new Gate();
			Apps.pool(context, "one").execute(gate);
			MDC.put("user", "ann");
			MDC.put("step", "1");
			List<Future<Map<String, String>>> seen = Stream
				.<Runnable>of(() -> MDC.put("user", "bob"), () -> MDC.remove("step"), Thread::onSpinWait)
				.map((change) -> Apps.pool(context, "one").submit(() -> {
					MDC.getCopyOfContextMap();
					change.run();
					return new LoggingEvent("", (Logger) LoggerFactory.getLogger("any"), Level.INFO, "", null, null)
						.getMDCPropertyMap();
				}))
				.toList();
			MDC.put("step", "2");
			gate.open();
			assertThat(seen.get(0).get()).isEqualTo(Map.of("user", "bob", "step", "1"));
			assertThat(seen.get(1).get()).isEqualTo(Map.of("user", "ann"));
			assertThat(seen.get(2).get()).isEqualTo(Map.of("user", "ann", "step", "1"));
			assertThat(MDC.getCopyOfContextMap()).isEqualTo(Map.of("user", "ann", "step", "2"));
		});
	}

	@Test
	void aValueLeftOnAWorkerBeforeItsAccessorWasRegisteredIsHidden() {
		runner.run((context) -> {
			Apps.pool(context, "one").submit(() -> tenant.set("acme")).get();
			ContextRegistry.getInstance().registerThreadLocalAccessor("tenant", tenant);
			assertThat(Apps.pool(context, "one").submit(tenant::get).get()).isNull();
		});
	}

	@Test
	void anAccessorThatIsReplacedIsNoticedWhereverItIsInTheRegistry() {
		ContextRegistry registry = new ContextRegistry().registerThreadLocalAccessor("tenant", new ThreadLocal<>())
			.registerThreadLocalAccessor("last", new ThreadLocal<>());
		ThreadLocalAccessor<?> last = registry.getThreadLocalAccessors().get(1);
		Propagation propagation = new Propagation(registry, List.of(), List.of(), List.of());
		TenantAccessor replacement = new TenantAccessor(tenant);
		registry.registerThreadLocalAccessor(replacement).registerThreadLocalAccessor(last);
		assertThat(propagation.accessors()).containsExactly(replacement, last);
	}

	@Test
	void aValueThatItsAccessorCannotRemoveIsHiddenFromTheNextTask() {
		ContextRegistry.getInstance().registerThreadLocalAccessor(new TenantAccessor(tenant) {
			@Override
			public void restore() {
			}
		});
		runner.run((context) -> {
			Apps.pool(context, "one").submit(() -> tenant.set("acme")).get();
			assertThat(Apps.pool(context, "one").submit(tenant::get).get()).isNull();
		});
	}

	@Test
	void whatAWorkerHasBeforeItsFirstTaskIsHidden() {
		ContextRegistry.getInstance().registerThreadLocalAccessor("tenant", tenant);
		runner.run((context) -> {
			Apps.pool(context, "one").setThreadFactory((work) -> new Thread(() -> {
				tenant.set(become("ann"));
				work.run();
			}));
			assertThat(call(context, () -> whoAmI() + " " + tenant.get())).isEqualTo("{} nobody null");
		});
	}

	@Test
	void whatTheCallbackOfATaskWithABrokenContextLeavesIsCleared() {
		ContextRegistry.getInstance().registerThreadLocalAccessor(new TenantAccessor(tenant) {
			@Override
			public void setValue(String value) {
				throw new IllegalStateException("No such tenant");
			}
		});
		runner.run((context) -> {
			Gate gate = new Gate();
			Apps.pool(context, "one").execute(gate);
			tenant.set("acme");
			Apps.pool(context, "one").submitCompletable(() -> 1).whenComplete((value, ex) -> MDC.put("user", "ann"));
			tenant.remove();
			Future<String> next = Apps.pool(context, "one").submit(ContextTests::whoAmI);
			gate.open();
			assertThat(next.get()).isEqualTo("{} nobody");
		});
	}

	@Test
	void aCallerRunTaskLeavesTheRequestItsMdcAndLogin() {
		runner.run((context) -> {
			try (Gate gate = new Gate()) {
				Apps.pool(context, "full").execute(gate);
				become("ann");
				SecurityContext requests = SecurityContextHolder.getContext();
				Future<String> inside = Apps.pool(context, "full").submit(() -> {
					String before = whoAmI();
					MDC.clear();
					become("bob");
					return before;
				});
				assertThat(inside.get()).isEqualTo("{user=ann} ann");
				assertThat(whoAmI()).isEqualTo("{user=ann} ann");
				assertThat(SecurityContextHolder.getContext()).isSameAs(requests);
			}
		});
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void aTaskKeepsItsIdentityWhenTheCallerLogsOut(boolean withSpringsDecorator) {
		(withSpringsDecorator
				? runner.withBean(ContextPropagatingTaskDecorator.class, ContextPropagatingTaskDecorator::new) : runner)
			.run((context) -> {
				Gate gate = new Gate();
				become("ann");
				Future<String> identity = Apps.pool(context, "one").submit(() -> {
					gate.run();
					return whoAmI();
				});
				gate.awaitEntered(1);
				SecurityContextHolder.getContext().setAuthentication(null);
				gate.open();
				assertThat(identity.get()).isEqualTo("{user=ann} ann");
			});
	}

	/**
	 * The stack is small, so that anything which piles up behind the login overflows it.
	 */
	@Test
	void aThreadCanLendItsLoginToAnyNumberOfTasks() {
		runner.run((context) -> {
			try (Gate gate = new Gate()) {
				Apps.pool(context, "full").execute(gate);
				Executor full = Apps.pool(context, "full");
				CompletableFuture<String> afterwards = CompletableFuture.supplyAsync(() -> {
					become("ann");
					IntStream.range(0, 50_000).forEach((i) -> full.execute(Thread::onSpinWait));
					return whoAmI();
				}, (work) -> new Thread(null, work, "submitter", 1 << 17).start());
				assertThat(afterwards.join()).isEqualTo("{user=ann} ann");
			}
		});
	}

	@Test
	void anAccessorBeanIsCarried() {
		runner
			.withBean(ThreadLocalAccessor.class,
					() -> new ContextRegistry().registerThreadLocalAccessor("tenant", tenant)
						.getThreadLocalAccessors()
						.get(0))
			.run((context) -> assertCarried(context, tenant));
	}

	@Test
	void aDecoratorBeanThatIsNoCandidateIsNotApplied() {
		runner
			.withBean("own", TaskDecorator.class, () -> (task) -> Thread::yield,
					(definition) -> definition.setAutowireCandidate(false))
			.run((context) -> assertThat(Apps.pool(context, "one").submit(() -> 1).get()).isOne());
	}

	@Test
	void anEarlyBeanMayWaitForAFirstTaskThatAnotherThreadSubmits() {
		runner.withBean(MadeAsEarlyAsAFilter.class)
			.withBean(SecurityContextHolderStrategy.class, SecurityContextHolder::getContextHolderStrategy)
			.run((context) -> assertThat(context.getBean(MadeAsEarlyAsAFilter.class).thread).startsWith("one-"));
	}

	@Test
	void anAccessorRegisteredAfterStartUpIsCarried() {
		runner.run((context) -> {
			call(context, tenant::get);
			ContextRegistry.getInstance().registerThreadLocalAccessor("tenant", tenant);
			assertCarried(context, tenant);
		});
	}

	@Test
	void aTransmittableThreadLocalIsCarried() {
		runner.run((context) -> assertCarried(context, new TransmittableThreadLocal<>()));
	}

	private static void assertCarried(ApplicationContext context, ThreadLocal<String> local) throws Exception {
		local.set("acme");
		assertThat(call(context, local::get)).isEqualTo("acme");
		local.remove();
		call(context, Executors.callable(() -> local.set("litter")));
		assertThat(call(context, local::get)).isNull();
	}

	@Test
	void aTaskWhoseContextCannotBeSetFailsUnrun() {
		ContextRegistry.getInstance().<String>registerThreadLocalAccessor("tenant", tenant::get, (value) -> {
			throw new IllegalStateException("no such tenant");
		}, tenant::remove);
		runner.run((context) -> {
			tenant.set("acme");
			become("ann");
			assertThatThrownBy(() -> call(context, () -> "ran")).hasRootCauseMessage("no such tenant");
			clear();
			assertThat(call(context, ContextTests::whoAmI)).isEqualTo("{} nobody");
		});
	}

	@Test
	void observationsAndSpansAreCarriedAndScopesLeftOpenAreNot() {
		try (Tracing brave = Tracing.newBuilder().build()) {
			Tracer tracer = new BraveTracer(brave.tracer(), new BraveCurrentTraceContext(brave.currentTraceContext()));
			ObservationRegistry registry = ObservationRegistry.create();
			registry.observationConfig().observationHandler(new DefaultTracingObservationHandler(tracer));
			runner.withBean(Tracer.class, () -> tracer).run((context) -> {
				Observation request = Observation.start("request", registry);
				try (Observation.Scope scope = request.openScope()) {
					assertThat(call(context, registry::getCurrentObservation)).isSameAs(request);
					assertThat(call(context, tracer::currentSpan)).isNotNull().isEqualTo(tracer.currentSpan());
				}
				try (Tracer.SpanInScope scope = tracer.withSpan(tracer.nextSpan().start())) {
					assertThat(call(context, tracer::currentSpan)).isNotNull().isEqualTo(tracer.currentSpan());
				}
				call(context, () -> List.of(Observation.start("a", registry).openScope(),
						Observation.start("b", registry).openScope()));
				assertThat(call(context, registry::getCurrentObservation)).isNull();
				assertThat(call(context, tracer::currentSpan)).isNull();
			});
		}
	}

	@Test
	void decoratorBeansAreNestedAsInBoot4WithinTheContext() {
		runner.withUserConfiguration(Decorators.class).run((context) -> {
			MDC.put("trail", "caller");
			String ours = call(context, () -> MDC.get("trail"));
			new CompositeTaskDecorator(context.getBeanProvider(TaskDecorator.class).orderedStream().toList())
				.decorate(Thread::onSpinWait)
				.run();
			assertThat(ours).isEqualTo(MDC.get("trail")).isEqualTo("caller second first");
		});
	}

	@Test
	void theCallersLocaleAndTimeZoneTravelAndAreLeftOnNoWorker() {
		runner.run((context) -> {
			TimeZone seoul = TimeZone.getTimeZone("Asia/Seoul");
			LocaleContextHolder.setLocale(Locale.KOREAN);
			LocaleContextHolder.setTimeZone(seoul);
			assertThat(call(context, () -> List.of(LocaleContextHolder.getLocale(), LocaleContextHolder.getTimeZone())))
				.containsExactly(Locale.KOREAN, seoul);
			clear();
			assertThat(call(context, LocaleContextHolder::getLocaleContext)).isNull();
			call(context, Executors.callable(() -> LocaleContextHolder.setLocale(Locale.FRENCH, true)));
			assertThat(call(context, LocaleContextHolder::getLocaleContext)).isNull();
		});
	}

	@Test
	void aTaskKeepsTheLocaleOfARequestThatHasEnded() {
		runner.run((context) -> {
			AtomicReference<Locale> request = new AtomicReference<>(Locale.KOREAN);
			LocaleContextHolder.setLocaleContext(() -> Objects.requireNonNull(request.get(), "recycled"));
			Gate gate = new Gate();
			Apps.pool(context, "one").execute(gate);
			Future<Locale> locale = Apps.pool(context, "one").submit(() -> LocaleContextHolder.getLocale());
			request.set(null);
			gate.open();
			assertThat(locale.get()).isEqualTo(Locale.KOREAN);
			assertThat(call(context, LocaleContextHolder::getLocaleContext)).isNull();
		});
	}

	@Test
	void aClassLoaderTravelsOnlyIfItExtendsTheApplications() {
		runner.run((context) -> {
			Thread thread = Thread.currentThread();
			ClassLoader application = thread.getContextClassLoader();
			ClassLoader server = new URLClassLoader(new URL[0], application);
			Callable<ClassLoader> swap = () -> {
				ClassLoader found = Thread.currentThread().getContextClassLoader();
				Thread.currentThread().setContextClassLoader(null);
				return found;
			};
			try {
				thread.setContextClassLoader(server);
				assertThat(call(context, swap)).isSameAs(server);
				thread.setContextClassLoader(ClassLoader.getPlatformClassLoader());
				assertThat(call(context, swap)).isSameAs(application);
			}
			finally {
				thread.setContextClassLoader(application);
			}
		});
	}

	@Test
	void aTaskThatLogsInLeavesItsSubmitterLoggedOutThoughAnAccessorSharesTheContext() {
		ContextRegistry.getInstance()
			.registerThreadLocalAccessor("tenant", SecurityContextHolder::getContext, SecurityContextHolder::setContext,
					SecurityContextHolder::clearContext);
		runner.run((context) -> {
			call(context, () -> become("system"));
			assertThat(whoAmI()).isEqualTo("{} nobody");
			assertThat(call(context, ContextTests::whoAmI)).isEqualTo("{} nobody");
		});
	}

	@Test
	void aLoginInSpringSecuritysInheritableModeTravelsWithEachTask() {
		SecurityContextHolderStrategy usual = SecurityContextHolder.getContextHolderStrategy();
		SecurityContextHolder.setStrategyName(SecurityContextHolder.MODE_INHERITABLETHREADLOCAL);
		try {
			runner.run((context) -> {
				for (String user : List.of("ann", "bob")) {
					become(user);
					assertThat(call(context, ContextTests::whoAmI)).endsWith("} " + user);
				}
				clear();
				assertThat(call(context, ContextTests::whoAmI)).isEqualTo("{} nobody");
			});
		}
		finally {
			SecurityContextHolder.setContextHolderStrategy(usual);
		}
	}

	private static <T> T call(ApplicationContext context, Callable<T> task) throws Exception {
		return Apps.pool(context, "one").submit(task).get();
	}

	private static String become(String user) {
		MDC.put("user", user);
		SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken(user, ""));
		return user;
	}

	private static String whoAmI() {
		Authentication login = SecurityContextHolder.getContext().getAuthentication();
		return requireNonNullElse(MDC.getCopyOfContextMap(), Map.of()) + " "
				+ ((login != null) ? login.getName() : "nobody");
	}

	@Configuration(proxyBeanMethods = false)
	static class Decorators {

		/** Needing a pool here must not make a cycle. */
		Decorators(Executor oneExecutor) {
		}

		@Bean
		@Order(2)
		TaskDecorator second() {
			return appending("second");
		}

		@Bean
		@Order(1)
		TaskDecorator first() {
			return appending("first");
		}

		private static TaskDecorator appending(String word) {
			return (task) -> () -> {
				MDC.put("trail", MDC.get("trail") + " " + word);
				task.run();
			};
		}

	}

	private static class TenantAccessor implements ThreadLocalAccessor<String> {

		private final ThreadLocal<String> tenant;

		TenantAccessor(ThreadLocal<String> tenant) {
			this.tenant = tenant;
		}

		@Override
		public Object key() {
			return "tenant";
		}

		@Override
		public String getValue() {
			return tenant.get();
		}

		@Override
		public void setValue(String value) {
			tenant.set(value);
		}

		@Override
		public void setValue() {
			tenant.remove();
		}

	}

	static class MadeAsEarlyAsAFilter implements BeanFactoryInitializer<ListableBeanFactory> {

		final String thread;

		MadeAsEarlyAsAFilter(@Qualifier("one") Executor pool) throws Exception {
			thread = CompletableFuture.supplyAsync(() -> Apps.threadOf(pool), (task) -> new Thread(task).start())
				.get(30, TimeUnit.SECONDS);
		}

		@Override
		public void initialize(ListableBeanFactory beans) {
		}

	}

}
