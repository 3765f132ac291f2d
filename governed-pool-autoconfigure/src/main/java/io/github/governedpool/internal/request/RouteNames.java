package io.github.governedpool.internal.request;

import java.lang.reflect.Method;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import jakarta.servlet.http.HttpServletRequest;

import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.http.HttpMethod;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.function.HandlerFunction;

/**
 * Finds a handler's route. Names come from the application's code and never from a
 * request, so their number is bounded.
 */
final class RouteNames {

	/** A client may make up any other. */
	private static final Set<String> METHODS = Stream.of(HttpMethod.values())
		.map(HttpMethod::name)
		.collect(Collectors.toUnmodifiableSet());

	private final Map<Object, Optional<Route>> known = new ConcurrentHashMap<>();

	/** Spares most requests the making of a key. */
	private final Map<Method, FirstUse> byMethod = new ConcurrentHashMap<>();

	/** The first controller that was seen of each simple name. */
	private final Map<String, Class<?>> controllers = new ConcurrentHashMap<>();

	private final Routes routes;

	RouteNames(Routes routes) {
		this.routes = routes;
	}

	/** Returns nothing for the actuator's endpoints, which are left alone. */
	Optional<Route> routeOf(Object handler, HttpServletRequest request) {
		if (!(handler instanceof HandlerMethod method)) {
			return routeOf(keyOf(handler, request));
		}
		FirstUse first = byMethod.get(method.getMethod());
		if (first != null && first.type() == method.getBeanType()) {
			return first.route();
		}
		Optional<Route> route = routeOf(new MethodKey(method.getBeanType(), method.getMethod()));
		if (first == null) {
			byMethod.put(method.getMethod(), new FirstUse(method.getBeanType(), route));
		}
		return route;
	}

	private Optional<Route> routeOf(Object key) {
		Optional<Route> route = known.get(key);
		return (route != null) ? route : known.computeIfAbsent(key, this::newRoute);
	}

	private Optional<Route> newRoute(Object key) {
		Optional<String> name = nameOf(key);
		if (name.isEmpty()) {
			routes.noteHealthCheck();
		}
		return name.map(routes::route);
	}

	private static Object keyOf(Object handler, HttpServletRequest request) {
		if (handler instanceof HandlerFunction
				&& request.getAttribute(HandlerMapping.BEST_MATCHING_PATTERN_ATTRIBUTE) instanceof String pattern) {
			return METHODS.contains(request.getMethod()) ? request.getMethod() + " " + pattern : pattern;
		}
		return handler.getClass();
	}

	private Optional<String> nameOf(Object key) {
		if (key instanceof MethodKey method) {
			boolean actuator = method.type().getName().matches("org\\.springframework\\.boot\\.(.*\\.)?actuate\\..*")
					|| MergedAnnotations.from(method.type()).isPresent(Endpoint.class);
			return actuator ? Optional.empty() : Optional.of(controllerName(method.type()) + "." + methodName(method));
		}
		return Optional.of((key instanceof Class<?> type)
				? ClassUtils.getShortName(type.getName().replaceAll("\\$\\$.*", "")) : key.toString());
	}

	/** Controllers in different packages, such as an API's versions, may share a name. */
	private String controllerName(Class<?> type) {
		return controllers.computeIfAbsent(type.getSimpleName(), (unseen) -> type).equals(type) ? type.getSimpleName()
				: type.getName();
	}

	private static String methodName(MethodKey key) {
		String name = key.method().getName();
		Method[] handlers = ReflectionUtils.getUniqueDeclaredMethods(key.type(),
				(method) -> method.getName().equals(name) && !method.isBridge()
						&& AnnotatedElementUtils.hasAnnotation(method, RequestMapping.class));
		return (handlers.length < 2) ? name
				: Stream.of(key.method().getParameterTypes())
					.map(Class::getSimpleName)
					.collect(Collectors.joining(",", name + "(", ")"));
	}

	private record FirstUse(Class<?> type, Optional<Route> route) {
	}

	/** Controllers that inherit one method are different routes. */
	private record MethodKey(Class<?> type, Method method) {
	}

}
