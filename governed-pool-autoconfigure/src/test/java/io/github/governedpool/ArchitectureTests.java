package io.github.governedpool;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static org.assertj.core.api.Assertions.assertThat;

class ArchitectureTests {

	private static final String ROOT = "io.github.governedpool";

	private static final JavaClasses LIBRARY = new ClassFileImporter()
		.withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
		.importPackages(ROOT);

	/**
	 * What each package may use besides itself and the root. Auto-configuration may use
	 * all, and none may use it.
	 */
	private static final Map<String, List<String>> MAY_USE = Map.of("", List.of(), ".internal.context", List.of(),
			".internal.pool", List.of(".internal.context"), ".store", List.of(), ".internal.jdbc", List.of(".store"),
			".internal.replay", List.of(".store", ".internal.pool", ".internal.context"), ".internal.async",
			List.of(".internal.pool", ".internal.replay"), ".internal.advice", List.of(".internal.pool"),
			".internal.alert", List.of(".internal.pool", ".internal.advice"), ".internal.observe",
			List.of(".store", ".internal.pool", ".internal.replay", ".internal.advice", ".internal.alert"));

	@Test
	void everyPackageHasARule() {
		assertThat(LIBRARY.stream()
			.map(JavaClass::getPackageName)
			.filter((name) -> !name.startsWith(ROOT + ".autoconfigure"))
			.map((name) -> name.substring(ROOT.length()))
			.distinct()).containsExactlyInAnyOrderElementsOf(MAY_USE.keySet());
	}

	@Test
	void packagesUseOnlyWhatTheyMay() {
		MAY_USE.forEach((name, others) -> {
			String[] allowed = Stream.concat(Stream.of("", name), others.stream())
				.map(ROOT::concat)
				.toArray(String[]::new);
			classes().that()
				.resideInAPackage(ROOT + name)
				.should()
				.onlyDependOnClassesThat(JavaClass.Predicates.resideInAnyPackage(allowed)
					.or(JavaClass.Predicates.resideOutsideOfPackage(ROOT + "..")))
				.check(LIBRARY);
		});
	}

	@Test
	void everyPackageIsNullMarked() {
		assertThat(LIBRARY).allMatch((type) -> type.getPackage().isAnnotatedWith(NullMarked.class));
	}

	@Test
	void noStaticFieldCanBeReassigned() {
		fields().that().areStatic().should().beFinal().check(LIBRARY);
	}

}
