package io.github.governedpool.bench;

import java.io.IOException;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ApplicationContext;

/**
 * What {@link StartupBenchmark} starts. It says when it is ready and on which port, and
 * halts when its input is closed.
 */
@SpringBootApplication
public class EmptyWebApplication {

	static final String READY = "ready, with the starter: ";

	static final String PORT = "port ";

	public static void main(String[] args) throws IOException {
		ApplicationContext context = SpringApplication.run(EmptyWebApplication.class, args);
		System.out.println(READY + context.containsBean("governedPools"));
		System.out.println(PORT + context.getEnvironment().getProperty("local.server.port"));
		System.in.readAllBytes();
		Runtime.getRuntime().halt(0);
	}

}
