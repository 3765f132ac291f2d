package io.github.governedpool.internal.request;

import java.io.IOException;

import io.github.governedpool.internal.stats.Outcome;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import org.jspecify.annotations.Nullable;

/**
 * Gives back the place that {@link RequestInterceptor} took, when the request leaves its
 * thread. An interceptor cannot be sure of seeing that, and a filter does not know the
 * handler. Register it for {@code REQUEST} dispatches only: later async and error
 * dispatches then hold no place, and are never refused.
 */
public final class RequestFilter implements Filter {

	/** Cheaper than a request attribute, and unseen by the application's listeners. */
	private static final ThreadLocal<@Nullable Dispatch> CURRENT = new ThreadLocal<>();

	@Override
	public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
			throws IOException, ServletException {
		Dispatch dispatch = new Dispatch(response);
		CURRENT.set(dispatch);
		Outcome outcome = Outcome.FAILED;
		try {
			chain.doFilter(request, response);
			outcome = Outcome.COMPLETED;
		}
		finally {
			// Not remove(), after which each request would make a new entry.
			CURRENT.set(null);
			dispatch.end(outcome);
		}
	}

	/** Returns the dispatch, if this is the first handler that it reaches. */
	static @Nullable Dispatch claim() {
		Dispatch dispatch = CURRENT.get();
		return (dispatch != null && dispatch.claim()) ? dispatch : null;
	}

	/** One pass through the filter. Only the request's own thread changes it. */
	static final class Dispatch extends Request {

		private final ServletResponse response;

		private boolean claimed;

		private @Nullable Route route;

		private Dispatch(ServletResponse response) {
			this.response = response;
		}

		@Override
		boolean isSending() {
			return response.isCommitted();
		}

		private boolean claim() {
			boolean first = !claimed;
			claimed = true;
			return first;
		}

		/** Takes a place if that needs no decision, as it seldom does. */
		boolean tryEnter(Route wanted) {
			route = wanted.tryEnter(this) ? wanted : null;
			return route != null;
		}

		boolean enter(Route wanted, boolean exempt) {
			route = wanted.enter(this, exempt) ? wanted : null;
			return route != null;
		}

		private void end(Outcome outcome) {
			if (route != null) {
				route.exit(this, outcome);
			}
		}

	}

}
