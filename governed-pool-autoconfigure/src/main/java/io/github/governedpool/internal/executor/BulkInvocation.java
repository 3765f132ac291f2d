package io.github.governedpool.internal.executor;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

import com.google.common.collect.Lists;
import io.github.governedpool.internal.config.RejectionAction;
import org.jspecify.annotations.Nullable;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

/**
 * One call of {@code invokeAll} or {@code invokeAny}. The JDK's versions would complete
 * their futures before the pool has counted the tasks and freed their slots.
 * <p>
 * Submitting can take time, under {@code caller-runs} or {@code wait}, so the deadline is
 * checked before each task, and ends a wait for a place.
 *
 * @param <T> the results' type
 */
final class BulkInvocation<T> {

	private final TaskSubmitter submitter;

	private final long timeoutNanos;

	private final long start = System.nanoTime();

	private final List<Member> members = new ArrayList<>();

	/** Told of each task that ends, for {@code invokeAny}. */
	private @Nullable BlockingQueue<Member> endedMembers;

	private int submitted;

	BulkInvocation(TaskSubmitter submitter, Collection<? extends Callable<T>> tasks, long timeoutNanos) {
		this.submitter = submitter;
		this.timeoutNanos = Math.max(0, timeoutNanos);
		tasks.forEach((task) -> members.add(new Member(task)));
	}

	List<Future<T>> all() throws InterruptedException {
		try {
			while (hasTimeToSubmit()) {
				submitNext();
			}
			// Last first, so that the caller is seldom woken more than once.
			for (Member member : Lists.reverse(members.subList(0, submitted))) {
				if (!member.await(nanosLeft())) {
					break;
				}
			}
			return new ArrayList<>(members);
		}
		finally {
			cancelTheRest();
		}
	}

	T any() throws InterruptedException, ExecutionException, TimeoutException {
		checkArgument(!members.isEmpty(), "invokeAny needs at least one task");
		BlockingQueue<Member> ended = new LinkedBlockingQueue<>();
		endedMembers = ended;
		try {
			ExecutionException lastFailure = null;
			for (int pending = members.size(); pending > 0; pending--) {
				while (ended.isEmpty() && hasTimeToSubmit()) {
					submitNext();
				}
				Member member = awaitNext(ended);
				if (member == null) {
					throw new TimeoutException();
				}
				try {
					return member.get();
				}
				catch (ExecutionException ex) {
					lastFailure = ex;
				}
				catch (CancellationException ex) {
					lastFailure = new ExecutionException(ex);
				}
			}
			throw requireNonNull(lastFailure);
		}
		finally {
			cancelTheRest();
		}
	}

	private boolean hasTimeToSubmit() {
		return submitted < members.size() && (timeoutNanos == Long.MAX_VALUE || nanosLeft() > 0);
	}

	@SuppressWarnings("FutureReturnValueIgnored")
	private void submitNext() throws InterruptedException {
		Member member = members.get(submitted++);
		try {
			submitter.submit(member.work, member);
		}
		catch (RejectedExecutionException ex) {
			if (submitter.pool().settings().action() != RejectionAction.WAIT) {
				throw ex;
			}
			if (Thread.interrupted()) {
				throw new InterruptedException();
			}
			if (nanosLeft() > 0) {
				throw ex;
			}
			// The time ran out while it waited, so it is as if it had not been submitted.
			members.set(--submitted, new Member(member.work));
		}
	}

	private @Nullable Member awaitNext(BlockingQueue<Member> ended) throws InterruptedException {
		if (ended.isEmpty() && submitted > 0) {
			members.get(submitted - 1).beforeWaiting();
		}
		return ended.poll(nanosLeft(), TimeUnit.NANOSECONDS);
	}

	private long nanosLeft() {
		return timeoutNanos - (System.nanoTime() - start);
	}

	/**
	 * Last first, so that no queued task starts on the thread that an earlier one frees.
	 */
	private void cancelTheRest() {
		for (Member member : Lists.reverse(members)) {
			if (!member.isDone()) {
				member.cancel(true);
				member.markCancelled();
			}
		}
	}

	private final class Member extends TaskFuture<T> {

		private final Callable<T> work;

		Member(Callable<T> work) {
			super(submitter.pool(), work);
			this.work = work;
		}

		@Override
		public long patienceNanos() {
			return nanosLeft();
		}

		@Override
		protected void done() {
			super.done();
			if (endedMembers != null) {
				endedMembers.add(this);
			}
		}

		/** Returns whether it has ended, in whatever way. */
		boolean await(long nanos) throws InterruptedException {
			try {
				if (!isDone()) {
					get(nanos, TimeUnit.NANOSECONDS);
				}
				return true;
			}
			catch (ExecutionException | CancellationException | TimeoutException ex) {
				return isDone();
			}
		}

	}

}
