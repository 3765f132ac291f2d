package io.github.governedpool.internal.runtime;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

import io.github.governedpool.PoolSnapshot;
import io.github.governedpool.RejectionReason;
import io.github.governedpool.internal.config.Limits;
import io.github.governedpool.internal.config.RejectionAction;
import io.github.governedpool.internal.pool.Kind;
import io.github.governedpool.internal.pool.Pool;
import io.github.governedpool.internal.stats.Inspection;
import io.github.governedpool.internal.stats.KindStats;
import org.jspecify.annotations.Nullable;

/** A governed pool, as observers see it. */
public final class PoolView implements WorkSource {

	private final Pool pool;

	private volatile @Nullable Function<Limits, List<Concern>> stallRules;

	public PoolView(Pool pool) {
		this.pool = pool;
	}

	void useStallRules(Function<Limits, List<Concern>> rules) {
		stallRules = rules;
	}

	@Override
	public boolean hasOwnStallRules() {
		return stallRules != null;
	}

	@Override
	public List<Concern> concerns() {
		Function<Limits, List<Concern>> rules = stallRules;
		return (rules != null) ? rules.apply(limits()) : List.of();
	}

	@Override
	public Limits limits() {
		return pool.settings();
	}

	@Override
	public PoolSnapshot snapshot() {
		return pool.snapshot();
	}

	@Override
	public Inspection inspect() {
		return pool.inspect();
	}

	@Override
	public List<KindStats> kinds() {
		List<KindStats> ledgers = new ArrayList<>();
		for (Kind kind : pool.kinds().all()) {
			ledgers.add(kind.stats());
		}
		return ledgers;
	}

	@Override
	public long rejections(RejectionReason reason, RejectionAction action) {
		return pool.rejections(reason, action);
	}

	@Override
	public List<ActiveDrill> drills() {
		return pool.kinds()
			.all()
			.stream()
			.flatMap((kind) -> kind.drill()
				.stream()
				.map((drill) -> new ActiveDrill(kind.name(), drill.toString(), drill.remaining())))
			.toList();
	}

}
