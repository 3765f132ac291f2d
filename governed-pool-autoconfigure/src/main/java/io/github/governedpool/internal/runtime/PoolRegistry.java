package io.github.governedpool.internal.runtime;

import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Supplier;

import com.google.common.base.Ticker;
import io.github.governedpool.Bulkhead;
import io.github.governedpool.RejectionHandler;
import io.github.governedpool.internal.bulkhead.LimitedBulkhead;
import io.github.governedpool.internal.config.BulkheadSettings;
import io.github.governedpool.internal.config.Limits;
import io.github.governedpool.internal.config.PoolSettings;
import io.github.governedpool.internal.context.ThreadSource;
import io.github.governedpool.internal.executor.DurableSubmitter;
import io.github.governedpool.internal.executor.GovernedExecutor;
import io.github.governedpool.internal.executor.SubmissionServices;
import io.github.governedpool.internal.executor.TaskSubmitter;
import io.github.governedpool.internal.pool.Pool;
import io.github.governedpool.internal.pool.PoolServices;

import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.util.function.SingletonSupplier;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

/** Makes the pools and the bulkheads, and holds them by name. */
public final class PoolRegistry implements SmartInitializingSingleton, DisposableBean {

	private final Map<String, Member> members = new ConcurrentHashMap<>();

	/** In the order in which they were made. */
	private final List<Pool> pools = new CopyOnWriteArrayList<>();

	/** Those that are shut down together. */
	private final List<Pool> drained = new CopyOnWriteArrayList<>();

	private final Function<PoolSettings, Member> maker;

	private final Map<String, LimitedBulkhead> bulkheads = new LinkedHashMap<>();

	private final Supplier<PoolDrain> drain;

	private final SubmissionServices submissions;

	/**
	 * Makes each pool, and adds its view to the work registry.
	 * @param handlers finds a rejection handler by its bean name
	 */
	public PoolRegistry(List<PoolSettings> pools, List<BulkheadSettings> bulkheadSettings, Duration shutdownTimeout,
			SubmissionServices submissions, ThreadSource threads, Function<String, RejectionHandler> handlers,
			WorkRegistry work) {
		this.submissions = submissions;
		PoolServices services = new PoolServices(Ticker.systemTicker(),
				(pool) -> threads.workers(pool.threadNamePrefix(), pool.threads() == PoolSettings.Threads.VIRTUAL),
				threads.daemons("helper"), handlers, work::changed);
		this.maker = (settings) -> {
			Pool pool = new Pool(settings, services);
			TaskSubmitter submitter = new TaskSubmitter(pool, submissions);
			Member member = new Member(pool, submitter, new GovernedExecutor(submitter, threads), new PoolView(pool));
			this.pools.add(pool);
			drained.add(pool);
			work.add(member.view());
			return member;
		};
		pools.forEach((settings) -> members.put(PoolSettings.id(settings.name()), maker.apply(settings)));
		bulkheadSettings.forEach((settings) -> bulkheads.put(PoolSettings.id(settings.name()),
				new LimitedBulkhead(settings, services.ticker())));
		this.drain = SingletonSupplier.of(() -> new PoolDrain(drained, shutdownTimeout));
	}

	/** A first task may come when beans can no longer be looked up. */
	@Override
	public void afterSingletonsInstantiated() {
		requireNonNull(submissions.propagation().get());
	}

	/**
	 * Has a pool stand in for an executor that code has set up. It gets these settings,
	 * and is made if it was not declared.
	 */
	public GovernedExecutor standIn(PoolSettings settings) {
		Member member = members.computeIfAbsent(PoolSettings.id(settings.name()), (absent) -> maker.apply(settings));
		member.pool().update((declared) -> settings.toBuilder());
		member.submitter().leaveOutDecoratorBeans();
		return member.executor();
	}

	/**
	 * The same for a scheduler, which judges its own stalls and shuts the pool down
	 * itself. Call it while the singletons are being made.
	 */
	public GovernedExecutor standInForScheduler(PoolSettings settings,
			Function<Limits, List<WorkSource.Concern>> stallRules) {
		GovernedExecutor executor = standIn(settings);
		Member member = requireNonNull(members.get(PoolSettings.id(settings.name())));
		drained.remove(member.pool());
		member.view().useStallRules(stallRules);
		return executor;
	}

	/** Returns a view, which also shows pools that are made later. */
	public List<Pool> pools() {
		return Collections.unmodifiableList(pools);
	}

	public Optional<Pool> findPool(String name) {
		return Optional.ofNullable(members.get(PoolSettings.id(name))).map(Member::pool);
	}

	public GovernedExecutor executor(String pool) {
		Member member = members.get(PoolSettings.id(pool));
		checkArgument(member != null, "No pool named '%s' is declared under governed.pools", pool);
		return member.executor();
	}

	/**
	 * Returns the way into a pool for stored tasks, or into the default pool if that one
	 * is gone.
	 */
	public DurableSubmitter durableSubmitter(String pool) {
		return executor(findPool(pool).isPresent() ? pool : PoolSettings.DEFAULT).durableSubmitter();
	}

	public List<Bulkhead> bulkheads() {
		return List.copyOf(bulkheads.values());
	}

	public Optional<LimitedBulkhead> findBulkhead(String name) {
		return Optional.ofNullable(bulkheads.get(PoolSettings.id(name)));
	}

	PoolDrain drain() {
		return drain.get();
	}

	@Override
	public void destroy() {
		drain().finish();
	}

	private record Member(Pool pool, TaskSubmitter submitter, GovernedExecutor executor, PoolView view) {
	}

}
