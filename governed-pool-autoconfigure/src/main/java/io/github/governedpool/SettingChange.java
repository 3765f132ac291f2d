package io.github.governedpool;

/**
 * One setting that was changed.
 *
 * @param setting its key below the pool or bulkhead, such as {@code core-size}
 * @param before its old value, as it would be written
 * @param after its new value
 */
public record SettingChange(String setting, String before, String after) {

	@Override
	public String toString() {
		return setting + " " + before + " -> " + after;
	}

}
