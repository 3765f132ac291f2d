package io.github.governedpool.internal.beans;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import io.github.governedpool.Bulkhead;
import io.github.governedpool.internal.audit.BeanReferences;
import io.github.governedpool.internal.config.BulkheadSettings;
import io.github.governedpool.internal.config.PoolSettings;
import io.github.governedpool.internal.executor.GovernedExecutor;
import io.github.governedpool.internal.settings.InvalidSettingsException;
import io.github.governedpool.internal.settings.Problem;
import io.github.governedpool.internal.settings.Settings;

import org.springframework.aot.AotDetector;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.task.TaskExecutor;

import static java.util.Objects.requireNonNullElse;

/**
 * Registers a bean for each pool and bulkhead, and stops start-up if anything is wrong.
 * <p>
 * It runs after every configuration class has been read. So no auto-configuration backs
 * off because of a pool, every collision can be seen, and whether Boot would make
 * {@code applicationTaskExecutor} is known and not guessed. It runs again after every
 * other post-processor, since those may add or decrypt property sources, and only then
 * judges the settings.
 */
public final class PoolBeanRegistrar implements BeanDefinitionRegistryPostProcessor {

	public static final String FACTORY = "governedPoolBeanFactory";

	/** The name of the post-processor bean that calls {@link #lastPass}. */
	public static final String LAST_PASS = "governedPoolBeanRegistrarsLastPass";

	private static final String BOOTS_EXECUTOR = TaskExecutionAutoConfiguration.APPLICATION_TASK_EXECUTOR_BEAN_NAME;

	private final ConfigurableEnvironment environment;

	/** The keys of the pools and bulkheads that have their beans. */
	private final Set<String> registered = new HashSet<>();

	private final List<Problem> collisions = new ArrayList<>();

	public PoolBeanRegistrar(ConfigurableEnvironment environment) {
		this.environment = environment;
	}

	@Override
	public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry registry) {
		DefaultListableBeanFactory beans = (DefaultListableBeanFactory) registry;
		Settings settings = new Settings(environment);
		registerAll(beans, settings);
		BeanOverrides.support(beans, settings);
		ActuatorMappings.makeFallbacks(beans);
		// Post-processors with no order run in the order of their definitions.
		BeanDefinition lastPass = beans.getBeanDefinition(LAST_PASS);
		beans.removeBeanDefinition(LAST_PASS);
		beans.registerBeanDefinition(LAST_PASS, lastPass);
	}

	public void lastPass(ConfigurableListableBeanFactory factory) {
		DefaultListableBeanFactory beans = (DefaultListableBeanFactory) factory;
		Settings settings = new Settings(environment);
		registerAll(beans, settings);
		List<Problem> problems = new ArrayList<>(settings.problems());
		problems.addAll(collisions);
		if (!problems.isEmpty()) {
			// On their own these are judged later, since a bean may yet be registered by
			// hand.
			problems.addAll(new BeanReferences(beans, environment).check(settings));
		}
		InvalidSettingsException.throwIfAny(problems);
		PoolCandidateResolver.install(beans, settings);
	}

	private void registerAll(DefaultListableBeanFactory beans, Settings settings) {
		for (PoolSettings pool : settings.pools()) {
			String key = "governed.pools." + pool.name();
			boolean declared = !pool.isDefault() || settings.isDefaultPoolDeclared();
			if (!pool.adopt() && registered.add(declared ? key : BOOTS_EXECUTOR)) {
				List<String> taken = pool.isDefault() ? registerDefault(beans, declared) : register(beans, pool.name());
				taken.forEach((name) -> collisions.add(settings.problem(key, needs("pool", name, beans),
						"Rename the pool, or remove that bean if the pool replaces it")));
			}
		}
		for (BulkheadSettings bulkhead : settings.bulkheads()) {
			String key = "governed.bulkheads." + bulkhead.name();
			if (registered.add(key)) {
				registerBulkhead(beans, bulkhead.name()).forEach((name) -> collisions
					.add(settings.problem(key, needs("bulkhead", name, beans), "Rename the bulkhead")));
			}
		}
	}

	private static String needs(String what, String name, DefaultListableBeanFactory beans) {
		return "The " + what + " needs the bean name '" + name + "', which " + describe(beans, name) + " already has";
	}

	/** Returns the names that could not be had. */
	private static List<String> register(DefaultListableBeanFactory beans, String pool) {
		if (isPool(beans, pool) && beans.containsBeanDefinition(pool)) {
			// Registered ahead of time.

			return List.of();
		}
		if (beans.containsLocalBean(pool)) {
			return List.of(pool);
		}
		RootBeanDefinition definition = definition(GovernedExecutor.class, "poolExecutor", pool);
		definition.setDefaultCandidate(false);
		beans.registerBeanDefinition(pool, definition);
		return alias(beans, pool, aliases(pool, "Executor"));
	}

	private static List<String> registerBulkhead(DefaultListableBeanFactory beans, String name) {
		if (beans.containsLocalBean(name)) {
			return (beans.getType(name, false) == Bulkhead.class && AotDetector.useGeneratedArtifacts()) ? List.of()
					: List.of(name);
		}
		beans.registerBeanDefinition(name, definition(Bulkhead.class, "bulkhead", name));
		return alias(beans, name, aliases(name, "Bulkhead"));
	}

	private static List<String> registerDefault(DefaultListableBeanFactory beans, boolean declared) {
		String name = Settings.DEFAULT_POOL;
		if (isBoots(beans, BOOTS_EXECUTOR)
				|| (isPool(beans, BOOTS_EXECUTOR) && beans.containsBeanDefinition(BOOTS_EXECUTOR))) {
			// It keeps Boot's bean name, by which Boot's own configurations look for it
			// in maps of executors.
			beans.removeBeanDefinition(BOOTS_EXECUTOR);
			beans.registerBeanDefinition(BOOTS_EXECUTOR,
					definition(GovernedExecutor.class, "applicationTaskExecutor", name));
			List<String> taken = alias(beans, BOOTS_EXECUTOR, aliases(name, "Executor"));
			return declared ? taken : List.of();
		}
		if (!declared) {
			return List.of();
		}
		List<String> taken = register(beans, name);
		if (taken.isEmpty() && !beans.containsLocalBean(BOOTS_EXECUTOR)) {
			beans.registerAlias(name, BOOTS_EXECUTOR);
		}
		return taken;
	}

	/** Whether a bean comes from Boot's configuration of its executor. */
	static boolean isBoots(ConfigurableListableBeanFactory beans, String name) {
		String factory = beans.containsBeanDefinition(name) ? beans.getBeanDefinition(name).getFactoryBeanName() : null;
		return factory != null && factory.startsWith(TaskExecutionAutoConfiguration.class.getPackageName());
	}

	/**
	 * Whether Spring may start a thread for each bare {@code @Async} call. It takes the
	 * only {@link TaskExecutor}, even if that is a scheduler. A bean that is declared as
	 * an {@link Executor} may turn out to be another.
	 */
	public static boolean springFindsNoExecutor(ConfigurableListableBeanFactory beans) {
		if (beans.containsLocalBean("taskExecutor")
				|| (beans.containsBeanDefinition(BOOTS_EXECUTOR) && isPool(beans, BOOTS_EXECUTOR))) {
			return false;
		}
		List<Class<?>> candidates = Stream.of(beans.getBeanNamesForType(Executor.class, true, false))
			.filter((name) -> !isPool(beans, name))
			.<Class<?>>map((name) -> requireNonNullElse(beans.getType(name, false), Executor.class))
			.filter((type) -> type == Executor.class || TaskExecutor.class.isAssignableFrom(type))
			.toList();
		return candidates.size() != 1 || candidates.contains(Executor.class);
	}

	public static boolean isPool(ConfigurableListableBeanFactory beans, String name) {
		Class<?> type = beans.containsLocalBean(name) ? beans.getType(name, false) : null;
		return type != null && GovernedExecutor.class.isAssignableFrom(type);
	}

	/**
	 * A factory method with a string argument, because Spring's AOT processing cannot
	 * write out an instance supplier.
	 */
	private static RootBeanDefinition definition(Class<?> type, String factoryMethod, String name) {
		RootBeanDefinition definition = new RootBeanDefinition();
		definition.setTargetType(type);
		definition.setFactoryBeanName(FACTORY);
		definition.setUniqueFactoryMethodName(factoryMethod);
		definition.getConstructorArgumentValues().addIndexedArgumentValue(0, name);
		definition
			.setResourceDescription(((type == Bulkhead.class) ? "governed.bulkheads." : "governed.pools.") + name);
		return definition;
	}

	/**
	 * However the key is spelled, the pool answers to {@code order-notify} and
	 * {@code orderNotifyExecutor}.
	 */
	private static List<String> aliases(String name, String suffix) {
		String dashed = name.replaceAll("(?<=[\\p{Ll}\\d])(?=\\p{Lu})|_", "-").toLowerCase(Locale.ROOT);
		String camel = Pattern.compile("-([a-z]?)")
			.matcher(dashed)
			.replaceAll((dash) -> dash.group(1).toUpperCase(Locale.ROOT));
		return List.of(dashed, camel + suffix);
	}

	private static List<String> alias(DefaultListableBeanFactory beans, String bean, List<String> aliases) {
		List<String> taken = new ArrayList<>();
		for (String alias : aliases) {
			if (!beans.containsLocalBean(alias)) {
				beans.registerAlias(bean, alias);
			}
			else if (!beans.canonicalName(alias).equals(bean)) {
				taken.add(alias);
			}
		}
		return taken;
	}

	private static String describe(DefaultListableBeanFactory beans, String name) {
		String bean = beans.canonicalName(name);
		String where = beans.containsBeanDefinition(bean) ? beans.getBeanDefinition(bean).getResourceDescription()
				: null;
		return (where != null) ? "a bean defined in " + where : "another bean";
	}

}
