package io.github.governedpool.sample;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

import io.github.governedpool.GovernedTask;

import org.springframework.core.task.AsyncTaskExecutor;

/**
 * All work on one pool, with nothing sized or guarded by hand. The kinds are named only
 * so that they read well and are easy to pause.
 */
class SharedPool implements Dispatch {

	private final AsyncTaskExecutor pool;

	private final RiskClient risk;

	SharedPool(AsyncTaskExecutor pool, RiskClient risk) {
		this.pool = pool;
		this.risk = risk;
	}

	@Override
	public CompletableFuture<Order> withoutCheck(Callable<Order> save) {
		return pool.submitCompletable(GovernedTask.ofCallable("local", save));
	}

	@Override
	public CompletableFuture<Order> afterRiskCheck(long cents, Function<Order.Status, Order> save) {
		return pool.submitCompletable(GovernedTask.ofCallable("risk-check", () -> save.apply(risk.check(cents))));
	}

}
