package io.github.governedpool.internal.context;

import java.lang.annotation.Annotation;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.context.annotation.ComponentScan;
import org.springframework.context.annotation.ComponentScans;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** Finds the packages that hold the application's own code. */
public final class ApplicationPackages {

	private ApplicationPackages() {
	}

	/**
	 * Returns Boot's auto-configuration packages and those that their classes name in
	 * {@link ComponentScan}, with none that lies inside another. The unnamed package is
	 * left out, since it would take in every library.
	 */
	public static List<String> of(ConfigurableListableBeanFactory beans) {
		Set<String> names = new TreeSet<>();
		if (AutoConfigurationPackages.has(beans)) {
			names.addAll(AutoConfigurationPackages.get(beans));
		}
		Map<Class<?>, Boolean> scanning = new HashMap<>();
		for (String bean : beans.getBeanDefinitionNames()) {
			// Spring has loaded the beans' classes by now, in its search for
			// post-processors.
			Class<?> type = beans.getMergedBeanDefinition(bean).getResolvableType().resolve();
			if (type != null && contain(names, type.getName())
					&& declaresScan(ClassUtils.getUserClass(type), scanning)) {
				for (String list : scannedBy(ClassUtils.getUserClass(type))) {
					for (String name : StringUtils.tokenizeToStringArray(beans.resolveEmbeddedValue(list), ",; \t\n")) {
						names.add(name.replaceFirst("\\.\\*+$", ""));
					}
				}
			}
		}
		names.removeIf((name) -> name.isEmpty() || name.contains("*"));
		return names.stream().filter((name) -> !contain(names, name)).toList();
	}

	/** Whether a class or a package lies inside one of the packages. */
	public static boolean contain(Collection<String> packages, String name) {
		for (String outer : packages) {
			if (name.startsWith(outer) && name.startsWith(".", outer.length())) {
				return true;
			}
		}
		return false;
	}

	/**
	 * Asks once for each type of annotation, which is much quicker than for each bean.
	 */
	private static boolean declaresScan(Class<?> type, Map<Class<?>, Boolean> scanning) {
		for (Annotation annotation : type.getAnnotations()) {
			if (scanning.computeIfAbsent(annotation.annotationType(), (used) -> used == ComponentScan.class
					|| used == ComponentScans.class || AnnotatedElementUtils.isAnnotated(used, ComponentScan.class))) {
				return true;
			}
		}
		return false;
	}

	private static List<String> scannedBy(Class<?> type) {
		List<String> names = new ArrayList<>();
		for (ComponentScan scan : AnnotatedElementUtils.getMergedRepeatableAnnotations(type, ComponentScan.class)) {
			names.addAll(List.of(scan.basePackages()));
			for (Class<?> marker : scan.basePackageClasses()) {
				names.add(marker.getPackageName());
			}
		}
		return names;
	}

}
