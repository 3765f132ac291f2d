package io.github.governedpool;

import java.lang.reflect.Type;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.core.ParameterizedTypeReference;
import org.springframework.util.ReflectionUtils;

import static java.util.Objects.requireNonNull;

/**
 * {@link Replayable} for an injected executor. Declare one as a bean, and hand its calls
 * to a governed pool: {@code executor.execute(sendSms.with(sms))}.
 *
 * @param <T> the argument's type
 */
public final class ReplayableTask<T extends @Nullable Object> {

	private static final Logger logger = LoggerFactory.getLogger(ReplayableTask.class);

	private final String name;

	private final Type argumentType;

	private final Body<T> body;

	private final boolean writeAhead;

	private ReplayableTask(String name, Type argumentType, Body<T> body, boolean writeAhead) {
		this.name = requireNonNull(name);
		this.argumentType = argumentType;
		this.body = requireNonNull(body);
		this.writeAhead = writeAhead;
	}

	/**
	 * Declares a task. Calls are stored under the name, so keep it when the code changes.
	 */
	public static <T> ReplayableTask<T> of(String name, Class<T> argumentType, Body<T> body) {
		return new ReplayableTask<>(name, argumentType, body, true);
	}

	/** Declares a task whose argument has a generic type. */
	public static <T> ReplayableTask<T> of(String name, ParameterizedTypeReference<T> argumentType, Body<T> body) {
		return new ReplayableTask<>(name, argumentType.getType(), body, true);
	}

	/**
	 * Returns this task with the given {@linkplain Replayable#writeAhead() write mode}.
	 */
	public ReplayableTask<T> writeAhead(boolean enabled) {
		return new ReplayableTask<>(name, argumentType, body, enabled);
	}

	/** Returns one call, to be passed as it is to a governed pool's {@code execute}. */
	public Call<T> with(T argument) {
		return new Call<>(this, argument);
	}

	public String name() {
		return name;
	}

	public Type argumentType() {
		return argumentType;
	}

	public Body<T> body() {
		return body;
	}

	public boolean isWriteAhead() {
		return writeAhead;
	}

	/**
	 * What a task does. If it throws, it is retried.
	 *
	 * @param <T> the argument's type
	 */
	@FunctionalInterface
	public interface Body<T extends @Nullable Object> {

		void run(T argument) throws Exception;

	}

	/**
	 * A task and its argument.
	 *
	 * @param <T> the argument's type
	 */
	public record Call<T extends @Nullable Object>(ReplayableTask<T> task, T argument) implements Runnable {

		/**
		 * A governed pool never calls this. On any other executor the task runs once,
		 * unstored.
		 */
		@Override
		public void run() {
			logger.warn("'{}' is running without being stored. Pass it directly to a governed pool's execute()",
					task.name);
			try {
				task.body.run(argument);
			}
			catch (Exception ex) {
				ReflectionUtils.rethrowRuntimeException(ex);
			}
		}

		/** Leaves out the argument, which may be personal. */
		@Override
		public String toString() {
			return "a call of '" + task.name + "'";
		}

	}

}
