package io.github.governedpool.autoconfigure;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

import com.google.common.base.Ticker;
import io.github.governedpool.GovernedPools;
import io.github.governedpool.PoolSnapshot;
import io.github.governedpool.RejectionHandler;
import io.github.governedpool.internal.context.Propagation;
import io.github.governedpool.internal.pool.CallLabels;
import io.github.governedpool.internal.pool.Drain;
import io.github.governedpool.internal.pool.GovernedExecutor;
import io.github.governedpool.internal.pool.Pool;
import io.github.governedpool.internal.pool.PoolServices;
import io.github.governedpool.internal.pool.PoolSettings;
import io.github.governedpool.internal.pool.Submissions;
import io.github.governedpool.internal.pool.ThreadSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.task.ThreadPoolTaskExecutorCustomizer;

import static com.google.common.base.Preconditions.checkArgument;

/**
 * Makes the pools and holds them. Its {@link #executor} method is the factory of the pool
 * beans.
 */
public final class PoolRegistry implements GovernedPools, DisposableBean {

	private static final Logger logger = LoggerFactory.getLogger(PoolRegistry.class);

	private final Map<String, Member> members = new LinkedHashMap<>();

	private final List<Runnable> newFigureListeners = new CopyOnWriteArrayList<>();

	private final BeanFactory beans;

	private final Drain drain;

	PoolRegistry(List<PoolSettings> settings, Supplier<Propagation> propagation, CallLabels labels,
			ThreadSource threads, BeanFactory beans) {
		this.beans = beans;
		PoolServices services = new PoolServices(Ticker.systemTicker(), threads::workers,
				(name) -> beans.getBean(name, RejectionHandler.class), () -> newFigureListeners.forEach(Runnable::run));
		for (PoolSettings each : settings) {
			Pool pool = new Pool(each, services);
			members.put(PoolSettings.id(each.name()),
					new Member(pool, new GovernedExecutor(new Submissions(pool, propagation, labels), threads)));
		}
		this.drain = new Drain(pools(), threads);
	}

	/** Returns a pool's executor. */
	public GovernedExecutor executor(String pool) {
		Member member = members.get(PoolSettings.id(pool));
		checkArgument(member != null, "No pool named '%s' is declared under governed.pools", pool);
		return member.executor();
	}

	/**
	 * Returns the default pool's executor, with the customizers that Boot would have
	 * applied to its own.
	 */
	public GovernedExecutor applicationTaskExecutor(String pool) {
		GovernedExecutor executor = executor(pool);
		beans.getBeanProvider(ThreadPoolTaskExecutorCustomizer.class).orderedStream().forEach((customizer) -> {
			try {
				customizer.customize(executor);
			}
			catch (UnsupportedOperationException | IllegalArgumentException ex) {
				logger.warn("The customizer {} was applied only in part. {}", customizer.getClass().getName(),
						ex.getMessage());
			}
		});
		return executor;
	}

	@Override
	public List<PoolSnapshot> snapshots() {
		return pools().stream().map(Pool::snapshot).toList();
	}

	@Override
	public Optional<PoolSnapshot> snapshot(String pool) {
		return Optional.ofNullable(members.get(PoolSettings.id(pool))).map((member) -> member.pool().snapshot());
	}

	/**
	 * The pools are still undrained here only if start-up failed, and then the beans that
	 * tasks need are going away.
	 */
	@Override
	public void destroy() {
		drain.run(Duration.ZERO);
	}

	Drain drain() {
		return drain;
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
