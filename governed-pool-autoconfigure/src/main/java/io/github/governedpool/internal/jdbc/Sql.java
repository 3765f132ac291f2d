package io.github.governedpool.internal.jdbc;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

import org.jspecify.annotations.Nullable;

/** Statements on one connection. */
record Sql(Connection connection) {

	int update(String statement, List<? extends @Nullable Object> parameters) throws SQLException {
		try (PreparedStatement prepared = prepare(statement, parameters)) {
			return prepared.executeUpdate();
		}
	}

	<T> List<T> query(String statement, List<? extends @Nullable Object> parameters, Row<T> mapper)
			throws SQLException {
		try (PreparedStatement prepared = prepare(statement, parameters); ResultSet rows = prepared.executeQuery()) {
			List<T> results = new ArrayList<>();
			while (rows.next()) {
				results.add(mapper.read(rows));
			}
			return results;
		}
	}

	int number(String query) throws SQLException {
		return query(query, List.of(), (row) -> row.getInt(1)).get(0);
	}

	void execute(String statement) throws SQLException {
		try (Statement plain = connection.createStatement()) {
			plain.execute(statement);
		}
	}

	private PreparedStatement prepare(String statement, List<? extends @Nullable Object> parameters)
			throws SQLException {
		PreparedStatement prepared = connection.prepareStatement(statement);
		for (int i = 0; i < parameters.size(); i++) {
			prepared.setObject(i + 1, parameters.get(i));
		}
		return prepared;
	}

	/** Returns {@code (?, ?, ?)}. */
	static String marks(int count) {
		return "(" + String.join(", ", Collections.nCopies(count, "?")) + ")";
	}

	@FunctionalInterface
	interface Row<T> {

		T read(ResultSet row) throws SQLException;

	}

}
