package io.github.governedpool.internal.beans;

import java.util.List;
import java.util.stream.Stream;

import io.github.governedpool.internal.adoption.Mocks;
import io.github.governedpool.internal.async.AsyncRouting;
import io.github.governedpool.internal.settings.Settings;

import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.AutowireCandidateResolver;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.core.Ordered;

/**
 * Makes {@code @MockitoBean}, {@code @MockitoSpyBean}, {@code @TestBean} and Boot 3's
 * {@code @MockBean} work on pools. While Spring applies its own, a field's name selects a
 * pool as it does for injection. This post-processor runs just afterwards, and marks the
 * beans that were replaced.
 */
final class BeanOverrides implements BeanFactoryPostProcessor, Ordered {

	private static final String SPRINGS_PACKAGE = "org.springframework.test.context.bean.override.";

	private static final String BOOTS_PACKAGE = "org.springframework.boot.test.mock.mockito.";

	private final AutowireCandidateResolver springs;

	/** Boot's override replaces a pool's definition too, so they are listed first. */
	private final List<String> pools;

	private BeanOverrides(DefaultListableBeanFactory beans) {
		this.springs = beans.getAutowireCandidateResolver();
		this.pools = Stream.of(beans.getBeanDefinitionNames())
			.filter((name) -> PoolBeanRegistrar.FACTORY.equals(beans.getBeanDefinition(name).getFactoryBeanName()))
			.toList();
	}

	/** Does nothing outside a test that may override beans. */
	static void support(DefaultListableBeanFactory beans, Settings settings) {
		if (Stream.concat(Stream.of(beans.getSingletonNames()), Stream.of(beans.getBeanDefinitionNames()))
			.anyMatch((name) -> name.startsWith(SPRINGS_PACKAGE) || name.startsWith(BOOTS_PACKAGE))) {
			beans.registerSingleton(Mocks.OVERRIDES, new BeanOverrides(beans));
			PoolCandidateResolver.install(beans, settings);
		}
	}

	/** Other post-processors may expect Spring's own resolver, so it is put back. */
	@Override
	public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
		((DefaultListableBeanFactory) beans).setAutowireCandidateResolver(springs);
		for (String name : beans.getBeanDefinitionNames()) {
			if (beans.containsSingleton(name)) {
				beans.getBeanDefinition(name)
					.setAttribute(
							pools.contains(name) ? AsyncRouting.REPLACED_BY_TEST : AsyncRouting.OVERRIDDEN_BY_TEST,
							true);
			}
		}
	}

	/** Spring's and Boot's have {@code LOWEST_PRECEDENCE - 10}. */
	@Override
	public int getOrder() {
		return LOWEST_PRECEDENCE - 9;
	}

}
