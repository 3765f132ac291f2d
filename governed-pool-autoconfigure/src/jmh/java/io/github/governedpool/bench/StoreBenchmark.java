package io.github.governedpool.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import java.util.stream.Stream;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.SchedulerBuilder;
import com.github.kagkarlsson.scheduler.task.helper.OneTimeTask;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import com.zaxxer.hikari.HikariDataSource;
import io.github.governedpool.ReplayableTask;
import io.github.governedpool.internal.replay.Replay;

import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.util.FileSystemUtils;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

/**
 * Tasks per second through the store, beside db-scheduler on the same PostgreSQL. Tasks
 * are empty, both have 20 threads, and a run ends only when every task has run and the
 * table is empty.
 */
public final class StoreBenchmark {

	private static final int THREADS = 20;

	private static final int ROUNDS = 5;

	private StoreBenchmark() {
	}

	public static void main(String[] arguments) throws IOException {
		List<String> parts = (arguments.length > 0) ? List.of(arguments) : List.of("rates", "backlog");
		for (String database : System.getProperty("databases", "SQLite,PostgreSQL").split(",")) {
			boolean server = database.equals("PostgreSQL");
			if (parts.contains("rates")) {
				rates(database, server);
			}
			if (parts.contains("backlog")) {
				double small = new Place(server).fillAndDrain(100_000, 200)[1];
				double large = new Place(server).fillAndDrain(1_000_000, 200)[1];
				System.out.printf(
						"%s: a backlog of 100,000 drains at %.0f/s, of 1,000,000 at %.0f/s (%.0f%%), in a heap of %d MB%n",
						database, small, large, 100 * large / small, Runtime.getRuntime().maxMemory() >> 20);
			}
		}
	}

	private static void rates(String database, boolean server) throws IOException {
		for (int callers : new int[] { 1, 16 }) {
			int tasks = (callers == 1) ? 10_000 : 20_000;
			for (int round = 0; round <= ROUNDS; round++) {
				double[] viaStore = new Place(server).fillAndDrain(tasks, callers);
				double ours = new Place(server).endToEnd(tasks, callers);
				String line = String.format("%s, %2d callers, %s: stored %.0f/s, replayed %.0f/s, end to end %.0f/s",
						database, callers, (round == 0) ? "warm-up" : "round " + round, viaStore[0], viaStore[1], ours);
				if (server) {
					double theirs = Math.max(new Place(true).dbScheduler(tasks, callers, false),
							new Place(true).dbScheduler(tasks, callers, true));
					line += String.format("; db-scheduler %.0f/s; ratio %.2f", theirs, ours / theirs);
				}
				System.out.println(line);
			}
		}
	}

	private static void call(int tasks, int callers, LongConsumer submit) {
		AtomicLong next = new AtomicLong();
		Runnable caller = () -> {
			for (long id = next.getAndIncrement(); id < tasks; id = next.getAndIncrement()) {
				submit.accept(id);
			}
		};
		Stream.generate(() -> CompletableFuture.runAsync(caller, (work) -> new Thread(work).start()))
			.limit(callers)
			.toList()
			.forEach(CompletableFuture::join);
	}

	/** A new, empty database for one measurement. */
	private static final class Place {

		private final AtomicLong ran = new AtomicLong();

		private final ReplayableTask<Long> task = ReplayableTask.of("work", Long.class, (id) -> ran.incrementAndGet());

		private final Path directory = Files.createTempDirectory("store-benchmark");

		private final String url;

		Place(boolean server) throws IOException {
			url = server ? createDatabase() : null;
		}

		private static String createDatabase() {
			String server = requireNonNull(System.getenv("TEST_POSTGRESQL_URL"),
					"Start the servers with .ci/databases");
			JdbcTemplate admin = new JdbcTemplate(new DriverManagerDataSource(server));
			admin.execute("drop database if exists bench with (force)");
			admin.execute("create database bench");
			admin.execute("checkpoint");
			return server.replaceFirst("/\\w*\\?", "/bench?");
		}

		private HikariDataSource connect(int connections) {
			HikariDataSource dataSource = new HikariDataSource();
			dataSource.setJdbcUrl(url);
			dataSource.setMaximumPoolSize(connections);
			return dataSource;
		}

		private ConfigurableApplicationContext start() {
			return Starter.run((context) -> {
				context.registerBean("task", ReplayableTask.class, () -> task);
				if (url != null) {
					context.registerBean(HikariDataSource.class, () -> connect(2));
				}
			}, "governed.pools.work.core-size=" + THREADS, "governed.store.path=" + directory.resolve("tasks.db"));
		}

		/**
		 * Returns the rates of storing into a pool that takes nothing, and of replaying
		 * all that after a restart.
		 */
		double[] fillAndDrain(int tasks, int callers) throws IOException {
			double stored;
			try (ConfigurableApplicationContext context = start()) {
				ThreadPoolTaskExecutor pool = context.getBean("work", ThreadPoolTaskExecutor.class);
				pool.shutdown();
				long start = System.nanoTime();
				call(tasks, callers, (id) -> pool.execute(task.with(id)));
				stored = tasks * 1e9 / (System.nanoTime() - start);
			}
			try (ConfigurableApplicationContext context = start()) {
				while (ran.get() == 0) {
					LockSupport.parkNanos(100_000);
				}
				long head = ran.get();
				return new double[] { stored,
						rateWhenDone(tasks, System.nanoTime(), () -> isEmpty(context)) * (tasks - head) / tasks };
			}
			finally {
				FileSystemUtils.deleteRecursively(directory);
			}
		}

		double endToEnd(int tasks, int callers) throws IOException {
			try (ConfigurableApplicationContext context = start()) {
				Executor pool = context.getBean("work", Executor.class);
				long start = System.nanoTime();
				call(tasks, callers, (id) -> pool.execute(task.with(id)));
				return rateWhenDone(tasks, start, () -> isEmpty(context));
			}
			finally {
				FileSystemUtils.deleteRecursively(directory);
			}
		}

		private static boolean isEmpty(ConfigurableApplicationContext context) {
			return context.getBean(Replay.class).recount().isEmpty();
		}

		/**
		 * With the polling strategy and limits that its README gives for high throughput,
		 * and a connection for every thread.
		 */
		double dbScheduler(int tasks, int callers, boolean immediate) throws IOException {
			Files.delete(directory);
			try (HikariDataSource dataSource = connect(THREADS + callers + 2)) {
				JdbcTemplate jdbc = new JdbcTemplate(dataSource);
				jdbc.execute(
						"""
								create table scheduled_tasks (task_name text, task_instance text, primary key (task_name, task_instance),
								  task_data bytea, execution_time timestamptz not null, version bigint not null, priority smallint,
								  picked boolean not null, picked_by text, last_heartbeat timestamptz,
								  last_success timestamptz, last_failure timestamptz, consecutive_failures int);
								create index on scheduled_tasks (execution_time);
								create index on scheduled_tasks (last_heartbeat)""");
				OneTimeTask<Long> theirs = Tasks.oneTime("work", Long.class)
					.execute((instance, context) -> ran.incrementAndGet());
				SchedulerBuilder builder = Scheduler.create(dataSource, theirs)
					.threads(THREADS)
					.pollUsingLockAndFetch(1.0, 4.0)
					.pollingInterval(Duration.ofMillis(50));
				Scheduler scheduler = (immediate ? builder.enableImmediateExecution() : builder).build();
				scheduler.start();
				long start = System.nanoTime();
				call(tasks, callers,
						(id) -> scheduler.scheduleIfNotExists(theirs.instance(Long.toString(id), id), Instant.now()));
				double rate = rateWhenDone(tasks, start,
						() -> jdbc.queryForObject("select count(*) from scheduled_tasks", Long.class) == 0);
				scheduler.stop();
				return rate;
			}
		}

		private double rateWhenDone(int tasks, long start, BooleanSupplier empty) {
			while (ran.get() < tasks || !empty.getAsBoolean()) {
				LockSupport.parkNanos(2_000_000);
			}
			checkState(ran.get() == tasks, "%s tasks ran, not %s", ran, tasks);
			return tasks * 1e9 / (System.nanoTime() - start);
		}

	}

}
