package io.github.governedpool.autoconfigure;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

import io.github.governedpool.internal.context.AgentTraceCarrier;
import io.github.governedpool.internal.context.ApplicationThreadLocals;
import io.github.governedpool.internal.context.Carrier;
import io.github.governedpool.internal.context.ClassLoaderCarrier;
import io.github.governedpool.internal.context.LocaleCarrier;
import io.github.governedpool.internal.context.LoginCarrier;
import io.github.governedpool.internal.context.SpanCarrier;
import io.github.governedpool.internal.context.ThreadLocalCarrier;
import io.github.governedpool.internal.context.TransmittableCarrier;
import io.micrometer.tracing.Tracer;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.context.SecurityContextHolderStrategy;
import org.springframework.util.ClassUtils;

/**
 * Chooses the carriers for the libraries that the application has. This is no
 * configuration class, since Spring would load the absent classes that its methods name.
 */
final class Carriers {

	private final ConfigurableListableBeanFactory beans;

	private final boolean makesBeans;

	Carriers(ConfigurableListableBeanFactory beans, boolean makesBeans) {
		this.beans = beans;
		this.makesBeans = makesBeans;
	}

	List<Carrier> all(ApplicationThreadLocals threadLocals) {
		ClassLoader loader = beans.getBeanClassLoader();
		List<Carrier> carriers = new ArrayList<>();
		if (ClassUtils.isPresent("com.alibaba.ttl.TransmittableThreadLocal", loader)) {
			carriers.add(new TransmittableCarrier());
		}
		if (ClassUtils.isPresent("io.micrometer.tracing.Tracer", loader)) {
			addSpan(carriers);
		}
		if (ClassUtils.isPresent("org.springframework.security.core.context.SecurityContextHolder", loader)) {
			addLogin(carriers);
		}
		carriers
			.addAll(List.of(new ClassLoaderCarrier(loader), new LocaleCarrier(), new ThreadLocalCarrier(threadLocals)));
		AgentTraceCarrier.ifAgentIsPresent().ifPresent(carriers::add);
		return carriers;
	}

	private void addSpan(List<Carrier> carriers) {
		Tracer tracer = unique(Tracer.class);
		if (tracer != null && tracer != Tracer.NOOP) {
			carriers.add(new SpanCarrier(tracer));
		}
	}

	private void addLogin(List<Carrier> carriers) {
		SecurityContextHolderStrategy own = unique(SecurityContextHolderStrategy.class);
		Supplier<SecurityContextHolderStrategy> holder = (own != null) ? () -> own
				: SecurityContextHolder::getContextHolderStrategy;
		// In the global mode every thread shares one login, and a task must not replace
		// it.
		if (!holder.get().getClass().getSimpleName().startsWith("Global")) {
			carriers.add(new LoginCarrier(holder));
		}
	}

	/** A bean that has not been made holds nothing to carry. */
	private <T> @Nullable T unique(Class<T> type) {
		if (makesBeans) {
			return beans.getBeanProvider(type).getIfUnique();
		}
		String[] names = BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, type, false, false);
		boolean made = names.length == 1 && (beans.containsSingleton(names[0]) || !beans.containsLocalBean(names[0]));
		return made ? beans.getBean(names[0], type) : null;
	}

}
