package io.github.governedpool.autoconfigure;

import java.util.List;

import io.github.governedpool.autoconfigure.settings.Settings;
import io.github.governedpool.internal.alert.Alerts;
import io.github.governedpool.internal.pool.Drain;
import io.github.governedpool.internal.pool.Pool;
import io.github.governedpool.internal.replay.Replay;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ContextClosedEvent;

/**
 * Drains the pools when the context closes, and only then: through a stop or a pause they
 * simply keep working.
 * <p>
 * It drains inside {@link #stop()} and does not hand the work to another thread, because
 * Spring's timeout for a phase applies only to the latter.
 */
final class PoolLifecycle
		implements SmartLifecycle, SmartInitializingSingleton, ApplicationListener<ContextClosedEvent> {

	private static final Logger logger = LoggerFactory.getLogger(PoolLifecycle.class);

	private final ConfigurableApplicationContext context;

	private final List<Pool> pools;

	private final Drain drain;

	private final Settings settings;

	private final PoolRegistry registry;

	private final Alerts alerts;

	private final Replay replay;

	PoolLifecycle(ConfigurableApplicationContext context, PoolRegistry registry, Settings settings, Alerts alerts,
			Replay replay) {
		this.context = context;
		this.pools = registry.pools();
		this.drain = registry.drain();
		this.settings = settings;
		this.registry = registry;
		this.alerts = alerts;
		this.replay = replay;
	}

	@Override
	public void afterSingletonsInstantiated() {
		pools.forEach((pool) -> logger.info("Pool '{}': {}", pool.name(), pool.settings().describe()));
		registry.started();
		alerts.start();
	}

	@Override
	public void onApplicationEvent(ContextClosedEvent event) {
		// The events of child contexts arrive here too.
		if (event.getApplicationContext().equals(context)) {

			replay.stopClaiming();
		}
	}

	@Override
	public int getPhase() {
		return Drain.PHASE;
	}

	/** Stays true through a stop, so that a close that follows still drains. */
	@Override
	public boolean isRunning() {
		return !drain.hasRun();
	}

	@Override
	public void start() {
	}

	@Override
	public void stop() {
		if (context.isClosed()) {
			replay.stopClaiming();
			drain.run(settings.shutdownTimeout(), settings::staysOpenAfterDrain);
			replay.handBack();
			alerts.close();
		}
	}

}
