package io.github.governedpool;

import java.util.UUID;

import com.zaxxer.hikari.HikariDataSource;

import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

/**
 * The database servers that {@code .ci/databases} starts. Tests that need one are skipped
 * without it.
 */
public enum TestDatabase {

	POSTGRESQL, MARIADB,

	/** Debian has no MySQL, so this is one that you start. */
	MYSQL;

	/** Creates an empty database, and returns its URL. */
	public String create() {
		String server = System.getenv("TEST_" + name() + "_URL");
		assumeTrue(server != null, "No " + name() + " server");
		String name = "t" + UUID.randomUUID().toString().replace("-", "");
		new JdbcTemplate(new DriverManagerDataSource(server)).execute("create database " + name);
		return server.replaceFirst("/\\w*\\?", "/" + name + "?");
	}

	public static HikariDataSource connect(String url) {
		HikariDataSource dataSource = new HikariDataSource();
		dataSource.setJdbcUrl(url);
		dataSource.setMaximumPoolSize(4);
		return dataSource;
	}

}
