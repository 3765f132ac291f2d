package io.github.governedpool.internal.executor;

import java.time.Duration;
import java.util.Optional;
import java.util.function.UnaryOperator;

import io.github.governedpool.internal.config.PoolSettings;
import org.jspecify.annotations.Nullable;

import org.springframework.core.task.TaskDecorator;

/**
 * What code has asked of an executor through Spring's setters, as far as a pool has no
 * setting for it. Whoever sets the pool up reads this afterwards.
 */
public final class CodeSettings {

	volatile boolean queueBounded;

	volatile boolean maximumGiven;

	volatile boolean policyGiven;

	volatile Duration awaitTermination = Duration.ZERO;

	volatile @Nullable TaskDecorator decorator;

	/** Whether the maximum size was made up, to stand for the core size. */
	volatile boolean maximumFollowsCore;

	private volatile boolean sized;

	private volatile @Nullable UnaryOperator<PoolSettings> shape;

	/**
	 * Notes what code makes of the configured settings, before the pool's own keys are
	 * applied again. A refresh compares configurations through it.
	 */
	public void setShape(UnaryOperator<PoolSettings> shape) {
		this.shape = shape;
	}

	public Optional<UnaryOperator<PoolSettings>> shape() {
		return Optional.ofNullable(shape);
	}

	public void noteSized() {
		sized = true;
	}

	/** Whether code has set a size, the queue's bound or the policy. */
	public boolean sized() {
		return sized || queueBounded || maximumGiven || policyGiven;
	}

	/** For an executor with no bound on its queue, which never outgrows its core size. */
	public void letMaximumFollowCore() {
		maximumFollowsCore = true;
	}

	public boolean maximumFollowsCore() {
		return maximumFollowsCore;
	}

	public void setAwaitTermination(Duration wait) {
		awaitTermination = wait;
	}

	public boolean queueBounded() {
		return queueBounded;
	}

	public boolean maximumGiven() {
		return maximumGiven;
	}

	public boolean policyGiven() {
		return policyGiven;
	}

	public Duration awaitTermination() {
		return awaitTermination;
	}

	public @Nullable TaskDecorator decorator() {
		return decorator;
	}

}
