package io.github.governedpool.internal.replay;

import java.util.List;

import com.google.common.collect.Lists;
import io.github.governedpool.store.StoredTask;
import io.github.governedpool.store.TaskStore;

/**
 * Moves every task from one store to another. Each is added before it is deleted, so a
 * crash part-way loses none.
 */
public final class Transfer {

	private static final int PAGE = 100;

	private Transfer() {
	}

	/** Returns how many were moved. */
	public static long moveAll(TaskStore from, TaskStore to) {
		TaskStore.Query first = new TaskStore.Query(null, null, "", PAGE, true);
		long moved = 0;
		for (List<StoredTask> page = from.list(first); !page.isEmpty(); page = from.list(first)) {
			to.add(Lists.transform(page, TaskStore.Placement::due));
			moved += from.delete(Lists.transform(page, StoredTask::id));
		}
		return moved;
	}

}
