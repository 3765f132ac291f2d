package io.github.governedpool.internal.alert;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;

import com.google.common.collect.EvictingQueue;
import io.github.governedpool.PoolAlert;
import io.github.governedpool.PoolSnapshot;
import io.github.governedpool.internal.diagnostics.Diagnosis;
import io.github.governedpool.internal.diagnostics.PoolHistory;
import io.github.governedpool.internal.diagnostics.Window;
import io.github.governedpool.internal.runtime.Wording;
import io.github.governedpool.internal.runtime.WorkSource;

/**
 * Applies the alert rules to one source of work. It reads no clock and sends nothing, so
 * it can be run in a simulation. Only {@link #troubles} is thread-safe.
 */
final class PoolMonitor {

	/** The alerts that say what the threads of the kind that caused them are doing. */
	private static final Set<PoolAlert.Type> DIAGNOSED = EnumSet.of(PoolAlert.Type.REJECTION,
			PoolAlert.Type.QUEUE_FILLING, PoolAlert.Type.ALL_THREADS_BUSY, PoolAlert.Type.STALL,
			PoolAlert.Type.SLOW_KIND, PoolAlert.Type.TIMEOUTS, PoolAlert.Type.CUT_OFF);

	private final PoolHistory history;

	private final Events events = new Events();

	private final Incident incident;

	private final Queue<List<Finding>> lately = EvictingQueue.create(Trouble.LOOKS);

	private final UnprovenKinds unproven = new UnprovenKinds();

	private volatile List<Trouble> troubles = List.of();

	PoolMonitor(PoolHistory history, Duration quietPeriod) {
		this.history = history;
		this.incident = new Incident(history.source().name(), history.source().limits().title(),
				Wording.of(history.source()), quietPeriod);
	}

	/**
	 * Returns the alerts that are due, after the history has taken a sample.
	 * @param reported what other threads have reported of this source
	 * @param last whether the application is closing
	 */
	List<PoolAlert> look(Instant now, List<Finding> reported, boolean last) {
		WorkSource source = history.source();
		if (history.hasKeptUp() && reported.isEmpty() && troubles.isEmpty() && incident.isClosed()
				&& source.concerns().isEmpty()) {
			return List.of();
		}
		Window window = history.window();
		List<Finding> findings = new ArrayList<>(
				Conditions.in(window, history.slowKinds(), source.limits(), Wording.of(source)));
		addConcerns(source, findings);
		PoolSnapshot snapshot = source.snapshot();
		findings.addAll((source.type() == WorkSource.Type.REQUESTS) ? events.inServer(source.limits().title(), snapshot)
				: events.in(source.limits().title(), snapshot));
		lately.add(List.copyOf(findings));
		troubles = Trouble.in(lately);
		findings.addAll(reported);
		List<String> paused = snapshot.kinds()
			.stream()
			.filter(PoolSnapshot.KindSnapshot::paused)
			.map(PoolSnapshot.KindSnapshot::name)
			.toList();
		unproven.update(findings, window, snapshot);
		boolean strained = unproven.delayRecovery(window.last(), source.limits())
				|| Conditions.isSlowKindWaiting(window.last())
				|| Conditions.isQueueNearlyFull(window.last(), source.limits());
		return incident.update(findings, new Incident.Look(now, last, !source.drills().isEmpty(), strained, paused,
				unproven.describe(window.last(), Wording.of(source)), this::diagnose));
	}

	/**
	 * A source that knows more than its figures show says so itself, in place of the
	 * general rules.
	 */
	private static void addConcerns(WorkSource source, List<Finding> findings) {
		findings.removeIf((found) -> source.hasOwnStallRules() && found.type() != PoolAlert.Type.FAILURES);
		for (WorkSource.Concern concern : source.concerns()) {
			findings.removeIf((found) -> found.type() == concern.type() && found.subject().equals(concern.kind()));
			findings
				.add(Finding.condition(concern.type(), concern.kind(), source.limits().title() + " " + concern.text()));
		}
	}

	private Optional<Diagnosis.Holder> diagnose(Finding finding) {
		if (!DIAGNOSED.contains(finding.type()) || finding.subject().equals(Events.PAUSED)) {
			return Optional.empty();
		}
		boolean aboutOneKind = finding.isCondition() && !finding.subject().isEmpty();
		return (aboutOneKind ? Optional.of(finding.subject())
				: Conditions.likelyCause(history.window(), history.slowKinds()))
			.flatMap((kind) -> history.diagnosis().of(kind));
	}

	/** Returns what is wrong now, whether or not its alert was held back. */
	List<Trouble> troubles() {
		return troubles;
	}

}
