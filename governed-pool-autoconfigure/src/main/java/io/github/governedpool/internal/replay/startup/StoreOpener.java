package io.github.governedpool.internal.replay.startup;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.sql.DataSource;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.governedpool.internal.jdbc.Dialect;
import io.github.governedpool.internal.jdbc.JdbcTaskStore;
import io.github.governedpool.internal.jdbc.RoutingDataSources;
import io.github.governedpool.internal.jdbc.ServerDatabase;
import io.github.governedpool.internal.settings.GovernedProperties;
import io.github.governedpool.internal.settings.InvalidSettingsException;
import io.github.governedpool.internal.settings.Settings;
import io.github.governedpool.store.TaskStore;
import io.github.governedpool.store.TaskStoreException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.NoUniqueBeanDefinitionException;
import org.springframework.core.env.Environment;
import org.springframework.util.FileSystemUtils;

import static java.util.Objects.requireNonNull;

/**
 * Chooses the store and opens it, when a replayable task first needs one. Where tasks
 * would not be safe, it stops start-up and says what to set.
 */
public final class StoreOpener implements AutoCloseable {

	private static final Logger logger = LoggerFactory.getLogger(StoreOpener.class);

	private static final String TYPE = "governed.store.type";

	private static final String DATA_SOURCE = "governed.store.data-source";

	/** Databases for development, beside which a file needs no setting. */
	private static final Set<String> DEVELOPMENT_DATABASES = Set.of("H2", "HSQL Database Engine", "Apache Derby");

	private final BeanFactory beans;

	private final Deployment deployment;

	private final Settings settings;

	private final GovernedProperties.Store store;

	private final Consumer<String> onRepair;

	@GuardedBy("this")
	private @Nullable JdbcTaskStore opened;

	@GuardedBy("this")
	private @Nullable Path temporary;

	public StoreOpener(BeanFactory beans, Deployment deployment, Settings settings, Consumer<String> onRepair) {
		this.beans = beans;
		this.deployment = deployment;
		this.settings = settings;
		this.store = settings.properties().store();
		this.onRepair = onRepair;
	}

	public TaskStore open() {
		TaskStore own = beans.getBeanProvider(TaskStore.class).getIfAvailable();
		if (own != null) {
			return withTasksOfTheFile(own);
		}
		if (store.type() != GovernedProperties.Store.Type.EMBEDDED) {
			return openOnce(dataSource());
		}
		if (store.dataSource() != null) {
			throw refusal(DATA_SOURCE, "It has no effect, since the store's type is embedded", "Remove one of the two");
		}
		return openOnce(null);
	}

	private @Nullable DataSource dataSource() {
		DataSource chosen = (store.dataSource() != null) ? named(store.dataSource()) : primary();
		if (chosen == null) {
			return null;
		}
		return RoutingDataSources.defaultTarget(chosen)
			.orElseThrow(() -> refusal(DATA_SOURCE, "The data source routes to several databases, and has no default",
					"Set this to the name of a DataSource bean, or to one of "
							+ RoutingDataSources.targets(chosen).keySet()));
	}

	private @Nullable DataSource primary() {
		try {
			return beans.getBeanProvider(DataSource.class).getIfAvailable();
		}
		catch (NoUniqueBeanDefinitionException ex) {
			throw refusal(DATA_SOURCE, "The application has several data sources, and none is primary",
					"Set this to one of " + ex.getBeanNamesFound() + ", or set " + TYPE + " to embedded");
		}
	}

	private DataSource named(String name) {
		if (beans.containsBean(name) && beans.getBean(name) instanceof DataSource bean) {
			return bean;
		}
		return beans.getBeanProvider(DataSource.class)
			.stream()
			.flatMap((each) -> Stream.ofNullable(RoutingDataSources.targets(each).get(name)))
			.findFirst()
			.orElseThrow(() -> refusal(DATA_SOURCE, "There is no such data source",
					"Give the name of a DataSource bean, or a key of a routing data source"));
	}

	private synchronized TaskStore openOnce(@Nullable DataSource dataSource) {
		if (opened != null) {
			return opened;
		}
		String product = (dataSource != null) ? Dialect.productOf(dataSource) : "";
		Optional<Dialect> dialect = Dialect.ofServer(product);
		if (dialect.isPresent()) {
			opened = openServer(dialect.get(), requireNonNull(dataSource));
			return withTasksOfTheFile(opened);
		}
		checkFileWillDo(product);
		opened = new StoreFile(isTemporary() ? temporaryFile() : file(), deployment, onRepair)
			.open(DEVELOPMENT_DATABASES.contains(product));
		return opened;
	}

	private JdbcTaskStore openServer(Dialect dialect, DataSource dataSource) {
		try {
			JdbcTaskStore server = new JdbcTaskStore(new ServerDatabase(dialect, dataSource), deployment.application(),
					store.initializeSchema());
			logger.info("Replayable tasks are stored in the application's database, in the table governed_task");
			return server;
		}
		catch (TaskStoreException ex) {
			throw new TaskStoreException(ex.getMessage()
					+ ". The store needs PostgreSQL 9.6, MySQL 8.0 or MariaDB 10.6 "
					+ "or later, and the right to select, insert, update and delete in governed_task. Otherwise name another database in "
					+ DATA_SOURCE + ", or set " + TYPE + " to embedded", ex);
		}
	}

	private void checkFileWillDo(String product) {
		if (store.type() == GovernedProperties.Store.Type.JDBC || store.dataSource() != null) {
			throw refusal((store.dataSource() != null) ? DATA_SOURCE : TYPE,
					"The store needs a PostgreSQL, MySQL or MariaDB DataSource, and found "
							+ (product.isEmpty() ? "none" : product),
					"Add one, or remove this setting to keep tasks in a file");
		}
		if (!StoreFile.hasDriver()) {
			throw refusal(TYPE, "Replayable tasks would be kept in a file, and SQLite has been left out",
					"Give the application a PostgreSQL, MySQL or MariaDB DataSource, or add org.xerial:sqlite-jdbc");
		}
		if (store.path() != null || isTemporary()) {
			return;
		}
		if (deployment.purpose() == Deployment.Purpose.SERVICE || deployment.cloud() != null) {
			deployment.whereFileWouldVanish(file()).ifPresent((where) -> {
				throw refusal("governed.store.path",
						"Replayable tasks would be kept in a file, and " + where + " that vanishes with the container",
						"Set this to a file on a persistent volume, or give the application a PostgreSQL, MySQL or MariaDB DataSource");
			});
		}
		if (!product.isEmpty() && !product.equals("SQLite") && !DEVELOPMENT_DATABASES.contains(product)) {
			throw refusal("governed.store.path", "Replayable tasks cannot be stored in " + product,
					"Set this to keep them in a file on a lasting disk, or name a PostgreSQL, MySQL or MariaDB DataSource in "
							+ DATA_SOURCE + ", or declare a TaskStore bean");
		}
	}

	private TaskStore withTasksOfTheFile(TaskStore successor) {
		if (!isTemporary()) {
			new StoreFile(file(), deployment, onRepair).moveTasksTo(successor);
		}
		return successor;
	}

	/**
	 * Cached test contexts must not run each other's tasks, nor those of an earlier run.
	 */
	private boolean isTemporary() {
		return deployment.purpose() == Deployment.Purpose.TEST_CONTEXT && (store.path() == null || isPathCleared());
	}

	/** The settings pass over an empty value, but a test's must hide the real path. */
	private boolean isPathCleared() {
		String path = beans.getBean(Environment.class).getProperty("governed.store.path");
		return path != null && path.isBlank();
	}

	@GuardedBy("this")
	private Path temporaryFile() {
		try {
			temporary = Files.createTempDirectory("governed-pool");
			return temporary.resolve("tasks.db");
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	private Path file() {
		return (store.path() != null) ? Path.of(store.path())
				: Path.of("governed-pool", deployment.application().replaceAll("[^\\w.-]", "_") + ".db");
	}

	private InvalidSettingsException refusal(String key, String fault, String fix) {
		return new InvalidSettingsException(List.of(settings.problem(key, fault, fix)));
	}

	@Override
	public synchronized void close() throws IOException {
		if (opened != null) {
			opened.close();
		}
		FileSystemUtils.deleteRecursively(temporary);
	}

}
