package io.github.governedpool.internal.config;

import java.lang.reflect.Constructor;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

import org.jspecify.annotations.Nullable;

import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.core.ResolvableType;
import org.springframework.util.ReflectionUtils;

/**
 * Converts between a record of settings and its values by key, such as
 * {@code alerts.busy-for}.
 */
public final class SettingValues {

	/** Reflection copies a record's components at each call, and start-up makes many. */
	private static final ClassValue<Map<String, RecordComponent>> COMPONENTS = new ClassValue<>() {
		@Override
		protected Map<String, RecordComponent> computeValue(Class<?> type) {
			Map<String, RecordComponent> components = new LinkedHashMap<>();
			for (RecordComponent component : type.getRecordComponents()) {
				components.put(keyOf(component), component);
			}
			return Collections.unmodifiableMap(components);
		}
	};

	private SettingValues() {
	}

	/**
	 * Returns a changeable map of the record's values, in the order of its components.
	 */
	public static Map<String, @Nullable Object> of(Record settings) {
		Map<String, @Nullable Object> values = new LinkedHashMap<>();
		collect(settings, "", values);
		values.remove("name");
		return values;
	}

	static void collect(Record settings, String prefix, Map<String, @Nullable Object> values) {
		for (Map.Entry<String, RecordComponent> component : componentsOf(settings.getClass()).entrySet()) {
			String key = prefix + component.getKey();
			Object value = ReflectionUtils.invokeMethod(component.getValue().getAccessor(), settings);
			if (value instanceof Record group) {
				collect(group, key + ".", values);
			}
			else if (value instanceof Map<?, ?> named) {
				for (Map.Entry<?, ?> group : named.entrySet()) {
					collect((Record) group.getValue(), key + "." + group.getKey() + ".", values);
				}
			}
			else {
				values.put(key, value);
			}
		}
	}

	/** Returns a bulkhead's settings with some values replaced. */
	public static BulkheadSettings with(BulkheadSettings settings, Map<String, ? extends @Nullable Object> changes) {
		Map<String, @Nullable Object> values = of(settings);
		values.putAll(changes);
		values.put("name", settings.name());
		return create(BulkheadSettings.class, "", values);
	}

	/** Makes a record from the values below a prefix, and defaults for the rest. */
	static <R> R create(Class<R> type, String prefix, Map<String, ? extends @Nullable Object> values) {
		List<@Nullable Object> arguments = new ArrayList<>();
		componentsOf(type).forEach((key, component) -> arguments.add(argument(component, prefix + key, values)));
		try {
			return constructorOf(type).newInstance(arguments.toArray());
		}
		catch (ReflectiveOperationException ex) {
			// A record's own check must reach the caller as it was thrown.
			throw (ex.getCause() instanceof RuntimeException invalid) ? invalid : new IllegalStateException(ex);
		}
	}

	private static @Nullable Object argument(RecordComponent component, String key,
			Map<String, ? extends @Nullable Object> values) {
		if (component.getType().isRecord()) {
			return create(component.getType(), key + ".", values);
		}
		if (component.getType() == Map.class) {
			Map<String, Object> named = new TreeMap<>();
			for (String each : values.keySet()) {
				if (each.startsWith(key + ".")) {
					named.computeIfAbsent(each.substring(key.length() + 1, each.lastIndexOf('.')),
							(name) -> create(entryType(component), key + "." + name + ".", values));
				}
			}
			return Collections.unmodifiableMap(new LinkedHashMap<>(named));
		}
		Object value = values.containsKey(key) ? values.get(key) : SettingDescriptor.of(key).defaultValue();
		// A number with no value and no default is a limit that does not apply.
		return (value == null && component.getType() == int.class) ? (Object) Integer.MAX_VALUE : value;
	}

	/** Returns a record's components by their keys, in order. */
	public static Map<String, RecordComponent> componentsOf(Class<?> type) {
		return COMPONENTS.get(type);
	}

	/** Returns a component's name as it is written in a key. */
	public static String keyOf(RecordComponent component) {
		return DataObjectPropertyName.toDashedForm(component.getName());
	}

	public static Class<?> entryType(RecordComponent map) {
		return ResolvableType.forType(map.getGenericType()).getGeneric(1).toClass();
	}

	public static <R> Constructor<R> constructorOf(Class<R> type) {
		List<Class<?>> parameters = new ArrayList<>();
		for (RecordComponent component : componentsOf(type).values()) {
			parameters.add(component.getType());
		}
		try {
			return type.getConstructor(parameters.toArray(new Class<?>[0]));
		}
		catch (NoSuchMethodException ex) {
			throw new IllegalStateException(ex);
		}
	}

}
