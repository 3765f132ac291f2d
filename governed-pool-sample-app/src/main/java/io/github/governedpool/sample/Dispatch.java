package io.github.governedpool.sample;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Decides which threads an order's work runs on. The profile chooses the way. */
interface Dispatch {

	CompletableFuture<Order> withoutCheck(Callable<Order> save);

	CompletableFuture<Order> afterRiskCheck(long cents, Function<Order.Status, Order> save);

}
