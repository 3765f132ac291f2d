package io.github.governedpool.internal.request;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;

import org.springframework.http.HttpHeaders;
import org.springframework.util.AntPathMatcher;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.util.UrlPathHelper;

/** Asks a request's route for a place, and answers 503 if there is none. */
public final class RequestInterceptor implements HandlerInterceptor {

	private static final byte[] REFUSAL = "This route is not answering in good time. Try again shortly.\n"
		.getBytes(StandardCharsets.US_ASCII);

	private final AntPathMatcher matcher = new AntPathMatcher();

	private final ServerPools pools;

	private final List<String> exempt;

	/**
	 * Makes the interceptor.
	 * @param exempt patterns of the paths that are never held back or refused
	 */
	public RequestInterceptor(ServerPools pools, List<String> exempt) {
		this.pools = pools;
		this.exempt = exempt;
	}

	@Override
	public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler)
			throws IOException {
		RequestFilter.Dispatch dispatch = RequestFilter.claim();
		if (dispatch == null) {
			return true;
		}
		Optional<Route> route = pools.routesOf(request).routeOf(handler, request);
		if (route.isEmpty() || dispatch.tryEnter(route.get()) || dispatch.enter(route.get(), isExempt(request))) {
			return true;
		}
		// Not sendError, whose error page would run more of the application.
		response.setStatus(HttpServletResponse.SC_SERVICE_UNAVAILABLE);
		response.setHeader(HttpHeaders.RETRY_AFTER, "1");
		response.setContentType("text/plain");
		response.getOutputStream().write(REFUSAL);
		return false;
	}

	private boolean isExempt(HttpServletRequest request) {
		return exempt.stream()
			.anyMatch((pattern) -> matcher.match(pattern,
					UrlPathHelper.defaultInstance.getPathWithinApplication(request)));
	}

}
