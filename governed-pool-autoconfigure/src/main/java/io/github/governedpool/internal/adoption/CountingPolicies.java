package io.github.governedpool.internal.adoption;

import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.LongAdder;

import io.github.governedpool.internal.config.RejectionAction;
import org.jspecify.annotations.Nullable;

import static java.util.Objects.requireNonNullElse;

/**
 * Counts a watched executor's rejections, without changing what its handler does or what
 * type code sees. A handler of a named class of the application's is left alone, since
 * code may cast to it. Thread-safe.
 */
final class CountingPolicies {

	private final LongAdder count = new LongAdder();

	private volatile @Nullable RejectedExecutionHandler installed;

	private volatile RejectionAction action = RejectionAction.HANDLER;

	private volatile boolean counting;

	/** Does nothing unless the pool's handler has changed since the last call. */
	void install(ThreadPoolExecutor pool) {
		RejectedExecutionHandler own = pool.getRejectedExecutionHandler();
		if (own.equals(installed)) {
			return;
		}
		RejectedExecutionHandler counted = new Counted(own, count);
		Class<?> type = own.getClass();
		RejectedExecutionHandler lookalike = lookalike(type, counted);
		boolean nameless = type.isSynthetic() || (type.isAnonymousClass() && type.getSuperclass() == Object.class);
		counting = lookalike != null || nameless;
		RejectedExecutionHandler chosen = requireNonNullElse(lookalike, nameless ? counted : own);
		installed = chosen;
		if (counting) {
			try {
				pool.setRejectedExecutionHandler(chosen);
			}
			catch (UnsupportedOperationException fixedByASubclass) {
				installed = own;
				counting = false;
			}
		}
	}

	/**
	 * Returns a subclass of one of the JDK's policies, or null for any other type. It has
	 * the same simple name, which applications' monitoring pages show.
	 */
	private @Nullable RejectedExecutionHandler lookalike(Class<?> type, RejectedExecutionHandler counted) {
		action = RejectionAction.HANDLER;
		if (type == ThreadPoolExecutor.AbortPolicy.class) {
			action = RejectionAction.ABORT;
			return new AbortPolicy(counted);
		}
		if (type == ThreadPoolExecutor.CallerRunsPolicy.class) {
			action = RejectionAction.CALLER_RUNS;
			return new CallerRunsPolicy(counted);
		}
		if (type == ThreadPoolExecutor.DiscardPolicy.class) {
			action = RejectionAction.DISCARD;
			return new DiscardPolicy(counted);
		}
		if (type == ThreadPoolExecutor.DiscardOldestPolicy.class) {
			action = RejectionAction.DISCARD_OLDEST;
			return new DiscardOldestPolicy(counted);
		}
		return null;
	}

	long count() {
		return count.sum();
	}

	RejectionAction action() {
		return action;
	}

	boolean isCounting() {
		return counting;
	}

	/** Named, so that another context that watches the same executor leaves it alone. */
	private record Counted(RejectedExecutionHandler own, LongAdder count) implements RejectedExecutionHandler {

		@Override
		public void rejectedExecution(Runnable task, ThreadPoolExecutor executor) {
			count.increment();
			own.rejectedExecution(task, executor);
		}

	}

	private static final class AbortPolicy extends ThreadPoolExecutor.AbortPolicy {

		private final RejectedExecutionHandler counted;

		AbortPolicy(RejectedExecutionHandler counted) {
			this.counted = counted;
		}

		@Override
		public void rejectedExecution(Runnable task, ThreadPoolExecutor executor) {
			counted.rejectedExecution(task, executor);
		}

	}

	private static final class CallerRunsPolicy extends ThreadPoolExecutor.CallerRunsPolicy {

		private final RejectedExecutionHandler counted;

		CallerRunsPolicy(RejectedExecutionHandler counted) {
			this.counted = counted;
		}

		@Override
		public void rejectedExecution(Runnable task, ThreadPoolExecutor executor) {
			counted.rejectedExecution(task, executor);
		}

	}

	private static final class DiscardPolicy extends ThreadPoolExecutor.DiscardPolicy {

		private final RejectedExecutionHandler counted;

		DiscardPolicy(RejectedExecutionHandler counted) {
			this.counted = counted;
		}

		@Override
		public void rejectedExecution(Runnable task, ThreadPoolExecutor executor) {
			counted.rejectedExecution(task, executor);
		}

	}

	private static final class DiscardOldestPolicy extends ThreadPoolExecutor.DiscardOldestPolicy {

		private final RejectedExecutionHandler counted;

		DiscardOldestPolicy(RejectedExecutionHandler counted) {
			this.counted = counted;
		}

		@Override
		public void rejectedExecution(Runnable task, ThreadPoolExecutor executor) {
			counted.rejectedExecution(task, executor);
		}

	}

}
