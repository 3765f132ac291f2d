package io.github.governedpool.autoconfigure;

import java.time.Duration;
import java.util.List;

import io.github.governedpool.internal.alert.Alerts;
import io.github.governedpool.internal.pool.Drain;
import io.github.governedpool.internal.pool.Pool;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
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

	private final ApplicationContext context;

	private final List<Pool> pools;

	private final Drain drain;

	private final Duration timeout;

	private final Alerts alerts;

	private volatile boolean closing;

	PoolLifecycle(ApplicationContext context, PoolRegistry registry, Duration timeout, Alerts alerts) {
		this.context = context;
		this.pools = registry.pools();
		this.drain = registry.drain();
		this.timeout = timeout;
		this.alerts = alerts;
	}

	@Override
	public void afterSingletonsInstantiated() {
		pools.forEach((pool) -> logger.info("Pool '{}': {}", pool.name(), pool.settings().describe()));
		alerts.start();
	}

	@Override
	public void onApplicationEvent(ContextClosedEvent event) {
		// The events of child contexts arrive here too.
		if (event.getApplicationContext().equals(context)) {
			closing = true;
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
		if (closing) {
			drain.run(timeout);
			alerts.flush();
		}
	}

}
