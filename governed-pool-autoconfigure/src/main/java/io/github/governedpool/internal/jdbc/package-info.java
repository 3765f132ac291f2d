/**
 * The task store on SQLite, PostgreSQL and MySQL or MariaDB. It uses plain JDBC, because
 * Spring's JDBC module on the class path would make Boot demand a {@code DataSource}.
 */
@NullMarked
package io.github.governedpool.internal.jdbc;

import org.jspecify.annotations.NullMarked;
