package io.github.governedpool.internal.beans;

import java.lang.reflect.Field;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.stream.Stream;

import io.github.governedpool.internal.config.PoolSettings;
import io.github.governedpool.internal.executor.GovernedExecutor;
import io.github.governedpool.internal.settings.Settings;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.config.BeanDefinitionHolder;
import org.springframework.beans.factory.config.DependencyDescriptor;
import org.springframework.beans.factory.support.AutowireCandidateResolver;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.core.MethodParameter;

import static java.util.Objects.requireNonNull;

/**
 * Makes a pool a candidate for injection exactly where it is asked for: by qualifier, by
 * the name of the field or parameter, or in a collection of executors.
 * <p>
 * Declaring a pool must not make ambiguous what was injected by type before, so pools are
 * not default candidates. On its own that would have Spring pass over the parameter's
 * name, and silently inject another executor.
 */
final class PoolCandidateResolver implements AutowireCandidateResolver {

	private final DefaultListableBeanFactory beans;

	private final AutowireCandidateResolver springs;

	/** Bean names, by the ids of the names that ask for them. */
	private final Map<String, String> pools = new HashMap<>();

	private PoolCandidateResolver(DefaultListableBeanFactory beans, AutowireCandidateResolver springs,
			Settings settings) {
		this.beans = beans;
		this.springs = springs;
		// By name and not by type, so that a test's mock of a pool is found too.
		for (PoolSettings pool : settings.pools()) {
			String bean = beans.canonicalName(pool.name());
			if (!pool.adopt() && beans.containsBeanDefinition(bean)) {
				Stream.concat(Stream.of(bean), Stream.of(beans.getAliases(bean)))
					.forEach((name) -> pools.put(PoolSettings.id(name), bean));
			}
		}
	}

	static void install(DefaultListableBeanFactory beans, Settings settings) {
		beans.setAutowireCandidateResolver(
				new PoolCandidateResolver(beans, beans.getAutowireCandidateResolver(), settings));
	}

	@Override
	public boolean isAutowireCandidate(BeanDefinitionHolder candidate, DependencyDescriptor point) {
		if (springs.hasQualifier(point)) {
			return springs.isAutowireCandidate(candidate, point);
		}
		boolean wanted;
		if (isCollection(point)) {
			// Boot's own configurations act on how many executors there are.
			wanted = pools.containsValue(candidate.getBeanName())
					&& !point.getMember().getDeclaringClass().getName().startsWith("org.springframework.");
		}
		else {
			String named = poolNamedBy(point);
			wanted = candidate.getBeanName().equals(named);
			if ((named != null && !wanted) || ActuatorMappings.isAnotherNamed(candidate.getBeanName(), point, beans)) {
				return false;
			}
		}
		return springs.isAutowireCandidate(wanted ? asDefaultCandidate(candidate) : candidate, point);
	}

	private static boolean isCollection(DependencyDescriptor point) {
		Field field = point.getField();
		MethodParameter parameter = point.getMethodParameter();
		Class<?> type = (field != null) ? field.getType() : requireNonNull(parameter).getParameterType();
		return type.isArray() || Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type);
	}

	private @Nullable String poolNamedBy(DependencyDescriptor point) {
		Class<?> type = point.getDependencyType();
		boolean takesAPool = Executor.class.isAssignableFrom(type) && type.isAssignableFrom(GovernedExecutor.class);
		String name = takesAPool ? point.getDependencyName() : null;
		if (name == null) {
			return null;
		}
		String pool = pools.get(PoolSettings.id(name));
		boolean namesAnotherExecutor = beans.containsBean(name) && !beans.canonicalName(name).equals(pool)
				&& beans.isTypeMatch(name, type);
		return namesAnotherExecutor ? null : pool;
	}

	private static BeanDefinitionHolder asDefaultCandidate(BeanDefinitionHolder pool) {
		RootBeanDefinition copy = ((RootBeanDefinition) pool.getBeanDefinition()).cloneBeanDefinition();
		copy.setDefaultCandidate(true);
		return new BeanDefinitionHolder(copy, pool.getBeanName(), pool.getAliases());
	}

	@Override
	public boolean isRequired(DependencyDescriptor point) {
		return springs.isRequired(point);
	}

	@Override
	public boolean hasQualifier(DependencyDescriptor point) {
		return springs.hasQualifier(point);
	}

	@Override
	public @Nullable String getSuggestedName(DependencyDescriptor point) {
		return springs.getSuggestedName(point);
	}

	@Override
	public @Nullable Object getSuggestedValue(DependencyDescriptor point) {
		return springs.getSuggestedValue(point);
	}

	@Override
	public @Nullable Object getLazyResolutionProxyIfNecessary(DependencyDescriptor point, @Nullable String beanName) {
		return springs.getLazyResolutionProxyIfNecessary(point, beanName);
	}

	@Override
	public @Nullable Class<?> getLazyResolutionProxyClass(DependencyDescriptor point, @Nullable String beanName) {
		return springs.getLazyResolutionProxyClass(point, beanName);
	}

	@Override
	public AutowireCandidateResolver cloneIfNecessary() {
		return springs.cloneIfNecessary();
	}

}
