package io.github.governedpool.internal.context;

import java.util.Map;

import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** Carries the whole MDC through SLF4J's own methods. An empty MDC counts as none. */
final class MdcCarrier extends Carrier {

	/** Returns the quickest carrier for the logging library in use. */
	static Carrier create() {
		return LogbackMdcCarrier.create().orElseGet(MdcCarrier::new);
	}

	@Override
	public @Nullable Object capture() {
		Map<String, String> entries = MDC.getCopyOfContextMap();
		return (entries == null || entries.isEmpty()) ? null : entries;
	}

	@Override
	public @Nullable Object enter(@Nullable Object value) {
		Object previous = capture();
		use(value);
		return previous;
	}

	@Override
	public void exit(@Nullable Object value, @Nullable Object undo) {
		use(undo);
	}

	@SuppressWarnings("unchecked")
	private static void use(@Nullable Object entries) {
		if (entries != null) {
			MDC.setContextMap((Map<String, String>) entries);
		}
		else {
			MDC.clear();
		}
	}

}
