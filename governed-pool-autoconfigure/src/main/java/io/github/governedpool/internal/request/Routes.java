package io.github.governedpool.internal.request;

import java.lang.reflect.Type;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import com.google.common.base.Ticker;
import com.google.common.collect.Comparators;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.governedpool.PoolAlert;
import io.github.governedpool.PoolSnapshot;
import io.github.governedpool.RejectionReason;
import io.github.governedpool.TaskCounts;
import io.github.governedpool.internal.config.Limits;
import io.github.governedpool.internal.config.RejectionAction;
import io.github.governedpool.internal.isolation.Limiter;
import io.github.governedpool.internal.runtime.Wording;
import io.github.governedpool.internal.runtime.WorkSource;
import io.github.governedpool.internal.stats.Inspection;
import io.github.governedpool.internal.stats.KindStats;
import io.github.governedpool.internal.stats.Outcome;
import org.jspecify.annotations.Nullable;

/**
 * The routes that have been used on one pool of threads, and what observers see of them.
 * Thread-safe.
 */
final class Routes implements WorkSource {

	static final String NAME = "requests";

	/** Of a longer gap between ticks, the rest is a pause of the JVM or a starved one. */
	private static final long LONGEST_TICK_NANOS = 2 * Limiter.TICK_NANOS;

	private final Map<String, Route> routes = new ConcurrentSkipListMap<>();

	private final Occupancy occupancy = new Occupancy();

	private final Limits limits;

	private final Runnable onChange;

	private final Ticker ticker;

	@GuardedBy("this")
	private final ServerBacklog backlog = new ServerBacklog();

	@GuardedBy("this")
	private @Nullable ServerThreads server;

	@GuardedBy("this")
	private long tickedAt;

	@GuardedBy("this")
	private boolean everRefused;

	/** The server's maximum, which is above its own size while it is enlarged. */
	private volatile int threadLimit = Capacity.UNLIMITED.threads();

	private volatile boolean healthChecked;

	/** Whether requests queue for a thread, and streams hold half of the threads. */
	private volatile boolean takenByStreams;

	private volatile int threads;

	private volatile int largestThreads;

	/**
	 * Makes an empty set of routes, which limits nothing until it is given a server.
	 * @param onChange told of a new route, and of the first refusal
	 */
	Routes(String name, Runnable onChange, Ticker ticker) {
		this.limits = new RequestLimits(name, occupancy);
		this.onChange = onChange;
		this.ticker = ticker;
		this.tickedAt = ticker.read();
	}

	synchronized void setServer(@Nullable ServerThreads server) {
		this.server = server;
		occupancy.setCapacity((server != null) ? server.capacity() : Capacity.UNLIMITED);
		threadLimit = (server != null) ? server.limit() : Capacity.UNLIMITED.threads();
	}

	Route route(String name) {
		Route route = routes.computeIfAbsent(name, (unseen) -> new Route(name, limits, occupancy, ticker));
		onChange.run();
		return route;
	}

	/** Notes that the actuator is called on these threads. */
	void noteHealthCheck() {
		healthChecked = true;
	}

	/**
	 * Judges every route, and sizes the server. Call it every {@link Limiter#TICK_NANOS}.
	 */
	synchronized void tick() {
		long now = ticker.read();
		long nanos = Math.min(now - tickedAt, LONGEST_TICK_NANOS);
		tickedAt = now;
		ServerBacklog.Trend queue = ServerBacklog.Trend.NONE;
		if (server != null) {
			occupancy.setCapacity(server.capacity());
			queue = backlog.tick(nanos / 1e9,
					(occupancy.isCrowded() || occupancy.waiting() > 0) ? server.queued() + occupancy.waiting() : 0,
					sum((route) -> route.ended(Outcome.COMPLETED) + route.ended(Outcome.FAILED)));
		}
		int stuck = 0;
		List<Map.Entry<Route, Double>> latest = routes.values()
			.stream()
			.map((route) -> Map.entry(route, route.idleSeconds()))
			.collect(Comparators.least(2, Map.Entry.comparingByValue()));
		for (Route route : routes.values()) {
			double othersIdleSeconds = latest.stream()
				.filter((other) -> !other.getKey().equals(route))
				.mapToDouble(Map.Entry::getValue)
				.min()
				.orElse(Double.POSITIVE_INFINITY);
			stuck += route.tick(nanos, queue, new Neighbours(routes.size() > 1, healthChecked, othersIdleSeconds));
		}
		int streams = routes.values().stream().mapToInt(Route::streams).sum();
		occupancy.setStuck(stuck, streams);
		if (server != null) {
			int half = occupancy.capacity().threads() / 2;
			int growth = (stuck < half) ? 1
					: (occupancy.running() + occupancy.waiting() < 3 * half) ? 2 : Capacity.MOST_GROWTH;
			// Requests that remain after a pause would fill a smaller pool.
			boolean needed = occupancy.waiting() > 0 || occupancy.running() > growth * occupancy.capacity().threads();
			server.setGrowth(needed ? Math.max(growth, server.growth()) : growth);
			threadLimit = server.limit();
			takenByStreams = streams >= Math.max(1, half) && occupancy.running() + occupancy.waiting() >= threadLimit
					&& server.queued() > 0;
		}
		threads = (server != null) ? server.alive() : occupancy.running();
		largestThreads = Math.max(largestThreads, threads);
		if (!everRefused && refused() > 0) {
			everRefused = true;
			onChange.run();
		}
	}

	private long sum(ToLongFunction<KindStats> count) {
		return routes.values().stream().map(Route::stats).mapToLong(count).sum();
	}

	private long refused() {
		return sum((route) -> route.ended(Outcome.REJECTED));
	}

	@Override
	public Type type() {
		return Type.REQUESTS;
	}

	@Override
	public Limits limits() {
		return limits;
	}

	@Override
	public PoolSnapshot snapshot() {
		return inspect().snapshot();
	}

	/** Each route's figures are read at one instant, one route after another. */
	@Override
	public Inspection inspect() {
		List<Route.Status> all = routes.values().stream().map(Route::status).toList();
		List<PoolSnapshot.KindSnapshot> kinds = all.stream().map(Route.Status::snapshot).toList();
		TaskCounts tasks = kinds.stream()
			.map(PoolSnapshot.KindSnapshot::tasks)
			.reduce(TaskCounts.NONE, TaskCounts::plus);
		List<PoolSnapshot.RejectionCount> rejections = (tasks.rejected() == 0) ? List.of()
				: List.of(new PoolSnapshot.RejectionCount(RejectionReason.KIND_LIMIT, RejectionAction.ABORT.label(),
						tasks.rejected()));
		List<Inspection.Running> running = all.stream().flatMap((route) -> route.running().stream()).toList();
		return new Inspection(
				new PoolSnapshot(name(), 0, threadLimit, limits.queueCapacity(), threads, largestThreads, tasks, kinds,
						rejections),
				running,
				all.stream().collect(Collectors.toMap((route) -> route.snapshot().name(), Route.Status::health)),
				kinds(), running.stream().map(Inspection.Running::thread).toList());
	}

	@Override
	public List<KindStats> kinds() {
		return routes.values().stream().map(Route::stats).toList();
	}

	@Override
	public long rejections(RejectionReason reason, RejectionAction action) {
		return (reason == RejectionReason.KIND_LIMIT && action == RejectionAction.ABORT) ? refused() : 0;
	}

	@Override
	public List<Concern> concerns() {
		String limited = isOnlyWatched() ? ""
				: "While the server is crowded, its excess requests are held back or get 503, so that other routes keep their threads. ";
		Stream<Concern> stalls = routes.values()
			.stream()
			.filter((route) -> route.stats().running() > 0)
			.map(Route::status)
			.filter(Route.Status::troubled)
			.map(Route.Status::snapshot)
			.map((route) -> new Concern(PoolAlert.Type.SLOW_KIND, route.name(), "has a stalled route: '" + route.name()
					+ "' is not answering in good time. " + limited + Wording.REQUESTS.cure()));
		return Stream.concat(stalls, takenByStreams ? Stream.of(streamsConcern()) : Stream.empty()).toList();
	}

	private Concern streamsConcern() {
		Route most = Collections.max(routes.values(), Comparator.comparingInt(Route::streams));
		String name = most.stats().name();
		return new Concern(PoolAlert.Type.ALL_THREADS_BUSY, name, "has no free thread: " + most.streams()
				+ " requests to '" + name
				+ "' hold theirs while they send their responses. Return an SseEmitter or a StreamingResponseBody instead.");
	}

	@Override
	public String caveat() {
		return isOnlyWatched()
				? "Routes are watched and not limited: the server has virtual threads, or a thread pool that cannot be shared out."
				: "Each kind is a handler method. Requests cannot be tuned, paused or timed out here; server.* sizes the threads.";
	}

	private boolean isOnlyWatched() {
		return occupancy.capacity().crowded() == Integer.MAX_VALUE;
	}

	private record RequestLimits(String name, Occupancy occupancy) implements Limits {

		@Override
		public String title() {
			return name.equals(NAME) ? "The web server" : "The web server's pool '" + name + "'";
		}

		@Override
		public int maxSize() {
			return occupancy.capacity().threads();
		}

		@Override
		public int queueCapacity() {
			Capacity size = occupancy.capacity();
			return (size.crowded() == Integer.MAX_VALUE) ? 0
					: size.elastic() ? size.waitingLimit() - size.threads() : size.threads() - size.crowded();
		}

	}

}
