package io.github.governedpool.internal.context;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

import com.google.common.collect.ForwardingMap;
import io.github.governedpool.internal.jdk.JdkInternals;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/**
 * Carries the MDC under Logback, Boot's default, without copying it. The submitter and
 * its tasks all read the same entries, until each first changes its own MDC.
 */
final class LogbackMdcCarrier extends Carrier {

	private final ThreadLocal<@Nullable Map<String, String>> current;

	/** Logback's copy of {@link #current} for log events, or null until one is wanted. */
	private final ThreadLocal<@Nullable Object> copy;

	@SuppressWarnings("unchecked")
	private LogbackMdcCarrier(ThreadLocal<?> current, ThreadLocal<?> copy) {
		this.current = (ThreadLocal<@Nullable Map<String, String>>) current;
		this.copy = (ThreadLocal<@Nullable Object>) copy;
	}

	/** Returns nothing if the MDC is kept in another way. */
	static Optional<Carrier> create() {
		Object logback = MDC.getMDCAdapter();
		if (logback.getClass().getName().equals("ch.qos.logback.classic.util.LogbackMDCAdapter")
				&& JdkInternals.read(logback, "readWriteThreadLocalMap") instanceof ThreadLocal<?> current
				&& JdkInternals.read(logback, "readOnlyThreadLocalMap") instanceof ThreadLocal<?> copy) {
			return Optional.of(new LogbackMdcCarrier(current, copy));
		}
		return Optional.empty();
	}

	@Override
	public @Nullable Object capture() {
		Map<String, String> entries = current.get();
		if (entries == null || entries instanceof Shared) {
			return entries;
		}
		if (entries.isEmpty()) {
			return null;
		}
		Shared shared = new Shared(entries);
		current.set(shared);
		return shared;
	}

	@Override
	@SuppressWarnings("unchecked")
	public @Nullable Object enter(@Nullable Object value) {
		Object previous = current.get();
		current
			.set((value == null || value instanceof Shared) ? (Shared) value : new Shared((Map<String, String>) value));
		if (previous != null) {
			copy.set(null);
		}
		return previous;
	}

	@Override
	@SuppressWarnings("unchecked")
	public void exit(@Nullable Object value, @Nullable Object undo) {
		if (current.get() != undo) {
			current.set((Map<String, String>) undo);
			copy.set(null);
		}
	}

	/** Entries that never change. A thread that would change them gets its own. */
	private final class Shared extends ForwardingMap<String, String> {

		private final Map<String, String> entries;

		Shared(Map<String, String> entries) {
			this.entries = entries;
		}

		@Override
		protected Map<String, String> delegate() {
			return Collections.unmodifiableMap(entries);
		}

		@Override
		public @Nullable String get(@Nullable Object key) {
			return entries.get(key);
		}

		@Override
		public @Nullable String put(@Nullable String key, @Nullable String value) {
			return own().put(key, value);
		}

		@Override
		public @Nullable String remove(@Nullable Object key) {
			return entries.containsKey(key) ? own().remove(key) : null;
		}

		private Map<String, String> own() {
			Map<String, String> own = new LinkedHashMap<>(entries);
			current.set(own);
			return own;
		}

	}

}
