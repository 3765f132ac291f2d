package io.github.governedpool.autoconfigure;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.sql.DataSource;

import com.zaxxer.hikari.HikariDataSource;
import io.github.governedpool.TaskCounts;
import io.github.governedpool.TestDatabase;
import io.github.governedpool.internal.replay.Replay;
import io.github.governedpool.internal.replay.StoreStatus;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.test.context.runner.ContextConsumer;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.core.task.TaskRejectedException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class AfterCommitTests {

	private final ReplayApp.Body body = new ReplayApp.Body();

	@TempDir
	Path directory;

	private ThreadPoolTaskExecutor pool;

	private TransactionTemplate transactions;

	private JdbcTemplate jdbc;

	private void run(ContextConsumer<ApplicationContext> test, String... properties) {
		Apps.runner("governed.pools.mail.core-size=1", "governed.pools.mail.queue-capacity=2",
				"governed.pools.mail.after-commit=true", "governed.store.path=" + directory.resolve("tasks.db"))
			.withPropertyValues(properties)
			.withUserConfiguration(Database.class, ReplayApp.class)
			.withBean(ReplayApp.Body.class, () -> body)
			.run((context) -> {
				pool = Apps.pool(context, "mail");
				transactions = new TransactionTemplate(context.getBean(PlatformTransactionManager.class));
				jdbc = new JdbcTemplate(context.getBean(DataSource.class));
				jdbc.execute("create table orders (id int)");
				test.accept(context);
			});
	}

	@Test
	void aTaskWaitsForTheCommitAndSeesTheRow() {
		run((context) -> {
			Future<Integer> rows = transactions.execute((status) -> {
				Future<Integer> held = pool
					.submit(() -> jdbc.queryForObject("select count(*) from orders", Integer.class));
				assertThat(Apps.snapshot(context, "mail").tasks()).isEqualTo(new TaskCounts(1, 0, 0, 0, 0, 0, 1, 0));
				jdbc.update("insert into orders values (1)");
				return held;
			});
			assertThat(rows.get()).isOne();
		});
	}

	@Test
	void onRollbackATaskNeverRunsAndItsFutureIsCancelled() {
		run((context) -> {
			Future<?> future = transactions.execute((status) -> {
				status.setRollbackOnly();
				return pool.submit(() -> body.ran.add("ran"));
			});
			assertThat(future).isCancelled();
			assertThat(Apps.snapshot(context, "mail").tasks()).isEqualTo(new TaskCounts(1, 0, 0, 0, 1, 0, 0, 0));
		});
	}

	@Test
	void heldTasksTakeQueueSlotsAndAreNeverRunByTheCaller() {
		run((context) -> transactions.executeWithoutResult((status) -> {
			pool.execute(Thread::yield);
			pool.execute(Thread::yield);
			assertThatThrownBy(() -> pool.execute(Thread::yield)).isInstanceOf(TaskRejectedException.class);
		}), "governed.pools.mail.rejection=caller-runs");
	}

	@Test
	void whatWouldNeverEndThrows() {
		run((context) -> transactions.executeWithoutResult((status) -> {
			CompletableFuture<Integer> held = pool.submitCompletable(() -> 1);
			assertThatThrownBy(held::get).hasMessageContaining("would never end");
			assertThatThrownBy(held.thenApply(String::valueOf)::join).hasMessageContaining("would never end");
			assertThatThrownBy(CompletableFuture.runAsync(Thread::yield, pool)::join)
				.hasMessageContaining("would never end");
		}));
	}

	@Test
	void aTransactionThatJoinsAllOfItsOwnTasksFailsWithTheCause() {
		run((context) -> transactions.executeWithoutResult((status) -> {
			CompletableFuture<Void> all = CompletableFuture.allOf(pool.submitCompletable(() -> 1),
					CompletableFuture.supplyAsync(() -> 2, pool).thenApply(String::valueOf));
			assertThatThrownBy(all::join).hasMessageContaining("would never end");
		}));
	}

	@Test
	void soDoesOneThatWaitsForAFutureTaskOrACompletionService() {
		run((context) -> transactions.executeWithoutResult((status) -> {
			FutureTask<Integer> task = new FutureTask<>(() -> 1);
			pool.execute(task);
			assertThatThrownBy(task::get).hasMessageContaining("would never end");
			CompletionService<Integer> service = new ExecutorCompletionService<>(pool);
			service.submit(() -> 1);
			assertThatThrownBy(() -> service.take().get()).hasMessageContaining("would never end");
		}));
	}

	@Test
	void aTransactionThatWaitsForSomethingElseKeepsItsTasks() {
		run((context) -> {
			Future<?> held = transactions.execute((status) -> {
				CompletableFuture<String> task = CompletableFuture.supplyAsync(() -> 1, pool)
					.thenApply(String::valueOf);
				CompletableFuture
					.anyOf(task, new CompletableFuture<>().completeOnTimeout(1, 300, TimeUnit.MILLISECONDS))
					.join();
				new CompletableFuture<>().completeOnTimeout(1, 300, TimeUnit.MILLISECONDS).join();
				assertThat(task).isNotDone();
				return task;
			});
			assertThat(held.get()).isEqualTo("1");
		});
	}

	@Test
	void theOldestIsDiscardedThoughItWaitsForACommit() {
		run((context) -> {
			List<Future<Integer>> held = transactions
				.execute((status) -> Stream.of(1, 2, 3).map((i) -> pool.submit(() -> i)).toList());
			assertThatThrownBy(held.get(0)::get).hasCauseInstanceOf(TaskRejectedException.class);
			assertThat(held.get(2).get()).isEqualTo(3);
		}, "governed.pools.mail.rejection=discard-oldest");
	}

	@Test
	void aRollbackCancelsTheFutureOfSupplyAsync() {
		run((context) -> assertThat(transactions.<Future<?>>execute((status) -> {
			status.setRollbackOnly();
			return CompletableFuture.supplyAsync(() -> 1, pool);
		})).isCancelled());
	}

	@Test
	void aTaskFromACompletionCallbackIsNotHeld() {
		run((context) -> {
			transactions.executeWithoutResult((status) -> TransactionSynchronizationManager
				.registerSynchronization(new TransactionSynchronization() {
					@Override
					public void afterCommit() {
						body.ran.add(pool.submitCompletable(() -> "after commit").join());
					}

					@Override
					public void afterCompletion(int outcome) {
						body.ran.add(pool.submitCompletable(() -> "after completion").join());
					}
				}));
			assertThat(body.ran).containsExactly("after commit", "after completion");
		});
	}

	@Test
	void aTaskFromAFlushDuringACommitThatFailsNeverRuns() {
		run((context) -> {
			List<Future<?>> futures = new ArrayList<>();
			((ConfigurableTransactionManager) transactions.getTransactionManager())
				.addListener(new TransactionExecutionListener() {
					@Override
					public void beforeCommit(TransactionExecution transaction) {
						futures.add(pool.submit(Thread::yield));
						throw new IllegalStateException("constraint violated");
					}
				});
			assertThatThrownBy(
					() -> transactions.executeWithoutResult((status) -> jdbc.update("insert into orders values (1)")))
				.hasMessage("constraint violated");
			assertThat(futures).singleElement().matches(Future::isCancelled);
		});
	}

	@ParameterizedTest
	@ValueSource(ints = { TransactionDefinition.PROPAGATION_REQUIRES_NEW, TransactionDefinition.PROPAGATION_NESTED })
	void anInnerRollbackCancelsOnlyItsOwnTasks(int propagation) {
		run((context) -> {
			TransactionTemplate inner = new TransactionTemplate(transactions.getTransactionManager(),
					new DefaultTransactionDefinition(propagation));
			transactions.executeWithoutResult((outer) -> {
				pool.execute(() -> body.ran.add("before"));
				Future<?> undone = inner.execute((status) -> {
					status.setRollbackOnly();
					return pool.submit(() -> body.ran.add("inner"));
				});
				assertThat(undone).isCancelled();
				inner.executeWithoutResult((status) -> jdbc.update("insert into orders values (1)"));
				pool.execute(() -> body.ran.add("after"));
				assertThat(pool.getQueueSize()).isEqualTo(2);
			});
			body.awaitRan("before", "after");
		});
	}

	@Test
	void aTaskSubmittedBecauseOfARollbackToASavepointWaitsForTheOuterCommit() {
		run((context) -> {
			TransactionTemplate nested = new TransactionTemplate(transactions.getTransactionManager(),
					new DefaultTransactionDefinition(TransactionDefinition.PROPAGATION_NESTED));
			transactions.executeWithoutResult((outer) -> {
				nested.executeWithoutResult((status) -> {
					status.setRollbackOnly();
					pool.submitCompletable(Thread::yield)
						.whenComplete((result, failure) -> pool.execute(() -> body.ran.add("follow-up")));
				});
				assertThat(Apps.snapshot(context, "mail").tasks()).isEqualTo(new TaskCounts(2, 0, 0, 0, 1, 0, 1, 0));
			});
			body.awaitRan("follow-up");
		});
	}

	@Test
	void aReplayableIsWrittenAtCommit() {
		run((context) -> checkReplayable(context, 0));
	}

	@Test
	void inTheApplicationsDatabaseAReplayablesRowJoinsTheTransaction() {
		run((context) -> checkReplayable(context, 1), "test.url=" + TestDatabase.POSTGRESQL.create());
	}

	@Test
	void aReplayableIsNotLostInATransactionThatIsAlreadyOver() {
		run((context) -> {
			transactions.executeWithoutResult((status) -> TransactionSynchronizationManager
				.registerSynchronization(new TransactionSynchronization() {

					@Override
					public void afterCompletion(int outcome) {
						transactions.executeWithoutResult((joined) -> ReplayApp.sendSms(context, "from a listener"));
					}

				}));
			body.awaitRan("from a listener");
		}, "test.url=" + TestDatabase.POSTGRESQL.create(), "test.auto-commit=false");
	}

	@Test
	void aWriteThatFailsAtCommitThrowsOnlyOnceTheOtherCallbacksHaveRun() {
		run((context) -> {
			assertThatThrownBy(() -> transactions.executeWithoutResult((status) -> {
				ReplayApp.sendSms(context, "fits");
				ReplayApp.sendSms(context, "does not");
				TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {

					@Override
					public void afterCommit() {
						body.ran.add("the application's callback");
					}

				});
			})).hasMessageContaining("max-tasks");
			assertThat(body.ran).containsExactly("the application's callback");
		}, "governed.store.max-tasks=1", "governed.pools.mail.kinds.sms.paused=true");
	}

	private void checkReplayable(ApplicationContext context, int rowsInTransaction) {
		for (String fate : List.of("rolled back", "committed")) {
			transactions.executeWithoutResult((status) -> {
				ReplayApp.sendSms(context, fate);
				assertThat(ReplayApp.stored(context)).isEmpty();
				assertThat(context.getBean(Replay.class).status().total(StoreStatus.Event.WRITTEN))
					.isEqualTo((fate.equals("committed") ? 2L : 1L) * rowsInTransaction);
				if (fate.equals("rolled back")) {
					status.setRollbackOnly();
				}
			});
		}
		body.awaitRan("committed");
	}

	@Configuration(proxyBeanMethods = false)
	@EnableTransactionManagement(proxyTargetClass = true)
	static class Database {

		@Bean
		HikariDataSource dataSource(Environment environment) {
			HikariDataSource dataSource = TestDatabase
				.connect(environment.getProperty("test.url", "jdbc:h2:mem:" + UUID.randomUUID()));
			dataSource.setAutoCommit(environment.getProperty("test.auto-commit", Boolean.class, true));
			return dataSource;
		}

		@Bean
		DataSourceTransactionManager transactionManager(DataSource dataSource) {
			return new DataSourceTransactionManager(dataSource);
		}

	}

}
