package io.github.governedpool.autoconfigure;

import java.util.List;
import java.util.concurrent.ThreadFactory;

import io.github.governedpool.internal.context.ApplicationPackages;
import io.github.governedpool.internal.context.ApplicationThreadLocals;
import io.github.governedpool.internal.context.Propagation;
import io.github.governedpool.internal.context.ThreadSource;
import io.github.governedpool.internal.settings.InvalidSettingsException;
import io.github.governedpool.internal.settings.Problem;
import io.micrometer.context.ThreadLocalAccessor;

import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.Environment;
import org.springframework.core.task.TaskDecorator;
import org.springframework.util.ClassUtils;

/** Collects everything that travels with a task. */
@Configuration(proxyBeanMethods = false)
class ContextConfiguration {

	private static final String KEEP = "governed.context.keep";

	@Bean
	PropagationSource governedPropagationSource(ConfigurableListableBeanFactory beans,
			ApplicationThreadLocals threadLocals, ObjectProvider<ThreadLocalAccessor<?>> accessors,
			ObjectProvider<TaskDecorator> decorators) {
		return new PropagationSource(beans, threadLocals, accessors, decorators);
	}

	/** The first task may come at shutdown, when no bean can be made. */
	@Bean
	@Lazy(false)
	Propagation governedPropagation(PropagationSource source) {
		return source.whole();
	}

	/** Reads its own setting, since a post-processor is made before the other beans. */
	@Bean
	static ApplicationThreadLocals governedThreadLocals(ConfigurableListableBeanFactory beans,
			Environment environment) {
		ClassLoader loader = beans.getBeanClassLoader();
		List<String> keep = Binder.get(environment).bind(KEEP, Bindable.listOf(String.class)).orElseGet(List::of);
		InvalidSettingsException.throwIfAny(keep.stream()
			.filter((name) -> !ClassUtils.isPresent(name, loader))
			.map((name) -> new Problem(KEEP, null, "There is no class " + name, "Give its name with its package"))
			.toList());
		ThreadFactory threads = new ThreadSource(loader).daemons("search");
		return new ApplicationThreadLocals(ApplicationPackages.of(beans), keep, loader,
				(search) -> threads.newThread(search).start());
	}

}
