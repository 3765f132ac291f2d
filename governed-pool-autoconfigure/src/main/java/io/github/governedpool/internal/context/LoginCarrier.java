package io.github.governedpool.internal.context;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Optional;
import java.util.function.Supplier;

import org.jspecify.annotations.Nullable;

import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.core.context.SecurityContextHolderStrategy;
import org.springframework.util.ReflectionUtils;

/**
 * Carries Spring Security's {@link Authentication}. Each task gets a
 * {@link SecurityContext} of its own, because logging out empties the submitter's in
 * place.
 */
public final class LoginCarrier extends Carrier {

	/** Where a strategy keeps its contexts, if new threads inherit them. */
	private static final ClassValue<Optional<ThreadLocal<?>>> INHERITED = new ClassValue<>() {
		@Override
		protected Optional<ThreadLocal<?>> computeValue(Class<?> strategy) {
			Field field = ReflectionUtils.findField(strategy, "contextHolder");
			return (field != null && Modifier.isStatic(field.getModifiers()) && field.trySetAccessible()
					&& ReflectionUtils.getField(field, null) instanceof InheritableThreadLocal<?> local)
							? Optional.of(local) : Optional.empty();
		}
	};

	private final Supplier<SecurityContextHolderStrategy> holder;

	public LoginCarrier(Supplier<SecurityContextHolderStrategy> holder) {
		super(true);
		this.holder = holder;
	}

	@Override
	public @Nullable Object capture() {
		SecurityContext context = contextIn(holder.get());
		return (context != null) ? context.getAuthentication() : null;
	}

	@Override
	public @Nullable Object enter(@Nullable Object value) {
		SecurityContextHolderStrategy strategy = holder.get();
		// Not the deferred form: Spring wraps that each time it is put back, so a chain
		// would grow by a link a task.
		SecurityContext previous = contextIn(strategy);
		if (value == null && INHERITED.get(strategy.getClass()).isPresent()) {
			strategy.clearContext();
			return previous;
		}
		SecurityContext own = strategy.createEmptyContext();
		own.setAuthentication((Authentication) value);
		strategy.setContext(own);
		return previous;
	}

	@Override
	public void exit(@Nullable Object value, @Nullable Object undo) {
		if (undo != null) {
			holder.get().setContext((SecurityContext) undo);
		}
		else {
			holder.get().clearContext();
		}
	}

	/**
	 * Asking a strategy gives the thread an empty context. That must not be one that new
	 * threads inherit, since they would all share it, and any login put into it.
	 */
	private static @Nullable SecurityContext contextIn(SecurityContextHolderStrategy strategy) {
		ThreadLocal<?> inherited = INHERITED.get(strategy.getClass()).orElse(null);
		return (inherited != null && inherited.get() == null) ? null : strategy.getContext();
	}

}
