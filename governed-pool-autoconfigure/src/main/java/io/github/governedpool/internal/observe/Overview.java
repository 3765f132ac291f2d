package io.github.governedpool.internal.observe;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.github.governedpool.Bulkhead;
import io.github.governedpool.GovernedPools;
import io.github.governedpool.internal.advice.AuditFinding;
import io.github.governedpool.internal.advice.Sizing;
import io.github.governedpool.internal.advice.Watch;
import io.github.governedpool.internal.alert.Alerts;
import io.github.governedpool.internal.pool.PoolSettings;

/** Puts together everything that is known about the pools, as JSON objects. */
public final class Overview {

	private final GovernedPools pools;

	private final List<Watch> watches;

	private final Alerts alerts;

	private final Controls controls;

	private final Supplier<List<AuditFinding>> audit;

	public Overview(GovernedPools pools, List<Watch> watches, Alerts alerts, Controls controls,
			Supplier<List<AuditFinding>> audit) {
		this.pools = pools;
		this.watches = watches;
		this.alerts = alerts;
		this.controls = controls;
		this.audit = audit;
	}

	/** Samples no thread. */
	Map<String, Object> all() {
		Map<String, Object> view = new LinkedHashMap<>();
		view.put("pools", watches.stream().map(this::pool).toList());
		view.put("bulkheads", pools.bulkheads().stream().map(Bulkhead::snapshot).map(PoolViews::bulkhead).toList());
		view.put("audit",
				audit.get()
					.stream()
					.map((finding) -> ImmutableMap.of("place", finding.place(), "problem", finding.problem(), "mend",
							finding.mend()))
					.toList());
		view.put("alerts", alerts.recent()
			.stream()
			.map((alert) -> ImmutableMap.of("time", alert.time().toString(), "pool", alert.pool(), "type",
					alert.type().label(), "message", alert.message(), "count", alert.count(), "drill", alert.drill()))
			.toList());
		return view;
	}

	boolean drillsEnabled() {
		return controls.drillsEnabled();
	}

	Optional<Watch> find(String pool) {
		return watches.stream()
			.filter((watch) -> PoolSettings.id(watch.pool().name()).equals(PoolSettings.id(pool)))
			.findAny();
	}

	private Map<String, Object> pool(Watch watch) {
		Map<String, Object> view = PoolViews.full(watch.pool().snapshot());
		view.put("trouble",
				alerts.troubleIn(watch.pool().name())
					.stream()
					.map((trouble) -> ImmutableMap.of("type", trouble.type().label(), "message", trouble.message()))
					.toList());
		view.put("drills",
				watch.pool()
					.allKinds()
					.stream()
					.flatMap((kind) -> kind.drill()
						.stream()
						.map((drill) -> ImmutableMap.of("kind", kind.name(), "effect", drill.toString(), "secondsLeft",
								drill.remaining().toSeconds())))
					.toList());
		return view;
	}

	/** Samples the pool's threads, and so takes a moment. */
	Map<String, Object> inDepth(Watch watch) {
		Map<String, Object> view = pool(watch);
		view.put("settings", controls.settingsOf(watch.pool().name()));
		view.put("diagnosis", watch.diagnosis()
			.holders()
			.stream()
			.map((holder) -> ImmutableMap.of("kind", holder.kind(), "threads", holder.threads(), "longestSeconds",
					rounded(holder.longestSeconds()), "activity", holder.computing() ? "computing" : "waiting", "frame",
					holder.frame(), "call", holder.call(), "summary", holder.toString()))
			.toList());
		view.put("advice", advice(watch.sizing()));
		return view;
	}

	private static Map<String, Object> advice(Sizing sizing) {
		Map<String, Object> view = new LinkedHashMap<>();
		view.put("verdict", sizing.verdict());
		view.putAll(known(ImmutableMap.of("threadsNeeded", sizing.threadsNeeded(), "cpuBoundThreads",
				sizing.cpuBoundThreads(), "ioBoundThreads", sizing.ioBoundThreads(), "queueCapacity",
				sizing.queueCapacity(), "secondsUntilRejection", sizing.secondsUntilRejection())));
		view.put("working", sizing.working());
		return view;
	}

	/** JSON has no NaN, so a figure that is not known is left out. */
	static Map<String, Double> known(Map<String, Double> figures) {
		return Maps.transformValues(Maps.filterValues(figures, Double::isFinite), Overview::rounded);
	}

	private static double rounded(double value) {
		return Math.round(value * 100) / 100.0;
	}

}
