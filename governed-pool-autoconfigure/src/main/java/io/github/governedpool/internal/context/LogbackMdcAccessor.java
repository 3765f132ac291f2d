package io.github.governedpool.internal.context;

import java.util.Map;

import ch.qos.logback.classic.util.LogbackMDCAdapter;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/**
 * The MDC under Logback, Boot's default, at half the cost of going through SLF4J. Logback
 * keeps an immutable copy of the MDC for its log events, so capturing needs no copy of
 * its own.
 */
final class LogbackMdcAccessor extends MdcAccessor {

	private final LogbackMDCAdapter logback = (LogbackMDCAdapter) MDC.getMDCAdapter();

	@Override
	public @Nullable Map<String, String> getValue() {
		Map<String, String> entries = logback.getPropertyMap();
		return (entries == null || entries.isEmpty()) ? null : entries;
	}

	/**
	 * Unlike {@code clear()}, this keeps the thread-locals' entries, which the next task
	 * would have to make again.
	 */
	@Override
	public void setValue() {
		logback.setContextMap(null);
	}

}
