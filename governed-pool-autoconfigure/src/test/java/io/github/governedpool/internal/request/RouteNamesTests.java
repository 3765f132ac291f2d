package io.github.governedpool.internal.request;

import java.util.List;

import com.google.common.base.Ticker;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.function.HandlerFunction;
import org.springframework.web.servlet.function.ServerResponse;

import static org.assertj.core.api.Assertions.assertThat;

/** Handlers that shared a name would be held back and refused together. */
class RouteNamesTests {

	private final RouteNames names = new RouteNames(new Routes("requests", Thread::onSpinWait, Ticker.systemTicker()));

	@Test
	void overloadedHandlersAreDifferentRoutes() throws NoSuchMethodException {
		assertThat(nameOf(new Orders(), "find")).isEqualTo("Orders.find()");
		assertThat(nameOf(new Orders(), "find", String.class)).isEqualTo("Orders.find(String)");
	}

	@Test
	void controllersOfOneNameAreDifferentRoutes() throws NoSuchMethodException {
		assertThat(nameOf(new Orders(), "count")).isEqualTo("Orders.count");
		assertThat(nameOf(new Version2.Orders(), "count")).isEqualTo(Version2.Orders.class.getName() + ".count");
	}

	@Test
	void controllersThatInheritOneMethodAreDifferentRoutes() throws NoSuchMethodException {
		for (Orders controller : List.of(new Orders(), new Returns(), new Orders(), new Returns())) {
			HandlerMethod handler = new HandlerMethod(controller, Orders.class.getDeclaredMethod("count"));
			assertThat(names.routeOf(handler, new MockHttpServletRequest()).orElseThrow().stats().name())
				.isEqualTo(controller.getClass().getSimpleName() + ".count");
		}
	}

	@ParameterizedTest
	@CsvSource({ "GET, GET /orders", "POST, POST /orders", "MADE-UP, /orders" })
	void aFunctionalRouteIsNamedForItsMethodToo(String method, String expected) {
		MockHttpServletRequest request = new MockHttpServletRequest(method, "/orders");
		request.setAttribute(HandlerMapping.BEST_MATCHING_PATTERN_ATTRIBUTE, "/orders");
		HandlerFunction<ServerResponse> handler = (unused) -> ServerResponse.ok().build();

		assertThat(names.routeOf(handler, request).orElseThrow().stats().name()).isEqualTo(expected);
	}

	private String nameOf(Object controller, String method, Class<?>... parameters) throws NoSuchMethodException {
		HandlerMethod handler = new HandlerMethod(controller,
				controller.getClass().getDeclaredMethod(method, parameters));
		return names.routeOf(handler, new MockHttpServletRequest()).orElseThrow().stats().name();
	}

	static class Orders {

		@GetMapping("/orders")
		void find() {
		}

		@GetMapping("/orders/{id}")
		void find(String id) {
		}

		@GetMapping("/count")
		void count() {
		}

		void count(String notAHandler) {
		}

	}

	static class Returns extends Orders {

	}

	interface Version2 {

		class Orders {

			@GetMapping("/v2/count")
			void count() {
			}

		}

	}

}
