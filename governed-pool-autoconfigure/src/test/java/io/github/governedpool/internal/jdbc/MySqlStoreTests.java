package io.github.governedpool.internal.jdbc;

import io.github.governedpool.TestDatabase;

class MySqlStoreTests extends ServerStoreContract {

	MySqlStoreTests() {
		super(TestDatabase.MYSQL, Dialect.MYSQL);
	}

}
