package io.github.governedpool.internal.replay;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

import io.github.governedpool.store.StoredTask;
import io.github.governedpool.store.TaskStore;
import io.github.governedpool.store.TaskStoreException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.mockito.ArgumentMatchers.anyList;
import static org.mockito.BDDMockito.given;
import static org.mockito.BDDMockito.willAnswer;
import static org.mockito.Mockito.mock;

class GroupWriterTests {

	private static final TaskStore.Placement ROW = TaskStore.Placement
		.due(new StoredTask("id", "mail", "work", "[]", "{}", Instant.EPOCH, 0, null, StoredTask.State.WAITING));

	private final AtomicInteger rows = new AtomicInteger();

	private final TaskStore store = mock();

	private final Census census = new Census(mock());

	private final GroupWriter writer = new GroupWriter(store,
			new ReplaySettings(2, Duration.ofMinutes(1), Duration.ofMinutes(1), 1, Duration.ZERO), census, Thread::new);

	@AfterEach
	void close() {
		writer.close();
	}

	@Test
	void rowWrittenDuringACountTakesOnlyOnePlace() {
		willAnswer((add) -> rows.incrementAndGet()).given(store).add(anyList());
		given(store.summary()).willAnswer((summary) -> {
			if (rows.get() == 0) {
				writer.write(ROW);
			}
			return List.of(new TaskStore.Group("mail", "work", rows.get(), 0, 0, Instant.EPOCH));
		});
		census.count(store);

		writer.write(ROW);

		assertThatExceptionOfType(TaskStoreException.class).isThrownBy(() -> writer.write(ROW))
			.withMessageContaining("full");
		assertThat(rows).hasValue(2);
	}

}
