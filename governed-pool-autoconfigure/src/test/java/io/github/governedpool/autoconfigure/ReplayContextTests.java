package io.github.governedpool.autoconfigure;

import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.TimeZone;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import brave.Tracing;
import brave.context.slf4j.MDCScopeDecorator;
import brave.propagation.ThreadLocalCurrentTraceContext;
import com.alibaba.ttl.TransmittableThreadLocal;
import io.github.governedpool.Gate;
import io.github.governedpool.ReplayableTask;
import io.github.governedpool.autoconfigure.ReplayApp.Mail;
import io.micrometer.context.ThreadLocalAccessor;
import io.micrometer.tracing.Tracer;
import io.micrometer.tracing.brave.bridge.BraveCurrentTraceContext;
import io.micrometer.tracing.brave.bridge.BraveTracer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.MDC;

import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.support.ContextPropagatingTaskDecorator;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.GrantedAuthority;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetails;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

import static com.google.common.base.Preconditions.checkState;
import static io.github.governedpool.autoconfigure.ReplayApp.stored;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.awaitility.Awaitility.await;

/** A task runs as whom it was submitted, or the call is refused. */
class ReplayContextTests extends ReplayFixture {

	private static final ThreadLocal<Object> TENANT = new ThreadLocal<>();

	private static final ThreadLocal<Object> TRANSMITTED = new TransmittableThreadLocal<>();

	private final Queue<Object> seen = new ConcurrentLinkedQueue<>();

	@AfterEach
	void clear() {
		TENANT.remove();
		TRANSMITTED.remove();
		LocaleContextHolder.resetLocaleContext();
		RequestContextHolder.resetRequestAttributes();
	}

	@Test
	void aTaskHasItsContextAndItsAdviceTheFirstTimeAndOnARetry() {
		body.action = (text) -> {
			seen.add(MDC.get("request") + " " + TENANT.get() + " " + LocaleContextHolder.getLocale() + " "
					+ LocaleContextHolder.getTimeZone().getID() + " "
					+ TransactionSynchronizationManager.isActualTransactionActive());
			checkState(seen.size() > 1, "not yet");
		};
		registered(TENANT).withUserConfiguration(AfterCommitTests.Database.class).run((context) -> {
			MDC.put("request", "r1");
			TENANT.set("acme");
			LocaleContextHolder.setLocale(Locale.KOREA);
			LocaleContextHolder.setTimeZone(TimeZone.getTimeZone("Asia/Seoul"));
			context.getBean(Mail.class).send("x");
			body.awaitRan("x");
			assertThat(seen).hasSize(2).containsOnly("r1 acme ko_KR Asia/Seoul true");
		});
	}

	@Test
	void aLocaleThatHasNoLanguageTagArrivesAsItWas() {
		LocaleContextHolder.setLocale(new Locale("zh_CN"));
		sendAndRestart(runner(), LocaleContextHolder::getLocale);
		assertThat(seen).containsExactly(new Locale("zh_CN"));
	}

	static Stream<Object> tenants() {
		return Stream.of(42L, 42, "42", UUID.randomUUID(), new BigInteger("42"), Locale.KOREA);
	}

	@ParameterizedTest
	@MethodSource("tenants")
	void aRegisteredTenantKeepsItsTypeThroughARestart(Object tenant) {
		TENANT.set(tenant);
		sendAndRestart(registered(TENANT), TENANT::get);
		assertThat(seen).containsExactly(tenant);
	}

	@Test
	void aRegisteredValueThatCannotBeStoredIsRefused() {
		TENANT.set(new Tenant("private"));
		assertRefused(registered(TENANT), "'tenant' holds a");
	}

	@Test
	void aTenantThatOnlyADecoratorCarriesIsRefusedEvenIfTheMdcHasItToo() {
		MDC.put("tenant", "private");
		TENANT.set("private");
		assertRefused(runner().withBean(TaskDecorator.class, () -> ReplayContextTests::carryTenant),
				"TaskDecorator in " + getClass().getName());
	}

	@Test
	void soIsOneInsideAnObjectThatThePoolsOwnDecoratorCarries() {
		TENANT.set("private");
		runner().run((context) -> {
			Apps.pool(context, "mail").setTaskDecorator((task) -> {
				Tenant tenant = new Tenant((String) TENANT.get());
				return () -> seen.add(List.of(tenant, task));
			});
			assertThatIllegalStateException().isThrownBy(() -> ReplayApp.sendSms(context, "x"));
		});
	}

	static Stream<Arguments> hiddenValues() {
		Supplier<Object> orRandom = () -> Objects.requireNonNullElseGet(TENANT.get(), UUID::randomUUID);
		Supplier<Object> orTrue = () -> Objects.requireNonNullElse(TENANT.get(), true);
		Supplier<Object> plain = TENANT::get;
		return Stream.of(Arguments.of("private", plain), Arguments.of(Locale.KOREA, plain),
				Arguments.of("private", orRandom), Arguments.of(false, orTrue));
	}

	@ParameterizedTest
	@MethodSource("hiddenValues")
	void soIsWhatOneOfSeveralDecoratorsOfAClassCarries(Object value, Supplier<Object> read) {
		runner().withBean("inner", TaskDecorator.class, () -> carrying(read))
			.withBean("outer", TaskDecorator.class, () -> carrying(() -> null))
			.run((context) -> {
				ReplayApp.sendSms(context, "with no value");
				TENANT.set(value);
				assertThatIllegalStateException().isThrownBy(() -> ReplayApp.sendSms(context, "x"));
			});
	}

	@Test
	void aDecoratorThatWrapsOnlyInARequestDoesNotHideThatAnothersValueIsStored() {
		TENANT.set("acme");
		RequestContextHolder.setRequestAttributes(new ServletRequestAttributes(new MockHttpServletRequest()));
		TaskDecorator inRequests = (task) -> (RequestContextHolder.getRequestAttributes() != null) ? task::run : task;
		sendAndRestart(registered(TENANT).withBean("inner", TaskDecorator.class, () -> ReplayContextTests::carryTenant)
			.withBean("outer", TaskDecorator.class, () -> inRequests), TENANT::get);
		assertThat(seen).containsExactly("acme");
	}

	private static TaskDecorator carrying(Supplier<Object> read) {
		return (task) -> {
			Object value = read.get();
			return () -> {
				Objects.hash(value);
				task.run();
			};
		};
	}

	static Stream<Object> principals() {
		return Stream.of("ann", new User("ann", "s3cret", List.of()));
	}

	@ParameterizedTest
	@MethodSource("principals")
	void aLoginWithNoAuthoritiesArrivesByNameAndUnauthenticated(Object principal) {
		SecurityContextHolder.getContext()
			.setAuthentication(new UsernamePasswordAuthenticationToken(principal, "s3cret"));
		sendAndRestart(runner(), () -> SecurityContextHolder.getContext().getAuthentication());
		assertThat(seen).containsExactly(new UsernamePasswordAuthenticationToken(principal, null));
	}

	@Test
	void registeringADecoratorsTenantIsTheCure() {
		TENANT.set(42L);
		sendAndRestart(registered(TENANT).withBean(TaskDecorator.class, () -> ReplayContextTests::carryTenant),
				TENANT::get);
		assertThat(seen).containsExactly(42L);
	}

	@Test
	void aTransmittableTenantIsRefusedUntilItIsRegistered() {
		TRANSMITTED.set(42L);
		assertRefused(runner(), "transmittable or inheritable");
		sendAndRestart(registered(TRANSMITTED), TRANSMITTED::get);
		assertThat(seen).containsExactly(42L);
	}

	@Test
	void decoratorsThatCarryNothingOfTheCallersOwnRefuseNoCall() {
		TaskDecorator usual = (task) -> {
			List<Object> shared = List.of(seen.getClass(), "constant");
			Map<String, String> mdc = MDC.getCopyOfContextMap();
			String request = MDC.get("request");
			RequestAttributes attributes = RequestContextHolder.getRequestAttributes();
			SecurityContext login = SecurityContextHolder.getContext();
			String thread = Thread.currentThread().getName();
			long millis = System.currentTimeMillis();
			UUID id = UUID.randomUUID();
			Locale locale = LocaleContextHolder.getLocale();
			return () -> {
				Objects.hash(shared, mdc, request, attributes, login, thread, millis, id, locale, body);
				task.run();
			};
		};
		runner().withBean("usual", TaskDecorator.class, () -> usual)
			.withBean(ContextPropagatingTaskDecorator.class, ContextPropagatingTaskDecorator::new)
			.withBean("tenant", TaskDecorator.class, () -> ReplayContextTests::carryTenant)
			.run((context) -> {
				MDC.put("request", "r1");
				RequestContextHolder.setRequestAttributes(new ServletRequestAttributes(new MockHttpServletRequest()));
				LocaleContextHolder.setLocale(Locale.KOREA);
				logIn("ann", "s3cret");
				IntStream.range(0, 200).forEach((i) -> ReplayApp.sendSms(context, "x"));
				await().until(() -> body.ran.size() == 200);
			});
	}

	@Test
	void aDecoratorGetsBackWhatItTookForEachTaskThatItWrapped() {
		AtomicInteger outstanding = new AtomicInteger();
		TaskDecorator counting = (task) -> {
			outstanding.incrementAndGet();
			return () -> {
				task.run();
				outstanding.decrementAndGet();
			};
		};
		runner().withBean(TaskDecorator.class, () -> counting).run((context) -> {
			IntStream.range(0, 20).forEach((i) -> ReplayApp.sendSms(context, "x"));
			await().until(() -> body.ran.size() == 20 && outstanding.get() == 0);
		});
	}

	@Test
	void aDecoratorThatCopiesTheTraceIdRefusesNoCall() {
		TaskDecorator logging = (task) -> {
			String traceId = MDC.get("traceId");
			return () -> {
				MDC.put("parentTrace", traceId);
				task.run();
			};
		};
		try (Tracing brave = Tracing.newBuilder()
			.currentTraceContext(
					ThreadLocalCurrentTraceContext.newBuilder().addScopeDecorator(MDCScopeDecorator.get()).build())
			.build()) {
			Tracer tracer = new BraveTracer(brave.tracer(), new BraveCurrentTraceContext(brave.currentTraceContext()));
			runner().withBean(Tracer.class, () -> tracer)
				.withBean(TaskDecorator.class, () -> logging)
				.run((context) -> {
					try (Tracer.SpanInScope scope = tracer.withSpan(tracer.nextSpan().start())) {
						ReplayApp.sendSms(context, "x");
					}
					body.awaitRan("x");
				});
		}
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void aCallIsRefusedIfItsDecoratorCannotDoWithoutTheRequest(boolean asCaller) {
		TaskDecorator insistent = (task) -> {
			RequestAttributes attributes = RequestContextHolder.currentRequestAttributes();
			return () -> seen.add(List.of(attributes, task));
		};
		RequestContextHolder.setRequestAttributes(new ServletRequestAttributes(new MockHttpServletRequest()));
		runner(asCaller).withBean(TaskDecorator.class, () -> insistent)
			.run((context) -> assertThatIllegalStateException().isThrownBy(() -> ReplayApp.sendSms(context, "x"))
				.withMessageContaining("only the stored context")
				.withMessageNotContaining("asCaller"));
	}

	@Test
	void aTaskThatHoldsADecoratorsOnlyPermitCanMakeACall() {
		Semaphore permit = new Semaphore(1);
		TaskDecorator limiting = (task) -> () -> {
			permit.acquireUninterruptibly();
			try {
				task.run();
			}
			finally {
				permit.release();
			}
		};
		runner().withBean(TaskDecorator.class, () -> limiting).run((context) -> {
			Apps.pool(context, "default").execute(() -> ReplayApp.sendSms(context, "x"));
			body.awaitRan("x");
		});
	}

	@Test
	void soCanOneWhoseDecoratorTookThePermitAsItWrappedIfTheCallIsNotAsCaller() {
		Semaphore permit = new Semaphore(1);
		TaskDecorator limiting = (task) -> {
			permit.acquireUninterruptibly();
			return () -> {
				task.run();
				permit.release();
			};
		};
		runner(false).withBean(TaskDecorator.class, () -> limiting).run((context) -> {
			Apps.pool(context, "default").execute(() -> ReplayApp.sendSms(context, "x"));
			body.awaitRan("x");
		});
	}

	@Test
	void callsDoNotEachLeaveAThreadBlockedInADecorator() {
		Set<Thread> blocked = ConcurrentHashMap.newKeySet();
		AtomicInteger unfinished = new AtomicInteger();
		Gate gate = new Gate();
		TaskDecorator blocking = (task) -> {
			unfinished.incrementAndGet();
			return () -> {
				blocked.add(Thread.currentThread());
				gate.runUninterruptibly();
				task.run();
				unfinished.decrementAndGet();
			};
		};
		runner().withBean(TaskDecorator.class, () -> blocking).run((context) -> {
			try (gate) {
				IntStream.range(0, 50).forEach((i) -> ReplayApp.sendSms(context, "x" + i));
				assertThat(blocked).filteredOn((thread) -> thread.getName().contains("context")).hasSizeBetween(1, 8);
			}
			await().until(() -> body.ran.size() == 50 && unfinished.get() == 0);
		});
	}

	private ApplicationContextRunner runner(boolean asCaller) {
		return bare().withBean(ReplayableTask.class,
				() -> ReplayableTask.of("sweep", String.class, body::run).asCaller(asCaller));
	}

	@Test
	void aTaskHasItsCallersNameAndAuthoritiesAndTheStoreNoCredentials() {
		logIn(new User("ann", "s3cret", List.of()), "s3cret");
		sendAndRestart(runner(), () -> SecurityContextHolder.getContext().getAuthentication());
		Authentication login = (Authentication) seen.remove();
		assertThat(((UserDetails) login.getPrincipal()).getUsername()).isEqualTo("ann");
		assertThat(login.isAuthenticated()).isTrue();
		assertThat(login.getCredentials()).isNull();
		assertThat(login.getAuthorities()).extracting(GrantedAuthority::getAuthority).containsExactly("ROLE_CLERK");
	}

	@Test
	void aLoginWhoseNameMayBeASecretIsRefused() {
		logIn(new Tenant("private"), "x");
		assertRefused(runner(), "safe to store");
		logIn("private", "private");
		assertRefused(runner(), "safe to store");
		SecurityContextHolder.getContext().setAuthentication(new ApiKeyAuthentication("private"));
		assertRefused(runner(), "safe to store");

	}

	@Test
	void aTaskThatDoesNotActForItsCallerLeavesSuchContextBehind() {
		ReplayableTask<String> task = ReplayableTask
			.of("sweep", String.class,
					(text) -> seen.add(TENANT.get() + " " + SecurityContextHolder.getContext().getAuthentication()))
			.asCaller(false);
		TENANT.set(new Tenant("private"));
		logIn("ann", "s3cret");
		bare().withBean(ThreadLocalAccessor.class, () -> accessor("tenant", TENANT))
			.withBean(ReplayableTask.class, () -> task)
			.run((context) -> {
				Apps.pool(context, "mail").execute(task.with("x"));
				await().untilAsserted(() -> assertThat(seen).containsExactly("null null"));
			});
	}

	@Test
	void aTaskWhoseTenantIsNoLongerRegisteredFailsAndDoesNotRunWithoutIt() {
		TENANT.set("acme");
		registered(TENANT).withPropertyValues(PAUSED).run((context) -> ReplayApp.sendSms(context, "x"));
		runner("governed.replay.max-attempts=1").run((context) -> await()
			.untilAsserted(() -> assertThat(stored(context).get(0).lastError()).contains("registered under [tenant]")));
		assertThat(body.ran).isEmpty();
	}

	private ApplicationContextRunner registered(ThreadLocal<Object> local) {
		return runner().withBean(ThreadLocalAccessor.class, () -> accessor("tenant", local));
	}

	private void sendAndRestart(ApplicationContextRunner application, Supplier<Object> look) {
		application.withPropertyValues(PAUSED).run((context) -> {
			ReplayApp.sendSms(context, "x");
			assertThat(stored(context).get(0).context()).doesNotContain("s3cret");
		});
		body.action = (text) -> seen.add(look.get());
		application.run((context) -> body.awaitRan("x"));
	}

	private static void assertRefused(ApplicationContextRunner application, String why) {
		application.run((context) -> {
			assertThatIllegalStateException().isThrownBy(() -> ReplayApp.sendSms(context, "x"))
				.withMessageContainingAll(why, "asCaller")
				.withMessageNotContaining("private");
			assertThat(stored(context)).isEmpty();
		});
	}

	private static void logIn(Object principal, String credentials) {
		SecurityContextHolder.getContext()
			.setAuthentication(new TestingAuthenticationToken(principal, credentials, "ROLE_CLERK"));
	}

	private static Runnable carryTenant(Runnable task) {
		Object tenant = TENANT.get();
		return () -> {
			TENANT.set(tenant);
			try {
				task.run();
			}
			finally {
				TENANT.remove();
			}
		};
	}

	record Tenant(String name) {
	}

	@SuppressWarnings("serial")
	static class ApiKeyAuthentication extends TestingAuthenticationToken {

		ApiKeyAuthentication(String key) {
			super(key, null, "ROLE_CLIENT");
		}

	}

}
