package io.github.governedpool.internal.metrics;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.governedpool.internal.config.SettingDescriptor;
import io.github.governedpool.internal.replay.Replay;
import io.github.governedpool.internal.replay.StoreStatus;
import io.github.governedpool.store.TaskStore;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.binder.MeterBinder;

/**
 * Binds the store's meters once it is open. They read the last count, so a scrape never
 * waits on the database.
 */
public final class StoreMeters implements MeterBinder {

	private final Replay replay;

	@GuardedBy("this")
	private final List<MeterRegistry> unbound = new ArrayList<>();

	public StoreMeters(Replay replay) {
		this.replay = replay;
	}

	@Override
	public synchronized void bindTo(MeterRegistry registry) {
		unbound.add(registry);
		refresh();
	}

	public synchronized void refresh() {
		if (replay.store().isPresent()) {
			unbound.forEach((registry) -> bind(registry, replay.status()));
			unbound.clear();
		}
	}

	private static void bind(MeterRegistry registry, StoreStatus status) {
		Map.<String, ToLongFunction<TaskStore.Group>>of("waiting", TaskStore.Group::waiting, "leased",
				TaskStore.Group::leased, "dead", TaskStore.Group::dead)
			.forEach((state, figure) -> Gauge
				.builder("governed.store.tasks", status, (it) -> StoreStatus.sum(it.groups(), figure))
				.description("The application's stored tasks, in all of its instances")
				.tag("state", state)
				.register(registry));
		TimeGauge
			.builder("governed.store.oldest.age", status, TimeUnit.MILLISECONDS,
					(it) -> it.oldestAge(it.groups()).toMillis())
			.description("The age of the oldest stored task that is not dead")
			.register(registry);
		Gauge.builder("governed.store.available", status, (it) -> (it.trouble() == null) ? 1 : 0)
			.description("Whether the last attempt to use the store worked")
			.register(registry);
		for (StoreStatus.Event event : StoreStatus.Event.values()) {
			FunctionCounter.builder("governed.store.events", status, (it) -> it.total(event))
				.description("What this instance has done with stored tasks")
				.tag("event", SettingDescriptor.text(event))
				.register(registry);
		}
	}

}
