package io.github.governedpool.bench;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.net.URL;
import java.util.Collections;
import java.util.Enumeration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;

import com.netflix.concurrency.limits.Limiter;
import com.netflix.concurrency.limits.limiter.SimpleLimiter;
import io.github.governedpool.PoolAlert;
import io.github.governedpool.autoconfigure.GovernedPoolAutoConfiguration;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletResponse;
import org.openjdk.jmh.infra.Blackhole;

import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.autoconfigure.integration.IntegrationAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.EventListener;
import org.springframework.core.io.DefaultResourceLoader;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** The application that {@link RequestBenchmark} calls. */
record WebShop(ConfigurableApplicationContext context) implements AutoCloseable {

	static WebShop start(Guard guard, String... properties) {
		ClassLoader tomcatOnly = new FilteredClassLoader("org.springframework.security", "org.eclipse.jetty",
				"org.springframework.jdbc", "io.micrometer.tracing", "brave", "com.alibaba.ttl",
				"org.springframework.boot.health") {

			/** Boot 4's health module is there only to be compiled against. */
			@Override
			public Enumeration<URL> getResources(String name) throws IOException {
				return Collections.enumeration(Collections.list(super.getResources(name))
					.stream()
					.filter((url) -> !url.toString().contains("spring-boot-health"))
					.toList());
			}

		};
		return new WebShop(new SpringApplicationBuilder(new DefaultResourceLoader(tomcatOnly), Handlers.class)
			.registerShutdownHook(false)
			.properties("spring.main.banner-mode=off", "logging.level.root=error", "server.address=127.0.0.1",
					"server.port=0", "server.tomcat.accept-count=2000", "spring.config.name=none", "guard=" + guard,
					"spring.autoconfigure.exclude=" + IntegrationAutoConfiguration.class.getName()
							+ ((guard == Guard.GOVERNED) ? "" : "," + GovernedPoolAutoConfiguration.class.getName()))
			.properties(properties)
			.run());
	}

	int port() {
		return context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
	}

	void stall() {
		context.getBean(Handlers.class).dependency = new CountDownLatch(1);
	}

	void recover() {
		context.getBean(Handlers.class).dependency.countDown();
	}

	/** Returns when an alert first named the stalled handler and its blocking call. */
	Optional<Long> namedAt() {
		return Optional.ofNullable(context.getBean(Handlers.class).namedAt.getNow(null));
	}

	@Override
	public void close() {
		context.close();
	}

	enum Guard {

		PLAIN, GOVERNED, NETFLIX

	}

	@EnableAutoConfiguration
	@RestController
	static class Handlers {

		private final Semaphore connections = new Semaphore(10, true);

		private final CompletableFuture<Long> namedAt = new CompletableFuture<>();

		private volatile CountDownLatch dependency = new CountDownLatch(0);

		@EventListener
		void on(PoolAlert alert) {
			if (alert.message().contains("Handlers.orders") && alert.message().contains("CountDownLatch.await")) {
				namedAt.complete(System.nanoTime());
			}
		}

		@GetMapping("/empty")
		void empty() {
		}

		@GetMapping("/stock")
		void stock() throws InterruptedException {
			Thread.sleep(5);
		}

		@GetMapping("/orders")
		void orders() throws InterruptedException {
			dependency.await();
			Thread.sleep(5);
		}

		@GetMapping("/report")
		void report() throws InterruptedException {
			Thread.sleep(1000);
		}

		@GetMapping("/query")
		void query() throws InterruptedException {
			connections.acquire();
			try {
				dependency.await();
				Thread.sleep(20);
			}
			finally {
				connections.release();
			}
		}

		@GetMapping("/compute")
		void compute() {
			ThreadMXBean threads = ManagementFactory.getThreadMXBean();
			long end = threads.getCurrentThreadCpuTime() + 10_000_000;
			while (threads.getCurrentThreadCpuTime() < end) {
				Blackhole.consumeCPU(20_000);
			}
		}

		/** Computes while it holds a connection, so most of its requests are blocked. */
		@GetMapping("/render")
		void render() throws InterruptedException {
			connections.acquire();
			try {
				compute();
				Thread.sleep(5);
			}
			finally {
				connections.release();
			}
		}

		/** The library's default limiter, around every request. */
		@Bean
		@ConditionalOnProperty(name = "guard", havingValue = "NETFLIX")
		static Filter concurrencyLimit() {
			Limiter<Void> limiter = SimpleLimiter.newBuilder().build();
			return (request, response, chain) -> {
				Optional<Limiter.Listener> permit = limiter.acquire(null);
				if (permit.isEmpty()) {
					((HttpServletResponse) response).setStatus(429);
					return;
				}
				try {
					chain.doFilter(request, response);
				}
				finally {
					permit.get().onSuccess();
				}
			};
		}

	}

}
