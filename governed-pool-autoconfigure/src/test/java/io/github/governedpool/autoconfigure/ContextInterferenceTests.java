package io.github.governedpool.autoconfigure;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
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
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.context.i18n.LocaleContextThreadLocalAccessor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.security.core.context.ListeningSecurityContextHolderStrategy;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.core.context.SecurityContextChangedEvent;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.context.SecurityContextHolderStrategy;

import static org.assertj.core.api.Assertions.assertThat;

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

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void noThreadIsLeftAnEmptyLoginThatItsChildrenWouldShare(boolean withListener) {
		SecurityContextHolderStrategy usual = SecurityContextHolder.getContextHolderStrategy();
		SecurityContextHolder.setStrategyName(SecurityContextHolder.MODE_INHERITABLETHREADLOCAL);
		if (withListener) {
			SecurityContextHolder.setContextHolderStrategy(new ListeningSecurityContextHolderStrategy(
					SecurityContextHolder.getContextHolderStrategy(), SecurityContextChangedEvent::getNewContext));
		}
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
	void aDecoratorThatHoldsTasksBackDoesNotHoldBackAFallback() {
		Semaphore one = new Semaphore(1);
		TaskDecorator limiting = (task) -> () -> {
			one.acquireUninterruptibly();
			task.run();
			one.release();
		};
		runner.withPropertyValues("governed.pools.one.queue-capacity=1", "governed.pools.one.rejection=discard-oldest")
			.withBean(TaskDecorator.class, () -> limiting)
			.run((context) -> {
				ThreadPoolTaskExecutor pool = Apps.pool(context, "one");
				try (Gate gate = new Gate()) {
					pool.execute(gate);
					gate.awaitEntered(1);
					Future<String> price = pool
						.submit(GovernedTask.ofCallable("price", () -> "new").fallback(() -> "old"));
					pool.execute(Thread::onSpinWait);
					assertThat(price.get()).isEqualTo("old");
				}
			});
	}

}
