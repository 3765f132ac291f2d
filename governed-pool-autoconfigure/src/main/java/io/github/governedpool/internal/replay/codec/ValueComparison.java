package io.github.governedpool.internal.replay.codec;

import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.nio.ByteBuffer;
import java.sql.Timestamp;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Date;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import com.fasterxml.jackson.annotation.JsonBackReference;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonIgnoreType;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.Ordering;
import com.google.common.collect.Sets;
import org.jspecify.annotations.Nullable;

import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;

/**
 * Compares an argument with the copy that was read back from its JSON. The application's
 * objects are compared by their fields, since their {@code equals} may look at an id
 * only. Collections may change class, but not content, order or comparator. A difference
 * is described by field names, never by values.
 */
final class ValueComparison {

	private static final ClassValue<List<Field>> STORED_FIELDS = new ClassValue<>() {
		@Override
		protected List<Field> computeValue(Class<?> type) {
			return Fields.of(type).stream().filter((field) -> !isHidden(field, type)).toList();
		}
	};

	/** Ends the walk at a reference back to a parent. */
	private final Set<Object> parents = Sets.newIdentityHashSet();

	private final Predicate<Class<?>> isWrittenByFields;

	private final Predicate<Class<?>> isOfApplication;

	ValueComparison(Predicate<Class<?>> isWrittenByFields, Predicate<Class<?>> isOfApplication) {
		this.isOfApplication = isOfApplication;
		this.isWrittenByFields = isWrittenByFields;
	}

	/**
	 * Returns how the copy differs, as the end of a sentence that starts with the
	 * argument.
	 */
	Optional<String> difference(@Nullable Object original, @Nullable Object copy) {
		if (original == null || copy == null) {
			return unless(original == null && copy == null, " would arrive with another value");
		}
		if (ClassUtils.isPrimitiveWrapper(original.getClass()) || original instanceof String) {
			return unless(original.equals(copy), " would arrive with another value");
		}
		if (!parents.add(original)) {
			return Optional.empty();
		}
		try {
			return compare(original, copy);
		}
		finally {
			parents.remove(original);
		}
	}

	private Optional<String> compare(Object original, Object copy) {
		if (original instanceof Collection<?> elements && copy instanceof Collection<?> copies) {
			return containers(original, copy, elements, copies);
		}
		if (original instanceof Map<?, ?> entries && copy instanceof Map<?, ?> copies) {
			return containers(original, copy, entries.entrySet(), copies.entrySet());
		}
		if (original instanceof Map.Entry<?, ?> entry && copy instanceof Map.Entry<?, ?> other) {
			return difference(entry.getKey(), other.getKey()).or(() -> difference(entry.getValue(), other.getValue()));
		}
		if (original instanceof Object[] array && copy instanceof Object[] copies) {
			return inOrder(Arrays.asList(array), Arrays.asList(copies));
		}
		if (original instanceof Optional<?> optional && copy instanceof Optional<?> other) {
			return difference(optional.orElse(null), other.orElse(null));
		}
		if (original instanceof AtomicReference<?> reference && copy instanceof AtomicReference<?> other) {
			return difference(reference.get(), other.get());
		}
		if (original.getClass().isArray() || Fields.isOfJdk(original.getClass()) || isJsonTree(original)) {
			return unless(isSameValue(original, copy),
					", a " + original.getClass().getSimpleName() + ", would arrive with another value");
		}
		if (original.getClass() != copy.getClass()) {
			return Optional.of(", a " + original.getClass().getName()
					+ ", would arrive as another class, without some of its fields. Pass an id in place of an entity");
		}
		return (original instanceof Enum || (!isWrittenByFields.test(original.getClass()) && hasEquals(original)))
				? unless(original.equals(copy), " would arrive with another value")
				: byFields(original, copy, STORED_FIELDS.get(original.getClass()));
	}

	private Optional<String> byFields(Object original, Object copy, List<Field> fields) {
		for (Field field : fields) {
			Optional<String> difference = difference(ReflectionUtils.getField(field, original),
					ReflectionUtils.getField(field, copy));
			if (difference.isPresent()) {
				return Optional.of("." + field.getName() + difference.get());
			}
		}
		return Optional.empty();
	}

	private Optional<String> containers(Object original, Object copy, Collection<?> elements, Collection<?> copies) {
		if (!Objects.equals(comparatorOf(original), comparatorOf(copy))) {
			return Optional.of(" would arrive without its comparator");
		}
		if (onlyFirstIgnoresCase(keysOf(original), keysOf(copy))) {
			return Optional
				.of(" would no longer ignore the case of its keys. Pass a copy in a LinkedHashMap or a list");
		}
		Optional<String> difference = inOrder(elements, copies);
		if (difference.isPresent() && elements.size() == copies.size() && inAnyOrder(elements, copies)) {
			difference = unless(!hasOrder(original),
					" would arrive in another order. Declare it as a List, Set or Map");
		}
		return difference.or(() -> (original.getClass() == copy.getClass())
				? byFields(original, copy, fieldsBesideElements(original.getClass())) : Optional.empty());
	}

	/**
	 * JSON has only a container's elements. Unless a class of the JDK's below it holds
	 * those, a library's other fields are its own workings, and an array's length is
	 * nobody's data.
	 */
	private List<Field> fieldsBesideElements(Class<?> container) {
		Class<?> base = container;
		while (!Fields.isOfJdk(base)) {
			base = base.getSuperclass();
		}
		List<Field> fields = STORED_FIELDS.get(container);
		return (base != Object.class && !Modifier.isAbstract(base.getModifiers())) ? fields
				: fields.stream()
					.filter((field) -> isOfApplication.test(field.getDeclaringClass()) && !field.getType().isArray())
					.toList();
	}

	/** Tries one key, since a wrapper or a library's map shows no comparator. */
	private static boolean onlyFirstIgnoresCase(Collection<?> keys, Collection<?> copies) {
		return keys.stream()
			.flatMap((key) -> (key instanceof String text) ? inOtherCases(text) : Stream.empty())
			.limit(1)
			.anyMatch((variant) -> keys.contains(variant) && !copies.contains(variant));
	}

	private static Stream<String> inOtherCases(String text) {
		return Stream.of(text.toUpperCase(Locale.ROOT), text.toLowerCase(Locale.ROOT))
			.filter((variant) -> !variant.equals(text));
	}

	private static Collection<?> keysOf(Object container) {
		return (container instanceof Map<?, ?> map) ? map.keySet() : (Collection<?>) container;
	}

	private Optional<String> inOrder(Collection<?> elements, Collection<?> copies) {
		if (elements.size() != copies.size()) {
			return Optional.of(" would arrive with another number of elements");
		}
		Iterator<?> others = copies.iterator();
		for (Object element : elements) {
			Optional<String> difference = difference(element, others.next());
			if (difference.isPresent()) {
				return Optional.of("[]" + difference.get());
			}
		}
		return Optional.empty();
	}

	private boolean inAnyOrder(Collection<?> elements, Collection<?> copies) {
		return Matching.pairsOff(elements, copies, (element, copy) -> difference(element, copy).isEmpty());
	}

	private static boolean hasOrder(Object container) {
		return container instanceof List || container instanceof Deque || container instanceof LinkedHashSet
				|| container instanceof LinkedHashMap || container instanceof SortedSet
				|| container instanceof SortedMap;
	}

	/** Null stands for the natural order. */
	private static @Nullable Comparator<?> comparatorOf(Object container) {
		Comparator<?> comparator = null;
		if (container instanceof SortedSet<?> set) {
			comparator = set.comparator();
		}
		else if (container instanceof SortedMap<?, ?> map) {
			comparator = map.comparator();
		}
		else if (container instanceof PriorityQueue<?> queue) {
			comparator = queue.comparator();
		}
		else if (container instanceof PriorityBlockingQueue<?> queue) {
			comparator = queue.comparator();
		}
		return (Comparator.naturalOrder().equals(comparator) || Ordering.natural().equals(comparator)) ? null
				: comparator;
	}

	@SuppressWarnings("JavaUtilDate")
	private static boolean isSameValue(Object original, Object copy) {
		if (original instanceof Pattern pattern && copy instanceof Pattern other) {
			return pattern.pattern().equals(other.pattern()) && pattern.flags() == other.flags();
		}
		if (original instanceof ByteBuffer buffer && copy instanceof ByteBuffer other) {
			return buffer.equals(other) && buffer.order().equals(other.order());
		}
		if (original instanceof Date date && copy instanceof Date other) {
			// JDBC gives its own subclasses for a field that is declared as a Date.
			return date.getTime() == other.getTime()
					&& !(date instanceof Timestamp stamp && stamp.getNanos() % 1_000_000 != 0);
		}
		// A URL's equals looks its host up, and a tree's tells an int from a long.
		if (original instanceof URL || isJsonTree(original)
				|| !(original.getClass().isArray() || hasEquals(original))) {
			return original.toString().equals(copy.toString());
		}
		return Objects.deepEquals(original, copy);
	}

	private static boolean isJsonTree(Object value) {
		return value.getClass().getName().contains("jackson.databind.node.");
	}

	private static boolean hasEquals(Object value) {
		return ClassUtils.getMethod(value.getClass(), "equals", Object.class).getDeclaringClass() != Object.class;
	}

	/** Whether the application has told Jackson to leave a field out. */
	private static boolean isHidden(Field field, Class<?> owner) {
		String name = StringUtils.capitalize(field.getName());
		JsonIgnoreProperties ignored = AnnotationUtils.findAnnotation(owner, JsonIgnoreProperties.class);
		return Modifier.isTransient(field.getModifiers()) || field.isSynthetic()
				|| field.getType().isAnnotationPresent(JsonIgnoreType.class)
				|| (ignored != null && List.of(ignored.value()).contains(field.getName()))
				|| Stream
					.<@Nullable AnnotatedElement>of(field, ReflectionUtils.findMethod(owner, "get" + name),
							ReflectionUtils.findMethod(owner, "is" + name),
							ReflectionUtils.findMethod(owner, field.getName()),
							ReflectionUtils.findMethod(owner, "set" + name, field.getType()))
					.anyMatch((member) -> member != null && hides(member));
	}

	private static boolean hides(AnnotatedElement member) {
		JsonProperty property = member.getAnnotation(JsonProperty.class);
		return member.isAnnotationPresent(JsonIgnore.class) || member.isAnnotationPresent(JsonBackReference.class)
				|| (property != null && property.access() == JsonProperty.Access.WRITE_ONLY);
	}

	private static Optional<String> unless(boolean same, String difference) {
		return same ? Optional.empty() : Optional.of(difference);
	}

}
