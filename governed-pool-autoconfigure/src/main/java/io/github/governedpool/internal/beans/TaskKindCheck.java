package io.github.governedpool.internal.beans;

import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Supplier;
import java.util.stream.Stream;

import io.github.governedpool.TaskKind;
import io.github.governedpool.internal.async.AsyncMethod;
import io.github.governedpool.internal.async.AsyncRouting;
import io.github.governedpool.internal.audit.BeanReferences;
import io.github.governedpool.internal.settings.Problem;
import io.github.governedpool.internal.settings.Settings;

import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

import static java.util.Objects.requireNonNull;

/** Finds the {@link TaskKind} annotations on beans that could never name a task. */
public final class TaskKindCheck {

	/** Executors that are certainly no governed pool, nor a wrapper of one. */
	private static final Set<Class<?>> UNGOVERNED = Set.of(ThreadPoolTaskExecutor.class, SimpleAsyncTaskExecutor.class,
			ThreadPoolExecutor.class, ForkJoinPool.class);

	private final ConfigurableListableBeanFactory beans;

	private final AsyncRouting routing;

	private final Settings settings;

	public TaskKindCheck(ConfigurableListableBeanFactory beans, AsyncRouting routing, Settings settings) {
		this.beans = beans;
		this.routing = routing;
		this.settings = settings;
	}

	public List<Problem> problems() {
		return BeanReferences.applicationClasses(beans).stream().flatMap(this::problemsIn).toList();
	}

	private Stream<Problem> problemsIn(Class<?> type) {
		List<Method> methods = List
			.of(ReflectionUtils.getUniqueDeclaredMethods(type, ReflectionUtils.USER_DECLARED_METHODS));
		List<Method> annotated = methods.stream()
			.filter((method) -> AnnotatedElementUtils.hasAnnotation(method, TaskKind.class))
			.toList();
		Stream<Problem> onMethods = annotated.stream()
			.flatMap((method) -> problem(method, ClassUtils.getQualifiedMethodName(method), runsAsATask(type, method)));
		return AnnotatedElementUtils.hasAnnotation(type, TaskKind.class)
				? Stream.concat(onMethods,
						problem(type, type.getName(), methods.stream().anyMatch((method) -> runsAsATask(type, method))))
				: onMethods;
	}

	private static Stream<Problem> problem(AnnotatedElement place, String name, boolean effective) {
		if (requireNonNull(AnnotatedElementUtils.findMergedAnnotation(place, TaskKind.class)).value().isBlank()) {
			return Stream.of(new Problem("@TaskKind", name, "It has no name", "Give it one"));
		}
		return effective ? Stream.empty() : Stream.of(new Problem("@TaskKind", name,
				"Nothing here runs as a task of a governed pool, so it would have no effect",
				"Put it on an @Async or @Scheduled method that a governed pool runs, or on a task's class, or remove it"));
	}

	private boolean runsAsATask(Class<?> type, Method method) {
		boolean isTaskBody = Stream.of(Runnable.class, Callable.class, Supplier.class)
			.anyMatch((task) -> task.isAssignableFrom(type) && ClassUtils.hasMethod(task, method));
		if (isTaskBody || !AnnotatedElementUtils.getMergedRepeatableAnnotations(method, Scheduled.class).isEmpty()) {
			return true;
		}
		return !Modifier.isFinal(method.getModifiers()) && AsyncMethod.in(type)
			.stream()
			.anyMatch((async) -> async.method().equals(method) && mayBeGoverned(async));
	}

	/**
	 * A test may have put any executor in a pool's place, or switched {@code @Async} off.
	 */
	private boolean mayBeGoverned(AsyncMethod method) {
		boolean namesAPool = settings.pools()
			.stream()
			.anyMatch((pool) -> beans.containsBean(pool.name()) && beans.containsBean(method.executor())
					&& beans.getBean(pool.name()) == beans.getBean(method.executor()));
		return namesAPool || !settings.properties().async().enabled()
				|| !UNGOVERNED.contains(routing.executorOf(method).getClass());
	}

}
