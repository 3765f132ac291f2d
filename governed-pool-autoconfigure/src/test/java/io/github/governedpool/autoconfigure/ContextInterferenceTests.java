package io.github.governedpool.autoconfigure;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;

import brave.Tracing;
import brave.context.slf4j.MDCScopeDecorator;
import brave.propagation.ThreadLocalCurrentTraceContext;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import io.github.governedpool.Gate;
import io.github.governedpool.GovernedTask;
import io.micrometer.context.ContextRegistry;
import io.micrometer.tracing.Tracer;
import io.micrometer.tracing.brave.bridge.BraveCurrentTraceContext;
import io.micrometer.tracing.brave.bridge.BraveTracer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.context.i18n.LocaleContextThreadLocalAccessor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.TaskRejectedException;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.context.SecurityContextHolderStrategy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** Context that a tracer, an accessor, a decorator or the task itself also handles. */
class ContextInterferenceTests {

	private final ApplicationContextRunner runner = Apps.runner("governed.pools.one.core-size=1");

	@AfterEach
	void clear() {
		MDC.clear();
		LocaleContextHolder.resetLocaleContext();
		ContextRegistry.getInstance().removeThreadLocalAccessor(LocaleContextThreadLocalAccessor.KEY);
	}

	@Test
	void aTracerDoesNotTakeAwayTheApplicationsOwnTraceId() {
		try (Tracing brave = Tracing.newBuilder()
			.currentTraceContext(
					ThreadLocalCurrentTraceContext.newBuilder().addScopeDecorator(MDCScopeDecorator.get()).build())
			.build()) {
			Tracer tracer = new BraveTracer(brave.tracer(), new BraveCurrentTraceContext(brave.currentTraceContext()));
			runner.withBean(Tracer.class, () -> tracer).run((context) -> {
				ThreadPoolTaskExecutor pool = Apps.pool(context, "one");
				MDC.put("traceId", "mine");
				assertThat(pool.submit(MDC::getCopyOfContextMap).get()).isEqualTo(Map.of("traceId", "mine"));
				try (Tracer.SpanInScope scope = tracer.withSpan(tracer.nextSpan().start())) {
					assertThat(pool.submit(MDC::getCopyOfContextMap).get()).isEqualTo(MDC.getCopyOfContextMap());
					MDC.put("traceId", "mine");
					assertThat(pool.submit(MDC::getCopyOfContextMap).get()).isEqualTo(MDC.getCopyOfContextMap());
				}
				MDC.clear();
				assertThat(pool.submit(MDC::getCopyOfContextMap).get()).isNullOrEmpty();
			});
		}
	}

	@Test
	void theLocaleIsACopyThoughSpringsAccessorIsRegistered() {
		ContextRegistry.getInstance().registerThreadLocalAccessor(new LocaleContextThreadLocalAccessor());
		runner.run((context) -> {
			AtomicReference<Locale> request = new AtomicReference<>(Locale.KOREAN);
			LocaleContextHolder.setLocaleContext(request::get);
			Future<Locale> seen = Apps.pool(context, "one").submit(() -> {
				request.set(Locale.GERMAN);
				return LocaleContextHolder.getLocale();
			});
			assertThat(seen.get()).isEqualTo(Locale.KOREAN);
		});
	}

	@Test
	void noThreadIsLeftAnEmptyLoginThatItsChildrenWouldShare() {
		SecurityContextHolderStrategy usual = SecurityContextHolder.getContextHolderStrategy();
		SecurityContextHolder.setStrategyName(SecurityContextHolder.MODE_INHERITABLETHREADLOCAL);
		try {
			runner.withPropertyValues("governed.pools.inline.threads=caller").run((context) -> {
				Callable<Boolean> childrenShare = () -> contextOfANewThread() == contextOfANewThread();
				for (String pool : List.of("one", "inline")) {
					assertThat(Apps.pool(context, pool).submit(childrenShare).get()).isFalse();
					assertThat(childrenShare.call()).isFalse();
				}
			});
		}
		finally {
			SecurityContextHolder.setContextHolderStrategy(usual);
		}
	}

	private static SecurityContext contextOfANewThread() {
		return CompletableFuture.supplyAsync(SecurityContextHolder::getContext, (work) -> new Thread(work).start())
			.join();
	}

	@Test
	void theFailureOfATaskThatClearsTheMdcIsLoggedWithItsSubmitters() {
		runner.run((context) -> {
			CompletableFuture<Map<String, String>> logged = new CompletableFuture<>();
			AppenderBase<ILoggingEvent> appender = new AppenderBase<>() {
				@Override
				protected void append(ILoggingEvent event) {
					if (event.getThrowableProxy() != null) {
						logged.complete(event.getMDCPropertyMap());
					}
				}
			};
			appender.start();
			Logger logger = (Logger) LoggerFactory.getLogger("io.github.governedpool");
			logger.addAppender(appender);
			try {
				MDC.put("user", "ann");
				Apps.pool(context, "one").execute(() -> {
					MDC.clear();
					throw new IllegalStateException("No stock");
				});
				assertThat(logged.get()).isEqualTo(Map.of("user", "ann"));
			}
			finally {
				logger.detachAppender(appender);
			}
		});
	}

	@Test
	void theFallbackOfADroppedTaskSeesWhatADecoratorCarries() {
		ThreadLocal<String> tenant = new ThreadLocal<>();
		dropping((task) -> {
			String submitters = tenant.get();
			return () -> {
				tenant.set(submitters);
				task.run();
				tenant.remove();
			};
		}).run((context) -> {
			ThreadPoolTaskExecutor pool = Apps.pool(context, "one");
			try (Gate gate = new Gate()) {
				block(pool, gate);
				tenant.set("acme");
				CompletableFuture<String> seen = new CompletableFuture<>();
				pool.execute(GovernedTask.of("price", Thread::onSpinWait).fallback(() -> seen.complete(tenant.get())));
				tenant.set("globex");
				Future<String> second = pool
					.submit(GovernedTask.ofCallable("price", () -> "ran").fallback(tenant::get));
				tenant.remove();
				pool.execute(Thread::onSpinWait);
				assertThat(List.of(seen.get(), second.get())).containsExactly("acme", "globex");
			}
		});
	}

	@Test
	void aFutureFailsIfADecoratorLeavesOutTheFallback() {
		dropping((task) -> (task instanceof Gate) ? task : Thread::onSpinWait).run((context) -> {
			ThreadPoolTaskExecutor pool = Apps.pool(context, "one");
			try (Gate gate = new Gate()) {
				block(pool, gate);
				Future<String> price = pool.submit(GovernedTask.ofCallable("price", () -> "ran").fallback(() -> "old"));
				pool.execute(Thread::onSpinWait);
				assertThatThrownBy(price::get).hasCauseInstanceOf(TaskRejectedException.class);
			}
		});
	}

	private ApplicationContextRunner dropping(TaskDecorator decorator) {
		return runner
			.withPropertyValues("governed.pools.one.queue-capacity=1", "governed.pools.one.rejection=discard-oldest")
			.withBean(TaskDecorator.class, () -> decorator);
	}

	private static void block(Executor pool, Gate gate) {
		pool.execute(gate);
		gate.awaitEntered(1);
	}

}
