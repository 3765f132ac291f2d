package io.github.governedpool.internal.context;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

import org.springframework.util.ReflectionUtils;

/**
 * Gives a task what a new thread would have of the application's thread-locals: the
 * submitter's values of the inheritable ones, and nothing in the others.
 */
public final class ThreadLocalCarrier extends Carrier {

	private static final ClassValue<Overrides> OVERRIDES = new ClassValue<>() {
		@Override
		protected Overrides computeValue(Class<?> type) {
			return Overrides.of(type);
		}
	};

	private final ApplicationThreadLocals locals;

	public ThreadLocalCarrier(ApplicationThreadLocals locals) {
		this.locals = locals;
	}

	void clearThread() {
		locals.clear();
	}

	ContextScope hideThread() {
		return locals.hide();
	}

	ContextScope hideInheritable() {
		Binding[] undo = bindings(Binding::asItIs);
		if (undo == null) {
			return ContextScope.NONE;
		}
		for (Binding binding : undo) {
			binding.local().remove();
		}
		return () -> exit(null, undo);
	}

	@Override
	public @Nullable Object capture() {
		return bindings(Binding::forTask);
	}

	@Override
	public @Nullable Object enter(@Nullable Object value) {
		Binding[] undo = bindings(Binding::asItIs);
		if (value instanceof Binding[] bindings) {
			for (Binding binding : bindings) {
				ThreadLocal<Object> local = binding.local();
				// A value that is already here is the submitter's own, or an accessor's.
				if (local.get() == null || OVERRIDES.get(local.getClass()).initialValue() != null) {
					binding.apply();
				}
			}
		}
		return undo;
	}

	/** Returns what is read from the inheritable thread-locals, or null for nothing. */
	@SuppressWarnings("unchecked")
	private Binding @Nullable [] bindings(Function<ThreadLocal<Object>, @Nullable Binding> read) {
		List<Binding> bindings = null;
		for (ThreadLocalSlot slot : locals.inheritable()) {
			try {
				ThreadLocal<?> local = slot.get();
				boolean carried = local instanceof InheritableThreadLocal
						&& !OVERRIDES.get(local.getClass()).transmittable();
				Binding binding = carried ? read.apply((ThreadLocal<Object>) local) : null;
				if (binding != null) {
					bindings = (bindings != null) ? bindings : new ArrayList<>();
					bindings.add(binding);
				}
			}
			catch (RuntimeException ex) {
				locals.report(slot.origin, ex);
			}
		}
		return (bindings != null) ? bindings.toArray(Binding[]::new) : null;
	}

	@Override
	public void exit(@Nullable Object value, @Nullable Object undo) {
		if (undo instanceof Binding[] bindings) {
			for (Binding binding : bindings) {
				binding.apply();
			}
		}
	}

	private record Binding(ThreadLocal<Object> local, @Nullable Object value) {

		static @Nullable Binding forTask(ThreadLocal<Object> local) {
			Object value = OVERRIDES.get(local.getClass()).valueForTask(local);
			return (value != null) ? new Binding(local, value) : null;
		}

		/** Binds even one with no value, since the task may give it one. */
		static Binding asItIs(ThreadLocal<Object> local) {
			Binding binding = new Binding(local, local.get());
			// Reading a null made an entry, which this removes.
			binding.apply();
			return binding;
		}

		void apply() {
			if (value != null) {
				local.set(value);
			}
			else {
				local.remove();
			}
		}

	}

	/**
	 * What a subclass of {@link InheritableThreadLocal} changes.
	 *
	 * @param transmittable whether {@link TransmittableCarrier} carries it instead
	 */
	private record Overrides(@Nullable Method initialValue, @Nullable Method childValue, boolean transmittable) {

		static Overrides of(Class<?> type) {
			return new Overrides(find(type, "initialValue"), find(type, "childValue", Object.class),
					Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
						.anyMatch((parent) -> parent.getName().equals("com.alibaba.ttl.TransmittableThreadLocal")));
		}

		private static @Nullable Method find(Class<?> type, String name, Class<?>... parameters) {
			Method method = ReflectionUtils.findMethod(type, name, parameters);
			if (method == null || method.getDeclaringClass().getClassLoader() == null) {
				return null;
			}
			ReflectionUtils.makeAccessible(method);
			return method;
		}

		@Nullable Object valueForTask(ThreadLocal<?> local) {
			Object value = local.get();
			if (childValue == null) {
				return (value == null || mayBeInitial(local, value)) ? null : value;
			}
			if (value == null) {
				// Reading made an entry, whose null a new thread would pass to
				// childValue.
				local.remove();
				return null;
			}
			return ReflectionUtils.invokeMethod(childValue, local, value);
		}

		/**
		 * An initial value may have been made just now, by reading it. Nobody would
		 * remove it from the submitter, so all its tasks would share that one object.
		 */
		private boolean mayBeInitial(ThreadLocal<?> local, Object value) {
			if (initialValue == null) {
				return false;
			}
			Object initial = ReflectionUtils.invokeMethod(initialValue, local);
			boolean comparable = Objects.equals(initial, ReflectionUtils.invokeMethod(initialValue, local));
			return !comparable || value.equals(initial);
		}

	}

}
