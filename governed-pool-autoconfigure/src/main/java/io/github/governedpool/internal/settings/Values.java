package io.github.governedpool.internal.settings;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

import com.google.common.base.Splitter;
import io.github.governedpool.internal.config.Range;
import io.github.governedpool.internal.config.SettingDescriptor;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.ResolvableType;
import org.springframework.core.convert.ConversionException;
import org.springframework.util.unit.DataSize;

import static java.util.Objects.requireNonNull;

/** Turns a setting's text into its value. */
final class Values {

	private static final Pattern GROUPED_NUMBER = Pattern.compile("[1-9]\\d{0,2}([,_]\\d{3})+");

	private static final Pattern AMOUNT_AND_UNIT = Pattern.compile("\\G(\\d+(?:\\.\\d+)?) *([a-z]+) *");

	private static final Map<ChronoUnit, String> UNITS = Map.of(ChronoUnit.NANOS, "ns", ChronoUnit.MICROS, "us",
			ChronoUnit.MILLIS, "ms|millis|milliseconds?", ChronoUnit.SECONDS, "s|secs?|seconds?", ChronoUnit.MINUTES,
			"m|mins?|minutes?", ChronoUnit.HOURS, "h|hrs?|hours?", ChronoUnit.DAYS, "d|days?");

	private static final Duration LONGEST = Duration.ofDays(3650);

	/**
	 * What fits in one packet of a MariaDB with default settings, even if every character
	 * must be escaped.
	 */
	private static final DataSize LARGEST = DataSize.ofMegabytes(7);

	private Values() {
	}

	/** Reads one value, or a list of them separated by commas or semicolons. */
	static Object parse(String text, ResolvableType type, @Nullable Range range) throws Unreadable {
		if (type.toClass() != List.class) {
			return parse(text, type.toClass(), range);
		}
		List<Object> elements = new ArrayList<>();
		for (String element : Splitter.onPattern("[,;]").trimResults().omitEmptyStrings().split(text)) {
			elements.add(parse(element, type.getGeneric(0).toClass(), range));
		}
		return List.copyOf(elements);
	}

	static Object parse(String text, Class<?> type, @Nullable Range range) throws Unreadable {
		if (text.contains("${")) {
			throw new Unreadable("A placeholder in it has no value",
					"Define that property, or give it a default as in ${name:default}");
		}
		if (type == Duration.class) {
			return duration(text, range);
		}
		if (type == DataSize.class) {
			return size(text);
		}
		if (range != null && range.orNone() && text.equalsIgnoreCase("none")) {
			return Integer.MAX_VALUE;
		}
		String plain = (range != null && GROUPED_NUMBER.matcher(text).matches()) ? text.replaceAll("[,_]", "") : text;
		Object value;
		try {
			value = requireNonNull(ApplicationConversionService.getSharedInstance().convert(plain, type));
		}
		catch (ConversionException ex) {
			throw new Unreadable("'" + text + "' is not a possible value", "Use " + expected(type, range));
		}
		if (range != null && value instanceof Integer number && (number < range.min() || number > range.max())) {
			throw new Unreadable(text + " is out of range", "Use " + expected(type, range));
		}
		return value;
	}

	private static String expected(Class<?> type, @Nullable Range range) {
		if (type.isEnum()) {
			return Arrays.stream(type.getEnumConstants())
				.map(SettingDescriptor::text)
				.collect(Collectors.joining(", ", "one of ", ""));
		}
		return (range != null) ? "a whole number from " + range.min()
				+ ((range.max() < Integer.MAX_VALUE) ? " to " + range.max() : " up")
				+ (range.orNone() ? ", or none" : "") : "true or false";
	}

	private static Duration duration(String text, @Nullable Range range) throws Unreadable {
		if (!text.equals("0") && text.matches("\\d+(\\.\\d+)?")) {
			throw new Unreadable(text + " has no unit, and could mean seconds or milliseconds",
					"Write " + text + "s or " + text + "ms");
		}
		Duration duration = readDuration(text.toLowerCase(Locale.ROOT))
			.filter((read) -> !read.isNegative() && read.compareTo(LONGEST) <= 0)
			.orElseThrow(() -> new Unreadable("'" + text + "' is not a duration from zero to ten years",
					"Write a number and a unit, such as 500ms, 30s or 2m"));
		if (range != null && duration.toMillis() < range.min()) {
			throw new Unreadable(text + " is too short",
					"Use at least " + SettingDescriptor.text(Duration.ofMillis(range.min())));
		}
		if (range != null && duration.toMillis() > range.max()) {
			throw new Unreadable(text + " is too long",
					"Use at most " + SettingDescriptor.text(Duration.ofMillis(range.max())));
		}
		return duration;
	}

	private static DataSize size(String text) throws Unreadable {
		Unreadable wrong = new Unreadable("'" + text + "' is not a size from 1B to 7MB",
				"Write a whole number and a unit, such as 256KB or 2MB");
		try {
			DataSize size = DataSize.parse(text.toUpperCase(Locale.ROOT).replaceFirst("([KM])(IB)?$", "$1B"));
			if (size.toBytes() < 1 || size.compareTo(LARGEST) > 0) {
				throw wrong;
			}
			return size;
		}
		catch (IllegalArgumentException | ArithmeticException ex) {
			throw wrong;
		}
	}

	private static Optional<Duration> readDuration(String text) {
		try {
			if (text.startsWith("p") || text.equals("0")) {
				return Optional.of(DurationStyle.detectAndParse(text.toUpperCase(Locale.ROOT)));
			}
			Duration total = Duration.ZERO;
			Matcher part = AMOUNT_AND_UNIT.matcher(text);
			int end = 0;
			for (; part.find(); end = part.end()) {
				long unit = UNITS.entrySet()
					.stream()
					.filter((known) -> part.group(2).matches(known.getValue()))
					.findAny()
					.orElseThrow()
					.getKey()
					.getDuration()
					.toNanos();
				total = total
					.plusNanos(new BigDecimal(part.group(1)).multiply(BigDecimal.valueOf(unit)).longValueExact());
			}
			return (end == text.length()) ? Optional.of(total) : Optional.empty();
		}
		catch (IllegalArgumentException | NoSuchElementException | ArithmeticException ex) {
			return Optional.empty();
		}
	}

	/** Says what is wrong with a value, and what to write instead. */
	static final class Unreadable extends Exception {

		final String fault;

		final String fix;

		Unreadable(String fault, String fix) {
			this.fault = fault;
			this.fix = fix;
		}

	}

}
