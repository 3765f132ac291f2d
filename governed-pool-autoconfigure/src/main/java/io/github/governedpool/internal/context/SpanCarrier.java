package io.github.governedpool.internal.context;

import io.micrometer.tracing.Span;
import io.micrometer.tracing.Tracer;
import org.jspecify.annotations.Nullable;

import static java.util.Objects.requireNonNull;

/**
 * Carries a span that was opened on the {@link Tracer} directly. A span that belongs to
 * an observation has already arrived with that observation.
 */
public final class SpanCarrier extends Carrier {

	private final Tracer tracer;

	public SpanCarrier(Tracer tracer) {
		super(true);
		this.tracer = tracer;
	}

	@Override
	public @Nullable Object capture() {
		return tracer.currentSpan();
	}

	@Override
	public Object enter(@Nullable Object value) {
		// Closing this scope also discards any that the task opened and forgot.
		return tracer.withSpan((Span) value);
	}

	@Override
	public void exit(@Nullable Object value, @Nullable Object undo) {
		((Tracer.SpanInScope) requireNonNull(undo)).close();
	}

}
