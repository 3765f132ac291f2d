package io.github.governedpool.internal.alert;

import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

import com.google.common.collect.Iterables;
import io.github.governedpool.PoolAlert;
import io.github.governedpool.internal.diagnostics.PoolHistory;

/**
 * One thing that is wrong with a pool now, whether or not its alert was held back.
 *
 * @param subject what tells it from others of its type, such as the kind
 */
public record Trouble(PoolAlert.Type type, String subject, String message) {

	/**
	 * Trouble is shown until it has been absent for this many looks, so that it does not
	 * flicker.
	 */
	static final int LOOKS = 10;

	/**
	 * Merges the findings of the latest looks. Conditions come first, since they explain
	 * the events.
	 */
	static List<Trouble> in(Collection<List<Finding>> looks) {
		if (Iterables.all(looks, List::isEmpty)) {
			return List.of();
		}
		Map<List<Object>, Finding> merged = new LinkedHashMap<>();
		looks.stream()
			.flatMap(List::stream)
			.filter((finding) -> !finding.subject().equals(Events.PAUSED))
			.forEach((finding) -> merged.merge(List.of(finding.type(), finding.subject()), finding,
					(older, newer) -> new Finding(newer.type(), newer.subject(),
							older.occurrences() + newer.occurrences(), newer.text())));
		String period = "In the last " + PoolHistory.PERIOD.multipliedBy(LOOKS).toSeconds() + " s: ";
		return merged.values()
			.stream()
			.sorted(Comparator.comparing((finding) -> !finding.isCondition()))
			.map((finding) -> new Trouble(finding.type(), finding.subject(),
					(finding.isCondition() ? "" : period) + finding.text().apply(finding.occurrences())))
			.toList();
	}

}
