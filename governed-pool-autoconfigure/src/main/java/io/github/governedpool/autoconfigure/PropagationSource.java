package io.github.governedpool.autoconfigure;

import java.util.List;
import java.util.concurrent.atomic.AtomicReference;

import io.github.governedpool.internal.context.ApplicationThreadLocals;
import io.github.governedpool.internal.context.Propagation;
import io.micrometer.context.ContextRegistry;
import io.micrometer.context.ThreadLocalAccessor;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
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

	private final ConfigurableListableBeanFactory beans;

	private final ApplicationThreadLocals threadLocals;

	private final ObjectProvider<ThreadLocalAccessor<?>> accessors;

	private final ObjectProvider<TaskDecorator> decorators;

	PropagationSource(ConfigurableListableBeanFactory beans, ApplicationThreadLocals threadLocals,
			ObjectProvider<ThreadLocalAccessor<?>> accessors, ObjectProvider<TaskDecorator> decorators) {
		this.beans = beans;
		this.threadLocals = threadLocals;
		this.accessors = accessors;
		this.decorators = decorators;
	}

	Propagation get() {
		Propagation known = whole.get();
		if (known != null) {
			return known;
		}
		return (beans.isConfigurationFrozen() || Thread.currentThread() == startUp) ? whole() : collect(false);
	}

	Propagation whole() {
		if (whole.get() == null) {
			whole.compareAndSet(null, collect(true));
		}
		return requireNonNull(whole.get());
	}

	private Propagation collect(boolean makesBeans) {
		return new Propagation(ContextRegistry.getInstance(), all(accessors, ThreadLocalAccessor.class, makesBeans),
				new Carriers(beans, makesBeans).all(threadLocals), all(decorators, TaskDecorator.class, makesBeans));
	}

	/** Even a search that finds nothing may make a factory bean, to learn its type. */
	private <T> List<T> all(ObjectProvider<T> provider, Class<?> type, boolean makesBeans) {
		boolean searches = makesBeans
				|| BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, type, true, false).length > 0;
		return searches ? provider.orderedStream().toList() : List.of();
	}

}
