package io.github.governedpool.autoconfigure;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.stream.Stream;

import io.github.governedpool.RejectionHandler;
import io.github.governedpool.autoconfigure.settings.Problem;
import io.github.governedpool.autoconfigure.settings.Settings;
import io.github.governedpool.internal.async.AsyncMethod;
import io.github.governedpool.internal.pool.PoolSettings;

import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.env.Environment;
import org.springframework.scheduling.annotation.AsyncAnnotationBeanPostProcessor;

/**
 * Checks, without creating a bean, that the names in settings and in {@code @Async} lead
 * somewhere.
 */
final class BeanReferences {

	private final ConfigurableListableBeanFactory beans;

	private final Environment environment;

	BeanReferences(ConfigurableListableBeanFactory beans, Environment environment) {
		this.beans = beans;
		this.environment = environment;
	}

	List<Problem> checkHandlers(Settings settings) {
		List<Problem> problems = new ArrayList<>();
		for (PoolSettings pool : settings.pools()) {
			String handler = pool.rejectionHandler();
			if (handler != null && !mayName(handler, RejectionHandler.class)) {
				problems.add(settings.problem(settings.keyOf(pool.name(), "rejection-handler"),
						"There is no RejectionHandler bean named '" + handler + "'",
						suggest(handler, RejectionHandler.class) + "Declare a bean of that name that implements "
								+ RejectionHandler.class.getName()));
			}
		}
		return problems;
	}

	/**
	 * Checks the classes that bean definitions reveal. The rest are checked as their
	 * beans are made.
	 */
	List<Problem> checkAllAsyncMethods() {
		if (beans.getBeanNamesForType(AsyncAnnotationBeanPostProcessor.class, true, false).length == 0) {
			return List.of();
		}
		return check(Arrays.stream(beans.getBeanDefinitionNames())
			.filter((name) -> !beans.getBeanDefinition(name).isAbstract())
			.<Class<?>>flatMap((name) -> Stream.ofNullable(beans.getType(name, false)))
			.filter((type) -> !type.getName().startsWith("org.springframework."))
			.distinct()
			.flatMap((type) -> AsyncMethod.in(type).stream())
			.toList());
	}

	List<Problem> check(List<AsyncMethod> methods) {
		List<Problem> problems = new ArrayList<>();
		for (AsyncMethod method : methods) {
			String name = environment.resolvePlaceholders(method.executor());
			boolean computed = name.contains("#{") || name.contains("${");
			if (!name.isEmpty() && !computed && !mayName(name, Executor.class)) {
				problems.add(new Problem("@Async(\"" + method.executor() + "\")",
						method.owner().getName() + "." + method.method().getName(),
						"There is no executor named '" + name + "'",
						suggest(name, Executor.class) + "Declare the pool as governed.pools." + name));
			}
		}
		return problems;
	}

	/** A bean that is declared as a wider type may still turn out to be the right one. */
	private boolean mayName(String name, Class<?> wanted) {
		if (beans.containsBean(name)) {
			Class<?> declared = beans.getType(name, false);
			if (declared == null || wanted.isAssignableFrom(declared) || declared.isAssignableFrom(wanted)) {
				return true;
			}
		}
		return wanted == Executor.class && namesOf(wanted).stream()
			.anyMatch((bean) -> BeanFactoryAnnotationUtils.isQualifierMatch(name::equals, bean, beans));
	}

	private String suggest(String name, Class<?> wanted) {
		return Settings.nearest(name, namesOf(wanted))
			.map((nearest) -> "Did you mean '" + nearest + "'? If not: ")
			.orElse("");
	}

	private List<String> namesOf(Class<?> type) {
		return List.of(BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, type, true, false));
	}

}
