package io.github.governedpool.internal.config;

import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

import org.jspecify.annotations.Nullable;

/**
 * The settings under {@code kinds.<kind>}.
 *
 * @param maxConcurrency {@link Integer#MAX_VALUE} for no limit but the pool's
 * @param runTimeout null to use the pool's, and zero for none
 * @param cutOff null to use the pool's
 */
public record KindSettings(int maxConcurrency, @Nullable Duration runTimeout, boolean paused,
		@Nullable Boolean cutOff) {

	public static final KindSettings NONE = SettingValues.create(KindSettings.class, "kinds.*.", Map.of());

	/** Marks are kept, since they are the vowels of many scripts. */
	private static final Pattern IGNORED = Pattern.compile("[^\\p{L}\\p{M}\\p{Nd}]");

	public KindSettings(int maxConcurrency, @Nullable Duration runTimeout, boolean paused) {
		this(maxConcurrency, runTimeout, paused, null);
	}

	/**
	 * Returns what is left of a kind's name when case and punctuation are ignored, as
	 * Boot ignores them in keys.
	 */
	public static String id(String kind) {
		return IGNORED.matcher(kind).replaceAll("").toLowerCase(Locale.ROOT);
	}

}
