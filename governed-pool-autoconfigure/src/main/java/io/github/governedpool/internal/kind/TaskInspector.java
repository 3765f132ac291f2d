package io.github.governedpool.internal.kind;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RunnableFuture;

import com.google.common.collect.ImmutableList;
import io.github.governedpool.GovernedTask;
import io.github.governedpool.ReplayableTask;
import io.github.governedpool.TaskKind;
import org.jspecify.annotations.Nullable;

import org.springframework.scheduling.SchedulingAwareRunnable;

import static java.util.Objects.requireNonNullElse;

/**
 * Looks into one submitted task. What is submitted is often a shell: a future's task, or
 * a wrapper that carries context, perhaps several deep. The inspector only reads, and the
 * task still runs as it was submitted. Futures clear their fields as they run, so it
 * looks at submission.
 */
public final class TaskInspector {

	/** Bounds the search, also where objects refer to each other. */
	private static final int MAX_OBJECTS = 48;

	private final Object task;

	private int visited;

	private @Nullable Object code;

	private @Nullable String declaredKind;

	private @Nullable String subjectName;

	private GovernedTask.@Nullable Parts<?> governed;

	private @Nullable NamedCall call;

	private List<Future<?>> futures = List.of();

	private List<Future<?>> sources = List.of();

	/** Set once the application's code has been found below a future. */
	private @Nullable List<Future<?>> ownFutures;

	private @Nullable Object work;

	private boolean runsForOthers;

	private boolean continuesRequest;

	private boolean consumesMessages;

	private boolean foundCoroutine;

	private boolean ofFramework;

	private boolean wrapsFuture;

	private boolean libraryMayWait;

	private boolean applicationMayWait;

	private TaskInspector(Object task) {
		this.task = task;
	}

	public static TaskInspector inspect(Object task) {
		TaskInspector inspector = new TaskInspector(task);
		boolean foundCode = inspector.visit(task);
		// A library's task with none of the user's code in it may be running others'
		// tasks.
		inspector.libraryMayWait |= (!foundCode || inspector.ofFramework) && inspector.futures.isEmpty();
		return inspector;
	}

	/**
	 * Returns the call, if the task is a library's shell around one, as Spring makes for
	 * {@code @Async}. An inspection would find nothing else in it.
	 */
	public static @Nullable NamedCall onlyCallIn(Object task) {
		TaskShape shape = TaskShape.of(task.getClass());
		boolean shell = shape.library() && shape.role() == TaskShape.Role.OTHER && !shape.hasWaiter()
				&& shape.links().size() == 1;
		return (shell && shape.links().get(0).get(task) instanceof NamedCall found) ? found : null;
	}

	/**
	 * Whether every task of this one's class is the user's own code, with nothing in it
	 * to find. A {@link GovernedTask} is judged by its body.
	 */
	public boolean isPlain() {
		Object body = (task instanceof GovernedTask<?, ?> named) ? named.parts().body() : task;
		return code == body && !(body instanceof ReplayableTask.Call) && futures.isEmpty() && !mayHideWaiter(false)
				&& TaskShape.of(body.getClass()).links().isEmpty();
	}

	/** Returns whether the user's code was found in this object or below it. */
	private boolean visit(Object object) {
		if (object instanceof GovernedTask<?, ?> named) {
			governed = requireNonNullElse(governed, named.parts());
			visit(named.parts().body());
			return true;
		}
		TaskShape shape = TaskShape.of(object.getClass());
		if (shape.role() == TaskShape.Role.NAMED_CALL) {
			call = (NamedCall) object;
			declaredKind = (declaredKind == null && call.isKindDeclared()) ? call.kind() : declaredKind;
			return true;
		}
		if (shape.role() == TaskShape.Role.CONSUMER || (shape.role() == TaskShape.Role.SCHEDULING_AWARE
				&& ((SchedulingAwareRunnable) object).isLongLived())) {
			// Its container would never learn that it had been dropped.
			libraryMayWait = true;
			consumesMessages = true;
			code = object;
			return true;
		}
		note(object, shape);
		if (shape.framework() != null && noteSubject(shape.framework().subjectOf(object))) {
			return true;
		}
		for (int i = 0; i < shape.links().size(); i++) {
			Object inner = shape.links().get(i).get(object);
			if (inner != null && visited++ < MAX_OBJECTS && visit(inner)) {
				return true;
			}
		}
		if (!shape.library()) {
			code = object;
		}
		return !shape.library();
	}

	private void note(Object object, TaskShape shape) {
		declaredKind = (declaredKind != null) ? declaredKind : shape.declaredKind();
		libraryMayWait |= shape.hasWaiter() && shape.library();
		applicationMayWait |= shape.hasWaiter();
		Object dependent = (shape.dependent() != null) ? shape.dependent().get(object) : null;
		switch (shape.role()) {
			case STAGE -> noteStage(object, dependent);
			case FUTURE_TASK -> noteFutureTask((Future<?>) object);
			case CUSTOM_FUTURE_TASK -> noteCustomFutureTask((Future<?>) object);
			case MVC_ASYNC -> {
				continuesRequest = true;
				noteWork(object, shape);
			}
			case ADAPTER -> noteAdapter(object, dependent);
			case LAYERED -> runsForOthers = true;
			case COROUTINE -> noteCoroutine(object);
			default -> noteWork(object, shape);
		}
		for (int i = 0; i < shape.sources().size(); i++) {
			if (shape.sources().get(i).get(object) instanceof Future<?> future) {
				sources = plus(sources, future);
			}
		}
	}

	/** Returns whether it tells the task's kind, by its name or as the user's code. */
	private boolean noteSubject(@Nullable Object subject) {
		ofFramework = true;
		if (subject == null) {
			return false;
		}
		TaskShape shape = TaskShape.of(subject.getClass());
		declaredKind = (declaredKind != null) ? declaredKind : shape.declaredKind();
		subjectName = FrameworkTask.nameOf(subject);
		if (subjectName == null && !shape.library()) {
			code = subject;
		}
		return subjectName != null || code != null;
	}

	private void noteStage(Object stage, @Nullable Object dependent) {
		if (dependent instanceof CompletableFuture<?> future) {
			// A minimal stage can be watched through a copy, and completed by nobody
			// else.
			CompletableFuture<?> watched = future.toCompletableFuture();
			libraryMayWait |= watched != future;
			addFuture(stage, watched);
		}
		else {
			libraryMayWait = true;
		}
	}

	/** One that is held, and has been run already, says nothing about this task. */
	private void noteFutureTask(Future<?> future) {
		if (future == task || !future.isDone()) {
			addFuture(future, future);
		}
	}

	/**
	 * It may have work to do whatever has become of its future. So it keeps its turn once
	 * that is done, and a wrapper around it cannot be run for nothing.
	 */
	private void noteCustomFutureTask(Future<?> future) {
		libraryMayWait |= future != task && futures.isEmpty();
		ownFutures = ownFutures();
		if (future instanceof RunnableFuture || !future.isDone()) {
			noteFutureTask(future);
		}
	}

	private void noteAdapter(Object adapter, @Nullable Object dependent) {
		if (dependent instanceof Future<?> future) {
			addFuture(adapter, future);
		}
	}

	/** Those that the search reaches after the first are its suspended callers. */
	private void noteCoroutine(Object dispatched) {
		runsForOthers |= !foundCoroutine && !Coroutines.isStart(dispatched);
		foundCoroutine = true;
	}

	private void noteWork(Object object, TaskShape shape) {
		if (!futures.isEmpty()) {
			work = requireNonNullElse(work, object);
			ownFutures = (ownFutures == null && !shape.library()) ? futures : ownFutures;
		}
	}

	private void addFuture(Object holder, Future<?> future) {
		wrapsFuture |= futures.isEmpty() && holder != task;
		futures = plus(futures, future);
		work = null;
	}

	private static List<Future<?>> plus(List<Future<?>> list, Future<?> first) {
		return list.isEmpty() ? List.of(first) : ImmutableList.<Future<?>>builder().add(first).addAll(list).build();
	}

	/** Returns the user's own code, or the task itself if none was found. */
	public Object code() {
		return requireNonNullElse(code, task);
	}

	/** Returns all that the innermost future would run, or else the task itself. */
	public Object work() {
		return requireNonNullElse(work, task);
	}

	/** Returns the name in the outermost {@link TaskKind}. */
	public @Nullable String declaredKind() {
		return declaredKind;
	}

	/** Returns the name of the method or component that a framework's task runs. */
	public @Nullable String subjectName() {
		return subjectName;
	}

	/** Returns the outermost {@link GovernedTask}. */
	public GovernedTask.@Nullable Parts<?> governed() {
		return governed;
	}

	public @Nullable NamedCall call() {
		return call;
	}

	/** Returns the futures that running the task completes, innermost first. */
	public List<Future<?>> futures() {
		return futures;
	}

	/** Leaves out those that the work only holds, and may share with other tasks. */
	public List<Future<?>> ownFutures() {
		return requireNonNullElse(ownFutures, futures);
	}

	/** Whether the task may run work that is not its submitter's. */
	public boolean runsForOthers() {
		return runsForOthers;
	}

	/** Whether it is the loop of one of Spring's listener containers. */
	public boolean consumesMessages() {
		return consumesMessages;
	}

	/** Whether it binds resources that its request's thread still holds. */
	public boolean continuesRequest() {
		return continuesRequest;
	}

	/** Returns the futures whose results the task is given, if it is a stage. */
	public List<Future<?>> sources() {
		return sources;
	}

	/** Whether there is a wrapper around the task of the outermost future. */
	public boolean wrapsFuture() {
		return wrapsFuture;
	}

	/**
	 * Whether someone who cannot be told of a rejection may be waiting for the task. A
	 * future that the user's code merely holds is taken for such a one only if the task
	 * has no other.
	 */
	public boolean mayHideWaiter(boolean hasOwnFuture) {
		return libraryMayWait || ((applicationMayWait || runsForOthers) && !hasOwnFuture && futures.isEmpty());
	}

}
