package io.github.governedpool.internal.pool;

import org.jspecify.annotations.Nullable;

/** Finds the transaction that a submitter is in. */
@FunctionalInterface
public interface Transactions {

	/** For an application without Spring's transactions. */
	Transactions NONE = () -> null;

	/**
	 * Returns the calling thread's transaction, unless it has none or that one is already
	 * completing.
	 */
	@Nullable Pending current();

	/** A transaction that has yet to commit. */
	@FunctionalInterface
	interface Pending {

		/**
		 * Has exactly one of the two run, on the transaction's thread. What the first
		 * throws reaches whoever committed.
		 */
		void whenEnded(Runnable committed, Runnable rolledBack);

	}

}
