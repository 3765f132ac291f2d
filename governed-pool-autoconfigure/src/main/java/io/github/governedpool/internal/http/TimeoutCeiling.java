package io.github.governedpool.internal.http;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;

import com.google.common.collect.Iterables;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.Ordered;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

import static java.util.Objects.requireNonNull;

/**
 * Applies {@code governed.http.max-timeout}, at the three places where a client's
 * timeouts are decided: Boot's settings bean, its builders of transports, which also see
 * the timeouts that code asks for, and its builders of clients, which may be given a
 * transport that the application made.
 */
public final class TimeoutCeiling implements BeanPostProcessor {

	private static final Pattern TRANSPORT_BUILDER = Pattern.compile(
			"org\\.springframework\\.boot\\.http\\.client\\.(reactive\\.)?ClientHttp(RequestFactory|Connector)Builder");

	private static final Pattern CLIENT_BUILDER = Pattern
		.compile("org\\.springframework\\.web\\..*\\.Default(Rest|Web)ClientBuilder");

	private static final Pattern TEMPLATE_BUILDER = Pattern
		.compile("org\\.springframework\\.boot\\..*\\.RestTemplateBuilder");

	private static final List<String> GROUP_CONFIGURERS = List.of(
			"org.springframework.web.client.support.RestClientHttpServiceGroupConfigurer",
			"org.springframework.web.reactive.function.client.support.WebClientHttpServiceGroupConfigurer");

	private static final String GROUP_CALLBACK = "org.springframework.web.service.registry.HttpServiceGroupConfigurer$ClientCallback";

	private final ConfigurableListableBeanFactory beans;

	private final Duration ceiling;

	private final SettingsCeiling settings;

	public TimeoutCeiling(ConfigurableListableBeanFactory beans, Duration ceiling) {
		this.beans = beans;
		this.ceiling = ceiling;
		this.settings = new SettingsCeiling(ceiling);
	}

	/** Adds itself to the beans. */
	public void install() {
		beans.addBeanPostProcessor(this);
		for (String configurer : GROUP_CONFIGURERS) {
			if (ClassUtils.isPresent(configurer, beans.getBeanClassLoader())) {
				Class<?> type = ClassUtils.resolveClassName(configurer, beans.getBeanClassLoader());
				beans.registerSingleton("governed" + type.getSimpleName(), cappingGroupConfigurer(type));
			}
		}
	}

	/** The builders of Boot 4's HTTP service groups are not beans. It sees them last. */
	private Object cappingGroupConfigurer(Class<?> type) {
		Class<?> callback = ClassUtils.resolveClassName(GROUP_CALLBACK, type.getClassLoader());
		Object cap = proxy(callback, (proxy, method, arguments) -> {
			if (CLIENT_BUILDER.matcher(arguments[1].getClass().getName()).matches()) {
				capTransportOf(arguments[1]);
			}
			return null;
		});
		return proxy(type,
				(proxy, method, arguments) -> method.getName().equals("getOrder") ? (Object) Ordered.LOWEST_PRECEDENCE
						: call(arguments[0], method.getParameterTypes()[0].getMethod("forEachClient", callback), cap));
	}

	@Override
	public Object postProcessAfterInitialization(Object bean, String name) {
		String type = bean.getClass().getName();
		if (SettingsCeiling.appliesTo(bean.getClass())) {
			return settings.capBean(bean);
		}
		if (CLIENT_BUILDER.matcher(type).matches()) {
			return cappingClientBuilder(bean);
		}
		if (TEMPLATE_BUILDER.matcher(type).matches()) {
			return cappingTemplateBuilder(withSettingsAsConfigured(bean));
		}
		// A bean that is declared as one particular builder must stay of that class.
		Class<?> declared = beans.containsBeanDefinition(name)
				? beans.getMergedBeanDefinition(name).getResolvableType().resolve() : null;
		return (declared != null && declared.isInstance(bean)
				&& TRANSPORT_BUILDER.matcher(declared.getName()).matches()) ? cappingTransportBuilder(declared, bean)
						: bean;
	}

	/** Its default methods all lead to {@code build(settings)}. */
	private Object cappingTransportBuilder(Class<?> type, Object builder) {
		return proxy(type, (proxy, method, arguments) -> {
			if (method.isDefault()) {
				return InvocationHandler.invokeDefault(proxy, method, arguments);
			}
			if (!method.getName().equals("build")) {
				return call(builder, method, arguments);
			}
			Object asked = (arguments[0] != null) ? arguments[0]
					: method.getParameterTypes()[0].getMethod("defaults").invoke(null);
			Object transport = requireNonNull(call(builder, method, settings.capFor(builder, asked)));
			if (type.getSimpleName().contains("RequestFactory")) {
				ClientTimeouts.cap(transport, ceiling);
			}
			return transport;
		});
	}

	private Object cappingClientBuilder(Object builder) {
		return proxy(builder.getClass().getInterfaces()[0], (proxy, method, arguments) -> {
			if (method.getName().equals("build")) {
				capTransportOf(builder);
			}
			Object result = call(builder, method, arguments);
			if (result == null || result.getClass() != builder.getClass()) {
				return result;
			}
			return result.equals(builder) ? proxy : cappingClientBuilder(result);
		});
	}

	private void capTransportOf(Object builder) {
		DirectFieldAccessor fields = new DirectFieldAccessor(builder);
		boolean reactive = fields.isReadableProperty("connector");
		Object transport = fields.getPropertyValue(reactive ? "connector" : "requestFactory");
		if (transport != null && !reactive) {
			ClientTimeouts.cap(transport, ceiling);
		}
		else if (transport != null
				&& ClientTimeouts.exceeds(ClientTimeouts.readTimeoutOf(transport).orElse(null), ceiling)) {
			fields.setPropertyValue("connector", TimedConnector.around(transport, ceiling));
		}
	}

	/**
	 * Boot would force the settings bean's timeouts on a request factory of the
	 * application's, so a template's settings are capped only as it is built.
	 */
	private Object withSettingsAsConfigured(Object builder) {
		Field field = requireNonNull(Iterables.find(List.of(builder.getClass().getDeclaredFields()),
				(each) -> SettingsCeiling.appliesTo(each.getType())));
		Object own = new DirectFieldAccessor(builder).getPropertyValue(field.getName());
		return (own != null) ? with(builder, field, settings.asConfigured(own)) : builder;
	}

	/** It is a class, and each of its setters returns a copy. */
	private Object cappingTemplateBuilder(Object builder) {
		ProxyFactory factory = new ProxyFactory(builder);
		factory.setProxyTargetClass(true);
		// Or Mockito would look behind a test's spy on it.
		factory.setOpaque(true);
		factory.addAdvice((MethodInterceptor) (invocation) -> {
			Method method = invocation.getMethod();
			if (method.getName().matches("build.*|configure")) {
				Object built = call(withCappingTransportBuilder(builder), method, invocation.getArguments());
				if (built != null) {
					ClientTimeouts.cap(built, ceiling);
				}
				return built;
			}
			Object result = invocation.proceed();
			return (result != null && result.getClass() == builder.getClass()) ? cappingTemplateBuilder(result)
					: result;
		});
		return factory.getProxy(builder.getClass().getClassLoader());
	}

	private Object withCappingTransportBuilder(Object builder) {
		Field field = requireNonNull(ReflectionUtils.findField(builder.getClass(), "requestFactoryBuilder"));
		Object own = new DirectFieldAccessor(builder).getPropertyValue(field.getName());
		return (own == null || Proxy.isProxyClass(own.getClass())) ? builder
				: with(builder, field, cappingTransportBuilder(field.getType(), own));
	}

	private static Object with(Object builder, Field field, Object value) {
		Method setter = requireNonNull(
				ReflectionUtils.findMethod(builder.getClass(), field.getName(), field.getType()));
		return requireNonNull(ReflectionUtils.invokeMethod(setter, builder, value));
	}

	private static Object proxy(Class<?> type, InvocationHandler handler) {
		return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] { type },
				(proxy, method, arguments) -> switch (method.getName()) {
					case "equals" -> proxy == arguments[0];
					case "hashCode" -> System.identityHashCode(proxy);
					case "toString" -> "Capped " + type.getSimpleName();
					default -> handler.invoke(proxy, method, arguments);
				});
	}

	private static @Nullable Object call(Object target, Method method, Object @Nullable ... arguments) throws Throwable {
		try {
			return method.invoke(target, arguments);
		}
		catch (InvocationTargetException ex) {
			throw ex.getTargetException();
		}
	}

}
