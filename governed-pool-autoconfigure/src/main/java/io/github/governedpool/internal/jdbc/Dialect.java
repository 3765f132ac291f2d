package io.github.governedpool.internal.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import javax.sql.DataSource;

/** What differs between the databases. */
public enum Dialect {

	SQLITE("cast(unixepoch('subsec') * 1000 as integer)", "", " on conflict do nothing",
			"select count(*) from sqlite_master where name = 'governed_task_schema'"),

	POSTGRESQL("cast(extract(epoch from statement_timestamp()) * 1000 as bigint)", " for update skip locked",
			" on conflict do nothing", "select count(to_regclass('governed_task_schema'))"),

	MYSQL("(timestampdiff(microsecond, '1970-01-01', utc_timestamp(3)) div 1000)", " for update skip locked",
			" on duplicate key update id = id",
			"select count(*) from information_schema.tables where table_schema = database() and table_name = 'governed_task_schema'");

	/** The database's clock, in milliseconds since 1970. */
	final String now;

	/** SQLite needs none, since it has one writer at a time. */
	final String skipLocked;

	final String ignoreDuplicates;

	final String countSchemaTables;

	Dialect(String now, String skipLocked, String ignoreDuplicates, String countSchemaTables) {
		this.now = now;
		this.skipLocked = skipLocked;
		this.ignoreDuplicates = ignoreDuplicates;
		this.countSchemaTables = countSchemaTables;
	}

	/** Begins a statement that changes the rows with certain ids. */
	String updateByIds() {
		return "update " + tableByIds();
	}

	/** In MySQL, only the form for several tables takes a hint. */
	String deleteByIds() {
		return ((this == MYSQL) ? "delete governed_task from " : "delete from ") + tableByIds();
	}

	/**
	 * MySQL prefers to scan a table if the ids are much of it. It would then wait for
	 * each locked row on its way, such as one in an application's open transaction.
	 */
	private String tableByIds() {
		return (this == MYSQL) ? "governed_task force index (primary)" : "governed_task";
	}

	/** Asks a database for the name of its product. */
	public static String productOf(DataSource dataSource) {
		try (Connection connection = dataSource.getConnection()) {
			return connection.getMetaData().getDatabaseProductName();
		}
		catch (SQLException ex) {
			throw Database.failure(ex);
		}
	}

	/** Empty if the product is not a server that the store runs on. */
	public static Optional<Dialect> ofServer(String product) {
		return switch (product) {
			case "PostgreSQL" -> Optional.of(POSTGRESQL);
			case "MySQL", "MariaDB" -> Optional.of(MYSQL);
			default -> Optional.empty();
		};
	}

}
