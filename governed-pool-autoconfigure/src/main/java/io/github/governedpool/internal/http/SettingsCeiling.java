package io.github.governedpool.internal.http;

import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Pattern;

import com.google.common.collect.MapMaker;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.DirectFieldAccessor;
import org.springframework.util.ReflectionUtils;

import static java.util.Objects.requireNonNull;

/**
 * Caps Boot's records of HTTP settings. A timeout that is not set there is left to the
 * transport, which may have a lower one of its own. Thread-safe.
 */
final class SettingsCeiling {

	private static final Pattern SETTINGS = Pattern
		.compile("org\\.springframework\\.boot\\.http\\.client\\.(reactive\\.)?\\w+Settings");

	private final Duration ceiling;

	/**
	 * For each settings bean, what it was before it was capped. Keys are compared by
	 * identity, since code may ask for equal timeouts.
	 */
	private final Map<Object, Object> configured = new MapMaker().weakKeys().makeMap();

	SettingsCeiling(Duration ceiling) {
		this.ceiling = ceiling;
	}

	static boolean appliesTo(Class<?> type) {
		return SETTINGS.matcher(type.getName()).matches() && withTimeouts(type) != null;
	}

	private static @Nullable Method withTimeouts(Class<?> type) {
		return ReflectionUtils.findMethod(type, "withTimeouts", Duration.class, Duration.class);
	}

	/** Any transport may be built from a bean, so it gets both timeouts. */
	Object capBean(Object settings) {
		Object capped = cap(settings, Defaults.NONE);
		configured.put(capped, settings);
		return capped;
	}

	Object asConfigured(Object settings) {
		return configured.getOrDefault(settings, settings);
	}

	/** Caps the settings that one builder of transports is about to use. */
	Object capFor(Object builder, Object settings) {
		return cap(asConfigured(settings), Defaults.of(builder.getClass().getSimpleName()));
	}

	private Object cap(Object settings, Defaults defaults) {
		DirectFieldAccessor fields = new DirectFieldAccessor(settings);
		return requireNonNull(ReflectionUtils.invokeMethod(requireNonNull(withTimeouts(settings.getClass())), settings,
				cap((Duration) fields.getPropertyValue("connectTimeout"), defaults.connect()),
				cap((Duration) fields.getPropertyValue("readTimeout"), defaults.read())));
	}

	private @Nullable Duration cap(@Nullable Duration set, @Nullable Duration byDefault) {
		return ClientTimeouts.exceeds((set != null) ? set : byDefault, ceiling) ? ceiling : set;
	}

	/** The timeouts that a builder's transports have when none is set. */
	private record Defaults(@Nullable Duration connect, @Nullable Duration read) {

		static final Defaults NONE = new Defaults(null, null);

		/**
		 * Taken to be below any ceiling. The factory is the application's own, and is
		 * capped once it can be read.
		 */
		static final Defaults UNKNOWN = new Defaults(Duration.ofNanos(1), Duration.ofNanos(1));

		static Defaults of(String builder) {
			return switch (builder) {
				case "JettyClientHttpRequestFactoryBuilder" -> ofSeconds(5, 10);
				case "JettyClientHttpConnectorBuilder" -> ofSeconds(5, 0);
				case "ReactorClientHttpRequestFactoryBuilder", "ReactorClientHttpConnectorBuilder" -> ofSeconds(30, 0);
				case "HttpComponentsClientHttpRequestFactoryBuilder" -> ofSeconds(180, 180);
				case "HttpComponentsClientHttpConnectorBuilder" -> ofSeconds(180, 0);
				case "ReflectiveComponentsClientHttpRequestFactoryBuilder" -> UNKNOWN;
				default -> NONE;
			};
		}

		private static Defaults ofSeconds(int connect, int read) {
			return new Defaults(Duration.ofSeconds(connect), Duration.ofSeconds(read));
		}

	}

}
