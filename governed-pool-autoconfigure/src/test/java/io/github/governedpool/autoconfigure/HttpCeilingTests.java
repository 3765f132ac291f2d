package io.github.governedpool.autoconfigure;

import java.io.IOException;
import java.lang.reflect.Method;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

import com.google.common.base.Throwables;
import io.github.governedpool.internal.http.ClientTimeouts;
import io.netty.channel.ChannelOption;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.netty.http.client.HttpClient;

import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.WebApplicationType;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.ResolvableType;
import org.springframework.http.client.BufferingClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.HttpComponentsClientHttpRequestFactory;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.client.JettyClientHttpRequestFactory;
import org.springframework.http.client.ReactorClientHttpRequestFactory;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.http.client.reactive.HttpComponentsClientHttpConnector;
import org.springframework.http.client.reactive.JdkClientHttpConnector;
import org.springframework.http.client.reactive.JettyClientHttpConnector;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.test.util.ReflectionTestUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.client.ResourceAccessException;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.reactive.function.client.WebClientRequestException;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

/** Without the ceiling, each call here would wait for an hour or for ever. */
class HttpCeilingTests {

	private static final Duration CEILING = Duration.ofMillis(200);

	private static final boolean BOOT_3 = SpringBootVersion.getVersion().startsWith("3.");

	/** The operating system accepts its connections, and nothing ever answers. */
	private ServerSocket silent;

	@BeforeEach
	void listen() throws IOException {
		silent = new ServerSocket(0, 100, InetAddress.getByName("127.0.0.1"));
	}

	@AfterEach
	void close() throws IOException {
		silent.close();
	}

	@ParameterizedTest
	@CsvSource({ "simple, jdk, ''", "jdk, jdk, 1h", "reactor, reactor, ''", "reactor, reactor, 1h", "jetty, jdk, ''",
			"jetty, jdk, 1h", "http-components, http-components, ''", "http-components, http-components, 1h" })
	void everyClientFromBootsBuildersGivesUp(String factory, String connector, String ownTimeout) {
		try (ConfigurableApplicationContext context = start(factory, connector, ownTimeout, "200ms")) {
			assertGivesUp(context.getBean(RestClient.Builder.class).build());
			assertGivesUp(context.getBean(WebClient.Builder.class).build());
			assertGivesUp(template(context.getBean("restTemplateBuilder")));
			assertGivesUp(template(ReflectionTestUtils.invokeMethod(context.getBean("restTemplateBuilder"),
					"readTimeout", Duration.ofHours(1))));
		}
	}

	@Test
	void soDoesOneThatWasGivenATransportOfTheApplicationsOwn() {
		try (ConfigurableApplicationContext context = start("simple", "jdk", "", "200ms")) {
			RestClient.Builder rest = context.getBean(RestClient.Builder.class).defaultHeader("A", "b");
			assertGivesUp(rest.clone().requestFactory(new JdkClientHttpRequestFactory()).build());
			SimpleClientHttpRequestFactory simple = new SimpleClientHttpRequestFactory();
			assertGivesUp(rest.requestFactory(simple).build());
			assertThat(simple).hasFieldOrPropertyWithValue("connectTimeout", 200);
			WebClient.Builder web = context.getBean(WebClient.Builder.class);
			assertGivesUp(web.clientConnector(new ReactorClientHttpConnector()).build());
			assertGivesUp(web.clientConnector(new JdkClientHttpConnector()).build());

			assertGivesUp(web.clientConnector(new HttpComponentsClientHttpConnector()).build());
			assertGivesUp(rest.requestFactory(new JettyClientHttpRequestFactory()).build());
			HttpComponentsClientHttpRequestFactory apache = new HttpComponentsClientHttpRequestFactory();
			apache.setReadTimeout(Duration.ofHours(1));
			assertGivesUp(rest.requestFactory(apache).build());
			assertGivesUp(rest.requestFactory(new HttpComponentsClientHttpRequestFactory()).build());
		}
	}

	@ParameterizedTest
	@ValueSource(strings = { "", "1h" })
	void soDoesJettysConnector(String ownTimeout) {
		assumeTrue(ClassUtils.isPresent("org.eclipse.jetty.reactive.client.ReactiveRequest", null),
				"Only the Boot 4 build has Jetty's reactive client");
		try (ConfigurableApplicationContext context = start("jetty", "jetty", ownTimeout, "200ms")) {
			WebClient.Builder web = context.getBean(WebClient.Builder.class);
			assertGivesUp(web.build());
			assertGivesUp(web.clientConnector(new JettyClientHttpConnector()).build());
		}
	}

	@Test
	void aLowerTimeoutStandsAndAMissingOneGetsTheCeiling() {
		try (ConfigurableApplicationContext context = start("simple", "jdk", "2s", "5s")) {
			assertThat(template(context.getBean("restTemplateBuilder")))
				.hasFieldOrPropertyWithValue("requestFactory.readTimeout", 2000)
				.hasFieldOrPropertyWithValue("requestFactory.connectTimeout", 5000);
		}
	}

	@Test
	void aLowerTimeoutInsideApachesClientStands() {
		try (ConfigurableApplicationContext context = start("http-components", "jdk", "2s", "5s")) {
			assertThat(ClientTimeouts.transportsIn(template(context.getBean("restTemplateBuilder"))))
				.extracting((transport) -> ClientTimeouts.readTimeoutOf(transport).orElseThrow())
				.containsOnly(Duration.ofSeconds(2));
		}
	}

	@Test
	void aTemplatesOwnFactoryIsCappedAndKeepsALowerTimeout() {
		try (ConfigurableApplicationContext context = start("simple", "jdk", "", "200ms")) {
			Object builder = context.getBean("restTemplateBuilder");
			assertGivesUp(template(withFactory(builder, new JdkClientHttpRequestFactory())));
			assertGivesUp(template(withFactory(builder, new HttpComponentsClientHttpRequestFactory() {
			})));
			ClientHttpRequestFactory unknown = (uri, method) -> null;
			assertThat(template(withFactory(builder, unknown)).getRequestFactory()).isSameAs(unknown);
			SimpleClientHttpRequestFactory quick = new SimpleClientHttpRequestFactory();
			quick.setReadTimeout(50);
			assertThat(template(withFactory(builder, quick)))
				.hasFieldOrPropertyWithValue("requestFactory.readTimeout", 50)
				.hasFieldOrPropertyWithValue("requestFactory.connectTimeout", 200);
		}
	}

	@ParameterizedTest
	@ValueSource(strings = { "customizers", "additionalCustomizers" })
	void aFactoryThatATemplatesCustomizerSetsIsCapped(String setter) {
		try (ConfigurableApplicationContext context = start("simple", "jdk", "", "200ms")) {
			Object builder = context.getBean("restTemplateBuilder");
			Method set = ReflectionUtils.findMethod(AopUtils.getTargetClass(builder), setter, Collection.class);
			Class<?> type = ResolvableType.forMethodParameter(set, 0).getGeneric(0).toClass();
			Object customizer = ProxyFactory.getProxy(type, (MethodInterceptor) (call) -> {
				((RestTemplate) call.getArguments()[0])
					.setRequestFactory(new BufferingClientHttpRequestFactory(new SimpleClientHttpRequestFactory()));
				return null;
			});
			assertGivesUp(template(ReflectionUtils.invokeMethod(set, builder, List.of(customizer))));
		}
	}

	@Test
	void aLibrarysOwnLowerTimeoutsStand() {
		try (ConfigurableApplicationContext context = start("jetty", "jdk", "", "1m")) {
			for (Object client : List.of(template(context.getBean("restTemplateBuilder")),
					context.getBean(RestClient.Builder.class).build())) {
				assertThat(ClientTimeouts.transportsIn(client)).singleElement()
					.hasFieldOrPropertyWithValue("readTimeout", 10_000L)
					.hasFieldOrPropertyWithValue("httpClient.connectTimeout", 5_000L);
			}
		}
	}

	@Test
	void timeoutsThatEqualTheCeilingStand() {
		try (ConfigurableApplicationContext context = start("jetty", "jdk", "", "30s")) {
			Object builder = context.getBean("restTemplateBuilder");
			for (String setter : List.of("connectTimeout", "readTimeout")) {
				builder = ReflectionTestUtils.invokeMethod(builder, setter, Duration.ofSeconds(30));
			}
			assertThat(template(builder)).hasFieldOrPropertyWithValue("requestFactory.readTimeout", 30_000L);
		}
	}

	@Test
	void theConnectTimeoutOfAnOwnFactoryIsLoweredAndNeverRaised() {
		try (ConfigurableApplicationContext context = start("simple", "jdk", "", "200ms")) {
			Object builder = context.getBean("restTemplateBuilder");
			assertThat(template(withFactory(builder, new ReactorClientHttpRequestFactory())))
				.hasFieldOrPropertyWithValue("requestFactory.connectTimeout", 200);
			HttpClient quick = HttpClient.create().option(ChannelOption.CONNECT_TIMEOUT_MILLIS, 50);
			assertThat(template(withFactory(builder, new ReactorClientHttpRequestFactory(quick))))
				.hasFieldOrPropertyWithValue("requestFactory.connectTimeout", null);
			assumeTrue(BOOT_3, "Spring 7 cannot set Apache's connect timeout");
			assertThat(template(withFactory(builder, new HttpComponentsClientHttpRequestFactory())))
				.hasFieldOrPropertyWithValue("requestFactory.connectTimeout", 200L);
		}
	}

	@Test
	void aServiceGroupsOwnFactoryIsCapped() {
		assumeFalse(BOOT_3, "Only Boot 4 has HTTP service groups");
		try (ConfigurableApplicationContext context = start("simple", "jdk", "", "200ms")) {
			RestClient.Builder group = RestClient.builder().requestFactory(new JdkClientHttpRequestFactory());
			Object configurer = context.getBean("governedRestClientHttpServiceGroupConfigurer");
			Method configure = ReflectionUtils.findMethod(configurer.getClass(), "configureGroups", (Class<?>[]) null);
			ReflectionUtils.invokeMethod(configure, configurer,
					(Object) ProxyFactory.getProxy(configure.getParameterTypes()[0],
							(MethodInterceptor) (each) -> each.getMethod().getParameterTypes()[0].getMethods()[0]
								.invoke(each.getArguments()[0], null, group)));
			assertGivesUp(group.build());
		}
	}

	@Test
	void withNoCeilingNothingIsTouched() {
		try (ConfigurableApplicationContext context = start("simple", "jdk", "", "")) {
			assertThat(context.getBean(RestClient.Builder.class).getClass().getSimpleName())
				.isEqualTo("DefaultRestClientBuilder");
			assertThat(ClientTimeouts.transportsIn(template(context.getBean("restTemplateBuilder"))))
				.extracting((transport) -> ClientTimeouts.readTimeoutOf(transport).orElseThrow())
				.containsOnly(Duration.ZERO);
		}
	}

	private static ConfigurableApplicationContext start(String factory, String connector, String timeout,
			String ceiling) {
		return Apps.builder(Apps.Everything.class)
			.web(WebApplicationType.NONE)
			.properties(BOOT_3 ? new String[] { "spring.http.client.factory=" + factory,
					"spring.http.client.read-timeout=" + timeout, "spring.http.reactiveclient.connector=" + connector,
					"spring.http.reactiveclient.read-timeout=" + timeout }
					: new String[] { "spring.http.clients.imperative.factory=" + factory,
							"spring.http.clients.reactive.connector=" + connector,
							"spring.http.clients.read-timeout=" + timeout })
			.properties(ceiling.isEmpty() ? Map.of() : Map.of("governed.http.max-timeout", ceiling))
			.run();
	}

	/** The builder's package differs between the Boot lines. */
	private static RestTemplate template(Object builder) {
		return ReflectionTestUtils.invokeMethod(builder, "build");
	}

	private static Object withFactory(Object builder, ClientHttpRequestFactory factory) {
		Method set = ReflectionUtils.findMethod(AopUtils.getTargetClass(builder), "requestFactory", Supplier.class);
		return ReflectionUtils.invokeMethod(set, builder, (Supplier<ClientHttpRequestFactory>) () -> factory);
	}

	private String url() {
		return "http://127.0.0.1:" + silent.getLocalPort();
	}

	private void assertGivesUp(RestClient client) {
		assertCapped(client);
		assertThatThrownBy(() -> client.get().uri(url()).retrieve().toBodilessEntity())
			.isInstanceOf(ResourceAccessException.class);
	}

	private void assertGivesUp(RestTemplate client) {
		assertCapped(client);
		assertThatThrownBy(() -> client.getForObject(url(), String.class)).isInstanceOf(ResourceAccessException.class);
	}

	private void assertGivesUp(WebClient client) {
		assertThatThrownBy(() -> client.get().uri(url()).retrieve().toBodilessEntity().block())
			.isInstanceOf(WebClientRequestException.class)
			.satisfies((failure) -> assertThat(Throwables.getCausalChain(failure).toString())
				.containsIgnoringCase("timeout"));
	}

	private static void assertCapped(Object client) {
		assertThat(ClientTimeouts.transportsIn(client)).isNotEmpty()
			.allSatisfy((transport) -> assertThat(ClientTimeouts.readTimeoutOf(transport)).hasValue(CEILING));
	}

}
