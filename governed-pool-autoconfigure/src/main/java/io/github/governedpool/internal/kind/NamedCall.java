package io.github.governedpool.internal.kind;

import org.jspecify.annotations.Nullable;

/**
 * A call that knows its own kind, and what it failed with. Spring submits every
 * {@code @Async} call as the same lambda, and catches what a void method throws.
 */
public interface NamedCall {

	String kind();

	/** Whether an annotation gave it that kind. */
	boolean isKindDeclared();

	/** Whether a failure would be caught before it reached the pool. */
	boolean mayCatchFailure();

	/** Told before the call runs that a pool will log and count its failure. */
	void startingOnPool();

	/** Returns what the call threw, if that did not reach the pool. */
	@Nullable Throwable caughtFailure();

}
