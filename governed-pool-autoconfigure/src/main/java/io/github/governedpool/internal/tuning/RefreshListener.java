package io.github.governedpool.internal.tuning;

import java.util.Set;
import java.util.function.Supplier;

import org.springframework.context.ApplicationEvent;
import org.springframework.context.event.SmartApplicationListener;
import org.springframework.core.env.ConfigurableEnvironment;

/**
 * Applies the configuration again when a config server's client says that it has changed.
 */
public final class RefreshListener implements SmartApplicationListener {

	/**
	 * Spring Cloud's and Apollo's. Known by name, so that neither need be on the class
	 * path.
	 */
	private static final Set<String> EVENTS = Set.of(
			"org.springframework.cloud.context.environment.EnvironmentChangeEvent",
			"com.ctrip.framework.apollo.spring.events.ApolloConfigChangeEvent");

	private final Supplier<Tuner> tuner;

	private final ConfigurableEnvironment environment;

	public RefreshListener(Supplier<Tuner> tuner, ConfigurableEnvironment environment) {
		this.tuner = tuner;
		this.environment = environment;
	}

	@Override
	public boolean supportsEventType(Class<? extends ApplicationEvent> type) {
		return EVENTS.contains(type.getName());
	}

	@Override
	public void onApplicationEvent(ApplicationEvent event) {
		tuner.get().refresh(environment);
	}

}
