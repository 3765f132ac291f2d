package io.github.governedpool.internal.jdbc;

import io.github.governedpool.TestDatabase;

class PostgresqlStoreTests extends ServerStoreContract {

	PostgresqlStoreTests() {
		super(TestDatabase.POSTGRESQL, Dialect.POSTGRESQL);
	}

}
