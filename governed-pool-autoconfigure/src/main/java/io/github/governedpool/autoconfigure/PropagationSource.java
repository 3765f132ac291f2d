package io.github.governedpool.autoconfigure;

import java.util.concurrent.atomic.AtomicReference;

import io.github.governedpool.internal.context.ApplicationThreadLocals;
import io.github.governedpool.internal.context.Propagation;
import io.micrometer.context.ContextRegistry;
import io.micrometer.context.ThreadLocalAccessor;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.ResolvableType;
import org.springframework.core.task.TaskDecorator;

import static java.util.Objects.requireNonNull;

/**
 * Collects what travels with a task, when the first task comes, so that a decorator's own
 * configuration may inject a pool.
 * <p>
 * That task may come from any thread. Until Spring has frozen its configuration, as while
 * a web server makes its filters, only one thread can make beans, and it may be waiting
 * for the task. So this holds no lock, and other threads then make no bean that they can
 * do without.
 */
final class PropagationSource {

	private final Thread startUp = Thread.currentThread();

	private final AtomicReference<@Nullable Propagation> whole = new AtomicReference<>();

	private final AtomicReference<@Nullable Propagation> early = new AtomicReference<>();

	private final ConfigurableListableBeanFactory beans;

	private final ApplicationThreadLocals threadLocals;

	PropagationSource(ConfigurableListableBeanFactory beans, ApplicationThreadLocals threadLocals) {
		this.beans = beans;
		this.threadLocals = threadLocals;
	}

	Propagation get() {
		Propagation known = whole.get();
		if (known != null) {
			return known;
		}
		return (beans.isConfigurationFrozen() || Thread.currentThread() == startUp) ? whole() : collect(early, false);
	}

	Propagation whole() {
		return collect(whole, true);
	}

	private Propagation collect(AtomicReference<@Nullable Propagation> result, boolean makesBeans) {
		if (result.get() == null) {
			ObjectProvider<ThreadLocalAccessor<?>> accessors = beans
				.getBeanProvider(ResolvableType.forClass(ThreadLocalAccessor.class));
			result.compareAndSet(null,
					new Propagation(ContextRegistry.getInstance(), accessors.orderedStream().toList(),
							new Carriers(beans, makesBeans).all(threadLocals),
							beans.getBeanProvider(TaskDecorator.class).orderedStream().toList()));
		}
		return requireNonNull(result.get());
	}

}
