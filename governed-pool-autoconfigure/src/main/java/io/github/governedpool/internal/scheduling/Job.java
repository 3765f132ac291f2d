package io.github.governedpool.internal.scheduling;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

import io.github.governedpool.internal.async.AsyncMethod;
import io.github.governedpool.internal.kind.KindNames;
import io.github.governedpool.internal.kind.TaskInspector;
import io.github.governedpool.internal.wrapper.Wrappers;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.scheduling.support.DelegatingErrorHandlingRunnable;
import org.springframework.scheduling.support.ScheduledMethodRunnable;
import org.springframework.scheduling.support.ScheduledTaskObservationContext;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

/**
 * The user's task, inside Spring's error handling. There it sees the exceptions that
 * Spring will swallow, and can leave out one run while Spring goes on to plan the next.
 * <p>
 * The next run may begin on another thread before this one's has been counted, so what
 * belongs to one run is kept with its thread.
 */
final class Job implements Runnable {

	private static final String SUBSCRIBER = "org.springframework.scheduling.annotation.ScheduledAnnotationReactiveSupport$SubscribingRunnable";

	/** Naming a lambda reads its class file, so it is done once. */
	private static final ClassValue<String> NAMES = new ClassValue<>() {
		@Override
		protected String computeValue(Class<?> type) {
			return KindNames.of(type, false);
		}
	};

	/** Where Spring's error handling, and its wrapper for triggers, keep a task. */
	private static final Field DELEGATE = requireNonNull(
			ReflectionUtils.findField(DelegatingErrorHandlingRunnable.class, null, Runnable.class));

	static {
		ReflectionUtils.makeAccessible(DELEGATE);
	}

	private final Runnable task;

	private final boolean repeats;

	private final String kind;

	private final Set<Thread> skipping = ConcurrentHashMap.newKeySet(1);

	private final Map<Thread, Throwable> failures = new ConcurrentHashMap<>(1);

	Job(Runnable task, boolean repeats) {
		this.task = task;
		this.repeats = repeats;
		this.kind = kindOf(task);
	}

	/** Returns the job in what Spring gives its executor, if there is one. */
	static @Nullable Job in(Object work) {
		Object task = (work instanceof DelegatingErrorHandlingRunnable) ? ReflectionUtils.getField(DELEGATE, work)
				: work;
		return (task instanceof Job job) ? job : null;
	}

	/** Names a {@code @Scheduled} method as an {@code @Async} one is named. */
	static String kindOf(Object task) {
		TaskInspector contents = TaskInspector.inspect(task);
		Optional<AsyncMethod> method = contents.isPlain() ? Optional.empty()
				: plainMethodIn(task).or(() -> reactiveMethodIn(task));
		if (method.isPresent()) {
			return method.get().kind();
		}
		if (contents.declaredKind() != null) {
			return contents.declaredKind();
		}
		return (contents.governed() != null) ? contents.governed().kind()
				: requireNonNullElseGet(contents.subjectName(), () -> NAMES.get(contents.code().getClass()));
	}

	private static Optional<AsyncMethod> plainMethodIn(Object task) {
		return Wrappers.only(task, ScheduledMethodRunnable.class, Runnable.class::isInstance)
			.map((call) -> method(AopProxyUtils.ultimateTargetClass(call.getTarget()), call.getMethod()));
	}

	/** Spring's task for a method that returns a publisher names it only to observers. */
	private static Optional<AsyncMethod> reactiveMethodIn(Object task) {
		return Wrappers
			.only(Wrappers.find(task, (each) -> each.getClass().getName().equals(SUBSCRIBER),
					Runnable.class::isInstance))
			.map((subscriber) -> (Supplier<?>) new DirectFieldAccessor(subscriber).getPropertyValue("contextSupplier"))
			.map((contexts) -> (ScheduledTaskObservationContext) contexts.get())
			.map((context) -> method(context.getTargetClass(), context.getMethod()));
	}

	private static AsyncMethod method(Class<?> target, Method method) {
		Class<?> owner = ClassUtils.getUserClass(target);
		return new AsyncMethod(owner, AopUtils.getMostSpecificMethod(method, owner), "");
	}

	String kind() {
		return kind;
	}

	boolean repeats() {
		return repeats;
	}

	@Override
	public void run() {
		try {
			if (!skipping.contains(Thread.currentThread())) {
				task.run();
			}
		}
		catch (Throwable ex) {
			failures.put(Thread.currentThread(), ex);
			throw ex;
		}
	}

	/** Runs what surrounds this job, without the job itself. */
	void skipWithin(Runnable schedule) {
		skipping.add(Thread.currentThread());
		try {
			schedule.run();
		}
		finally {
			skipping.remove(Thread.currentThread());
		}
	}

	@Nullable Throwable takeFailure() {
		return failures.remove(Thread.currentThread());
	}

	@Override
	public String toString() {
		return task.toString();
	}

}
