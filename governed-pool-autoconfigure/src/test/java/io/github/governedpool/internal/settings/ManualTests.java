package io.github.governedpool.internal.settings;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import com.google.common.base.CaseFormat;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.Multimap;
import org.junit.jupiter.api.Test;

import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.ResolvableType;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.mock.env.MockEnvironment;

import static org.assertj.core.api.Assertions.assertThat;

/** Keeps the manual in step with the property classes. */
class ManualTests {

	private static final Path ROOT = Path.of("..");

	private static final Pattern SETTINGS_TABLE = Pattern.compile("(?m)^\\| Setting \\|.*\\n(?:\\|.*\\n)+");

	private static final Pattern ROW = Pattern.compile("(?m)^\\| `([^`]+)` \\| ?([^|]*)\\|");

	@Test
	void theTablesListEverySettingAndNoOther() throws IOException {
		assertThat(documented().keySet()).containsExactlyInAnyOrderElementsOf(
				keysOf(GovernedProperties.class, "governed.").collect(Collectors.toSet()));
	}

	/** Below a name that the user chooses, the tables give keys relative to it. */
	private static Stream<String> keysOf(Class<?> type, String prefix) {
		return Stream.of(type.getRecordComponents())
			.filter((component) -> !component.getName().equals("defaults"))
			.flatMap((component) -> {
				String key = prefix + CaseFormat.LOWER_CAMEL.to(CaseFormat.LOWER_HYPHEN, component.getName());
				if (component.getType() == Map.class) {
					return keysOf(ResolvableType.forType(component.getGenericType()).getGeneric(1).toClass(), "");
				}
				return component.getType().isRecord() ? keysOf(component.getType(), key + ".") : Stream.of(key);
			});
	}

	@Test
	void settingADocumentedDefaultChangesNothing() throws IOException {
		Settings untouched = settings(Map.of("governed.pools.a", ""));
		Map<String, Object> defaults = new HashMap<>();
		documented().entries()
			.stream()
			.filter((row) -> row.getValue().matches("`[^`<]+`|[\\d,]+")
					&& !row.getKey().matches("max-size|max-concurrency|paused|max-wait"))
			.forEach((row) -> defaults.put(
					row.getKey().startsWith("governed.") ? row.getKey() : "governed.pools.a." + row.getKey(),
					row.getValue().replace("`", "")));
		Settings spelledOut = settings(defaults);
		assertThat(defaults).hasSizeGreaterThan(25);
		assertThat(spelledOut.problems()).isEmpty();
		assertThat(List.of(spelledOut.pools(), spelledOut.shutdownTimeout()))
			.isEqualTo(List.of(untouched.pools(), untouched.shutdownTimeout()));
		assertThat(spelledOut.properties()).usingRecursiveComparison()
			.ignoringFields("pools", "shutdownTimeout")
			.isEqualTo(untouched.properties());
	}

	@Test
	void everyYamlExampleIsAccepted() throws IOException {
		List<String> examples = matches(Pattern.compile("(?s)```yaml\\n(governed:.*?)```"))
			.map((match) -> match.group(1).replaceAll("\\$\\{\\w+}", "http://127.0.0.1/"))
			.toList();
		assertThat(examples).isNotEmpty();
		for (String example : examples) {
			ConfigurableEnvironment environment = new MockEnvironment();
			new YamlPropertySourceLoader()
				.load("example", new ByteArrayResource(example.getBytes(StandardCharsets.UTF_8)))
				.forEach(environment.getPropertySources()::addLast);
			assertThat(new Settings(environment).problems()).as(example).isEmpty();
		}
	}

	private static Settings settings(Map<String, Object> properties) {
		ConfigurableEnvironment environment = new MockEnvironment();
		environment.getPropertySources().addFirst(new MapPropertySource("manual", properties));
		return new Settings(environment);
	}

	private static Multimap<String, String> documented() throws IOException {
		return matches(SETTINGS_TABLE).flatMap((table) -> ROW.matcher(table.group()).results())
			.collect(ImmutableListMultimap.toImmutableListMultimap((row) -> row.group(1),
					(row) -> row.group(2).strip()));
	}

	private static Stream<MatchResult> matches(Pattern pattern) throws IOException {
		StringBuilder manual = new StringBuilder(Files.readString(ROOT.resolve("README.md")));
		try (DirectoryStream<Path> pages = Files.newDirectoryStream(ROOT.resolve("docs"), "*.md")) {
			for (Path page : pages) {
				manual.append(Files.readString(page));
			}
		}
		return pattern.matcher(manual.toString().replace("\r\n", "\n")).results();
	}

}
