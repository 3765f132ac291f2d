package io.github.governedpool.internal.kind;

import java.lang.reflect.Field;
import java.util.Optional;

import io.github.governedpool.internal.jdk.JdkInternals;
import io.github.governedpool.internal.jdk.JdkInternals.Getter;
import org.jspecify.annotations.Nullable;

import org.springframework.util.ReflectionUtils;

/** Reads the field of one name in objects of any class. */
final class NamedField extends ClassValue<Optional<Getter>> {

	private final String name;

	NamedField(String name) {
		this.name = name;
	}

	@Override
	protected Optional<Getter> computeValue(Class<?> type) {
		Field field = ReflectionUtils.findField(type, name);
		return (field != null) ? JdkInternals.getter(field) : Optional.empty();
	}

	/** Returns null if there is no object, or it has no such field. */
	@Nullable Object of(@Nullable Object target) {
		return (target != null) ? get(target.getClass()).map((getter) -> getter.get(target)).orElse(null) : null;
	}

}
