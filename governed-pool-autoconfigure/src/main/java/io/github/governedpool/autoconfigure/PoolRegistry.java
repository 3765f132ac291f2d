package io.github.governedpool.autoconfigure;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;

import com.google.common.base.Ticker;
import io.github.governedpool.Bulkhead;
import io.github.governedpool.GovernedPools;
import io.github.governedpool.PoolSnapshot;
import io.github.governedpool.RejectionHandler;
import io.github.governedpool.SettingChange;
import io.github.governedpool.autoconfigure.settings.Settings;
import io.github.governedpool.internal.pool.CustodyDesk;
import io.github.governedpool.internal.pool.Drain;
import io.github.governedpool.internal.pool.GovernedExecutor;
import io.github.governedpool.internal.pool.Pool;
import io.github.governedpool.internal.pool.PoolServices;
import io.github.governedpool.internal.pool.PoolSettings;
import io.github.governedpool.internal.pool.SemaphoreBulkhead;
import io.github.governedpool.internal.pool.SubmissionServices;
import io.github.governedpool.internal.pool.Submissions;
import io.github.governedpool.internal.pool.ThreadSource;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.task.ThreadPoolTaskExecutorCustomizer;

import static com.google.common.base.Preconditions.checkArgument;

/**
 * Makes the pools and holds them. Its {@link #poolExecutor} method is the factory of the
 * pool beans.
 */
public final class PoolRegistry implements GovernedPools, DisposableBean {

	private final Map<String, Member> members = new LinkedHashMap<>();

	private final Map<String, SemaphoreBulkhead> bulkheads = new LinkedHashMap<>();

	private final List<Runnable> newFigureListeners = new CopyOnWriteArrayList<>();

	private final BeanFactory beans;

	private final Drain drain;

	private final Settings settings;

	private volatile boolean started;

	PoolRegistry(Settings settings, SubmissionServices submissions, ThreadSource threads, BeanFactory beans) {
		this.beans = beans;
		this.settings = settings;
		PoolServices services = new PoolServices(Ticker.systemTicker(), threads::workers, threads.daemons("helper"),
				(name) -> beans.getBean(name, RejectionHandler.class), () -> newFigureListeners.forEach(Runnable::run));
		for (PoolSettings each : settings.pools()) {
			Pool pool = new Pool(each, services);
			members.put(PoolSettings.id(each.name()),
					new Member(pool, new GovernedExecutor(new Submissions(pool, submissions), threads)));
		}
		this.drain = new Drain(pools());
		settings.bulkheads()
			.forEach((each) -> bulkheads.put(PoolSettings.id(each.name()), new SemaphoreBulkhead(each)));
	}

	/** Returns a pool's executor. */
	public GovernedExecutor poolExecutor(String pool) {
		Member member = members.get(PoolSettings.id(pool));
		checkArgument(member != null, "No pool named '%s' is declared under governed.pools", pool);
		return member.executor();
	}

	/**
	 * Returns the default pool's executor, with the customizers that Boot would have
	 * applied to its own.
	 */
	public GovernedExecutor applicationTaskExecutor(String pool) {
		GovernedExecutor executor = poolExecutor(pool);
		executor.tolerateUnsupportedSetters(true);
		beans.getBeanProvider(ThreadPoolTaskExecutorCustomizer.class)
			.orderedStream()
			.forEach((customizer) -> customizer.customize(executor));
		if (executor.wasGivenAQueueButNoMaximum()) {
			findPool(pool).orElseThrow().update((current) -> settings.boundedInCode(current.build()));
		}
		executor.tolerateUnsupportedSetters(!started);
		return executor;
	}

	/** Returns a bulkhead. This is the factory of the bulkhead beans. */
	public Bulkhead bulkhead(String name) {
		return findBulkhead(name).orElseThrow(() -> new IllegalArgumentException(
				"No bulkhead named '" + name + "' is declared under governed.bulkheads"));
	}

	@Override
	public List<Bulkhead> bulkheads() {
		return List.copyOf(bulkheads.values());
	}

	@Override
	public Executor executor(String pool, String kind) {
		return poolExecutor(pool).ofKind(kind);
	}

	@Override
	public List<PoolSnapshot> snapshots() {
		return pools().stream().map(Pool::snapshot).toList();
	}

	@Override
	public Optional<PoolSnapshot> snapshot(String pool) {
		return findPool(pool).map(Pool::snapshot);
	}

	/**
	 * Ends a pool that stayed open after the drain. If there was no drain, start-up has
	 * failed, and nothing is waited for.
	 */
	@Override
	public void destroy() {
		drain.run(drain.hasRun() ? settings.shutdownTimeout() : Duration.ZERO, (pool) -> false);
	}

	void started() {
		started = true;
		poolExecutor(Settings.DEFAULT_POOL).tolerateUnsupportedSetters(false);
	}

	Drain drain() {
		return drain;
	}

	/**
	 * Returns the way into a pool for stored tasks, or into the default pool if that one
	 * is no longer declared.
	 */
	CustodyDesk custodyDesk(String pool) {
		return poolExecutor(members.containsKey(PoolSettings.id(pool)) ? pool : Settings.DEFAULT_POOL).custodyDesk();
	}

	@Override
	public List<SettingChange> tune(String name, Map<String, ?> changes) {
		return beans.getBean(Tuner.class)
			.tune(name, changes,
					StackWalker.getInstance()
						.walk((frames) -> frames.skip(1).findFirst())
						.map((caller) -> "code in " + caller.getClassName())
						.orElse("code"));
	}

	Optional<Pool> findPool(String name) {
		return Optional.ofNullable(members.get(PoolSettings.id(name))).map(Member::pool);
	}

	Optional<SemaphoreBulkhead> findBulkhead(String name) {
		return Optional.ofNullable(bulkheads.get(PoolSettings.id(name)));
	}

	List<Pool> pools() {
		return members.values().stream().map(Member::pool).toList();
	}

	void onNewFigures(Runnable listener) {
		newFigureListeners.add(listener);
	}

	private record Member(Pool pool, GovernedExecutor executor) {
	}

}
