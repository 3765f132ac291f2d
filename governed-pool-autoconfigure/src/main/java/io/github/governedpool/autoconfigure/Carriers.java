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

import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.context.SecurityContextHolderStrategy;
import org.springframework.util.ClassUtils;

/**
 * Chooses the carriers for the libraries that the application has. This is no
 * configuration class, since Spring would load the absent classes that its methods name.
 */
final class Carriers {

	private Carriers() {
	}

	static List<Carrier> of(ConfigurableBeanFactory beans, ApplicationThreadLocals threadLocals) {
		ClassLoader loader = beans.getBeanClassLoader();
		List<Carrier> carriers = new ArrayList<>();
		if (ClassUtils.isPresent("com.alibaba.ttl.TransmittableThreadLocal", loader)) {
			carriers.add(new TransmittableCarrier());
		}
		if (ClassUtils.isPresent("io.micrometer.tracing.Tracer", loader)) {
			addSpan(carriers, beans);
		}
		if (ClassUtils.isPresent("org.springframework.security.core.context.SecurityContextHolder", loader)) {
			addLogin(carriers, beans);
		}
		carriers
			.addAll(List.of(new ClassLoaderCarrier(loader), new LocaleCarrier(), new ThreadLocalCarrier(threadLocals)));
		AgentTraceCarrier.ifAgentIsPresent().ifPresent(carriers::add);
		return carriers;
	}

	private static void addSpan(List<Carrier> carriers, BeanFactory beans) {
		Tracer tracer = beans.getBeanProvider(Tracer.class).getIfUnique();
		if (tracer != null && tracer != Tracer.NOOP) {
			carriers.add(new SpanCarrier(tracer));
		}
	}

	private static void addLogin(List<Carrier> carriers, BeanFactory beans) {
		SecurityContextHolderStrategy own = beans.getBeanProvider(SecurityContextHolderStrategy.class).getIfUnique();
		Supplier<SecurityContextHolderStrategy> holder = (own != null) ? () -> own
				: SecurityContextHolder::getContextHolderStrategy;
		// In the global mode every thread shares one login, and a task must not replace
		// it.
		if (!holder.get().getClass().getSimpleName().startsWith("Global")) {
			carriers.add(new LoginCarrier(holder));
		}
	}

}
