package io.github.governedpool.internal.http;

import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

import org.springframework.beans.DirectFieldAccessor;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

/** Reads the timeouts of Apache's classic client, which has no getters for it. */
final class ApacheTimeouts {

	/** What a socket gets if nothing else is set. */
	private static final Duration DEFAULT = Duration.ofMinutes(3);

	/** The methods by which a subclass can give a request other timeouts. */
	private static final Set<String> HOOKS = Set.of("createRequest", "createHttpContext", "createRequestConfig",
			"mergeRequestConfig", "createHttpUriRequest", "postProcessHttpRequest", "getHttpClient");

	private ApacheTimeouts() {
	}

	/**
	 * Returns the read timeout of a request factory's client, zero for none, or nothing
	 * if code decides it for each host or request.
	 */
	static Optional<Duration> of(Object factory) {
		return read(factory,
				(fields) -> timeout(fields.getPropertyValue("httpClient.defaultConfig"), "responseTimeout")
					.or(() -> timeout(resolve(fields, "connectionConfigResolver"), "socketTimeout"))
					.or(() -> timeout(resolve(fields, "socketConfigResolver"), "soTimeout")));
	}

	/** The same for its connect timeout. */
	static Optional<Duration> connectTimeoutOf(Object factory) {
		return read(factory, (fields) -> timeout(fields.getPropertyValue("httpClient.defaultConfig"), "connectTimeout")
			.or(() -> timeout(resolve(fields, "connectionConfigResolver"), "connectTimeout")));
	}

	private static Optional<Duration> read(Object factory, Function<DirectFieldAccessor, Optional<Duration>> setting) {
		DirectFieldAccessor fields = new DirectFieldAccessor(factory);
		try {
			if (decidesInCode(factory.getClass()) || fields.getPropertyValue("httpContextFactory") != null) {
				return Optional.empty();
			}
			return setting.apply(fields).or(() -> Optional.of(DEFAULT));
		}
		catch (RuntimeException notTheUsualClient) {
			return Optional.empty();
		}
	}

	private static boolean decidesInCode(Class<?> factory) {
		return Stream.of(ReflectionUtils.getAllDeclaredMethods(factory))
			.anyMatch((method) -> HOOKS.contains(method.getName())
					&& !method.getDeclaringClass().getName().startsWith("org.springframework."));
	}

	/** Calls only Apache's own resolver, which gives every host the same answer. */
	private static @Nullable Object resolve(DirectFieldAccessor factory, String name) {
		Object resolver = factory.getPropertyValue("httpClient.connManager." + name);
		if (resolver == null) {
			return null;
		}
		checkState(resolver.getClass().getName().startsWith("org.apache.hc."));
		return ReflectionUtils.invokeMethod(
				ClassUtils.getMethod(resolver.getClass().getInterfaces()[0], "resolve", Object.class), resolver,
				(Object) null);
	}

	private static Optional<Duration> timeout(@Nullable Object config, String name) {
		return Optional.ofNullable(config)
			.map((it) -> new DirectFieldAccessor(it).getPropertyValue(name))
			.map(DirectFieldAccessor::new)
			.map((timeout) -> Duration.ofMillis(((TimeUnit) requireNonNull(timeout.getPropertyValue("timeUnit")))
				.toMillis((Long) requireNonNull(timeout.getPropertyValue("duration")))));
	}

}
