package io.github.governedpool.internal.http;

import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

import io.github.governedpool.internal.wrapper.Wrappers;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.BeansException;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.util.ReflectionUtils;

import static java.util.Objects.requireNonNullElse;

/**
 * Reads the timeouts that a client really has. A transport is the request factory or the
 * connector at the bottom of a client.
 */
public final class ClientTimeouts {

	private static final Pattern CLIENT = Pattern.compile(
			"org\\.springframework\\.web\\.(client\\.(RestTemplate|DefaultRestClient)|reactive\\.function\\.client\\.DefaultWebClient)");

	/** What stands between a client and its transport. */
	private static final Pattern LINK = Pattern.compile(
			"org\\.springframework\\.(http\\.client\\.AbstractClientHttpRequestFactoryWrapper|web\\.reactive\\.function\\.client\\.ExchangeFunctions.*)");

	private static final Pattern TRANSPORT = Pattern.compile(
			"org\\.springframework\\.http\\.client\\.(reactive\\.)?(Simple|Jdk|Reactor|Jetty|HttpComponents)ClientHttp(RequestFactory|Connector)");

	private ClientTimeouts() {
	}

	public static boolean isClient(@Nullable Object object) {
		return is(object, CLIENT);
	}

	private static boolean is(@Nullable Object object, Pattern types) {
		for (Class<?> type = (object != null) ? object.getClass() : null; type != null; type = type.getSuperclass()) {
			if (types.matcher(type.getName()).matches()) {
				return true;
			}
		}
		return false;
	}

	/** Returns the transports of the clients that an object is, or has in its fields. */
	public static List<Object> transportsIn(Object object) {
		return Wrappers
			.find(object, (each) -> is(each, TRANSPORT),
					(each) -> is(each, CLIENT) || is(each, LINK) || is(each, TRANSPORT))
			.stream()
			.map(Wrappers.Found::value)
			.toList();
	}

	/**
	 * Returns zero if there is certainly no read timeout, and nothing if it is hidden.
	 */
	public static Optional<Duration> readTimeoutOf(Object transport) {
		if (isReactors(transport)) {
			return ReactorTimeouts.of(transport, false);
		}
		Optional<Duration> timeout = field(transport, "readTimeout");
		return isApaches(transport) ? timeout.filter((set) -> !set.isZero()).or(() -> ApacheTimeouts.of(transport))
				: timeout;
	}

	/** Lowers a request factory's timeouts, except those that may be lower already. */
	static void cap(Object factory, Duration ceiling) {
		for (Object transport : transportsIn(factory)) {
			lower(transport, "setReadTimeout",
					isReactors(transport) ? ReactorTimeouts.of(transport, true) : readTimeoutOf(transport), ceiling);
			lower(transport, "setConnectTimeout", connectTimeoutOf(transport), ceiling);
		}
	}

	/** The JDK's and Jetty's factories have none, and their read timeout covers it. */
	private static Optional<Duration> connectTimeoutOf(Object factory) {
		return field(factory, "connectTimeout").flatMap((set) -> !set.isZero() ? Optional.of(set)
				: isReactors(factory) ? Optional.of(ReactorTimeouts.connectTimeoutOf(factory))
						: isApaches(factory) ? ApacheTimeouts.connectTimeoutOf(factory) : Optional.of(set));
	}

	static boolean exceeds(@Nullable Duration timeout, Duration ceiling) {
		return timeout == null || timeout.isZero() || timeout.isNegative() || timeout.compareTo(ceiling) > 0;
	}

	private static void lower(Object transport, String setter, Optional<Duration> timeout, Duration ceiling) {
		Method method = ReflectionUtils.findMethod(transport.getClass(), setter, Duration.class);
		if (method != null && timeout.isPresent() && exceeds(timeout.get(), ceiling)) {
			ReflectionUtils.makeAccessible(method);
			ReflectionUtils.invokeMethod(method, transport, ceiling);
		}
	}

	private static boolean isApaches(Object transport) {
		return is(transport, Pattern.compile(".*\\.HttpComponents\\w+"));
	}

	private static boolean isReactors(Object transport) {
		return is(transport, Pattern.compile("org\\.springframework\\..*\\.ReactorClientHttp\\w+"));
	}

	/**
	 * Spring keeps a timeout as milliseconds or as a duration, and has no getter for it.
	 */
	private static Optional<Duration> field(Object transport, String name) {
		try {
			Object value = new DirectFieldAccessor(transport).getPropertyValue(name);
			return Optional.of((value instanceof Number millis) ? Duration.ofMillis(Math.max(0, millis.longValue()))
					: requireNonNullElse((Duration) value, Duration.ZERO));
		}
		catch (BeansException noSuchField) {
			return Optional.empty();
		}
	}

}
