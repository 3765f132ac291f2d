package io.github.governedpool;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.syntax.ArchRuleDefinition;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import io.github.governedpool.internal.runtime.PoolRegistry;
import io.github.governedpool.internal.runtime.PoolView;
import io.github.governedpool.internal.stats.KindLedger;
import io.github.governedpool.internal.stats.RejectionCounts;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static org.assertj.core.api.Assertions.assertThat;

class ArchitectureTests {

	private static final String ROOT = "io.github.governedpool";

	private static final String INTERNAL = ROOT + ".internal.";

	private static final JavaClasses LIBRARY = new ClassFileImporter()
		.withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
		.importPackages(ROOT);

	/**
	 * What each internal package may use. All may use the public packages and
	 * {@code config}, {@code stats} and {@code text}. Auto-configuration may use all, and
	 * none may use it.
	 */
	private static final Map<String, List<String>> MAY_USE = table("""
			text:
			config:
			stats:
			jdk:
			context: jdk
			kind: jdk
			wrapper:
			http: wrapper
			isolation:
			transaction:
			jdbc:
			bulkhead: isolation
			drill:
			pacing: jdk
			pool: context drill isolation pacing
			executor: context kind pool transaction
			runtime: bulkhead context drill executor isolation pool
			replay.codec: context
			replay: context executor pool replay.codec runtime transaction
			async: executor kind replay
			replay.startup: async executor jdbc replay runtime settings
			settings:
			beans: adoption async audit bulkhead executor pool runtime settings
			tuning: alert bulkhead drill executor pool runtime settings
			audit: adoption async executor http settings
			request: isolation jdk runtime
			scheduling: async context executor kind runtime settings wrapper
			adoption: executor jdk pool runtime settings wrapper
			diagnostics: runtime
			alert.channel:
			alert: alert.channel diagnostics runtime
			metrics: alert.channel replay runtime
			endpoint: alert audit diagnostics replay runtime tuning
			""");

	private static final List<String> OBSERVERS = List.of("diagnostics", "alert", "metrics", "endpoint");

	/**
	 * The engine's classes, from the bottom. Each may use its own layer and those before
	 * it.
	 */
	private static final List<List<String>> ENGINE_LAYERS = List.of(
			List.of("Completion", "DurableTask", "PoolServices"),
			List.of("Task", "TaskOptions", "TaskList", "Kind", "OrderingKeys", "RejectionDecision"),
			List.of("Inbox", "TaskQueue", "KindTable", "Worker", "CallbackExecutor"), List.of("TaskChooser"),
			List.of("Dispatcher", "TaskRunner"), List.of("Admission", "WorkerSet"), List.of("PoolState"),
			List.of("WorkerLoop", "Sweeper", "PoolShutdown"), List.of("Pool"));

	private static Map<String, List<String>> table(String rows) {
		return rows.lines()
			.map((row) -> Splitter.onPattern("[: ]+").omitEmptyStrings().splitToList(row))
			.collect(Collectors.toMap((row) -> row.get(0), (row) -> row.subList(1, row.size())));
	}

	@Test
	void everyInternalPackageHasARule() {
		assertThat(LIBRARY.stream()
			.map(JavaClass::getPackageName)
			.filter((name) -> name.startsWith(INTERNAL))
			.map((name) -> name.substring(INTERNAL.length()))
			.distinct()).containsExactlyInAnyOrderElementsOf(MAY_USE.keySet());
	}

	@Test
	void packagesUseOnlyWhatTheyMay() {
		assertUsesOnly(ROOT, Stream.of());
		assertUsesOnly(ROOT + ".store", Stream.of());
		MAY_USE.forEach((name, others) -> assertUsesOnly(INTERNAL + name,
				Stream.concat(
						Stream.concat(Stream.of("config", "stats", "text"), others.stream()).map(INTERNAL::concat),
						Stream.of(ROOT + ".store"))));
	}

	private static void assertUsesOnly(String user, Stream<String> others) {
		classes().that()
			.resideInAPackage(user)
			.should()
			.onlyDependOnClassesThat(JavaClass.Predicates
				.resideInAnyPackage(Stream.concat(Stream.of(ROOT, user), others).toArray(String[]::new))
				.or(JavaClass.Predicates.resideOutsideOfPackage(ROOT + "..")))
			.check(LIBRARY);
	}

	@Test
	void packagesFormNoCycle() {
		SlicesRuleDefinition.slices().matching(INTERNAL + "(**)").should().beFreeOfCycles().check(LIBRARY);
	}

	@Test
	void noPackageHasMoreThan25Files() {
		assertThat(LIBRARY.stream()
			.filter(JavaClass::isTopLevelClass)
			.collect(Collectors.groupingBy(JavaClass::getPackageName, Collectors.counting())))
			.allSatisfy((name, files) -> assertThat(files).as(name).isLessThanOrEqualTo(25));
	}

	@Test
	void theEnginesClassesUseOnlyTheirOwnLayerAndLowerOnes() {
		for (JavaClass type : LIBRARY.getPackage(INTERNAL + "pool").getClasses()) {
			if (!type.getSimpleName().equals("package-info")) {
				assertThat(type.getDirectDependenciesFromSelf())
					.filteredOn((use) -> use.getTargetClass().getPackageName().equals(type.getPackageName()))
					.allSatisfy((use) -> assertThat(layerOf(use.getTargetClass())).as(use.getDescription())
						.isBetween(0, layerOf(type)));
				assertThat(layerOf(type)).as("the layer of %s", type).isNotNegative();
			}
		}
	}

	private static int layerOf(JavaClass type) {
		String outermost = type.getBaseComponentType().getName().replaceAll(".*\\.|\\$.*", "");
		return Iterables.indexOf(ENGINE_LAYERS, (layer) -> layer.contains(outermost));
	}

	@Test
	void observersSeeViewsAndCannotWriteFigures() {
		ArchRuleDefinition.noClasses()
			.that()
			.resideInAnyPackage(OBSERVERS.stream().map((name) -> INTERNAL + name + "..").toArray(String[]::new))
			.should()
			.dependOnClassesThat()
			.belongToAnyOf(KindLedger.class, RejectionCounts.class, PoolRegistry.class, PoolView.class)
			.check(LIBRARY);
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
