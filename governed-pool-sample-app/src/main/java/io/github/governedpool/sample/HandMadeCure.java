package io.github.governedpool.sample;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

import io.github.governedpool.Bulkhead;
import io.github.governedpool.GovernedTask;
import io.github.resilience4j.circuitbreaker.CallNotPermittedException;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;

import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.web.client.RestClientException;

/**
 * The usual cure, applied after the first outage: a pool for each kind, a bulkhead, HTTP
 * timeouts, a circuit breaker, and holding the order for review when any of them says no.
 * Its settings are in {@code application-by-hand.yml}.
 */
class HandMadeCure implements Dispatch {

	private final CircuitBreaker breaker = CircuitBreaker.of("risk",
			CircuitBreakerConfig.custom()
				.slidingWindowSize(20)
				.minimumNumberOfCalls(5)
				.waitDurationInOpenState(Duration.ofSeconds(5))
				.build());

	private final AsyncTaskExecutor orders;

	private final AsyncTaskExecutor riskChecks;

	private final Bulkhead bulkhead;

	private final RiskClient risk;

	HandMadeCure(AsyncTaskExecutor orders, AsyncTaskExecutor riskChecks, Bulkhead bulkhead, RiskClient risk) {
		this.orders = orders;
		this.riskChecks = riskChecks;
		this.bulkhead = bulkhead;
		this.risk = risk;
	}

	@Override
	public CompletableFuture<Order> withoutCheck(Callable<Order> save) {
		return orders.submitCompletable(GovernedTask.ofCallable("local", save));
	}

	@Override
	public CompletableFuture<Order> afterRiskCheck(long cents, Function<Order.Status, Order> save) {
		return riskChecks.submitCompletable(GovernedTask.ofCallable("risk-check", () -> save.apply(check(cents)))
			.fallback(() -> save.apply(Order.Status.HELD_FOR_REVIEW)));
	}

	private Order.Status check(long cents) {
		try {
			return bulkhead.call(() -> breaker.executeSupplier(() -> risk.check(cents)),
					() -> Order.Status.HELD_FOR_REVIEW);
		}
		catch (CallNotPermittedException | RestClientException ex) {
			return Order.Status.HELD_FOR_REVIEW;
		}
	}

}
