package io.github.governedpool.internal.replay.codec;

import java.io.IOException;
import java.lang.reflect.Type;
import java.util.List;
import java.util.StringJoiner;

import org.jspecify.annotations.Nullable;

/**
 * The JSON of the stored format, from whichever Jackson the application has. Each reads
 * what the other writes: ASCII, with ISO dates that keep their zones, and objects by
 * their fields. Neither takes the application's settings, which may change while tasks
 * are stored.
 */
public interface Json {

	/** Writes the values as one array. */
	default String writeAll(@Nullable Object[] values, List<Type> types) throws IOException {
		StringJoiner array = new StringJoiner(",", "[", "]");
		for (int i = 0; i < values.length; i++) {
			array.add(writeAs(types.get(i), values[i]));
		}
		return array.toString();
	}

	String writeAs(Type type, @Nullable Object value) throws IOException;

	/** Returns a variant that does not write properties that only a getter computes. */
	Json withoutComputed();

	/** Reads an array that has exactly one value for each type. */
	@Nullable Object[] readAll(String array, List<Type> types) throws IOException;

	String write(Object value) throws IOException;

	<T> T read(String json, Class<T> type) throws IOException;

	/** Reads maps, lists and exact numbers, with none of the application's modules. */
	Object readPlain(String json) throws IOException;

	/** Tries to read an empty object as the type. */
	Probe probe(Type type);

	/** What became of such a try. */
	enum Probe {

		/** It is made from an object's fields. */
		OBJECT,

		/** Its only constructor that Jackson can use takes a single value. */
		SINGLE_VALUE,

		/** It can be made, though not from that. */
		OTHER,

		/** There is no way to make one. */
		IMPOSSIBLE;

		/** Jackson has no exception type for the first of these. */
		static Probe ofMismatch(Exception ex) {
			return String.valueOf(ex.getMessage()).contains("Creator exists") ? SINGLE_VALUE : OTHER;
		}

	}

}
