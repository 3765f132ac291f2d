package io.github.governedpool.internal.diagnostics;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

import com.google.common.base.Ticker;
import io.github.governedpool.internal.runtime.WorkRegistry;
import io.github.governedpool.internal.runtime.WorkSource;

/** The history of each source of work, begun when it is first asked for. Thread-safe. */
public final class PoolHistories {

	private final Map<WorkSource, PoolHistory> histories = new ConcurrentHashMap<>();

	private final WorkRegistry work;

	private final ThreadSampler sampler;

	private final Ticker ticker;

	private volatile List<PoolHistory> all = List.of();

	public PoolHistories(WorkRegistry work, ThreadSampler sampler, Ticker ticker) {
		this.ticker = ticker;
		this.work = work;
		this.sampler = sampler;
		all();
	}

	public List<PoolHistory> all() {
		List<WorkSource> sources = work.all();
		List<PoolHistory> known = all;
		// Sources are only ever added.
		if (known.size() != sources.size()) {
			known = sources.stream().map(this::of).toList();
			all = known;
		}
		return known;
	}

	public Optional<PoolHistory> find(String name) {
		return work.find(name).map(this::of);
	}

	private PoolHistory of(WorkSource source) {
		return histories.computeIfAbsent(source, (unseen) -> new PoolHistory(source, sampler, ticker));
	}

}
