package io.github.governedpool.internal.context;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import com.google.common.collect.Lists;
import io.micrometer.context.ContextRegistry;
import io.micrometer.context.ThreadLocalAccessor;
import org.jspecify.annotations.Nullable;

import org.springframework.core.task.TaskDecorator;

/**
 * Knows everything that travels with a task. Context is entered in this order and left in
 * reverse: the MDC, accessors, the other carriers, then the application's decorators. The
 * MDC comes first because tracing scopes write to it.
 */
public final class Propagation {

	/**
	 * The key of Spring Security's own accessor, which shares the submitter's mutable
	 * context with the task.
	 */
	private static final String SHARED_LOGIN = "org.springframework.security.core.context.SecurityContext";

	private final List<ThreadLocalAccessor<?>> registered;

	private final List<ThreadLocalAccessor<?>> beans;

	private final List<Carrier> carriers;

	private final List<TaskDecorator> decorators;

	private final TaskContext loginOnly;

	private volatile Plan plan;

	public Propagation(ContextRegistry registry, List<ThreadLocalAccessor<?>> beans, List<Carrier> carriers,
			List<TaskDecorator> decorators) {
		this.registered = registry.getThreadLocalAccessors();
		this.beans = List.copyOf(beans);
		this.carriers = List.copyOf(carriers);
		this.decorators = List.copyOf(decorators);
		this.loginOnly = new TaskContext(carriers.stream().filter(LoginCarrier.class::isInstance).toList());
		this.plan = plan();
	}

	/** Captures the calling thread's context. */
	public TaskContext capture() {
		return current().empty().capture();
	}

	/**
	 * Wraps a task in the application's decorators, the first of them outermost, and
	 * those in the pool's own if it has one. They see a private copy of the security
	 * context, so one that carries it by reference is safe from a logout too.
	 */
	public Runnable decorate(Runnable task, @Nullable TaskDecorator poolsOwn) {
		if (decorators.isEmpty() && poolsOwn == null) {
			return task;
		}
		try (TaskContext.Scope scope = loginOnly.capture().enter()) {
			Runnable decorated = task;
			for (TaskDecorator decorator : Lists.reverse(decorators)) {
				decorated = decorator.decorate(decorated);
			}
			return (poolsOwn != null) ? poolsOwn.decorate(decorated) : decorated;
		}
	}

	/** The registry is live: libraries add accessors to it at any time. */
	private Plan current() {
		Plan known = plan;
		if (!known.registered().equals(registered)) {
			known = plan();
			plan = known;
		}
		return known;
	}

	private Plan plan() {
		List<ThreadLocalAccessor<?>> seen = List.copyOf(registered);
		Map<Object, ThreadLocalAccessor<?>> accessors = new LinkedHashMap<>();
		Stream.of(List.<ThreadLocalAccessor<?>>of(new MdcAccessor()), seen, beans)
			.flatMap(List::stream)
			.forEach((accessor) -> accessors.put(accessor.key(), accessor));
		accessors.remove(SHARED_LOGIN);
		List<Carrier> all = new ArrayList<>();
		accessors.values().forEach((accessor) -> all.add(new AccessorCarrier(accessor)));
		all.addAll(carriers);
		return new Plan(seen, new TaskContext(all));
	}

	private record Plan(List<ThreadLocalAccessor<?>> registered, TaskContext empty) {
	}

}
