package io.github.governedpool.internal.replay.codec;

import java.io.IOException;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

import io.github.governedpool.internal.context.ApplicationPackages;
import org.jspecify.annotations.Nullable;

import org.springframework.util.function.SingletonSupplier;

/**
 * Writes and reads a task's arguments. What a task receives equals what was passed: a
 * call is refused if its arguments do not survive the round trip, and stored arguments
 * are refused if the types that are now declared would change them.
 */
public final class ArgumentCodec {

	private final Json json;

	private final Supplier<Json> withoutComputed;

	private final Map<Class<?>, Boolean> writtenByFields = new ConcurrentHashMap<>();

	private final List<String> applicationPackages;

	public ArgumentCodec(Json json, List<String> applicationPackages) {
		this.json = json;
		this.applicationPackages = applicationPackages;
		this.withoutComputed = SingletonSupplier.of(json::withoutComputed);
	}

	/** Returns why a type cannot be a replayable's parameter. */
	public Optional<String> objectionTo(Type parameter) {
		return TypeCheck.unreadablePartOf(parameter, json);
	}

	public String write(@Nullable Object[] arguments, List<Type> types) throws IOException {
		return json.writeAll(arguments, types);
	}

	/** Returns why the written arguments would not arrive as they are. */
	public Optional<String> difference(@Nullable Object[] arguments, String written, List<Type> types) {
		@Nullable Object[] copies;
		try {
			copies = json.readAll(written, types);
		}
		catch (IOException | RuntimeException ex) {
			return Optional
				.of("its arguments could not be read back from JSON (" + ex.getClass().getSimpleName() + ")");
		}
		ValueComparison comparison = new ValueComparison(this::isWrittenByFields,
				(type) -> ApplicationPackages.contain(applicationPackages, type.getName()));
		for (int i = 0; i < arguments.length; i++) {
			Optional<String> difference = comparison.difference(arguments[i], copies[i]);
			if (difference.isPresent()) {
				return Optional.of("argument " + (i + 1) + difference.get());
			}
		}
		return Optional.empty();
	}

	private boolean isWrittenByFields(Class<?> type) {
		return writtenByFields.computeIfAbsent(type,
				(unseen) -> type.isRecord() || json.probe(type) == Json.Probe.OBJECT);
	}

	public @Nullable Object[] read(String stored, List<Type> types) throws IOException {
		@Nullable Object[] arguments = json.readAll(stored, types);
		String rewritten = json.writeAll(arguments, types);
		// A serializer that encrypts never writes the same text twice, and cannot be
		// judged. What a getter computes may change with time, and is never read.
		if (!JsonComparison.isSame(stored, rewritten, json) && rewritten.equals(json.writeAll(arguments, types))
				&& !JsonComparison.isSame(stored, withoutComputed.get().writeAll(arguments, types), json)) {
			throw new ValueWouldChangeException();
		}
		return arguments;
	}

	/** Only its name is shown, as with Jackson's exceptions. */
	private static final class ValueWouldChangeException extends IOException {

	}

}
