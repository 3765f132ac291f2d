package io.github.governedpool.internal.pool;

import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;

import io.github.governedpool.internal.drill.Drill;
import io.github.governedpool.internal.isolation.KindLoad;
import io.github.governedpool.internal.stats.KindLedger;
import io.github.governedpool.internal.stats.KindStats;
import org.jspecify.annotations.Nullable;

/** One kind of task in one pool: its figures, its load and its part of the queue. */
public final class Kind {

	final KindLedger ledger;

	final KindLoad load;

	final Queue queue = new Queue();

	/** How many of its tasks wait for, or have, a {@link CallbackExecutor}'s thread. */
	final AtomicInteger withCallbacks = new AtomicInteger();

	/** When a task of this kind last arrived. */
	long usedAt;

	/** Once the kind has given up its place, the kind that takes its late tasks. */
	@Nullable Kind successor;

	private volatile @Nullable Drill drill;

	Kind(String name) {
		this.ledger = new KindLedger(name);
		this.load = new KindLoad(ledger);
	}

	public String name() {
		return ledger.name();
	}

	public KindStats stats() {
		return ledger;
	}

	/**
	 * Notes that its tasks wait for messages. The kind that others share stays as it is.
	 */
	public void markConsumer() {
		if (!name().equals(KindTable.OTHER)) {
			load.markConsumer();
		}
	}

	/** Returns the kind in whose ledger a task that was made for this one is counted. */
	Kind current() {
		return (successor != null) ? successor : this;
	}

	/** Returns the drill that is running. */
	public Optional<Drill> drill() {
		return Optional.ofNullable(drill).filter((current) -> !current.remaining().isZero());
	}

	/** Ends any drill, and starts this one. */
	public void drill(@Nullable Drill next) {
		drill().ifPresent(Drill::stop);
		drill = next;
	}

	void applyDrill(Completion completion) throws InterruptedException {
		Drill current = drill;
		if (current != null) {
			current.apply(completion.mayBeDropped());
		}
	}

	/**
	 * A kind's part of the pool's queue: its tasks that could start and have been sorted,
	 * in the order in which they would start.
	 */
	static final class Queue {

		/** Tasks with no priority and no key. */
		final TaskList plain = new TaskList();

		/** How many of the kind's tasks could start, sorted or not. */
		int startable;

		private final NavigableSet<Task> others = new TreeSet<>(Task::startOrder);

		/** Returns the first of the sorted tasks. */
		@Nullable Task head() {
			Task first = plain.first();
			if (others.isEmpty()) {
				return first;
			}
			return (first != null && Task.startOrder(first, others.first()) < 0) ? first : others.first();
		}

		boolean isEmpty() {
			return plain.isEmpty() && others.isEmpty();
		}

		void add(Task task) {
			if (task.isPlain()) {
				plain.add(task);
			}
			else {
				others.add(task);
			}
		}

		void remove(Task task) {
			if (task.isPlain()) {
				plain.remove(task);
			}
			else {
				others.remove(task);
			}
		}

	}

}
