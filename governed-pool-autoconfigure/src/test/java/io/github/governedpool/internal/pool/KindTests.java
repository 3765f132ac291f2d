package io.github.governedpool.internal.pool;

import java.util.List;
import java.util.stream.IntStream;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import static org.assertj.core.api.Assertions.assertThat;

class KindTests {

	@RegisterExtension
	final TestPools pools = new TestPools();

	@Test
	void aClassIsNamedForItselfAndALambdaForWhereItIsSubmitted() {
		GovernedExecutor pool = pools.create(1, 1, 10);
		pool.execute(pools.gate);
		int line = new Throwable().getStackTrace()[0].getLineNumber() + 1;
		pool.execute(Thread::yield);
		assertThat(pools.of(pool).allKinds()).extracting(Kind::name)
			.containsExactly("Gate", "KindTests.aClassIsNamedForItselfAndALambdaForWhereItIsSubmitted:" + line);
	}

	@Test
	void lambdasSubmittedFromOnePlaceAreStillDifferentKinds() {
		GovernedExecutor pool = pools.create(1, 1, 10);
		List.<Runnable>of(Thread::yield, Thread::onSpinWait).forEach(pool::execute);
		assertThat(pools.of(pool).allKinds()).extracting(Kind::name).doesNotHaveDuplicates().hasSize(2);
	}

	@Test
	void kindsBeyondTheLimitShareOne() {
		Kinds kinds = new Kinds(Thread::yield, "kind-70"::equals);
		IntStream.range(0, 5000).forEach((i) -> kinds.named("kind-" + i));
		assertThat(kinds.all()).hasSize(Kinds.LIMIT + 2);
		assertThat(kinds.named("kind-3").name()).isEqualTo("kind-3");
		assertThat(kinds.named("kind-70").name()).isEqualTo("kind-70");
		assertThat(kinds.named("kind-4999").name()).isEqualTo("other");
	}

	@Test
	void aNameCannotForgeALogLine() {
		assertThat(new Kinds(Thread::yield, (name) -> false).named("a\r\nERROR \u001b[31m" + "x".repeat(500)).name())
			.startsWith("a??ERROR ?[31m")
			.hasSize(100);
	}

}
