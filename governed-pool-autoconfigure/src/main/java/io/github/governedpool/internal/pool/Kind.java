package io.github.governedpool.internal.pool;

import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

import io.github.governedpool.PoolSnapshot;
import io.github.governedpool.TaskCounts;
import org.jspecify.annotations.Nullable;

/**
 * One kind of task in one pool, and its ledger. Every method that writes moves one task
 * from one column to another and is called under the pool's lock, so the ledger balances
 * whenever the lock is free. Single figures may be read without the lock, and may then be
 * a moment old.
 */
public final class Kind {

	private static final int SUBMITTED = Outcome.values().length;

	final Lane lane = new Lane(this);

	/** How many of its tasks wait for, or have, a helper thread. */
	final AtomicInteger withHelpers = new AtomicInteger();

	private final String name;

	private final Counters ledger = new Counters(SUBMITTED + 1);

	private final Histogram waits = new Histogram();

	private final Histogram runs = new Histogram();

	private volatile @Nullable Drill drill;

	Kind(String name) {
		this.name = name;
	}

	public String name() {
		return name;
	}

	public long submitted() {
		return ledger.get(SUBMITTED);
	}

	public long queued() {
		return lane.queued;
	}

	public long running() {
		return lane.running;
	}

	public long ended(Outcome outcome) {
		return ledger.get(outcome.ordinal());
	}

	public Histogram waits() {
		return waits;
	}

	public Histogram runs() {
		return runs;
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

	void sufferDrill(Task task) throws InterruptedException {
		Drill current = drill;
		if (current != null) {
			current.strike(task);
		}
	}

	/** Moves a task to its next state, and to the column that goes with it. */
	void move(Task task, Task.State to) {
		leave(task);
		count(to, 1);
		task.state = to;
	}

	void end(Task task, Outcome outcome) {
		leave(task);
		ledger.add(outcome.ordinal(), 1);
		task.state = Task.State.ENDED;
	}

	private void leave(Task task) {
		if (task.state == Task.State.NEW) {
			ledger.add(SUBMITTED, 1);
		}
		else {
			count(task.state, -1);
		}
	}

	private void count(Task.State state, int change) {
		if (state == Task.State.READY || state == Task.State.RUNNING) {
			lane.running += change;
		}
		else {
			lane.queued += change;
		}
	}

	PoolSnapshot.KindSnapshot snapshot(int stuck) {
		TaskCounts counts = new TaskCounts(submitted(), ended(Outcome.COMPLETED), ended(Outcome.FAILED),
				ended(Outcome.TIMED_OUT), ended(Outcome.CANCELLED), ended(Outcome.REJECTED), queued(), running());
		return new PoolSnapshot.KindSnapshot(name, counts, waits.mean(), runs.mean(), stuck, lane.reservedThreads(),
				lane.reserve.queue(), lane.limits.paused());
	}

}
