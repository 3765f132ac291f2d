package io.github.governedpool.internal.context;

import java.lang.reflect.Method;
import java.util.Optional;

import org.jspecify.annotations.Nullable;

import org.springframework.util.ReflectionUtils;

import static java.util.Objects.requireNonNull;

/**
 * Carries the trace and baggage of the OpenTelemetry Java agent, which does that itself
 * only for executors that it knows. The agent keeps them in its own copy of the
 * OpenTelemetry API on the boot class path, and an application's copy reads from there.
 */
public final class AgentTraceCarrier extends Carrier {

	private static final String CONTEXT = "io.opentelemetry.javaagent.shaded.io.opentelemetry.context.Context";

	private final Method current;

	private final Method makeCurrent;

	private final Method close;

	private final Object root;

	private AgentTraceCarrier(Class<?> context) throws ReflectiveOperationException {
		this.current = context.getMethod("current");
		this.makeCurrent = context.getMethod("makeCurrent");
		this.close = makeCurrent.getReturnType().getMethod("close");
		this.root = context.getMethod("root").invoke(null);
	}

	/** Returns a carrier if this JVM runs under the agent. */
	public static Optional<Carrier> ifAgentIsPresent() {
		try {
			return Optional.of(new AgentTraceCarrier(Class.forName(CONTEXT, false, null)));
		}
		catch (ReflectiveOperationException noAgent) {
			return Optional.empty();
		}
	}

	@Override
	public @Nullable Object capture() {
		Object context = current();
		return (context != root) ? context : null;
	}

	@Override
	public @Nullable Object enter(@Nullable Object value) {
		Object previous = current();
		Object wanted = (value != null) ? value : root;
		return (previous == root && wanted == root) ? null : new Entered(previous, makeCurrent(wanted));
	}

	@Override
	public void exit(@Nullable Object value, @Nullable Object undo) {
		Object previous = root;
		if (undo instanceof Entered entered) {
			ReflectionUtils.invokeMethod(close, entered.scope());
			previous = entered.previous();
		}
		// Closing a scope has no effect while one that the task opened is still open.
		if (current() != previous) {
			makeCurrent(previous);
		}
	}

	private Object current() {
		return requireNonNull(ReflectionUtils.invokeMethod(current, null));
	}

	private Object makeCurrent(Object context) {
		return requireNonNull(ReflectionUtils.invokeMethod(makeCurrent, context));
	}

	private record Entered(Object previous, Object scope) {
	}

}
