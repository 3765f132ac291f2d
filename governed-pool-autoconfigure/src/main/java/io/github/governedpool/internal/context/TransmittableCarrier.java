package io.github.governedpool.internal.context;

import com.alibaba.ttl.TransmittableThreadLocal.Transmitter;
import org.jspecify.annotations.Nullable;

import static java.util.Objects.requireNonNull;

/** Carries every {@code TransmittableThreadLocal}. */
public final class TransmittableCarrier extends Carrier {

	public TransmittableCarrier() {
		super(true);
	}

	@Override
	public Object capture() {
		return Transmitter.capture();
	}

	@Override
	public Object enter(@Nullable Object value) {
		return (value != null) ? Transmitter.replay(value) : Transmitter.clear();
	}

	@Override
	public void exit(@Nullable Object value, @Nullable Object undo) {
		Transmitter.restore(requireNonNull(undo));
	}

}
