package io.github.governedpool.internal.replay.startup;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import io.github.governedpool.ReplayableTask;
import io.github.governedpool.internal.async.FrameworkClasses;
import io.github.governedpool.internal.async.ReplayableMethods;
import io.github.governedpool.internal.executor.DurableSubmitter;
import io.github.governedpool.internal.replay.Catalog;
import io.github.governedpool.internal.replay.Declaration;
import io.github.governedpool.internal.replay.Replay;
import io.github.governedpool.internal.replay.TaskCodec;
import io.github.governedpool.internal.runtime.PoolRegistry;
import io.github.governedpool.internal.settings.InvalidSettingsException;
import io.github.governedpool.internal.settings.Problem;
import io.github.governedpool.internal.settings.Settings;

import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.util.ClassUtils;

import static com.google.common.base.Preconditions.checkArgument;

/** The application's replayable methods and task beans, as one set of names. */
public final class ReplayCatalog implements Catalog {

	private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}][\\p{L}\\p{N}._:-]{0,99}");

	private final ConfigurableListableBeanFactory beans;

	private final ReplayableMethods methods;

	private final PoolRegistry pools;

	private final Map<ReplayableTask<?>, Declaration> tasks = new ConcurrentHashMap<>();

	public ReplayCatalog(ConfigurableListableBeanFactory beans, ReplayableMethods methods, PoolRegistry pools) {
		this.beans = beans;
		this.methods = methods;
		this.pools = pools;
	}

	@Override
	public Optional<Declaration> find(String name) {
		return all().filter((declaration) -> declaration.name().equals(name)).findFirst();
	}

	@Override
	public Declaration declarationOf(ReplayableTask<?> task) {
		if (!tasks.containsKey(task)) {
			// During start-up, only beans that already exist can be looked at safely.
			taskBeans().filter(beans::containsSingleton).forEach(this::register);
		}
		Declaration declaration = tasks.get(task);
		checkArgument(declaration != null,
				"The ReplayableTask '%s' is not a bean, so nothing could run it after a restart. Declare it with @Bean",
				task.name());
		return declaration;
	}

	@Override
	public DurableSubmitter poolOf(Declaration declaration, String submittedTo) {
		return (declaration.pool() != null) ? declaration.pool().get() : pools.durableSubmitter(submittedTo);
	}

	/**
	 * Finds every declaration, in lazy beans too, and stops start-up if any cannot work.
	 * Returns whether there are any.
	 */
	public boolean complete(TaskCodec codec) {
		taskBeans().forEach(this::register);
		for (String name : beans.getBeanDefinitionNames()) {
			BeanDefinition definition = beans.getBeanDefinition(name);
			Class<?> type = (definition.isAbstract() || beans.containsSingleton(name)) ? null
					: beans.getType(name, false);
			if (type != null && !FrameworkClasses.contain(type) && !ReplayableMethods.in(type).isEmpty()) {
				beans.getBean(name);
			}
		}
		List<Problem> problems = new ArrayList<>();
		methods.finishStartUp()
			.forEach((method, why) -> problems.add(new Problem("@Replayable", ClassUtils.getQualifiedMethodName(method),
					why,
					"Put @Replayable on a void, non-final @Async method of a singleton bean, with valid attributes")));
		all().forEach((declaration) -> check(declaration, codec, (fault, fix) -> problems
			.add(new Problem("The replayable task '" + declaration.name() + "'", declaration.origin(), fault, fix))));
		InvalidSettingsException.throwIfAny(problems);
		return all().findAny().isPresent();
	}

	private void check(Declaration declaration, TaskCodec codec, BiConsumer<String, String> problem) {
		if (!NAME.matcher(declaration.name()).matches()) {
			problem.accept("That cannot be a name",
					"Use 1 to 100 letters, digits, dots, colons, dashes and underscores");
		}
		find(declaration.name()).filter((first) -> !first.equals(declaration))
			.ifPresent((first) -> problem.accept(first.origin() + " has the same name", "Give each its own"));
		declaration.parameters()
			.forEach((type) -> codec.objectionTo(type)
				.ifPresent((why) -> problem.accept(
						"Its parameter of type " + type.getTypeName() + " cannot be read back from JSON: " + why,
						"Pass an id, or a record of concrete types")));
		try {
			poolOf(declaration, Settings.DEFAULT_POOL);
		}
		catch (IllegalStateException notGoverned) {
			problem.accept(String.valueOf(notGoverned.getMessage()), "Name a pool from governed.pools in its @Async");
		}
	}

	private Stream<String> taskBeans() {
		return Stream.of(beans.getBeanNamesForType(ReplayableTask.class, false, false));
	}

	private void register(String bean) {
		// So the store is still open while the beans that use this task are destroyed.
		beans.registerDependentBean(Replay.BEAN_NAME, bean);
		ReplayableTask<?> task = beans.getBean(bean, ReplayableTask.class);
		// Only a test's mock has no name.
		if (task.name() != null) {
			tasks.computeIfAbsent(task, (absent) -> Declaration.of(bean, task));
		}
	}

	private Stream<Declaration> all() {
		return Stream.concat(methods.declarations(), tasks.values().stream());
	}

}
