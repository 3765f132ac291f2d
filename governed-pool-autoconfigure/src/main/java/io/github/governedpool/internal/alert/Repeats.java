package io.github.governedpool.internal.alert;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

import io.github.governedpool.PoolAlert;

import static java.util.Objects.requireNonNull;

/**
 * Merges alerts of one type and pool, so that one goes out in each quiet period. This
 * object's monitor guards its state.
 */
final class Repeats {

	private final Duration quietPeriod;

	private final Map<List<Object>, PoolAlert> held = new LinkedHashMap<>();

	private final Map<List<Object>, Instant> sent = new HashMap<>();

	Repeats(Duration quietPeriod) {
		this.quietPeriod = quietPeriod;
	}

	synchronized void add(PoolAlert alert) {
		held.merge(List.of(alert.pool(), alert.type()), alert, (older, newer) -> new PoolAlert(newer.pool(),
				newer.type(), newer.message(), older.count() + newer.count(), newer.time()));
	}

	synchronized List<PoolAlert> due(Instant now, boolean last) {
		List<PoolAlert> due = new ArrayList<>();
		for (List<Object> subject : List.copyOf(held.keySet())) {
			Instant before = sent.get(subject);
			if (last || before == null || Duration.between(before, now).abs().compareTo(quietPeriod) >= 0) {
				PoolAlert alert = requireNonNull(held.remove(subject));
				sent.put(subject, now);
				due.add((alert.count() == 1) ? alert : new PoolAlert(alert.pool(), alert.type(),
						alert.message() + " (the latest of " + alert.count() + ")", alert.count(), now));
			}
		}
		return due;
	}

}
