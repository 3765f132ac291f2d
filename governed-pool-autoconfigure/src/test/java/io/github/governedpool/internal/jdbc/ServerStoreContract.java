package io.github.governedpool.internal.jdbc;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

import com.zaxxer.hikari.HikariDataSource;
import io.github.governedpool.TestDatabase;
import io.github.governedpool.store.StoredTask;
import io.github.governedpool.store.TaskStore;
import io.github.governedpool.store.TaskStoreException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.jdbc.DataSourceBuilder;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.SimpleDriverDataSource;
import org.springframework.transaction.support.TransactionTemplate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** The contract, and what a store in the application's own database must do besides. */
abstract class ServerStoreContract extends TaskStoreContract {

	private final Dialect dialect;

	private final TestDatabase server;

	private HikariDataSource applications;

	ServerStoreContract(TestDatabase server, Dialect dialect) {
		this.server = server;
		this.dialect = dialect;
	}

	@BeforeEach
	void createDatabase() {
		applications = TestDatabase.connect(server.create());
		applications.setAutoCommit(false);
		assertThat(Dialect.ofServer(Dialect.productOf(applications))).contains(dialect);
	}

	@AfterEach
	void disconnect() {
		if (applications != null) {
			applications.close();
		}
	}

	@Override
	Database connect() {
		return new ServerDatabase(dialect, applications);
	}

	@Test
	void writesNeedNoneOfTheApplicationsConnections() throws SQLException {
		try (Connection a = applications.getConnection();
				Connection b = applications.getConnection();
				Connection c = applications.getConnection();
				Connection d = applications.getConnection()) {
			open("shop").add(List.of(TaskStore.Placement.due(task(1))));
			assertThat(all(open("shop"))).hasSize(1);
		}
	}

	@Test
	void aWriteOnTheCallersThreadStaysOutOfItsTransactionAndEndsInTime() throws SQLException {
		TaskStore store = open("shop");
		Duration time = Duration.ofSeconds(4);
		new TransactionTemplate(new DataSourceTransactionManager(applications)).executeWithoutResult((status) -> {
			assertThat(store.addWithin(time, TaskStore.Placement.due(task(1)))).isTrue();
			status.setRollbackOnly();
		});
		assertThat(all(store)).hasSize(1);
		assertThat(store.addWithin(Duration.ofSeconds(1), TaskStore.Placement.due(task(2)))).isFalse();
		try (Connection blocker = applications.getConnection()) {
			new Sql(blocker).execute("delete from governed_task");
			assertThatThrownBy(() -> store.addWithin(time, TaskStore.Placement.due(task(1))))
				.isInstanceOf(TaskStoreException.class)
				.hasMessageContaining("timed out");
		}
	}

	@Test
	void theApplicationsLoginTimeoutIsLeftAlone() {
		int before = DriverManager.getLoginTimeout();
		open("shop");
		assertThat(DriverManager.getLoginTimeout()).isEqualTo(before).isEqualTo(30);
	}

	@Test
	void aDataSourceThatIsNotHikariIsCopiedToo() {
		try (JdbcTaskStore store = new JdbcTaskStore(new ServerDatabase(dialect,
				DataSourceBuilder.create().type(SimpleDriverDataSource.class).url(applications.getJdbcUrl()).build()),
				"shop", true)) {
			store.add(List.of(TaskStore.Placement.due(task(1))));
			assertThat(claim(store, "me", Duration.ofMinutes(1))).hasSize(1);
		}
	}

	@Test
	void aRowCommitsOrRollsBackWithTheCallersTransaction() {
		TaskStore store = open("shop");
		TransactionTemplate transactions = new TransactionTemplate(new DataSourceTransactionManager(applications));
		assertThat(store.addInTransaction(task(0))).isFalse();
		transactions.executeWithoutResult((status) -> {
			assertThat(store.addInTransaction(task(1))).isTrue();
			assertThat(claim(store, "me", Duration.ofMinutes(1))).isEmpty();
		});
		transactions.executeWithoutResult((status) -> {
			store.addInTransaction(task(2));
			status.setRollbackOnly();
		});
		transactions.setReadOnly(true);
		transactions.executeWithoutResult((status) -> assertThat(store.addInTransaction(task(3))).isFalse());
		assertThat(all(store)).extracting(StoredTask::id).containsExactly(id(1));
	}

	/**
	 * A server may find it cheaper to scan a small table, and lock each row on its way.
	 */
	@ParameterizedTest
	@ValueSource(ints = { 1, 3, 20, 150, 500 })
	void anOpenTransactionsRowHoldsUpNoOtherTask(int count) {
		TaskStore store = open("shop");
		List<StoredTask> tasks = IntStream.rangeClosed(1, count).mapToObj((i) -> task(i)).toList();
		List<String> ids = tasks.stream().map(StoredTask::id).toList();
		Duration lease = Duration.ofMinutes(1);
		new TransactionTemplate(new DataSourceTransactionManager(applications)).executeWithoutResult((status) -> {
			assertThat(store.addInTransaction(task(0))).isTrue();

			store.add(tasks.stream().map(TaskStore.Placement::due).toList());
			assertThat(store.claim(new TaskStore.Claim("mail", "pool", count, Long.MAX_VALUE), "me", lease))
				.hasSize(count);
			assertThat(store.renew(ids, "me", lease)).hasSize(count);
			assertThat(store.complete(ids, "me")).isEqualTo(count);

			List<TaskStore.Placement> dead = tasks.stream()
				.map((task) -> TaskStore.Placement.due(with(task, 9, StoredTask.State.DEAD)))
				.toList();
			store.add(dead);
			assertThat(store.retryDead("mail")).isEqualTo(count);
			assertThat(store.delete(ids)).isEqualTo(count);
			store.add(dead);
			assertThat(store.deleteDead("mail")).isEqualTo(count);
		});
	}

	@Test
	void aRowJoinsATransactionWhoseUrlDiffersOnlyInItsOptions() {
		TaskStore store = open("shop");
		try (HikariDataSource patient = TestDatabase.connect(applications.getJdbcUrl() + "&connectTimeout=12345")) {
			new TransactionTemplate(new DataSourceTransactionManager(patient))
				.executeWithoutResult((status) -> assertThat(store.addInTransaction(task(1))).isTrue());
		}
	}

	@Test
	void aRenewalNeedsNoneOfTheStoresOtherConnections() {
		Database database = connect();
		try (JdbcTaskStore store = new JdbcTaskStore(database, "shop", true)) {
			store.add(List.of(new TaskStore.Placement(task(1), "me", Duration.ofMinutes(1))));
			Set<String> kept = database.read((first) -> database.read((second) -> database.read((third) -> {
				assertThatThrownBy(store::summary).isInstanceOf(TaskStoreException.class);
				return store.renew(List.of(id(1)), "me", Duration.ofMinutes(1));
			})));
			assertThat(kept).hasSize(1);
		}
	}

}
