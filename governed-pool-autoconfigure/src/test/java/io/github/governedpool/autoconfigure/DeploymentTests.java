package io.github.governedpool.autoconfigure;

import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

import io.github.governedpool.Gate;
import io.github.governedpool.Http;
import io.github.governedpool.TaskCounts;
import io.github.governedpool.autoconfigure.RequestIsolationTests.Shop;
import io.github.governedpool.internal.runtime.WorkRegistry;
import io.github.governedpool.internal.runtime.WorkSource;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.ServletContainerInitializer;
import jakarta.servlet.ServletContext;
import org.apache.catalina.Context;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.core.StandardThreadExecutor;
import org.apache.catalina.startup.Tomcat;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.ContextHandler;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.beans.BeanUtils;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.boot.web.servlet.support.SpringBootServletInitializer;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.io.DefaultResourceLoader;
import org.springframework.core.io.ResourceLoader;
import org.springframework.test.util.ReflectionTestUtils;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.web.context.support.WebApplicationContextUtils;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.asyncDispatch;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.content;

/** Request isolation where the server is not simply Boot's, with one connector. */
class DeploymentTests {

	private static final int THREADS = 20;

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void aWarIsProtectedOnEachConnector(boolean sharedExecutor, @TempDir Path directory) throws Exception {
		Tomcat tomcat = new Tomcat();
		tomcat.setBaseDir(directory.toString());
		List<Connector> connectors = List.of(connector(), connector());
		connectors.forEach(tomcat.getService()::addConnector);
		if (sharedExecutor) {
			StandardThreadExecutor executor = new StandardThreadExecutor();
			executor.setName("shared");
			executor.setMinSpareThreads(1);
			executor.setMaxThreads(THREADS);
			tomcat.getService().addExecutor(executor);
			connectors.forEach((connector) -> connector.getProtocolHandler().setExecutor(executor));
		}
		Context war = tomcat.addContext("", directory.toString());
		war.addServletContainerInitializer((classes, servlets) -> new War().onStartup(servlets), null);
		tomcat.start();
		try {
			ApplicationContext context = WebApplicationContextUtils
				.getRequiredWebApplicationContext(war.getServletContext());

			assertProtected(context, connectors.get(1).getLocalPort(), sharedExecutor ? "requests" : "requests-2");

			assertThat(context.getBean(WorkRegistry.class).all())
				.filteredOn((it) -> it.type() == WorkSource.Type.REQUESTS)
				.hasSize(sharedExecutor ? 1 : 2)
				.allMatch((it) -> it.limits().maxSize() == THREADS);
		}
		finally {
			tomcat.stop();
			tomcat.destroy();
		}
	}

	/** Jetty's class for a WAR has another package in each Boot line. */
	@Test
	void soIsAWarInJetty(@TempDir Path directory) throws Exception {
		QueuedThreadPool threads = new QueuedThreadPool(THREADS, 4);
		Server jetty = new Server(threads);
		ServerConnector connector = new ServerConnector(jetty, 1, 1);
		connector.setHost("127.0.0.1");
		jetty.addConnector(connector);
		ContextHandler war = (ContextHandler) BeanUtils
			.instantiateClass(Class.forName("org.eclipse.jetty.%s.webapp.WebAppContext"
				.formatted(SpringBootVersion.getVersion().startsWith("3.") ? "ee10" : "ee11")));
		war.setBaseResourceAsPath(directory);
		ReflectionTestUtils.invokeMethod(war, "addServletContainerInitializer",
				(ServletContainerInitializer) (classes, servlets) -> new War().onStartup(servlets));
		jetty.setHandler(war);
		jetty.start();
		try {
			ApplicationContext context = WebApplicationContextUtils.getRequiredWebApplicationContext(
					ReflectionTestUtils.<ServletContext>invokeMethod(war, "getServletContext"));

			assertProtected(context, connector.getLocalPort(), "requests");

			assertThat(threads.getMaxThreads()).isEqualTo(THREADS);
		}
		finally {
			jetty.stop();
		}
	}

	@Test
	void soIsAConnectorThatIsAddedToBootsAndAMaximumSetInCodeStands() {
		Connector added = connector();
		try (ConfigurableApplicationContext context = Apps.web(
				new SpringApplicationBuilder(withoutSecurity(), Shop.class)
					.initializers((GenericApplicationContext beans) -> beans.registerBean(
							WebServerFactoryCustomizer.class,
							() -> (factory) -> ReflectionTestUtils.invokeMethod(factory,
									SpringBootVersion.getVersion().startsWith("3.") ? "addAdditionalTomcatConnectors"
											: "addAdditionalConnectors",
									(Object) new Connector[] { added }))),
				"spring.config.name=none")) {
			assertProtected(context, added.getLocalPort(), "requests-2");

			assertThat(added.getProtocolHandler()).hasFieldOrPropertyWithValue("executor.maximumPoolSize", THREADS);
			assertThat(source(context, "requests").limits().maxSize()).isEqualTo(200);
		}
	}

	@Test
	void underMockMvcRoutesAreCountedAndNotLimited() {
		new WebApplicationContextRunner().withClassLoader(withoutSecurity().getClassLoader())
			.withUserConfiguration(Shop.class)
			.run((context) -> {
				Filter filter = context.getBean("governedRequestFilter", FilterRegistrationBean.class).getFilter();
				MockMvc withFilters = MockMvcBuilders.webAppContextSetup(context)
					.addFilter(filter, null, Map.of(), EnumSet.of(DispatcherType.REQUEST))
					.build();
				MockMvc without = MockMvcBuilders.webAppContextSetup(context).build();

				for (MockMvc mvc : List.of(withFilters, without)) {
					mvc.perform(get("/stock")).andExpect(content().string("stock"));
					mvc.perform(asyncDispatch(mvc.perform(get("/callable")).andReturn()))
						.andExpect(content().string("later"));
				}

				assertThat(source(context, "requests").snapshot().tasks())
					.isEqualTo(new TaskCounts(2, 2, 0, 0, 0, 0, 0, 0));
				assertThat(source(context, "requests").caveat()).contains("not limited");
			});
	}

	private static void assertProtected(ApplicationContext context, int port, String name) {
		Http http = new Http(port);
		Shop shop = context.getBean(Shop.class);
		IntStream.range(0, 30).forEach((i) -> List.of("/stock", "/orders/a").forEach(http::get));
		List<CompletableFuture<HttpResponse<String>>> stalled;
		try (Gate gate = shop.gate) {
			shop.stalling = true;
			stalled = IntStream.range(0, 3 * THREADS).mapToObj((i) -> http.send(http.request("/orders/a"))).toList();
			await().until(() -> source(context, name).snapshot().tasks().rejected() > 0);

			assertThat(http.get("/stock").body()).isEqualTo("stock");
		}
		assertThat(stalled).extracting((call) -> call.join().statusCode()).containsOnly(200, 503);
	}

	private static WorkSource source(ApplicationContext context, String name) {
		return context.getBean(WorkRegistry.class).find(name).orElseThrow();
	}

	private static Connector connector() {
		Connector connector = new Connector();
		connector.setPort(0);
		connector.setProperty("address", "127.0.0.1");
		connector.setProperty("maxThreads", String.valueOf(THREADS));
		return connector;
	}

	private static ResourceLoader withoutSecurity() {
		return new DefaultResourceLoader(new FilteredClassLoader("org.eclipse.jetty", "org.springframework.security"));
	}

	private static final class War extends SpringBootServletInitializer {

		@Override
		protected SpringApplicationBuilder configure(SpringApplicationBuilder application) {
			return application.sources(Shop.class)
				.resourceLoader(withoutSecurity())
				.properties("spring.config.name=none", "spring.main.banner-mode=off");
		}

	}

}
