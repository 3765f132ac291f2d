package io.github.governedpool.internal.settings;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import io.github.governedpool.internal.config.BulkheadSettings;
import io.github.governedpool.internal.config.PoolSettings;
import io.github.governedpool.internal.config.SettingValues;
import org.jspecify.annotations.Nullable;

import static com.google.common.base.Preconditions.checkArgument;

/**
 * Settings that an operator has sent, read by the same rules as those in a file. What
 * cannot be read is an {@link IllegalArgumentException} that says why.
 */
public final class ChangeRequest {

	private static final String NAME = "target";

	private final List<RawSetting> raw = new ArrayList<>();

	private final Map<String, Object> values;

	private ChangeRequest(String group, Map<String, ?> changes) {
		changes.forEach((key, value) -> flatten(group, key, value));
		checkArgument(!raw.isEmpty(), "The change names no setting");
		List<Problem> problems = new ArrayList<>();
		raw.stream()
			.filter((setting) -> setting.text().isEmpty())
			.forEach((setting) -> problems.add(setting.problem("It has no value", "Give one")));
		values = new SettingsReader(raw, problems).valuesUnder(group, NAME);
		checkArgument(problems.isEmpty(), "%s",
				problems.stream()
					.map(Problem::inOneLine)
					.collect(Collectors.joining(" "))
					.replace("governed." + group + "." + NAME + ".", ""));
	}

	/** Keeps the key as it was sent, so that a refusal can quote it. */
	private void flatten(String group, String key, @Nullable Object value) {
		if (value instanceof Map<?, ?> nested) {
			nested.forEach((name, inner) -> flatten(group, key + "." + name, inner));
		}
		else if (value instanceof List<?> list && !list.isEmpty()) {
			for (int i = 0; i < list.size(); i++) {
				flatten(group, key + "." + i, list.get(i));
			}
		}
		else {
			List<String> words = ImmutableList.<String>builder()
				.add(group, NAME)
				.addAll(Splitter.on('.').split(key.replaceAll("[^\\p{L}\\p{N}._-]", "")))
				.build();
			raw.add(new RawSetting("request", key, words, Objects.toString(value, "").strip(), "request", false));
		}
	}

	/**
	 * Returns a pool's settings with the changes made, and nothing else touched.
	 * @param maximumFollowsCore whether its maximum only stands for its core size
	 */
	public static PoolSettings apply(Map<String, ?> changes, PoolSettings current, boolean maximumFollowsCore) {
		Map<String, Object> asked = new ChangeRequest("pools", changes).values;
		PoolSettings.Builder changed = current.toBuilder();
		if (maximumFollowsCore && asked.get("core-size") instanceof Integer core) {
			changed.maxSize(current.maxSizeFollowing(core));
		}
		asked.forEach(changed::set);
		checkArgument(!asked.containsKey("rejection") || current.rejectionHandler() == null,
				"Pool '%s' has a rejection-handler, which is used in place of any policy. Removing it needs a restart",
				current.name());
		return changed.build();
	}

	/** Returns the values asked for, by their keys below a pool. */
	public static Map<String, Object> poolValues(Map<String, ?> changes) {
		return new ChangeRequest("pools", changes).values;
	}

	public static BulkheadSettings apply(Map<String, ?> changes, BulkheadSettings current) {
		return SettingValues.with(current, new ChangeRequest("bulkheads", changes).values);
	}

	/** Reads one value that is no setting. */
	public static <T> T value(Map<String, ?> request, String key, Class<T> type, T otherwise) {
		try {
			return (request.get(key) != null) ? type.cast(Values.parse(request.get(key).toString().strip(), type, null))
					: otherwise;
		}
		catch (Values.Unreadable ex) {
			throw new IllegalArgumentException(new Problem(key, null, ex.fault, ex.fix).inOneLine(), ex);
		}
	}

}
