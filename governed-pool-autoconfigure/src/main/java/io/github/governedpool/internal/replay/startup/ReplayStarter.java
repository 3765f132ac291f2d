package io.github.governedpool.internal.replay.startup;

import java.util.function.BooleanSupplier;

import io.github.governedpool.internal.replay.Replay;

import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.context.event.SmartApplicationListener;

/**
 * Opens the store during start-up, so that a fault in it stops the application, and tells
 * replay when the application is ready, stopped or started again.
 */
public final class ReplayStarter implements SmartInitializingSingleton, SmartLifecycle, SmartApplicationListener {

	private final ApplicationContext context;

	private final Replay replay;

	private final BooleanSupplier anyDeclared;

	private final Runnable onOpen;

	private volatile boolean running;

	public ReplayStarter(ApplicationContext context, Replay replay, BooleanSupplier anyDeclared, Runnable onOpen) {
		this.context = context;
		this.replay = replay;
		this.anyDeclared = anyDeclared;
		this.onOpen = onOpen;
	}

	@Override
	public void afterSingletonsInstantiated() {
		if (anyDeclared.getAsBoolean()) {
			replay.open();
			onOpen.run();
		}
	}

	/** Spring MVC publishes an event for each request. */
	@Override
	public boolean supportsEventType(Class<? extends ApplicationEvent> type) {
		return ApplicationReadyEvent.class.isAssignableFrom(type) || ContextRefreshedEvent.class.isAssignableFrom(type);
	}

	/**
	 * Only a {@code SpringApplication} says when it is ready. Any other context is ready
	 * when it has been refreshed.
	 */
	@Override
	public void onApplicationEvent(ApplicationEvent event) {
		boolean ready = (event instanceof ApplicationReadyEvent started
				&& started.getApplicationContext().equals(context))
				|| (event instanceof ContextRefreshedEvent refreshed
						&& refreshed.getApplicationContext().equals(context)
						&& !context.containsBean("springApplicationArguments"));
		if (ready) {
			replay.ready();
		}
	}

	@Override
	public void start() {
		running = true;
		replay.setStopped(false);
	}

	@Override
	public void stop() {
		running = false;
		replay.setStopped(true);
	}

	@Override
	public boolean isRunning() {
		return running;
	}

}
