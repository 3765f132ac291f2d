package io.github.governedpool.internal.jdbc;

import io.github.governedpool.TestDatabase;

class MariaDbStoreTests extends ServerStoreContract {

	MariaDbStoreTests() {
		super(TestDatabase.MARIADB, Dialect.MYSQL);
	}

}
