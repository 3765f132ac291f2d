package io.github.governedpool.internal.alert;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

import com.google.common.collect.Iterables;
import io.github.governedpool.PoolAlert;
import io.github.governedpool.internal.diagnostics.Diagnosis;
import io.github.governedpool.internal.runtime.Wording;
import io.github.governedpool.internal.text.Formats;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of one pool's findings become alerts. Not thread-safe.
 * <p>
 * Each type and subject is sent once in a quiet period; events in between are counted
 * into the next alert. A condition is sent early when its diagnosis is one that nobody
 * has been told. When everything has been calm for a while, one recovery is sent, with
 * whatever was still held back. A pool that keeps relapsing must stay calm for longer
 * each time.
 */
final class Incident {

	private static final Duration CALM = Duration.ofSeconds(5);

	/** How often trouble that goes on is looked into again. */
	private static final Duration REDIAGNOSE = Duration.ofSeconds(2);

	/** The rules look back this far, so a drill shows for this long after its end. */
	private static final Duration DRILL_ECHO = Duration.ofSeconds(11);

	/** The most diagnoses that may cut one quiet period short. */
	private static final int MAX_DIAGNOSES = 3;

	private final String name;

	private final String title;

	private final Wording words;

	private final Duration quietPeriod;

	private final Map<List<Object>, Topic> topics = new LinkedHashMap<>();

	private final Set<String> diagnosesSent = new HashSet<>();

	private @Nullable Instant alertedAt;

	private Instant troubledAt = Instant.EPOCH;

	private Instant recoveredAt = Instant.EPOCH;

	private Instant drilledAt = Instant.EPOCH;

	private Duration calmNeeded = CALM;

	/** Whether everything alerted in this incident came with a drill. */
	private boolean onlyDrill;

	/**
	 * Creates the record of a calm pool.
	 * @param title how a sentence names it
	 */
	Incident(String name, String title, Wording words, Duration quietPeriod) {
		this.words = words;
		this.name = name;
		this.title = title;
		this.quietPeriod = quietPeriod;
	}

	/** Returns the alerts that are due. */
	List<PoolAlert> update(List<Finding> findings, Look look) {
		drilledAt = look.drill() ? look.now() : drilledAt;
		troubledAt = look.strained() ? look.now() : troubledAt;
		boolean drill = elapsed(drilledAt, look.now()).compareTo(DRILL_ECHO) < 0;
		for (Finding finding : findings) {
			Topic topic = topics.computeIfAbsent(List.of(finding.type(), finding.subject()),
					(key) -> new Topic(finding));
			topic.latest = finding;
			// Trouble that outlasts a drill is real, and that is news.
			topic.sentAt = (topic.drill && !drill) ? null : topic.sentAt;
			topic.drill = drill && (topic.drill || topic.heldBack == 0);
			topic.heldBack += finding.occurrences();
			troubledAt = isTrouble(finding) ? look.now() : troubledAt;
		}
		if (look.paused().isEmpty()) {
			// It would no longer be true.
			topics.remove(List.of(PoolAlert.Type.REJECTION, Events.PAUSED));
		}
		List<PoolAlert> alerts = new ArrayList<>();
		for (Topic topic : topics.values()) {
			boolean current = findings.contains(topic.latest);
			if ((current || topic.heldBack > 0) && !isExplained(topic.latest)) {
				due(topic, current, look).ifPresent(alerts::add);
			}
		}
		if (alertedAt != null && !look.last() && elapsed(troubledAt, look.now()).compareTo(calmNeeded) >= 0) {
			alerts.add(recover(alertedAt, look));
		}
		return alerts;
	}

	/** Whether it has nothing more to say until something happens. */
	boolean isClosed() {
		return alertedAt == null && Iterables.all(topics.values(), (topic) -> topic.heldBack == 0);
	}

	/** Whether an alert that has just been sent tells the same story. */
	private boolean isExplained(Finding finding) {
		return topics.values()
			.stream()
			.anyMatch((topic) -> topic.sentAt != null && elapsed(topic.sentAt, troubledAt).compareTo(quietPeriod) < 0
					&& explains(topic.latest, finding));
	}

	private static boolean explains(Finding sent, Finding later) {
		boolean sameSubject = sent.subject().equals(later.subject());
		return namesAPlace(sent) && switch (later.type()) {
			case QUEUE_FILLING, ALL_THREADS_BUSY -> true;
			case STALL -> (sent.type() == PoolAlert.Type.STALL) ? sent.subject().isEmpty() != later.subject().isEmpty()
					: sameSubject;
			case SLOW_KIND -> sent.type() == PoolAlert.Type.STALL && sameSubject;
			default -> false;
		};
	}

	private static boolean isTrouble(Finding finding) {
		return !finding.subject().equals(Events.PAUSED) && finding.type() != PoolAlert.Type.DEAD_TASK;
	}

	private Optional<PoolAlert> due(Topic topic, boolean current, Look look) {
		Finding finding = topic.latest;
		boolean quiet = topic.sentAt != null && elapsed(topic.sentAt, look.now()).compareTo(quietPeriod) < 0;
		// In a drill's echo the threads are back at their real work, which is not to
		// blame.
		boolean mayBringNews = namesAPlace(finding) && (look.drill() || !topic.drill)
				&& diagnosesSent.size() < MAX_DIAGNOSES
				&& elapsed(topic.diagnosedAt, look.now()).compareTo(REDIAGNOSE) >= 0;
		if (quiet && !mayBringNews && !(look.last() && topic.heldBack > 0)) {
			return Optional.empty();
		}
		Optional<Diagnosis.Holder> holder = (current && !look.last()) ? look.diagnose().apply(finding)
				: Optional.empty();
		topic.diagnosedAt = look.now();
		boolean news = namesAPlace(finding) && holder.isPresent()
				&& diagnosesSent.add(holder.get().kind() + holder.get().frame());
		if (quiet && !news && topic.heldBack == 0) {
			return Optional.empty();
		}
		long count = Math.max(1, topic.heldBack);
		String message = finding.text().apply(count)
				+ ((topic.sentAt != null && topic.heldBack > 0) ? " That is since the last such alert." : "")
				+ holder.map((it) -> " " + it.describe(words)).orElse("");
		topic.sentAt = look.now();
		topic.heldBack = 0;
		onlyDrill = (alertedAt == null || onlyDrill) && topic.drill;
		if (current && isTrouble(finding) && alertedAt == null) {
			alertedAt = look.now();
			calmNeeded = (elapsed(recoveredAt, look.now()).compareTo(quietPeriod) < 0) ? calmNeeded.multipliedBy(2)
					: CALM;
		}
		return Optional.of(alert(finding.type(), message, count, look.now(), topic.drill));
	}

	/**
	 * The threads of a pool that is only short of room are somewhere else at every look.
	 */
	private static boolean namesAPlace(Finding finding) {
		return finding.type() == PoolAlert.Type.SLOW_KIND || finding.type() == PoolAlert.Type.STALL;
	}

	private PoolAlert recover(Instant since, Look look) {
		Instant now = look.now();
		alertedAt = null;
		recoveredAt = now;
		diagnosesSent.clear();
		String heldBack = topics.values()
			.stream()
			.filter((topic) -> isTrouble(topic.latest) && topic.heldBack > 0)
			.map((topic) -> " " + topic.latest.text().apply(topic.heldBack))
			.collect(Collectors.joining());
		// After saying that all is well, a relapse is news.
		topics.values().removeIf((topic) -> isTrouble(topic.latest));
		return alert(PoolAlert.Type.RECOVERY,
				title + " has recovered, " + Formats.time(elapsed(since, now).toMillis() / 1000.0)
						+ " after the first alert."
						+ look.paused()
							.stream()
							.map((kind) -> " Kind '" + kind + "' is still paused.")
							.collect(Collectors.joining())
						+ look.remarks() + (heldBack.isEmpty() ? "" : " Before that, and not yet reported:" + heldBack),
				1, now, onlyDrill);
	}

	private PoolAlert alert(PoolAlert.Type type, String message, long count, Instant now, boolean drill) {
		return new PoolAlert(name, type, (drill ? "[DRILL] " : "") + message, count, now, drill);
	}

	/** A clock that was set back ends a period too. */
	private static Duration elapsed(Instant since, Instant now) {
		return Duration.between(since, now).abs();
	}

	/**
	 * The circumstances of one look.
	 *
	 * @param last whether the application is closing, so that nothing may be held back
	 * @param drill whether a drill is running in this pool
	 * @param strained whether it is too soon to speak of recovery, though no rule is met
	 * @param paused its kinds that are paused
	 * @param remarks what a recovery must add
	 * @param diagnose samples the threads behind a finding
	 */
	record Look(Instant now, boolean last, boolean drill, boolean strained, List<String> paused, String remarks,
			Function<Finding, Optional<Diagnosis.Holder>> diagnose) {

		static Look withNoThreads(Instant now, boolean last, boolean strained) {
			return new Look(now, last, false, strained, List.of(), "", (finding) -> Optional.empty());
		}

	}

	private static final class Topic {

		Finding latest;

		long heldBack;

		/** Whether all that it has to report came with a drill. */
		boolean drill;

		Instant diagnosedAt = Instant.EPOCH;

		@Nullable Instant sentAt;

		Topic(Finding first) {
			latest = first;
		}

	}

}
