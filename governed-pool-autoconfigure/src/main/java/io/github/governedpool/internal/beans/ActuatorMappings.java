package io.github.governedpool.internal.beans;

import java.util.List;

import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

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

}
