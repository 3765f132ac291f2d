package io.github.governedpool.internal.context;

import java.util.function.Supplier;

import org.jspecify.annotations.Nullable;

import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.core.context.SecurityContextHolderStrategy;

import static java.util.Objects.requireNonNull;

/**
 * Carries Spring Security's {@link Authentication}. Each task gets a
 * {@link SecurityContext} of its own, because logging out empties the submitter's in
 * place.
 */
public final class LoginCarrier extends Carrier {

	private final Supplier<SecurityContextHolderStrategy> holder;

	public LoginCarrier(Supplier<SecurityContextHolderStrategy> holder) {
		super(true);
		this.holder = holder;
	}

	@Override
	public @Nullable Object capture() {
		return holder.get().getContext().getAuthentication();
	}

	@Override
	public Object enter(@Nullable Object value) {
		SecurityContextHolderStrategy strategy = holder.get();
		// Not the deferred form: Spring wraps that each time it is put back, so a chain
		// would grow by a link a task.
		SecurityContext previous = strategy.getContext();
		SecurityContext own = strategy.createEmptyContext();
		own.setAuthentication((Authentication) value);
		strategy.setContext(own);
		return previous;
	}

	@Override
	public void exit(@Nullable Object value, @Nullable Object undo) {
		holder.get().setContext((SecurityContext) requireNonNull(undo));
	}

}
