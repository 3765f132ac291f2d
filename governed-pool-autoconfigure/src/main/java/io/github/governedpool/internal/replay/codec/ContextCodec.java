package io.github.governedpool.internal.replay.codec;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ThreadFactory;
import java.util.function.Function;
import java.util.function.UnaryOperator;

import com.google.common.collect.Maps;
import io.github.governedpool.internal.context.Carrier;
import io.github.governedpool.internal.context.LocaleCarrier;
import io.github.governedpool.internal.context.LoginCarrier;
import io.github.governedpool.internal.context.Propagation;
import io.github.governedpool.internal.context.TaskContext;
import io.micrometer.context.ThreadLocalAccessor;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

import org.springframework.context.i18n.LocaleContext;
import org.springframework.context.i18n.SimpleTimeZoneAwareLocaleContext;
import org.springframework.context.i18n.TimeZoneAwareLocaleContext;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

/**
 * Writes the calling thread's context, and reads it back. All that a plain task would be
 * given is stored or refused, except what belongs to the moment of the call: its trace
 * and its request.
 */
public final class ContextCodec {

	static final String REGISTER = "Register its thread-local with ContextRegistry, holding a String, Long, Integer or UUID";

	/** A row names one of these, and never a class. */
	private static final Map<String, ValueType> TYPES = Maps
		.uniqueIndex(List.of(new ValueType(String.class, (text) -> text), new ValueType(Long.class, Long::valueOf),
				new ValueType(Integer.class, Integer::valueOf), new ValueType(Short.class, Short::valueOf),
				new ValueType(Boolean.class, Boolean::valueOf), new ValueType(BigInteger.class, BigInteger::new),
				new ValueType(BigDecimal.class, BigDecimal::new), new ValueType(UUID.class, UUID::fromString),
				new ValueType(Locale.class, ContextCodec::localeOf)), (type) -> type.type().getSimpleName());

	private final Json json;

	private final Propagation propagation;

	private final HiddenContextCheck hidden;

	public ContextCodec(Json json, Propagation propagation, ThreadFactory threads) {
		this.json = json;
		this.propagation = propagation;
		this.hidden = new HiddenContextCheck(propagation, threads);
	}

	/**
	 * Returns this thread's context as JSON.
	 * @param task the replayable's name
	 * @param asCaller if false, there is no login, and what cannot be stored is left out
	 * @param decorators wraps a task as its pool would
	 * @throws UnstorableContextException if the task would lack part of it
	 */
	public String write(String task, boolean asCaller, UnaryOperator<Runnable> decorators) throws IOException {
		Map<String, String> locals = new TreeMap<>();
		Map<String, String> values = new TreeMap<>();
		for (ThreadLocalAccessor<?> accessor : propagation.accessors()) {
			Object value = accessor.getValue();
			if (value instanceof String text && accessor.key() instanceof String key) {
				locals.put(key, text);
			}
			else if (value != null && isStorable(value)) {
				values.put(keyOf(accessor),
						value.getClass().getSimpleName() + ":" + ((value instanceof Locale own) ? textOf(own) : value));
			}
			else if (asCaller && value != null && !HiddenContextCheck.needsNoStoring(value)) {
				throw new UnstorableContextException("the thread-local '" + keyOf(accessor) + "' holds a "
						+ value.getClass().getName() + ", which cannot be stored",
						"Keep an id there, as a String, Long, Integer or UUID");
			}
		}
		LocaleContext locale = (LocaleContext) captured(LocaleCarrier.class);
		Object login = asCaller ? captured(LoginCarrier.class) : null;
		StoredContext stored = new StoredContext(requireNonNullElse(MDC.getCopyOfContextMap(), Map.of()), locals,
				values.isEmpty() ? null : values,
				Optional.ofNullable(locale).map(LocaleContext::getLocale).map(ContextCodec::textOf).orElse(null),
				(locale instanceof TimeZoneAwareLocaleContext zoned)
						? Optional.ofNullable(zoned.getTimeZone()).map(TimeZone::getID).orElse(null) : null,
				(login != null) ? StoredLogin.Security.store(login) : null);
		if (asCaller) {
			hidden.check(decorators, () -> restore(stored, true));
		}
		else {
			hidden.checkUsable(task, decorators, () -> restore(stored, false));
		}
		return json.write(stored);
	}

	/** A locale such as {@code new Locale("zh_CN")} has no language tag. */
	private static String textOf(Locale locale) {
		String tag = locale.toLanguageTag();
		return Locale.forLanguageTag(tag).equals(locale) ? tag
				: String.join("/", locale.getLanguage(), locale.getCountry(), locale.getVariant());
	}

	private static Locale localeOf(String text) {
		String[] parts = text.split("/", 3);
		return (parts.length == 3) ? new Locale(parts[0], parts[1], parts[2]) : Locale.forLanguageTag(text);
	}

	private @Nullable Object captured(Class<? extends Carrier> type) {
		for (Carrier carrier : propagation.carriers()) {
			if (type.isInstance(carrier)) {
				return carrier.capture();
			}
		}
		return null;
	}

	private static boolean isStorable(Object value) {
		ValueType known = TYPES.get(value.getClass().getSimpleName());
		return known != null && known.type() == value.getClass();
	}

	/** Returns a name that is the same in every process. */
	private static String keyOf(ThreadLocalAccessor<?> accessor) {
		Object key = accessor.key();
		if (key instanceof Class<?> type) {
			return type.getName();
		}
		return (key instanceof String || key instanceof Enum) ? key.toString() : accessor.getClass().getName();
	}

	/**
	 * Returns a context with what was stored in it, and nothing else.
	 * @throws UnstorableContextException if a stored thread-local is not registered here
	 */
	public TaskContext read(String stored, boolean asCaller) throws IOException {
		return restore(json.read(stored, StoredContext.class), asCaller);
	}

	private TaskContext restore(StoredContext stored, boolean asCaller) {
		Map<String, Object> unplaced = new HashMap<>(stored.locals());
		requireNonNullElse(stored.values(), Map.<String, String>of())
			.forEach((key, value) -> unplaced.put(key, parse(value)));
		TaskContext context = propagation.contextOf(stored.mdc(), (accessor) -> unplaced.remove(keyOf(accessor)),
				(carrier) -> valueFor(carrier, stored, asCaller));
		if (asCaller && !unplaced.isEmpty()) {
			throw new UnstorableContextException("no thread-local is registered under " + unplaced.keySet(),
					"Register it while the application starts");
		}
		return context;
	}

	private static Object parse(String value) {
		int colon = value.indexOf(':');
		return requireNonNull(TYPES.get(value.substring(0, colon))).parser().apply(value.substring(colon + 1));
	}

	private static @Nullable Object valueFor(Carrier carrier, StoredContext stored, boolean asCaller) {
		if (carrier instanceof LoginCarrier && asCaller && stored.login() != null) {
			return StoredLogin.Security.restore(stored.login());
		}
		if (carrier instanceof LocaleCarrier && (stored.locale() != null || stored.timeZone() != null)) {
			return new SimpleTimeZoneAwareLocaleContext((stored.locale() != null) ? localeOf(stored.locale()) : null,
					(stored.timeZone() != null) ? TimeZone.getTimeZone(stored.timeZone()) : null);
		}
		return null;
	}

	private record ValueType(Class<?> type, Function<String, Object> parser) {
	}

}
