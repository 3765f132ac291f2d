package io.github.governedpool.sample;

import io.github.governedpool.Bulkhead;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Profile;
import org.springframework.core.task.AsyncTaskExecutor;

/** Starts the order service, and the risk service that it calls. */
@SpringBootApplication
public class SampleApplication {

	public static void main(String[] arguments) {
		SpringApplication.run(SampleApplication.class, arguments);
	}

	@Bean
	@Profile("!by-hand")
	Dispatch sharedPool(AsyncTaskExecutor ordersExecutor, RiskClient risk) {
		return new SharedPool(ordersExecutor, risk);
	}

	@Bean
	@Profile("by-hand")
	Dispatch handMadeCure(AsyncTaskExecutor ordersExecutor, AsyncTaskExecutor riskChecksExecutor, Bulkhead riskBulkhead,
			RiskClient risk) {
		return new HandMadeCure(ordersExecutor, riskChecksExecutor, riskBulkhead, risk);
	}

}
