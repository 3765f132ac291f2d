package io.github.governedpool.internal.jdbc;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.BrokenBarrierException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.github.governedpool.store.StoredTask;
import io.github.governedpool.store.StoredTask.State;
import io.github.governedpool.store.TaskStore;
import io.github.governedpool.store.TaskStore.Claim;
import io.github.governedpool.store.TaskStore.Placement;
import io.github.governedpool.store.TaskStore.Query;
import io.github.governedpool.store.TaskStoreException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

/** What every store must do. Each database has a subclass. */
abstract class TaskStoreContract {

	private static final Duration LONG = Duration.ofMinutes(5);

	private final Queue<JdbcTaskStore> opened = new ConcurrentLinkedQueue<>();

	/** Connects to this test's database, which starts empty. */
	abstract Database connect();

	JdbcTaskStore open(String application) {
		JdbcTaskStore store = new JdbcTaskStore(connect(), application, true);
		opened.add(store);
		return store;
	}

	@AfterEach
	void closeStores() {
		opened.forEach(JdbcTaskStore::close);
	}

	@Test
	void aTaskComesBackAsItWasStored() {
		TaskStore store = open("shop");
		StoredTask task = new StoredTask(id(1), "通知", "pool",
				"[\"'; drop table governed_task; --" + "x".repeat(1 << 20) + "\"]", "{}",
				Instant.ofEpochMilli(1_700_000_000_123L), 3, "héllo 😀 \\ '", State.WAITING);
		store.add(List.of(Placement.due(task), Placement.due(task(2))));
		store.add(List.of(Placement.due(task)));
		assertThat(open("shop").list(new Query("通知", null, "", 10, true))).containsExactly(task);
	}

	@Test
	void onlyDueTasksOfThisApplicationNameAndPoolAreClaimed() {
		TaskStore store = open("shop");
		store.add(List.of(Placement.due(task(1)), new Placement(task(2), null, LONG),
				new Placement(task(3), "other", LONG), Placement.due(with(task(4), 9, State.DEAD)),
				Placement.due(task(5, "Mail", "pool")), Placement.due(task(6, "mail", "another"))));
		open("Shop").add(List.of(Placement.due(task(7))));
		assertThat(claim(store, "me", LONG)).containsExactly(id(1));
		assertThat(claim(store, "me", LONG)).isEmpty();
		assertThat(store.delete(List.of(id(7)))).isZero();
		assertThat(store.summary()).contains(new TaskStore.Group("mail", "pool", 1, 2, 1, Instant.ofEpochMilli(1)))
			.hasSize(3);
	}

	@Test
	void aTaskIsClaimedByItsIdOnlyIfItIsDueAndThisApplications() {
		TaskStore store = open("shop");
		store.add(List.of(Placement.due(task(1)), Placement.due(task(2)), new Placement(task(3), null, LONG),
				Placement.due(with(task(4), 9, State.DEAD))));
		open("other").add(List.of(Placement.due(task(5))));
		assertThat(store.claimById(id(2), "me", LONG).map(StoredTask::id)).contains(id(2));
		IntStream.rangeClosed(2, 6).forEach((i) -> assertThat(store.claimById(id(i), "you", LONG)).isEmpty());
		assertThat(claim(store, "you", LONG)).containsExactly(id(1));
		assertThat(store.complete(List.of(id(2)), "me")).isOne();
	}

	@Test
	void aClaimStopsAtItsLimitOrItsBytesButAlwaysGetsOne() {
		TaskStore store = open("shop");
		store.add(IntStream.range(0, 20).mapToObj((i) -> Placement.due(task(i))).toList());
		assertThat(store.claim(new Claim("mail", "pool", 7, Long.MAX_VALUE), "me", LONG)).hasSize(7);
		assertThat(store.claim(new Claim("mail", "pool", 7, 3L * task(0).size()), "me", LONG)).hasSize(3);
		assertThat(store.claim(new Claim("mail", "pool", 7, 0), "me", LONG)).hasSize(1);
	}

	@Test
	void instancesThatStartTogetherShareOneSchemaAndNeverClaimTheSameRow() {
		CyclicBarrier together = new CyclicBarrier(4);
		List<String> claimed = IntStream.range(0, 4).mapToObj((instance) -> CompletableFuture.supplyAsync(() -> {
			arrive(together);
			TaskStore store = open("shop");
			store.add(IntStream.range(0, 600).mapToObj((i) -> Placement.due(task(instance * 1000 + i))).toList());
			arrive(together);
			return Stream.generate(() -> claim(store, "owner-" + instance, LONG))
				.takeWhile((ids) -> !ids.isEmpty())
				.flatMap(List::stream)
				.toList();
		}, (work) -> new Thread(work).start())).toList().stream().flatMap((future) -> future.join().stream()).toList();
		assertThat(claimed).hasSize(2400).doesNotHaveDuplicates();
	}

	@Test
	void anOwnerThatWakesAfterItsLeaseIsRefused() {
		TaskStore store = open("shop");
		store.add(List.of(new Placement(task(1), "frozen", Duration.ofMillis(20))));
		await().until(() -> !claim(store, "successor", LONG).isEmpty());
		assertThat(store.renew(List.of(id(1)), "frozen", LONG)).isEmpty();
		assertThat(store.complete(List.of(id(1)), "frozen")).isZero();
		store.release(List.of(Placement.due(with(task(1), 9, State.DEAD))), "frozen");
		assertThat(all(store)).extracting(StoredTask::state, StoredTask::attempts)
			.containsExactly(tuple(State.LEASED, 0));
		assertThat(store.complete(List.of(id(1)), "successor")).isOne();
		assertThat(all(store)).isEmpty();
	}

	@Test
	void aRenewedLeaseKeepsOthersOut() {
		TaskStore store = open("shop");
		store.add(List.of(new Placement(task(1), "me", Duration.ZERO)));
		assertThat(store.renew(List.of(id(1), id(2)), "me", LONG)).containsExactly(id(1));
		assertThat(claim(store, "other", LONG)).isEmpty();
	}

	@Test
	void releasedTasksWaitOrDieAndCanBeRetried() {
		TaskStore store = open("shop");
		store.add(IntStream.rangeClosed(1, 4).mapToObj((i) -> new Placement(task(i), "me", LONG)).toList());
		store.release(List.of(new Placement(with(task(1), 1, State.WAITING), null, LONG),
				Placement.due(with(task(2), 9, State.DEAD)), Placement.due(task(3))), "me");
		assertThat(all(store)).extracting(StoredTask::state, StoredTask::lastError)
			.containsExactly(tuple(State.WAITING, "boom"), tuple(State.DEAD, "boom"), tuple(State.WAITING, null),
					tuple(State.LEASED, null));
		assertThat(claim(store, "me", LONG)).containsExactly(id(3));
		assertThat(List.of(store.retry(id(1)), store.retry(id(4)), store.retryDead("mail"))).containsExactly(true,
				false, 1);
		assertThat(claim(store, "me", LONG)).containsExactly(id(1), id(2));
		assertThat(all(store)).allMatch((task) -> task.attempts() == 0);
	}

	@Test
	void aTaskWhoseLeaseRanOutHasACrashUntilItIsRetried() {
		TaskStore store = open("shop");
		store.add(List.of(new Placement(task(1), "killed", Duration.ofSeconds(-1)), Placement.due(task(2))));
		assertThat(store.claim(new Claim("mail", "pool", 9, 999), "me", Duration.ofSeconds(-1)))
			.extracting(StoredTask::crashes)
			.containsExactly(1, 0);
		assertThat(store.recordCrashes(task(1).withCrashes(9), "killed")).isFalse();
		assertThat(store.recordCrashes(task(1).withCrashes(3), "me")).isTrue();
		assertThat(store.claim(new Claim("mail", "pool", 9, 999), "next", Duration.ofSeconds(-1)))
			.extracting(StoredTask::crashes)
			.containsExactly(3, 1);
		store.retry(id(1));
		assertThat(all(store).get(0).crashes()).isZero();
	}

	@Test
	void deadTasksOfOneNameAreRetriedOrDeletedAcrossBatches() {
		TaskStore store = open("shop");
		store.add(IntStream.range(0, 2403)
			.mapToObj((i) -> Placement
				.due(with(task(i, (i % 2 == 0) ? "mail" : "sms", "pool"), 9, (i < 2400) ? State.DEAD : State.WAITING)))
			.toList());
		assertThat(open("other").deleteDead("sms")).isZero();
		assertThat(List.of(store.retryDead("mail"), store.deleteDead("sms"))).containsExactly(1200, 1200);
		assertThat(store.summary()).extracting(TaskStore.Group::waiting, TaskStore.Group::dead)
			.containsExactly(tuple(1202L, 0L), tuple(1L, 0L));
	}

	@Test
	void listsArePagedAndFilteredAndHoldNoPayloadsUnlessAsked() {
		TaskStore store = open("shop");
		store.add(IntStream.rangeClosed(1, 5)
			.mapToObj((i) -> Placement.due(with(task(i), 1, (i == 3) ? State.WAITING : State.DEAD)))
			.toList());
		assertThat(store.list(new Query(null, State.DEAD, id(1), 2, false)))
			.extracting(StoredTask::id, StoredTask::arguments)
			.containsExactly(tuple(id(2), ""), tuple(id(4), ""));
		assertThat(store.list(new Query("' or ''='", null, "", 9, false))).isEmpty();
	}

	@Test
	void aNewerSchemaIsRefusedUntouched() {
		try (Database database = connect()) {
			database.write((sql) -> sql.update("create table governed_task_schema (version integer)", List.of())
					+ sql.update("insert into governed_task_schema values (2)", List.of()));
			assertThatThrownBy(() -> open("shop")).isInstanceOf(TaskStoreException.class)
				.hasMessageContaining("schema version 2");
			assertThat(database.<Integer>read((sql) -> sql.number("select count(*) from governed_task_schema")))
				.isOne();
			assertThatThrownBy(() -> database.read((sql) -> sql.number("select count(*) from governed_task")))
				.isInstanceOf(TaskStoreException.class);
		}
	}

	@Test
	void missingTablesAreNamedWhenTheyMayNotBeCreated() {
		assertThatThrownBy(() -> new JdbcTaskStore(connect(), "shop", false))
			.hasMessageContaining("V1__governed_tasks.sql");
	}

	static List<String> claim(TaskStore store, String owner, Duration lease) {
		return store.claim(new Claim("mail", "pool", 25, Long.MAX_VALUE), owner, lease)
			.stream()
			.map(StoredTask::id)
			.toList();
	}

	static List<StoredTask> all(TaskStore store) {
		return store.list(new Query(null, null, "", 1000, true));
	}

	static StoredTask task(int number) {
		return task(number, "mail", "pool");
	}

	private static StoredTask task(int number, String name, String pool) {
		return new StoredTask(id(number), name, pool, "[1]", "{}", Instant.ofEpochMilli(number), 0, null,
				State.WAITING);
	}

	static StoredTask with(StoredTask task, int attempts, State state) {
		return new StoredTask(task.id(), task.name(), task.pool(), task.arguments(), task.context(), task.submittedAt(),
				attempts, "boom", state);
	}

	static String id(int number) {
		return new UUID(0, number).toString();
	}

	private static void arrive(CyclicBarrier barrier) {
		try {
			barrier.await(30, TimeUnit.SECONDS);
		}
		catch (InterruptedException | BrokenBarrierException | TimeoutException ex) {
			throw new IllegalStateException(ex);
		}
	}

}
