package io.github.governedpool.internal.audit;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.stream.Stream;

import io.github.governedpool.RejectionHandler;
import io.github.governedpool.internal.async.AsyncMethod;
import io.github.governedpool.internal.async.FrameworkClasses;
import io.github.governedpool.internal.config.PoolSettings;
import io.github.governedpool.internal.settings.Problem;
import io.github.governedpool.internal.settings.Settings;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.env.Environment;
import org.springframework.scheduling.annotation.AsyncAnnotationBeanPostProcessor;
import org.springframework.util.ClassUtils;

/**
 * Checks, without creating a bean, that the names in settings and in {@code @Async} lead
 * somewhere.
 */
public final class BeanReferences {

	private final ConfigurableListableBeanFactory beans;

	private final Environment environment;

	public BeanReferences(ConfigurableListableBeanFactory beans, Environment environment) {
		this.beans = beans;
		this.environment = environment;
	}

	public List<Problem> check(Settings settings) {
		return Stream.concat(checkHandlers(settings).stream(), checkExecutors(asyncMethods(beans), settings).stream())
			.toList();
	}

	private List<Problem> checkHandlers(Settings settings) {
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
	 * Returns a bean's own class, from behind any proxy if it exists, and else as far as
	 * its definition reveals it.
	 */
	static @Nullable Class<?> classOf(ConfigurableListableBeanFactory beans, String name) {
		if (beans.getBeanDefinition(name).isAbstract()) {
			return null;
		}
		Object bean = beans.getSingleton(name);
		return (bean != null) ? AopProxyUtils.ultimateTargetClass(bean) : beans.getType(name, false);
	}

	/** Returns the {@code @Async} methods of the application's beans. */
	static List<AsyncMethod> asyncMethods(ConfigurableListableBeanFactory beans) {
		List<AsyncMethod> methods = new ArrayList<>();
		for (Class<?> type : classesWithAsync(beans)) {
			methods.addAll(AsyncMethod.in(type));
		}
		return methods;
	}

	/**
	 * Returns the classes of the application's beans in which {@code @Async} would be
	 * honoured.
	 */
	static Set<Class<?>> classesWithAsync(ConfigurableListableBeanFactory beans) {
		return (beans.getBeanNamesForType(AsyncAnnotationBeanPostProcessor.class, true, false).length > 0)
				? applicationClasses(beans) : Set.of();
	}

	/** Returns the classes of the application's beans. */
	public static Set<Class<?>> applicationClasses(ConfigurableListableBeanFactory beans) {
		Set<Class<?>> classes = new LinkedHashSet<>();
		for (String name : beans.getBeanDefinitionNames()) {
			Class<?> type = classOf(beans, name);
			if (type != null && !FrameworkClasses.contain(ClassUtils.getUserClass(type))) {
				classes.add(ClassUtils.getUserClass(type));
			}
		}
		return classes;
	}

	private List<Problem> checkExecutors(List<AsyncMethod> methods, Settings settings) {
		List<Problem> problems = new ArrayList<>();
		for (AsyncMethod method : methods) {
			String name = environment.resolvePlaceholders(method.executor());
			boolean computed = name.contains("#{") || name.contains("${");
			// A pool that lost its name to another bean has been reported as that.
			boolean displaced = beans.containsBean(name)
					&& settings.pools().stream().anyMatch((pool) -> pool.name().equals(name));
			if (!name.isEmpty() && !computed && !displaced && !mayName(name, Executor.class)) {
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
