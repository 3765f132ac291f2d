package io.github.governedpool.internal.context;

import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

import io.github.governedpool.internal.jdk.JdkInternals;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** Carries the whole MDC through SLF4J's own methods. An empty MDC counts as none. */
final class MdcCarrier extends Carrier {

	/** Returns the quickest carrier for the logging library in use. */
	static Carrier create() {
		return LogbackMdcCarrier.create().orElseGet(MdcCarrier::new);
	}

	static boolean carriesMdc(Carrier carrier) {
		return carrier instanceof MdcCarrier || carrier instanceof LogbackMdcCarrier;
	}

	/**
	 * Returns where Logback or Log4j keeps what {@link MDC#pushByKey} is given.
	 * {@link MDC#clear} leaves that, and SLF4J cannot list its keys.
	 */
	static Optional<ThreadLocal<?>> stacks() {
		return Stream.of("threadLocalMapOfDeques", "mapOfStacks")
			.map((field) -> JdkInternals.read(MDC.getMDCAdapter(), field))
			.filter(Objects::nonNull)
			.findFirst()
			.map((stacks) -> (ThreadLocal<?>) JdkInternals.read(stacks, "tlMapOfStacks"));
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
