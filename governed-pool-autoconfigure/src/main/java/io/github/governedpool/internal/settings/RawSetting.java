package io.github.governedpool.internal.settings;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import com.google.common.base.CharMatcher;
import io.github.governedpool.internal.config.PoolSettings;

import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.boot.env.RandomValuePropertySource;
import org.springframework.boot.origin.PropertySourceOrigin;
import org.springframework.core.env.CompositePropertySource;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.Environment;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.util.ObjectUtils;
import org.springframework.util.function.SingletonSupplier;

import static java.util.Objects.requireNonNullElse;

/**
 * One property under {@code governed}, as a source has it.
 *
 * @param source the name of that source
 * @param words the parts of its key after {@code governed}
 * @param text its value, with placeholders resolved; empty if it has none
 * @param flat whether it is an environment variable
 */
record RawSetting(String source, String key, List<String> words, String text, String origin, boolean flat) {

	private static final ConfigurationPropertyName PREFIX = ConfigurationPropertyName.of("governed");

	private static final Pattern WORD = Pattern.compile("\\[([^]]*)]|[^.\\[]+");

	/** Returns the settings of all sources, those that take precedence first. */
	static List<RawSetting> in(ConfigurableEnvironment environment) {
		return in(environment, SingletonSupplier.of(() -> possibleKeys(in(environment, List::of))));
	}

	/**
	 * Returns the keys to ask of a source that cannot list its own: every global one, and
	 * every one below a name that another source declares.
	 */
	private static List<String> possibleKeys(List<RawSetting> listed) {
		SettingsReader declared = new SettingsReader(listed, new ArrayList<>());
		Stream<SettingPath> paths = SettingPath.all((group) -> {
			String id = group.id(group.steps().size());
			List<String> implied = id.equals("pools") ? List.of(PoolSettings.DEFAULT)
					: id.endsWith(".kinds") ? declared.namesUnder("defaults.kinds") : List.of();
			return Stream.concat(declared.namesUnder(id).stream(), implied.stream());
		});
		return Stream
			.concat(paths.map(SettingPath::toString), listed.stream().filter((raw) -> !raw.flat()).map(RawSetting::key))
			.map((key) -> key.replaceFirst("\\[\\d+]$", ""))
			.distinct()
			.toList();
	}

	private static List<RawSetting> in(ConfigurableEnvironment environment, Supplier<List<String>> possibleKeys) {
		List<RawSetting> settings = new ArrayList<>();
		for (PropertySource<?> source : environment.getPropertySources()) {
			// Boot attaches a view of all the other sources.
			if (!ConfigurationPropertySources.isAttachedConfigurationPropertySource(source)) {
				settings.addAll(in(source, environment, possibleKeys).toList());
			}
		}
		return settings;
	}

	private static Stream<RawSetting> in(PropertySource<?> source, Environment environment,
			Supplier<List<String>> possibleKeys) {
		if (source instanceof CompositePropertySource composite) {
			return composite.getPropertySources().stream().flatMap((part) -> in(part, environment, possibleKeys));
		}
		if (hasNoneOfOurs(source)) {
			return Stream.empty();
		}
		if (source instanceof SystemEnvironmentPropertySource
				&& ConfigurationPropertySource.from(source) instanceof IterableConfigurationPropertySource variables) {
			return variables.stream()
				.filter(PREFIX::isAncestorOf)
				.map(variables::getConfigurationProperty)
				.filter(Objects::nonNull)
				.map((variable) -> of(source, variable.getName().toString().toUpperCase(Locale.ROOT).replace('.', '_'),
						variable, environment));
		}
		// By raw name, because Boot's view would hide two spellings of one key behind
		// each other.
		Stream<String> keys = (source instanceof EnumerablePropertySource<?> properties)
				? Arrays.stream(properties.getPropertyNames())
				: possibleKeys.get().stream().flatMap((key) -> keysPresent(source, key));
		return keys.filter((key) -> mayBeOurs(key) && PREFIX.isAncestorOf(ConfigurationPropertyName.adapt(key, '.')))
			.map((key) -> of(source, key,
					new ConfigurationProperty(ConfigurationPropertyName.adapt(key, '.'),
							requireNonNullElse(source.getProperty(key), ""), PropertySourceOrigin.get(source, key)),
					environment));
	}

	/** A quick look, since parsing every key of every source slows start-up. */
	private static boolean hasNoneOfOurs(PropertySource<?> source) {
		if (source instanceof EnumerablePropertySource<?> properties) {
			return Stream.of(properties.getPropertyNames()).noneMatch(RawSetting::mayBeOurs);
		}
		return source.getClass() == RandomValuePropertySource.class
				|| source.getClass() == PropertySource.StubPropertySource.class;
	}

	private static boolean mayBeOurs(String key) {
		return PoolSettings.id(key).contains("governed");
	}

	/** Returns the key if the source has it, and otherwise those of a list's elements. */
	private static Stream<String> keysPresent(PropertySource<?> source, String key) {
		return source.containsProperty(key) ? Stream.of(key)
				: Stream.iterate(0, (i) -> i + 1).map((i) -> key + "[" + i + "]").takeWhile(source::containsProperty);
	}

	private static RawSetting of(PropertySource<?> source, String key, ConfigurationProperty property,
			Environment environment) {
		boolean flat = source instanceof SystemEnvironmentPropertySource;
		List<String> words = wordsOf(flat ? property.getName().toString() : key);
		String text = ObjectUtils.isEmpty(property.getValue()) ? ""
				: environment.resolvePlaceholders(property.getValue().toString());
		return new RawSetting(source.getName(), key, words, CharMatcher.whitespace().trimFrom(text),
				String.valueOf(property.getOrigin()), flat);
	}

	/**
	 * Splits a key as Boot does, except that Boot would drop every letter that is not
	 * ASCII.
	 */
	private static List<String> wordsOf(String key) {
		return WORD.matcher(key)
			.results()
			.skip(1)
			.map((word) -> (word.group(1) != null) ? word.group(1)
					: word.group().replaceAll("[^\\p{L}\\p{M}\\p{N}_-]", ""))
			.toList();
	}

	RawSetting with(List<String> otherWords, String otherText) {
		return new RawSetting(source, key, otherWords, otherText, origin, flat);
	}

	Problem problem(String fault, String fix) {
		return new Problem(key, origin, fault, fix);
	}

}
