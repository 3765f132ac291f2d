package io.github.governedpool.internal.alert;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

import io.github.governedpool.PoolAlert;
import io.github.governedpool.PoolAlert.Type;
import io.github.governedpool.internal.diagnostics.Diagnosis;
import io.github.governedpool.internal.runtime.Wording;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

class IncidentTests {

	private static final Finding STALL = Finding.condition(Type.STALL, "", "stalled.");

	private final Incident incident = new Incident("orders", "Pool 'orders'", Wording.POOL, Duration.ofMinutes(2));

	private String frame = "A.a";

	private boolean drill;

	private boolean strained;

	private List<String> paused = List.of("k");

	@Test
	void repeatsAreHeldBackAndCountedInTheNextAlert() {
		assertThat(at(0, rejected(1))).extracting(PoolAlert::count).containsExactly(1L);
		assertThat(IntStream.range(1, 120).mapToObj((second) -> at(second, rejected(2))).flatMap(List::stream))
			.isEmpty();
		assertThat(at(120)).singleElement()
			.satisfies((alert) -> assertThat(alert.message())
				.isEqualTo("238 rejected. That is since the last such alert."));
	}

	@Test
	void aDiagnosisThatWasNotYetSentIsNotHeldBack() {
		assertThat(at(0, STALL)).singleElement().extracting(PoolAlert::message).asString().contains("A.a");
		assertThat(at(2, STALL)).isEmpty();
		frame = "B.b";
		assertThat(at(4, STALL)).singleElement().extracting(PoolAlert::message).asString().contains("B.b");
	}

	@Test
	void calmBringsOneRecoveryEvenWhileAKindIsPaused() {
		at(0, STALL, new Finding(Type.REJECTION, Events.PAUSED, 1, (count) -> "paused"));
		assertThat(IntStream.range(1, 60)
			.mapToObj((second) -> at(second, new Finding(Type.REJECTION, Events.PAUSED, 1, (count) -> "paused")))
			.flatMap(List::stream)).extracting(PoolAlert::type, (alert) -> alert.time().getEpochSecond() - 1000)
			.containsExactly(tuple(Type.RECOVERY, 5L));
	}

	@Test
	void noAlertSaysThatAKindIsPausedOnceItHasBeenResumed() {
		Finding refused = new Finding(Type.REJECTION, Events.PAUSED, 1, (count) -> "paused");
		assertThat(at(0, refused)).hasSize(1);
		at(1, refused);
		paused = List.of();
		assertThat(at(2, refused)).isEmpty();
		assertThat(IntStream.range(3, 300).mapToObj(this::at).flatMap(List::stream)).isEmpty();
	}

	@Test
	void aRecoveryReportsWhatWasHeldBackAndARelapseIsSentAtOnce() {
		at(0, rejected(1));
		at(1, rejected(2));
		assertThat(at(6)).singleElement()
			.extracting(PoolAlert::message)
			.asString()
			.contains("has recovered")
			.endsWith("not yet reported: 2 rejected.");
		assertThat(at(7, rejected(4))).extracting(PoolAlert::count).containsExactly(4L);
		at(8, rejected(1));
		assertThat(IntStream.range(9, 300).mapToObj(this::at).flatMap(List::stream)).extracting(PoolAlert::type)
			.containsExactly(Type.RECOVERY);
	}

	@Test
	void thereIsNoRecoveryWhileThePoolIsStrained() {
		at(0, rejected(1));
		strained = true;
		assertThat(at(30)).isEmpty();
		strained = false;
		assertThat(at(35)).extracting(PoolAlert::type).containsExactly(Type.RECOVERY);
	}

	@Test
	void theEchoOfADrillIsMarkedAndTroubleThatOutlastsItIsSentAgainAsReal() {
		drill = true;
		at(0, STALL);
		drill = false;
		frame = "Real.call";
		assertThat(at(2, STALL, rejected(1))).singleElement()
			.matches((alert) -> alert.drill() && alert.type() == Type.REJECTION);
		assertThat(at(10, STALL)).isEmpty();
		assertThat(at(11, STALL)).singleElement().matches((alert) -> !alert.drill());
	}

	@Test
	void aPoolThatFlapsIsSoonLeftAsInTrouble() {
		assertThat(IntStream.range(0, 110)
			.mapToObj((second) -> (second % 8 == 0) ? at(second, STALL) : at(second))
			.flatMap(List::stream)).extracting(PoolAlert::type).containsExactly(Type.STALL, Type.RECOVERY, Type.STALL);
	}

	@Test
	void everyAlertOfAnIncidentWithADrillIsMarkedAndLaterOnesAreNot() {
		drill = true;
		assertThat(at(0, STALL)).singleElement().matches(PoolAlert::drill);
		drill = false;
		assertThat(at(10)).singleElement()
			.extracting(PoolAlert::message)
			.asString()
			.startsWith("[DRILL] Pool 'orders' has recovered");
		assertThat(at(20, STALL)).singleElement().matches((alert) -> !alert.drill());
	}

	private static Finding rejected(long count) {
		return new Finding(Type.REJECTION, "full", count, (total) -> total + " rejected.");
	}

	private List<PoolAlert> at(long second, Finding... findings) {
		return incident.update(List.of(findings),
				new Incident.Look(Instant.ofEpochSecond(1000 + second), false, drill, strained, paused, "",
						(finding) -> Optional.of(new Diagnosis.Holder("k", 1, 1, 1, false, frame, "", false))
							.filter((holder) -> finding.isCondition())));
	}

}
