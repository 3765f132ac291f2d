package io.github.governedpool.internal.async;

import java.util.List;

/** The classes that the start-up checks need not search for annotations. */
public final class FrameworkClasses {

	private static final List<String> PACKAGES = List.of("java.", "org.springframework.", "io.micrometer.",
			"com.fasterxml.jackson.", "tools.jackson.", "org.apache.catalina.", "io.github.governedpool.internal.");

	private FrameworkClasses() {
	}

	public static boolean contain(Class<?> type) {
		String name = type.getName();
		for (String prefix : PACKAGES) {
			if (name.startsWith(prefix)) {
				return !name.startsWith("org.springframework.samples.");
			}
		}
		// The library's tests have applications in this package too.
		return name.startsWith("io.github.governedpool.autoconfigure.")
				&& type.getProtectionDomain().equals(FrameworkClasses.class.getProtectionDomain());
	}

}
