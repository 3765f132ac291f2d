package io.github.governedpool.internal.context;

import java.util.Map;
import java.util.Objects;

import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/**
 * Puts the submitter's MDC entries back once a tracer's scopes are open. Those overwrite
 * or remove keys, such as {@code traceId}, that an application may set by itself.
 */
final class OverwrittenMdcCarrier extends Carrier {

	/** Was entered before the tracer's scopes, and so undoes this too. */
	private final Carrier mdc;

	OverwrittenMdcCarrier(Carrier mdc) {
		this.mdc = mdc;
	}

	@Override
	public @Nullable Object capture() {
		return mdc.capture();
	}

	@Override
	public @Nullable Object enter(@Nullable Object value) {
		if (value instanceof Map<?, ?> entries) {
			entries.forEach((key, text) -> {
				if (key != null && !Objects.equals(MDC.get((String) key), text)) {
					MDC.put((String) key, (String) text);
				}
			});
		}
		return null;
	}

	@Override
	public void exit(@Nullable Object value, @Nullable Object undo) {
	}

}
