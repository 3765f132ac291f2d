package io.github.governedpool.internal.beans;

import java.lang.reflect.Method;
import java.util.stream.Stream;

import io.github.governedpool.internal.async.AsyncRouting;
import io.github.governedpool.internal.async.FrameworkClasses;
import io.github.governedpool.internal.async.ReplayableMethods;
import io.github.governedpool.internal.settings.InvalidSettingsException;
import io.github.governedpool.internal.settings.Problem;

import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.util.ClassUtils;

/**
 * Looks after the {@code @Async} methods of child contexts that have no
 * auto-configuration. Such a child sees its parent's pools, but does not inherit the
 * post-processors that route its calls and store them.
 */
public final class PlainChildContexts implements ApplicationListener<ContextRefreshedEvent> {

	private final AsyncRouting routing;

	public PlainChildContexts(AsyncRouting routing) {
		this.routing = routing;
	}

	@Override
	public void onApplicationEvent(ContextRefreshedEvent event) {
		if (event.getApplicationContext() instanceof ConfigurableApplicationContext child
				&& !child.containsLocalBean(PoolBeanRegistrar.FACTORY)) {
			InvalidSettingsException
				.throwIfAny(replayableMethodsIn(child)
					.map((method) -> new Problem("@Replayable", ClassUtils.getQualifiedMethodName(method),
							"Its bean is in a child context without auto-configuration, where no call would be stored",
							"Move the bean to the parent, or add @EnableAutoConfiguration to the child"))
					.toList());
			routing.applyToChild(child.getBeanFactory());
		}
	}

	private static Stream<Method> replayableMethodsIn(ApplicationContext context) {
		return Stream.of(context.getBeanNamesForType(Object.class, true, false))
			.flatMap((name) -> Stream.ofNullable(context.getType(name, false)))
			.map(ClassUtils::getUserClass)
			.filter((type) -> !FrameworkClasses.contain(type))
			.flatMap((type) -> ReplayableMethods.in(type).keySet().stream());
	}

}
