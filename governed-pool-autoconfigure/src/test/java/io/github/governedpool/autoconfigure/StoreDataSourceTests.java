package io.github.governedpool.autoconfigure;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.SQLSyntaxErrorException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.sql.DataSource;

import com.alibaba.druid.pool.DruidDataSource;
import com.baomidou.dynamic.datasource.DynamicRoutingDataSource;
import com.baomidou.dynamic.datasource.ds.ItemDataSource;
import com.baomidou.dynamic.datasource.toolkit.DynamicDataSourceContextHolder;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.util.Credentials;
import io.github.governedpool.GovernedPools;
import io.github.governedpool.TestDatabase;
import io.github.governedpool.autoconfigure.ReplayApp.Mail;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import org.springframework.aop.framework.ProxyFactory;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.transaction.support.TransactionTemplate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/**
 * Which database gets the rows, behind the data sources that applications really have.
 */
class StoreDataSourceTests extends ReplayFixture {

	private final ThreadLocal<String> route = new ThreadLocal<>();

	@ParameterizedTest
	@EnumSource(names = { "POSTGRESQL", "MARIADB" })
	void withDynamicDatasourceRowsGoToThePrimaryWhateverTheCallerSelected(TestDatabase server) {
		String master = server.create();
		String other = server.create();
		DynamicRoutingDataSource dynamic = new DynamicRoutingDataSource(List.of());
		dynamic.addDataSource("master", item("master", master));
		dynamic.addDataSource("other", item("other", other));
		holding().withBean(DataSource.class, () -> dynamic).run((context) -> {
			DynamicDataSourceContextHolder.push("other");
			try {
				context.getBean(Mail.class).send("plain");
				inTransaction(context, true, () -> ReplayApp.sendSms(context, "committed"));
			}
			finally {
				DynamicDataSourceContextHolder.clear();
			}
			assertThat(argumentsIn(master)).containsExactlyInAnyOrder("[\"plain\"]", "[\"committed\"]");
		});
	}

	@ParameterizedTest
	@EnumSource(names = { "POSTGRESQL", "MARIADB" })
	void behindARoutingSourceOverDruidARowJoinsOnlyATransactionOnTheStoresDatabase(TestDatabase server)
			throws SQLException {
		String master = server.create();
		try (DruidDataSource first = druid(master); DruidDataSource second = druid(server.create())) {
			holding().withBean(DataSource.class, () -> routing(first, Map.of("master", first, "other", second)))
				.run((context) -> {
					JdbcTemplate jdbc = new JdbcTemplate(context.getBean(DataSource.class));
					inTransaction(context, false, () -> {
						ReplayApp.sendSms(context, "rolled back");
						assertThat(jdbc.queryForObject("select count(*) from governed_task", Long.class)).isOne();
					});
					route.set("other");
					inTransaction(context, true, () -> ReplayApp.sendSms(context, "elsewhere"));
					assertThat(argumentsIn(master)).containsExactly("[\"elsewhere\"]");
					route.remove();
					context.getBean(GovernedPools.class).tune("mail", Map.of("kinds.sms.paused", false));
					body.awaitRan("elsewhere");
					await().until(() -> argumentsIn(master).isEmpty());
				});
		}
	}

	@Test
	void aSubclassOfHikariMaySupplyItsOwnCredentials() {
		String url = TestDatabase.POSTGRESQL.create();
		HikariDataSource vault = new HikariDataSource() {
			@Override
			public Credentials getCredentials() {
				return Credentials.of("test", "");
			}
		};
		vault.setJdbcUrl(url.replace("?user=test", ""));
		holding().withBean(DataSource.class, () -> vault).run((context) -> {
			ReplayApp.sendSms(context, "x");
			assertThat(argumentsIn(url)).hasSize(1);
		});
	}

	@Test
	void aRoutingSourceWithNoDefaultNamesTheSettingThatPicksOne() {
		runner().withBean(DataSource.class, () -> routing(null, Map.of("eu", h2(), "us", h2())))
			.run((context) -> assertThat(context.getStartupFailure())
				.hasMessageContainingAll("governed.store.data-source", "[eu, us]"));
	}

	@Test
	void theSettingPicksABeanOrARoute() {
		String bean = TestDatabase.POSTGRESQL.create();
		String routed = TestDatabase.MARIADB.create();
		Map.of("tasks", bean, "eu", routed)
			.forEach((name, url) -> holding("governed.store.data-source=" + name)
				.withBean("tasks", DataSource.class, () -> TestDatabase.connect(bean))
				.withBean("router", DataSource.class,
						() -> routing(null, Map.of("eu", new DriverManagerDataSource(routed))))
				.run((context) -> {
					ReplayApp.sendSms(context, name);
					assertThat(argumentsIn(url)).containsExactly("[\"" + name + "\"]");
				}));
	}

	@Test
	void aSettingThatNamesNoUsableDataSourceIsRefused() {
		runner("governed.store.data-source=missing")
			.run((context) -> assertThat(context.getStartupFailure()).hasMessageContaining("no such data source"));
		runner("governed.store.data-source=main").withBean("main", DataSource.class, StoreDataSourceTests::h2)
			.run((context) -> assertThat(context.getStartupFailure()).hasMessageContaining("found H2"));
	}

	@Test
	void aServerWithoutSkipLockedIsRefusedAtStartUp() {
		DataSource old = intercepted(new DriverManagerDataSource(TestDatabase.MARIADB.create()), (call) -> {
			if (Arrays.toString(call.getArguments()).contains("skip locked")) {
				throw new SQLSyntaxErrorException("You have an error in your SQL syntax near 'skip locked'");
			}
			return call.proceed();
		});
		HikariDataSource pool = new HikariDataSource();
		pool.setDataSource(old);
		runner().withBean(DataSource.class, () -> pool)
			.run((context) -> assertThat(context.getStartupFailure()).hasMessageContainingAll("skip locked",
					"MySQL 8.0", "governed.store.data-source"));
	}

	@Test
	void aUserWhoMayNotDeleteIsRefusedAtStartUp() {
		String url = TestDatabase.POSTGRESQL.create();
		runner().withBean(DataSource.class, () -> TestDatabase.connect(url))
			.run((context) -> assertThat(argumentsIn(url)).isEmpty());
		String user = "u" + System.nanoTime();
		new JdbcTemplate(new DriverManagerDataSource(url)).execute(
				"create user " + user + "; grant select, insert, update on all tables in schema public to " + user);
		runner().withBean(DataSource.class, () -> TestDatabase.connect(url.replace("user=test", "user=" + user)))
			.run((context) -> assertThat(context.getStartupFailure()).hasMessageContainingAll("trial task",
					"permission denied"));
	}

	@Test
	void anApplicationOnAnUnsupportedDatabaseMustChooseAFile() {
		DataSource oracle = intercepted(h2(),
				(call) -> call.getMethod().getName().equals("getDatabaseProductName") ? "Oracle" : call.proceed());
		runner("governed.store.path=").withBean(DataSource.class, () -> oracle)
			.run((context) -> assertThat(context.getStartupFailure())
				.hasMessageContainingAll("cannot be stored in Oracle", "governed.store.path"));
		runner().withBean(DataSource.class, () -> oracle).run((context) -> assertThat(context).hasNotFailed());
	}

	/** Keeps tasks in the store, where the test can see them. */
	private ApplicationContextRunner holding(String... properties) {
		return runner("governed.pools.mail.after-commit=true", "governed.pools.mail.kinds.send.paused=true",
				"governed.pools.mail.kinds.sms.paused=true")
			.withPropertyValues(properties)
			.withConfiguration(AutoConfigurations.of(Manager.class));
	}

	private static void inTransaction(ApplicationContext context, boolean commit, Runnable work) {
		new TransactionTemplate(context.getBean(DataSourceTransactionManager.class)).executeWithoutResult((status) -> {
			work.run();
			if (!commit) {
				status.setRollbackOnly();
			}
		});
	}

	private static List<String> argumentsIn(String url) {
		return new JdbcTemplate(new DriverManagerDataSource(url)).queryForList("select arguments from governed_task",
				String.class);
	}

	private static DataSource item(String name, String url) {
		DataSource pool = TestDatabase.connect(url);
		return new ItemDataSource(name, pool, pool, false, false, null);
	}

	/** A subclass with the SQL firewall on, as Druid's starter and RuoYi make it. */
	private static DruidDataSource druid(String url) throws SQLException {
		DruidDataSource druid = new DruidDataSource() {
		};
		druid.setUrl(url);
		druid.setValidationQuery("select 1");
		druid.setFilters("stat,wall");
		return druid;
	}

	private DataSource routing(DataSource byDefault, Map<Object, Object> targets) {
		AbstractRoutingDataSource router = new AbstractRoutingDataSource() {
			@Override
			protected Object determineCurrentLookupKey() {
				return route.get();
			}
		};
		router.setDefaultTargetDataSource(byDefault);
		router.setTargetDataSources(targets);
		return router;
	}

	/** Intercepts a data source, its connections and their metadata. */
	@SuppressWarnings("unchecked")
	private static <T> T intercepted(Object target, MethodInterceptor interceptor) {
		ProxyFactory proxy = new ProxyFactory();
		proxy.setTarget(target);
		Stream.of(DataSource.class, Connection.class, DatabaseMetaData.class)
			.filter((type) -> type.isInstance(target))
			.forEach(proxy::addInterface);
		proxy.addAdvice((MethodInterceptor) (call) -> {
			Object result = interceptor.invoke(call);
			return (result instanceof Connection || result instanceof DatabaseMetaData)
					? intercepted(result, interceptor) : result;
		});
		return (T) proxy.getProxy();
	}

	@Configuration(proxyBeanMethods = false)
	static class Manager {

		@Bean
		@ConditionalOnSingleCandidate(DataSource.class)
		DataSourceTransactionManager transactionManager(DataSource dataSource) {
			return new DataSourceTransactionManager(dataSource);
		}

	}

}
