package io.github.governedpool.internal.beans;

import io.github.governedpool.Bulkhead;
import io.github.governedpool.internal.config.PoolSettings;
import io.github.governedpool.internal.executor.GovernedExecutor;
import io.github.governedpool.internal.pool.Pool;
import io.github.governedpool.internal.runtime.PoolRegistry;
import io.github.governedpool.internal.settings.PoolShapes;
import io.github.governedpool.internal.settings.Settings;

import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/**
 * The factory methods of the pool and bulkhead beans. Public, for Spring's AOT
 * processing.
 */
public final class PoolBeanFactory implements SmartInitializingSingleton {

	private final PoolRegistry registry;

	private final Settings settings;

	private final PoolShapes shapes;

	private final ConfigurableListableBeanFactory beans;

	private volatile boolean started;

	public PoolBeanFactory(PoolRegistry registry, Settings settings, PoolShapes shapes,
			ConfigurableListableBeanFactory beans) {
		this.shapes = shapes;
		this.registry = registry;
		this.settings = settings;
		this.beans = beans;
		// Boot's executor takes tasks until its own bean is destroyed.
		defaultPool().shutdown().takeLateTasksIf(true);
		defaultPool().shutdown().shutDownLateIf(settings.defaultPool().isInPlaceOfThreadPerCall());
	}

	public GovernedExecutor poolExecutor(String pool) {
		return registry.executor(pool);
	}

	/**
	 * Returns the default pool's executor, shaped as Boot's own would have been.
	 */
	public GovernedExecutor applicationTaskExecutor(String pool) {
		GovernedExecutor executor = poolExecutor(pool);
		executor.tolerateUnsupportedSetters(true);
		new DefaultPoolCustomizer(beans, settings, defaultPool(), executor).customize(shapes);
		executor.tolerateUnsupportedSetters(!started);
		return executor;
	}

	private Pool defaultPool() {
		return registry.findPool(PoolSettings.DEFAULT).orElseThrow();
	}

	public Bulkhead bulkhead(String name) {
		return registry.findBulkhead(name)
			.orElseThrow(() -> new IllegalArgumentException(
					"No bulkhead named '" + name + "' is declared under governed.bulkheads"));
	}

	@Override
	public void afterSingletonsInstantiated() {
		started = true;
		poolExecutor(PoolSettings.DEFAULT).tolerateUnsupportedSetters(false);
		// The first rejection may come at shutdown, when a lazy bean cannot be made.
		for (PoolSettings pool : settings.pools()) {
			String handler = pool.rejectionHandler();
			if (handler != null && beans.containsBean(handler) && beans.isSingleton(handler)) {
				beans.getBean(handler);
			}
		}
	}

}
