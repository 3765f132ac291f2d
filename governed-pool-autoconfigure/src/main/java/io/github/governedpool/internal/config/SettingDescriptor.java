package io.github.governedpool.internal.config;

import java.lang.reflect.Parameter;
import java.lang.reflect.RecordComponent;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

import org.jspecify.annotations.Nullable;

import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.core.ResolvableType;
import org.springframework.core.convert.TypeDescriptor;

/**
 * One row of {@link PoolProperties}.
 *
 * @param defaultValue null if it has none
 * @param live whether it can change without a restart
 * @param forDefaultPool whether the default pool takes it from {@code governed.defaults}
 */
public record SettingDescriptor(@Nullable Object defaultValue, boolean live, boolean forDefaultPool) {

	private static final ClassValue<Map<String, @Nullable Object>> DEFAULTS = new ClassValue<>() {
		@Override
		protected Map<String, @Nullable Object> computeValue(Class<?> type) {
			return defaultsOf(type);
		}
	};

	/** By key below the pool, with {@code *} for a kind's id. */
	private static final Map<String, SettingDescriptor> TABLE = rows(PoolProperties.class, "");

	private static Map<String, SettingDescriptor> rows(Class<?> type, String prefix) {
		Map<String, SettingDescriptor> rows = new LinkedHashMap<>();
		for (RecordComponent row : SettingValues.componentsOf(type).values()) {
			String key = prefix + SettingValues.keyOf(row);
			if (row.getType() == Map.class) {
				rows.putAll(rows(SettingValues.entryType(row), key + ".*."));
			}
			else if (row.getType().isRecord()) {
				rows.putAll(rows(row.getType(), key + "."));
			}
			else {
				rows.put(key, new SettingDescriptor(defaultOf(row), !row.isAnnotationPresent(NeedsRestart.class),
						!row.isAnnotationPresent(NotForDefaultPool.class)));
			}
		}
		return rows;
	}

	/** Returns the value of a component's {@link DefaultValue}, if it has one. */
	public static @Nullable Object defaultOf(RecordComponent row) {
		return DEFAULTS.get(row.getDeclaringRecord()).get(row.getName());
	}

	/**
	 * The annotation can only stand on a parameter, so it is read from the constructor.
	 */
	private static Map<String, @Nullable Object> defaultsOf(Class<?> type) {
		Map<String, @Nullable Object> defaults = new HashMap<>();
		for (Parameter parameter : SettingValues.constructorOf(type).getParameters()) {
			DefaultValue text = parameter.getAnnotation(DefaultValue.class);
			if (text != null && text.value().length > 0) {
				defaults.put(parameter.getName(), ApplicationConversionService.getSharedInstance()
					.convert(String.join(",", text.value()), TypeDescriptor.valueOf(String.class),
							new TypeDescriptor(ResolvableType.forType(parameter.getParameterizedType()), null, null)));
			}
			else if (text != null && parameter.getType() == List.class) {
				defaults.put(parameter.getName(), List.of());
			}
		}
		return defaults;
	}

	/** Returns the row for a key below a pool, such as {@code kinds.send.paused}. */
	public static SettingDescriptor of(String key) {
		SettingDescriptor row = TABLE
			.get(key.startsWith("kinds.") ? "kinds.*" + key.substring(key.lastIndexOf('.')) : key);
		if (row == null) {
			throw new IllegalArgumentException("A pool has no setting '" + key + "'");
		}
		return row;
	}

	/** Returns a value as it would be written. */
	public static String text(@Nullable Object value) {
		if (value instanceof Duration duration) {
			int nanos = duration.toNanosPart();
			if (nanos % 1_000_000 != 0) {
				return (nanos % 1000 == 0) ? duration.toNanos() / 1000 + "us" : duration.toNanos() + "ns";
			}
			return (nanos == 0) ? duration.toSeconds() + "s" : duration.toMillis() + "ms";
		}
		if (value instanceof Enum<?> constant) {
			return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
		}
		if (value instanceof Collection<?> list) {
			return list.stream().map(SettingDescriptor::text).collect(Collectors.joining(","));
		}
		return (value == null || value.equals(Integer.MAX_VALUE)) ? "none" : value.toString();
	}

}
