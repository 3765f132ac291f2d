package io.github.governedpool.internal.jdbc;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.github.governedpool.store.TaskStore;
import io.github.governedpool.store.TaskStoreException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class SqliteStoreTests extends TaskStoreContract {

	@TempDir
	Path directory;

	@Override
	Database connect() {
		return new EmbeddedDatabase(directory.resolve("odd name #%/tasks.db"));
	}

	@Test
	@EnabledOnOs({ OS.LINUX, OS.MAC })
	void onlyTheOwnerCanReadTheFiles() throws IOException {
		open("shop").add(List.of(TaskStore.Placement.due(task(1))));
		try (Stream<Path> files = Files.walk(directory)) {
			assertThat(files.filter(Files::isRegularFile)).hasSize(3)
				.allSatisfy((file) -> assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
					.isEqualTo("rw-------"));
		}
	}

	@Test
	void aFullDiskIsNamedAndLosesNothing() {
		Database database = connect();
		try (JdbcTaskStore store = new JdbcTaskStore(database, "shop", true)) {
			database.write((sql) -> sql.number("pragma max_page_count = 12"));
			AtomicInteger stored = new AtomicInteger();
			assertThatThrownBy(() -> IntStream.range(0, 1000).forEach((i) -> {
				store.add(List.of(TaskStore.Placement.due(task(i))));
				stored.incrementAndGet();
			})).isInstanceOf(TaskStoreException.class).hasMessageContaining("disk is full");
			assertThat(all(store)).isNotEmpty().hasSize(stored.get());
			database.write((sql) -> sql.number("pragma max_page_count = 1000"));
			assertThat(claim(store, "me", Duration.ofMinutes(1))).isNotEmpty();
		}
	}

	@Test
	void instancesCanAllOpenANewFileAtOnce() {
		for (int i = 0; i < 200; i++) {
			Path file = directory.resolve(i + ".db");
			Stream
				.generate(() -> CompletableFuture.supplyAsync(() -> new EmbeddedDatabase(file),
						(work) -> new Thread(work).start()))
				.limit(4)
				.toList()
				.forEach((opening) -> {
					try (EmbeddedDatabase database = opening.join()) {
						assertThat(database.<List<String>>read(
								(sql) -> sql.query("pragma journal_mode", List.of(), (row) -> row.getString(1))))
							.containsExactly("wal");
					}
				});
		}
	}

}
