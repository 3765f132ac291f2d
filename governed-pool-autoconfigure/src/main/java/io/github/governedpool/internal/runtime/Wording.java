package io.github.governedpool.internal.runtime;

import org.springframework.util.StringUtils;

/**
 * The words for one type of source, so that a message offers only cures that it has.
 *
 * @param item one piece of its work
 * @param kind what its work is grouped by
 * @param governed whether it can be paused, and has settings of its own
 */
public record Wording(String item, String kind, boolean governed) {

	public static final Wording POOL = new Wording("task", "kind", true);

	public static final Wording REQUESTS = new Wording("request", "route", false);

	private static final Wording WATCHED = new Wording("task", "kind", false);

	public static Wording of(WorkSource source) {
		return switch (source.type()) {
			case POOL -> POOL;
			case REQUESTS -> REQUESTS;
			case WATCHED -> WATCHED;
		};
	}

	public String items() {
		return item + "s";
	}

	/** Names a kind at the start of a sentence. */
	public String title(String name) {
		return StringUtils.capitalize(kind) + " '" + name + "'";
	}

	/** Says what to do about a kind that is slow. */
	public String cure() {
		return governed ? "Mend what it calls, or pause it." : "Mend what it calls, or give that call a timeout.";
	}

}
