package io.github.governedpool.internal.settings;

import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

import io.github.governedpool.internal.config.SettingDescriptor;
import io.github.governedpool.internal.config.SettingValues;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.BeanUtils;

/**
 * Makes the records of {@link GovernedProperties} from values that are already parsed.
 * Boot's binder would add about 100 ms to start-up.
 */
final class Records {

	private Records() {
	}

	/** The values are by key, and each group of settings is a map within them. */
	static <R> R create(Class<R> type, Map<?, ?> values) {
		List<@Nullable Object> arguments = new ArrayList<>();
		SettingValues.componentsOf(type)
			.forEach((key, component) -> arguments.add(valueOf(component, values.get(key))));
		return BeanUtils.instantiateClass(SettingValues.constructorOf(type), arguments.toArray());
	}

	private static @Nullable Object valueOf(RecordComponent component, @Nullable Object given) {
		if (!component.getType().isRecord() && component.getType() != Map.class) {
			return (given != null) ? given : SettingDescriptor.defaultOf(component);
		}
		Map<?, ?> group = (given != null) ? (Map<?, ?>) given : Map.of();
		if (component.getType().isRecord()) {
			return create(component.getType(), group);
		}
		Map<Object, Object> named = new LinkedHashMap<>();
		group.forEach((name, entry) -> named.put(name, create(SettingValues.entryType(component), (Map<?, ?>) entry)));
		return named;
	}

}
