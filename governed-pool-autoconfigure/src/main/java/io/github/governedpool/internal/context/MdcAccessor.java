package io.github.governedpool.internal.context;

import java.util.Map;

import io.micrometer.context.ThreadLocalAccessor;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** Reads and writes SLF4J's whole MDC. An empty MDC counts as none. */
class MdcAccessor implements ThreadLocalAccessor<Map<String, String>> {

	static ThreadLocalAccessor<?> create() {
		return MDC.getMDCAdapter().getClass().getName().equals("ch.qos.logback.classic.util.LogbackMDCAdapter")
				? new LogbackMdcAccessor() : new MdcAccessor();
	}

	@Override
	public Object key() {
		return MDC.class;
	}

	@Override
	public @Nullable Map<String, String> getValue() {
		Map<String, String> entries = MDC.getCopyOfContextMap();
		return (entries == null || entries.isEmpty()) ? null : entries;
	}

	@Override
	public void setValue(Map<String, String> entries) {
		MDC.setContextMap(entries);
	}

	@Override
	public void setValue() {
		MDC.clear();
	}

}
