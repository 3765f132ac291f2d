package io.github.governedpool.internal.context;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

import io.micrometer.context.ContextRegistry;
import io.micrometer.context.ThreadLocalAccessor;
import org.jspecify.annotations.Nullable;

import org.springframework.context.i18n.LocaleContextThreadLocalAccessor;
import org.springframework.core.task.TaskDecorator;

/**
 * Knows everything that travels with a task. Context is entered in this order and left in
 * reverse: the MDC, accessors, the other carriers, then the application's decorators. The
 * MDC comes first because tracing scopes write to it.
 */
public final class Propagation {

	/**
	 * The keys of Spring's own accessors for the login and the locale, which share with
	 * the task an object that its submitter may change. A carrier copies each instead.
	 */
	private static final Set<String> SHARING = Set.of("org.springframework.security.core.context.SecurityContext",
			LocaleContextThreadLocalAccessor.KEY);

	private final List<ThreadLocalAccessor<?>> registered;

	private final List<ThreadLocalAccessor<?>> beans;

	private final List<Carrier> carriers;

	private final List<TaskDecorator> decorators;

	private final Carrier mdc = MdcCarrier.create();

	/** Empty if there is no tracer. */
	private final List<Carrier> afterTracing;

	private final TaskContext loginOnly;

	private volatile Plan plan;

	public Propagation(ContextRegistry registry, List<ThreadLocalAccessor<?>> beans, List<Carrier> carriers,
			List<TaskDecorator> decorators) {
		this.registered = registry.getThreadLocalAccessors();
		this.beans = List.copyOf(beans);
		this.carriers = List.copyOf(carriers);
		this.decorators = List.copyOf(decorators);
		this.afterTracing = carriers.stream().anyMatch(SpanCarrier.class::isInstance)
				? List.of(new OverwrittenMdcCarrier(mdc)) : List.of();
		this.loginOnly = new TaskContext(carriers.stream().filter(LoginCarrier.class::isInstance).toList());
		this.plan = plan();
	}

	/** Captures the calling thread's context. */
	public TaskContext capture() {
		return current().empty().capture();
	}

	/** Returns the context of a task that is nobody's. */
	public TaskContext none() {
		return current().empty();
	}

	public boolean hasDecorators() {
		return !decorators.isEmpty();
	}

	/**
	 * Wraps a task in the application's decorators, the last of them outermost as in
	 * Boot, and those in the pool's own if it has one. They see a private copy of the
	 * security context, so one that carries it by reference is safe from a logout too.
	 */
	public Runnable decorate(Runnable task, @Nullable TaskDecorator poolsOwn) {
		if (decorators.isEmpty() && poolsOwn == null) {
			return task;
		}
		try (ContextScope scope = loginOnly.capture().enter()) {
			Runnable decorated = task;
			for (TaskDecorator decorator : decorators) {
				decorated = decorator.decorate(decorated);
			}
			return (poolsOwn != null) ? poolsOwn.decorate(decorated) : decorated;
		}
	}

	/** Returns the accessors of the application and its libraries. */
	public List<ThreadLocalAccessor<?>> accessors() {
		return current().accessors();
	}

	public List<Carrier> carriers() {
		return carriers;
	}

	/** Returns a context with the given values in it, and nothing else. */
	public TaskContext contextOf(Map<String, String> mdcEntries,
			Function<ThreadLocalAccessor<?>, @Nullable Object> ofAccessor,
			Function<Carrier, @Nullable Object> ofCarrier) {
		Map<Carrier, @Nullable Object> values = new LinkedHashMap<>();
		// This one comes first, or it would clear a thread-local that an accessor has
		// set.
		carriers.stream().filter(TransmittableCarrier.class::isInstance).forEach((first) -> values.put(first, null));
		values.put(mdc, mdcEntries);
		accessors().forEach((accessor) -> values.put(new AccessorCarrier(accessor), ofAccessor.apply(accessor)));
		carriers.forEach((carrier) -> values.put(carrier, ofCarrier.apply(carrier)));
		afterTracing.forEach((carrier) -> values.put(carrier, mdcEntries));
		return new TaskContext(List.copyOf(values.keySet())).with(new ArrayList<>(values.values()));
	}

	/** The registry is live: libraries add accessors to it at any time. */
	private Plan current() {
		Plan known = plan;
		if (!isUnchanged(known.registered())) {
			known = plan();
			plan = known;
		}
		return known;
	}

	/** Goes by index, so that no task pays for an iterator. */
	private boolean isUnchanged(List<ThreadLocalAccessor<?>> seen) {
		try {
			for (int i = 0; i < seen.size(); i++) {
				if (registered.get(i) != seen.get(i)) {
					return false;
				}
			}
			return registered.size() == seen.size();
		}
		catch (IndexOutOfBoundsException removed) {
			return false;
		}
	}

	private Plan plan() {
		List<ThreadLocalAccessor<?>> seen = List.copyOf(registered);
		Map<Object, ThreadLocalAccessor<?>> accessors = new LinkedHashMap<>();
		Stream.concat(seen.stream(), beans.stream()).forEach((accessor) -> accessors.put(accessor.key(), accessor));
		accessors.keySet().removeAll(SHARING);
		List<Carrier> all = new ArrayList<>(List.of(mdc));
		accessors.values().forEach((accessor) -> all.add(new AccessorCarrier(accessor)));
		all.addAll(carriers);
		all.addAll(afterTracing);
		return new Plan(seen, List.copyOf(accessors.values()), new TaskContext(all));
	}

	private record Plan(List<ThreadLocalAccessor<?>> registered, List<ThreadLocalAccessor<?>> accessors,
			TaskContext empty) {
	}

}
