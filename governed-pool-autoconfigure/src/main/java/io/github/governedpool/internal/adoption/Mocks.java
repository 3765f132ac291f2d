package io.github.governedpool.internal.adoption;

import io.github.governedpool.internal.wrapper.Wrappers;

import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

import static java.util.Objects.requireNonNull;

/** Recognises a test's mocks and spies without calling them. */
public final class Mocks {

	/** The name of a singleton that exists only in a test that may override beans. */
	public static final String OVERRIDES = "governedBeanOverrides";

	private static final String MOCKITO = "org.mockito.Mockito";

	private final ConfigurableListableBeanFactory beans;

	Mocks(ConfigurableListableBeanFactory beans) {
		this.beans = beans;
	}

	/** Such a bean has nothing to adopt. */
	boolean isMock(Object bean) {
		return bean.getClass().getName().contains("Mockito") || isSpied(bean)
				|| (!AopUtils.isAopProxy(bean) && OwnExecutor.isHollow(bean));
	}

	/**
	 * Whether a bean is or wraps a spy, which would record each reading. Mockito is not
	 * loaded outside a test, since it attaches an agent.
	 */
	boolean isSpied(Object bean) {
		return beans.containsSingleton(OVERRIDES) && ClassUtils.isPresent(MOCKITO, beans.getBeanClassLoader())
				&& !Wrappers.find(bean, this::isKnownToMockito, OwnExecutor::runsTasks).isEmpty();
	}

	private boolean isKnownToMockito(Object object) {
		Class<?> mockito = ClassUtils.resolveClassName(MOCKITO, beans.getBeanClassLoader());
		Object details = requireNonNull(ReflectionUtils
			.invokeMethod(ClassUtils.getMethod(mockito, "mockingDetails", Object.class), null, object));
		return Boolean.TRUE
			.equals(ReflectionUtils.invokeMethod(ClassUtils.getMethod(details.getClass(), "isMock"), details));
	}

}
