package io.github.governedpool.internal.replay;

import java.io.IOException;
import java.lang.reflect.Type;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;

import io.github.governedpool.internal.context.TaskContext;
import io.github.governedpool.internal.executor.DurableSubmitter;
import io.github.governedpool.internal.replay.codec.ArgumentCodec;
import io.github.governedpool.internal.replay.codec.ContextCodec;
import io.github.governedpool.internal.replay.codec.UnstorableContextException;
import io.github.governedpool.store.StoredTask;
import io.github.governedpool.store.TaskStoreException;
import org.jspecify.annotations.Nullable;

/** Turns calls into rows, and rows back into arguments and context. */
public final class TaskCodec {

	private final Supplier<ArgumentCodec> arguments;

	private final Supplier<ContextCodec> contexts;

	private final long maxPayload;

	public TaskCodec(Supplier<ArgumentCodec> arguments, Supplier<ContextCodec> contexts, long maxPayload) {
		this.arguments = arguments;
		this.contexts = contexts;
		this.maxPayload = maxPayload;
	}

	/** Returns why a type cannot be a replayable's parameter. */
	public Optional<String> objectionTo(Type parameter) {
		return arguments.get().objectionTo(parameter);
	}

	/** Makes the row for a call on this thread, with this thread's context. */
	StoredTask encode(Declaration declaration, DurableSubmitter pool, @Nullable Object[] values, Instant now) {
		String refused = "A call of '" + declaration.name() + "' ";
		StoredTask row;
		try {
			row = new StoredTask(newId(now.toEpochMilli()), declaration.name(), pool.settings().name(),
					arguments.get().write(values, declaration.parameters()),
					contexts.get().write(declaration.name(), declaration.options().asCaller(), pool::decorate), now, 0,
					null, StoredTask.State.WAITING);
		}
		catch (UnstorableContextException ex) {
			throw new IllegalStateException(refused + "is refused: " + ex.getMessage());
		}
		catch (IOException | RuntimeException ex) {
			throw new TaskStoreException(refused + "could not be stored", ex);
		}
		if (row.size() > maxPayload) {
			throw new TaskStoreException(
					refused + "takes " + row.size() + " bytes, and governed.store.max-payload allows " + maxPayload
							+ ". Pass an id in place of the data, or raise the limit");
		}
		arguments.get().difference(values, row.arguments(), declaration.parameters()).ifPresent((difference) -> {
			throw new IllegalArgumentException(refused + "is refused: " + difference);
		});
		return row;
	}

	/**
	 * A version 7 UUID: it starts with the time, so new rows go to the end of the index.
	 */
	private static String newId(long millis) {
		ThreadLocalRandom random = ThreadLocalRandom.current();
		return new UUID((millis << 16) | 0x7000 | random.nextInt(0x1000), (random.nextLong() >>> 2) | Long.MIN_VALUE)
			.toString();
	}

	@Nullable Object[] arguments(Declaration declaration, StoredTask row) {
		try {
			return arguments.get().read(row.arguments(), declaration.parameters());
		}
		catch (IOException | RuntimeException ex) {
			throw unreadable(row,
					"arguments no longer fit " + declaration.parameters().stream().map(Type::getTypeName).toList(), ex);
		}
	}

	TaskContext context(Declaration declaration, StoredTask row) {
		try {
			return contexts.get().read(row.context(), declaration.options().asCaller());
		}
		catch (UnstorableContextException ex) {
			throw new TaskStoreException("Task " + row + " cannot be given its context: " + ex.getMessage());
		}
		catch (IOException | RuntimeException ex) {
			throw unreadable(row, "context cannot be read", ex);
		}
	}

	/** Jackson's message quotes the payload, so only its class is passed on. */
	private static TaskStoreException unreadable(StoredTask row, String what, Exception ex) {
		return new TaskStoreException("Task " + row + ": its " + what + " (" + ex.getClass().getSimpleName() + ")");
	}

}
