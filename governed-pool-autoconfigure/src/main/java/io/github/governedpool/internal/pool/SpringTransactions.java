package io.github.governedpool.internal.pool;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Function;

import org.jspecify.annotations.Nullable;

import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

import static java.util.Objects.requireNonNullElse;

/**
 * Follows Spring's transactions.
 * <p>
 * Inside an {@code afterCommit} callback a transaction still looks active, though nothing
 * more will be committed. A listener on the transaction manager sees to it that our own
 * callback is there to run first and note that.
 */
public final class SpringTransactions implements Transactions {

	@Override
	public @Nullable Pending current() {
		Waiting waiting = waiting();
		return (waiting == null || waiting.completing) ? null : waiting;
	}

	/** Returns the listener to add to each transaction manager. */
	public TransactionExecutionListener listener() {
		return new TransactionExecutionListener() {
			@Override
			public void beforeCommit(TransactionExecution transaction) {
				// Not yet completing: JPA flushes after this, and its callbacks may still
				// submit tasks.
				waiting();
			}
		};
	}

	private @Nullable Waiting waiting() {
		if (!TransactionSynchronizationManager.isActualTransactionActive()
				|| !TransactionSynchronizationManager.isSynchronizationActive()) {
			return null;
		}
		if (TransactionSynchronizationManager.getResource(this) instanceof Waiting known) {
			return known;
		}
		Waiting waiting = new Waiting();
		waiting.resume();
		TransactionSynchronizationManager.registerSynchronization(waiting);
		return waiting;
	}

	/** What waits on one transaction. Confined to that transaction's thread. */
	private final class Waiting implements Pending, TransactionSynchronization {

		private final List<Ending> endings = new ArrayList<>();

		/**
		 * How many were waiting when each savepoint was set. One that is older than this
		 * object had none.
		 */
		private final IdentityHashMap<Object, Integer> savepoints = new IdentityHashMap<>();

		private boolean completing;

		@Override
		public void whenEnded(Runnable committed, Runnable rolledBack) {
			endings.add(new Ending(committed, rolledBack));
		}

		/** First, so that other callbacks can wait for the tasks. */
		@Override
		public int getOrder() {
			return HIGHEST_PRECEDENCE;
		}

		@Override
		public void suspend() {
			TransactionSynchronizationManager.unbindResourceIfPossible(SpringTransactions.this);
		}

		@Override
		public void resume() {
			TransactionSynchronizationManager.bindResource(SpringTransactions.this, this);
		}

		@Override
		public void savepoint(Object savepoint) {
			savepoints.put(savepoint, endings.size());
		}

		@Override
		public void savepointRollback(Object savepoint) {
			end(Math.min(savepoints.getOrDefault(savepoint, 0), endings.size()), Ending::rolledBack);
		}

		@Override
		public void afterCommit() {
			completing = true;
			end(0, Ending::committed);
		}

		@Override
		public void afterCompletion(int status) {
			suspend();
			end(0, (status == STATUS_COMMITTED) ? Ending::committed : Ending::rolledBack);
		}

		/** One that throws does not keep the rest from running. */
		private void end(int from, Function<Ending, Runnable> action) {
			List<Ending> tail = endings.subList(from, endings.size());
			List<Ending> ended = List.copyOf(tail);
			tail.clear();
			RuntimeException first = null;
			for (Ending ending : ended) {
				try {
					action.apply(ending).run();
				}
				catch (RuntimeException ex) {
					first = requireNonNullElse(first, ex);
				}
			}
			if (first != null) {
				throw first;
			}
		}

	}

	private record Ending(Runnable committed, Runnable rolledBack) {
	}

}
