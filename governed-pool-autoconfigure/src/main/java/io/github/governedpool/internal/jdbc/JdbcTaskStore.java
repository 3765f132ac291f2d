package io.github.governedpool.internal.jdbc;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;

import com.google.common.base.Ticker;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import io.github.governedpool.store.StoredTask;
import io.github.governedpool.store.TaskStore;
import io.github.governedpool.store.TaskStore.Claim;
import io.github.governedpool.store.TaskStore.Placement;
import io.github.governedpool.store.TaskStore.Query;
import io.github.governedpool.store.TaskStoreException;
import org.jspecify.annotations.Nullable;

/**
 * The store as one table. {@code due_at} says when a row may next be claimed: now for a
 * new task, the end of the lease for a claimed one, the end of the backoff for a failed
 * one, and never (null) for a dead one. So one index serves every claim.
 */
public final class JdbcTaskStore implements TaskStore, AutoCloseable {

	private static final int ROWS_PER_STATEMENT = 500;

	private static final int BYTES_PER_STATEMENT = 1 << 20;

	/** More might not fit a socket's buffer, and sending has no timeout. */
	private static final int BYTES_SENT_AT_ONCE = 8 << 10;

	/**
	 * The concatenation keeps the database from choosing the index on this column over
	 * the primary key.
	 */
	private static final String OF_APPLICATION = "concat(application, '') = ?";

	private final Database database;

	private final String application;

	private final String now;

	private final String isLeased;

	private final ClaimCursors cursors = new ClaimCursors(Ticker.systemTicker());

	/** Takes over the database, and closes it if the store cannot work there. */
	public JdbcTaskStore(Database database, String application, boolean mayCreateSchema) {
		this.database = database;
		this.application = application;
		this.now = database.dialect.now;
		this.isLeased = "(owner is not null and due_at > " + now + ")";
		try {
			Schema.prepare(database, mayCreateSchema);
			selfTest();
		}
		catch (RuntimeException ex) {
			database.close();
			throw ex;
		}
	}

	/**
	 * Writes, claims and deletes a row, and takes it all back. A server that lacks a
	 * feature or a user who lacks a right would otherwise accept tasks that never run.
	 */
	private void selfTest() {
		String id = UUID.randomUUID().toString();
		StoredTask task = new StoredTask(id, id, "", "[]", "{}", Instant.EPOCH, 0, null, StoredTask.State.WAITING);
		try {
			database.rehearse((sql) -> {
				insert(sql, List.of(new Placement(task, null, Duration.ofMinutes(-1))));
				if (claim(sql, new Claim(id, "", 1, 0), id, Duration.ZERO).size() != 1
						|| delete(sql, "owner = ?", id, List.of(id)) != 1) {
					throw new SQLException("A row that was written could not be found");
				}
				return true;
			});
		}
		catch (TaskStoreException ex) {
			throw new TaskStoreException("A trial task could not be written, claimed and deleted. " + ex.getMessage(),
					ex);
		}
	}

	@Override
	public void add(List<Placement> tasks) {
		int largest = tasks.stream().mapToInt((placed) -> placed.task().size()).max().orElse(0);
		List<List<Placement>> chunks = Lists.partition(tasks,
				Ints.constrainToRange(BYTES_PER_STATEMENT / (largest + 1), 1, ROWS_PER_STATEMENT));
		if (chunks.size() == 1) {
			database.write((sql) -> insert(sql, tasks));
			return;
		}
		database.transaction((sql) -> {
			for (List<Placement> chunk : chunks) {
				insert(sql, chunk);
			}
			return true;
		});
	}

	@Override
	public boolean addWithin(Duration time, Placement task) {
		return task.task().size() <= BYTES_SENT_AT_ONCE
				&& database.writeWithin(time, (sql) -> insert(sql, List.of(task)));
	}

	@Override
	public boolean addInTransaction(StoredTask task) {
		Connection callers = database.callersTransaction();
		if (callers == null) {
			return false;
		}
		try {
			insert(new Sql(callers), List.of(Placement.due(task)));
			return true;
		}
		catch (SQLException ex) {
			throw Database.failure(ex);
		}
	}

	private int insert(Sql sql, List<Placement> tasks) throws SQLException {
		List<@Nullable Object> values = new ArrayList<>();
		for (Placement placed : tasks) {
			StoredTask task = placed.task();
			Collections.addAll(values, task.id(), application, task.name(), task.pool(), task.arguments(),
					task.context(), task.submittedAt().toEpochMilli(), task.attempts(), task.lastError(),
					placed.owner(), delay(placed));
		}
		String row = "(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, " + now + " + ?)";
		return sql.update(
				"insert into governed_task (id, application, name, pool, arguments, context, submitted_at, attempts, last_error, owner, due_at) values "
						+ String.join(", ", Collections.nCopies(tasks.size(), row)) + database.dialect.ignoreDuplicates,
				values);
	}

	/** Adding null to the clock gives the null that marks a dead task. */
	private static @Nullable Long delay(Placement placed) {
		return (placed.task().state() == StoredTask.State.DEAD) ? null : placed.delay().toMillis();
	}

	@Override
	public List<StoredTask> claim(Claim claim, String owner, Duration lease) {
		return database.transaction((sql) -> claim(sql, claim, owner, lease));
	}

	private List<StoredTask> claim(Sql sql, Claim claim, String owner, Duration lease) throws SQLException {
		List<Due> due = findDue(sql, claim, cursors.start(claim));
		List<String> ids = new ArrayList<>();
		for (long bytes = 0; ids.size() < due.size() && (ids.isEmpty() || bytes < claim.maxBytes());) {
			bytes += due.get(ids.size()).size();
			ids.add(due.get(ids.size()).id());
		}
		if (ids.isEmpty()) {
			return List.of();
		}
		cursors.reached(claim, (due.size() < claim.limit()) ? 0 : due.get(ids.size() - 1).at());
		return lease(sql, due.subList(0, ids.size()), owner, lease);
	}

	@Override
	public Optional<StoredTask> claimById(String id, String owner, Duration lease) {
		return database.transaction((sql) -> {
			List<Due> due = sql.query(
					"select due_at, owner from governed_task where id = ? and " + OF_APPLICATION + " and due_at <= "
							+ now + database.dialect.skipLocked,
					List.of(id, application), (row) -> new Due(id, row.getLong(1), 0, row.getString(2) != null));
			return due.isEmpty() ? Optional.empty() : lease(sql, due, owner, lease).stream().findFirst();
		});
	}

	private List<StoredTask> lease(Sql sql, List<Due> due, String owner, Duration lease) throws SQLException {
		List<String> ids = Lists.transform(due, Due::id);
		sql.update(database.dialect.updateByIds() + " set owner = ?, due_at = " + now + " + ? where id in "
				+ Sql.marks(ids.size()), concat(ids, owner, lease.toMillis()));
		Set<String> abandoned = due.stream().filter(Due::hadOwner).map(Due::id).collect(Collectors.toSet());
		return sql.query(select(true) + " where id in " + Sql.marks(ids.size()) + " order by id", ids, (row) -> {
			StoredTask task = task(row);
			return (abandoned.contains(task.id()) && task.crashes() == 0) ? task.withCrashes(1) : task;
		});
	}

	/** Reads sizes only, so that a batch of huge payloads is never in memory at once. */
	private List<Due> findDue(Sql sql, Claim claim, long from) throws SQLException {
		List<Due> due = sql.query(
				"select id, due_at, octet_length(arguments) + octet_length(context), owner from governed_task where application = ? and name = ? and pool = ? and due_at between ? and "
						+ now + " order by due_at limit ?" + database.dialect.skipLocked,
				List.of(application, claim.name(), claim.pool(), from, Math.min(claim.limit(), ROWS_PER_STATEMENT)),
				(row) -> new Due(row.getString(1), row.getLong(2), row.getLong(3), row.getString(4) != null));
		return (due.isEmpty() && from > 0) ? findDue(sql, claim, 0) : due;
	}

	@Override
	public Set<String> renew(Collection<String> ids, String owner, Duration lease) {
		return database.renew((sql) -> {
			Set<String> kept = new HashSet<>();
			for (List<String> chunk : inChunks(ids)) {
				String owned = " where owner = ? and id in " + Sql.marks(chunk.size());
				sql.update(database.dialect.updateByIds() + " set due_at = " + now + " + ?" + owned,
						concat(chunk, lease.toMillis(), owner));
				kept.addAll(sql.query("select id from governed_task" + owned, concat(chunk, owner),
						(row) -> row.getString(1)));
			}
			return kept;
		});
	}

	@Override
	public int complete(Collection<String> ids, String owner) {
		return deleteWhere("owner = ?", owner, ids);
	}

	@Override
	public int delete(Collection<String> ids) {
		return deleteWhere(OF_APPLICATION, application, ids);
	}

	@Override
	public boolean deleteUnlessLeased(String id) {
		return deleteWhere(OF_APPLICATION + " and not " + isLeased, application, List.of(id)) > 0;
	}

	@Override
	public int deleteDead(String name) {
		return forEachPageOfDead(name, (ids) -> deleteWhere(OF_APPLICATION + " and due_at is null", application, ids));
	}

	private int deleteWhere(String condition, String value, Collection<String> ids) {
		return database.transaction((sql) -> delete(sql, condition, value, ids));
	}

	private int delete(Sql sql, String condition, String value, Collection<String> ids) throws SQLException {
		int deleted = 0;
		for (List<String> chunk : inChunks(ids)) {
			deleted += sql.update(
					database.dialect.deleteByIds() + " where " + condition + " and id in " + Sql.marks(chunk.size()),
					concat(chunk, value));
		}
		return deleted;
	}

	/**
	 * Every change locks its rows in order of id, so that two changes cannot deadlock.
	 */
	private static List<List<String>> inChunks(Collection<String> ids) {
		return Lists.partition(ids.stream().sorted().toList(), ROWS_PER_STATEMENT);
	}

	@Override
	public boolean recordCrashes(StoredTask task, String owner) {
		return database.write((sql) -> sql.update("update governed_task set last_error = ? where id = ? and owner = ?",
				Arrays.asList(task.lastError(), task.id(), owner))) > 0;
	}

	@Override
	public void release(List<Placement> tasks, String owner) {
		database.transaction((sql) -> {
			for (Placement placed : tasks.stream().sorted(Comparator.comparing((each) -> each.task().id())).toList()) {
				StoredTask task = placed.task();
				sql.update(
						"update governed_task set owner = null, attempts = ?, last_error = ?, due_at = " + now
								+ " + ? where id = ? and owner = ?",
						Arrays.asList(task.attempts(), task.lastError(), delay(placed), task.id(), owner));
			}
			return true;
		});
	}

	@Override
	public List<Group> summary() {
		return database.read((sql) -> sql.query("select name, pool, count(*), count(due_at), count(case when "
				+ isLeased
				+ " then 1 end), min(case when due_at is not null then submitted_at end) from governed_task where application = ? group by name, pool order by name, pool",
				List.of(application), (row) -> {
					long alive = row.getLong(4);
					return new Group(row.getString(1), row.getString(2), alive - row.getLong(5), row.getLong(5),
							row.getLong(3) - alive, (alive > 0) ? Instant.ofEpochMilli(row.getLong(6)) : null);
				}));
	}

	@Override
	public List<StoredTask> list(Query query) {
		StringBuilder statement = new StringBuilder(
				select(query.payloads()) + " where " + OF_APPLICATION + " and id > ?");
		List<Object> values = new ArrayList<>(List.of(application, query.after()));
		if (query.name() != null) {
			statement.append(" and name = ?");
			values.add(query.name());
		}
		if (query.state() != null) {
			statement.append(" and ").append(state()).append(" = ?");
			values.add(query.state().name());
		}
		values.add(query.limit());
		return database.read((sql) -> sql.query(statement + " order by id limit ?", values, JdbcTaskStore::task));
	}

	@Override
	public boolean retry(String id) {
		return retryWhere("not " + isLeased, List.of(id)) > 0;
	}

	@Override
	public int retryDead(String name) {
		return forEachPageOfDead(name, (ids) -> retryWhere("due_at is null", ids));
	}

	/**
	 * Each page is a transaction of its own, and a task that dies again is not met twice.
	 */
	private int forEachPageOfDead(String name, ToIntFunction<List<String>> change) {
		int changed = 0;
		String after = "";
		while (true) {
			List<String> ids = Lists.transform(
					list(new Query(name, StoredTask.State.DEAD, after, ROWS_PER_STATEMENT, false)), StoredTask::id);
			if (ids.isEmpty()) {
				return changed;
			}
			changed += change.applyAsInt(ids);
			after = ids.get(ids.size() - 1);
		}
	}

	/** Also forgets the task's crashes. */
	private int retryWhere(String condition, List<String> ids) {
		return database.write((sql) -> sql.update(
				database.dialect.updateByIds() + " set owner = null, attempts = 0, due_at = " + now
						+ ", last_error = case when last_error like ? then null else last_error end where "
						+ OF_APPLICATION + " and " + condition + " and id in " + Sql.marks(ids.size()),
				concat(ids, StoredTask.CRASHES + "%", application)));
	}

	@Override
	public void close() {
		database.close();
	}

	private String select(boolean payloads) {
		return "select id, name, pool, " + (payloads ? "arguments, context" : "'', ''")
				+ ", submitted_at, attempts, last_error, " + state() + " from governed_task";
	}

	private String state() {
		return "case when due_at is null then 'DEAD' when " + isLeased + " then 'LEASED' else 'WAITING' end";
	}

	private static StoredTask task(ResultSet row) throws SQLException {
		return new StoredTask(row.getString(1), row.getString(2), row.getString(3), row.getString(4), row.getString(5),
				Instant.ofEpochMilli(row.getLong(6)), row.getInt(7), row.getString(8),
				StoredTask.State.valueOf(row.getString(9)));
	}

	private static List<Object> concat(List<String> ids, Object... before) {
		return ImmutableList.builder().add(before).addAll(ids).build();
	}

	private record Due(String id, long at, long size, boolean hadOwner) {
	}

}
