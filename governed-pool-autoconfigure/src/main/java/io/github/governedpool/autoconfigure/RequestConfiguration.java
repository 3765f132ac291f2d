package io.github.governedpool.autoconfigure;

import java.lang.reflect.Method;

import io.github.governedpool.internal.request.RequestFilter;
import io.github.governedpool.internal.request.RequestInterceptor;
import io.github.governedpool.internal.request.ServerPools;
import io.github.governedpool.internal.runtime.Watchdog;
import io.github.governedpool.internal.runtime.WorkRegistry;
import io.github.governedpool.internal.settings.Settings;
import jakarta.servlet.DispatcherType;

import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.event.ApplicationContextEvent;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.context.event.ContextStartedEvent;
import org.springframework.core.Ordered;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.context.WebApplicationContext;
import org.springframework.web.servlet.handler.MappedInterceptor;

/** Isolates the routes of a Spring MVC application from each other. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@ConditionalOnClass(name = "org.springframework.web.servlet.DispatcherServlet")
@Conditional(RequestConfiguration.Wanted.class)
class RequestConfiguration {

	@Bean
	ServerPools governedServerPools(WorkRegistry work, Watchdog watchdog) {
		ServerPools pools = new ServerPools(work);
		watchdog.everyTick(pools::tick);
		return pools;
	}

	/** The event that announces the server has another package in each Boot line. */
	@Bean
	ApplicationListener<ApplicationContextEvent> governedServerFinder(ServerPools pools, ApplicationContext context) {
		return (event) -> {
			if ((event instanceof ContextRefreshedEvent || event instanceof ContextStartedEvent)
					&& event.getApplicationContext().equals(context) && hasEmbeddedServer(context)
					&& context instanceof WebApplicationContext web && web.getServletContext() != null) {
				Binder binder = Binder.get(context.getEnvironment());
				pools.embeddedServerStarted(web.getServletContext(), (key) -> binder.bind(key, String.class).isBound());
			}
		};
	}

	private static boolean hasEmbeddedServer(ApplicationContext context) {
		Method server = ClassUtils.getMethodIfAvailable(context.getClass(), "getWebServer");
		return server != null && ReflectionUtils.invokeMethod(server, context) != null;
	}

	@Bean(autowireCandidate = false)
	FilterRegistrationBean<RequestFilter> governedRequestFilter() {
		FilterRegistrationBean<RequestFilter> registration = new FilterRegistrationBean<>(new RequestFilter());
		registration.setDispatcherTypes(DispatcherType.REQUEST);
		registration.setOrder(Ordered.HIGHEST_PRECEDENCE);
		return registration;
	}

	/** Spring MVC finds it by type. The application's own injection points must not. */
	@Bean(autowireCandidate = false)
	MappedInterceptor governedRequestInterceptor(ServerPools pools, Settings settings) {
		return new MappedInterceptor(null, new RequestInterceptor(pools, settings.properties().requests().exempt()));
	}

	/** Reads the switch as leniently as every other setting. */
	static class Wanted implements org.springframework.context.annotation.Condition {

		@Override
		public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
			return Settings.propertiesIn((ConfigurableEnvironment) context.getEnvironment()).requests().isolation();
		}

	}

}
