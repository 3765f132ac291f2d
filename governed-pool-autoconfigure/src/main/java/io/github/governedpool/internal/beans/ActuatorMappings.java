package io.github.governedpool.internal.beans;

import java.util.List;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.DependencyDescriptor;

/**
 * The starter brings the actuator, whose handler mappings have the types of Spring's own.
 * An application that injects one by its type must still get Spring's.
 */
final class ActuatorMappings {

	private static final List<String> NAMES = List.of("controllerEndpointHandlerMapping",
			"webEndpointServletHandlerMapping", "healthEndpointWebMvcHandlerMapping",
			"webEndpointReactiveHandlerMapping", "healthEndpointWebFluxHandlerMapping");

	private ActuatorMappings() {
	}

	static void makeFallbacks(ConfigurableListableBeanFactory beans) {
		for (String name : NAMES) {
			if (beans.containsBeanDefinition(name)) {
				beans.getBeanDefinition(name).setFallback(true);
			}
		}
	}

	/** Spring would prefer its own mapping even to one that is asked for by name. */
	static boolean isAnotherNamed(String candidate, DependencyDescriptor point, BeanFactory beans) {
		String name = point.getDependencyType().getName().endsWith("Mapping") ? point.getDependencyName() : null;
		return name != null && NAMES.contains(name) && !name.equals(candidate) && beans.containsBean(name)
				&& beans.isTypeMatch(name, point.getDependencyType());
	}

}
