package io.github.governedpool.internal.context;

import java.lang.reflect.Field;
import java.util.function.Supplier;

import io.github.governedpool.internal.jdk.JdkInternals;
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

	private final Supplier<SecurityContextHolderStrategy> holder;

	private volatile @Nullable Store store;

	public LoginCarrier(Supplier<SecurityContextHolderStrategy> holder) {
		super(true);
		this.holder = holder;
	}

	@Override
	public @Nullable Object capture() {
		SecurityContext context = store().context();
		return (context != null) ? context.getAuthentication() : null;
	}

	@Override
	public @Nullable Object enter(@Nullable Object value) {
		Store current = store();
		SecurityContextHolderStrategy strategy = current.strategy();
		// Not the deferred form: Spring wraps that each time it is put back, so a chain
		// would grow by a link a task.
		SecurityContext previous = current.context();
		if (value == null && current.inherited() != null) {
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

	/** An application may change its strategy at any time. */
	private Store store() {
		SecurityContextHolderStrategy strategy = holder.get();
		Store known = store;
		if (known == null || known.strategy() != strategy) {
			known = new Store(strategy, inheritedFrom(strategy));
			store = known;
		}
		return known;
	}

	private static @Nullable ThreadLocal<?> inheritedFrom(Object strategy) {
		if (JdkInternals.read(strategy, "delegate") instanceof SecurityContextHolderStrategy inner) {
			return inheritedFrom(inner);
		}
		Field field = ReflectionUtils.findField(strategy.getClass(), "contextHolder");
		return (field != null && field.trySetAccessible()
				&& ReflectionUtils.getField(field, strategy) instanceof InheritableThreadLocal<?> local) ? local : null;
	}

	/**
	 * Where the contexts are kept.
	 *
	 * @param inherited the strategy's thread-local, if new threads inherit from it
	 */
	private record Store(SecurityContextHolderStrategy strategy, @Nullable ThreadLocal<?> inherited) {

		/**
		 * Asking a strategy gives the thread an empty context. New threads must not
		 * inherit that, since they would all share it, and any login put into it.
		 */
		@Nullable SecurityContext context() {
			return (inherited != null && inherited.get() == null) ? null : strategy.getContext();
		}

	}

}
