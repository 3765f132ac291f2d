package io.github.governedpool.internal.pool;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;

import io.github.governedpool.internal.config.PoolSettings.Policy;
import io.github.governedpool.internal.executor.GovernedExecutor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.beans.BeanUtils;
import org.springframework.core.OverridingClassLoader;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

/** Tasks whose classes name an optional library that the application has left out. */
class AbsentClassTests {

	@RegisterExtension
	final TestPools pools = new TestPools();

	private final ClassLoader withoutLibrary = new OverridingClassLoader(getClass().getClassLoader()) {
		@Override
		protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
			if (name.equals(Library.class.getName())) {
				throw new ClassNotFoundException(name);
			}
			return super.loadClass(name, resolve);
		}
	};

	@ParameterizedTest
	@ValueSource(classes = { InAMethod.class, InAField.class, InAFuturesMethod.class })
	void theyRunHoweverTheyAreSubmitted(Class<?> type) throws Exception {
		GovernedExecutor pool = pools.create(1, 1, 10);
		Runnable task = newTask(type);
		pool.execute(task);
		pool.submit(task).get();
		CompletableFuture.runAsync(task, pool).get();
		assertThat(pools.atRest(pool).completed()).isEqualTo(3);
	}

	@Test
	void oneThatIsAFutureSettlesIfItIsDropped() throws Exception {
		Runnable task = newTask(InAFuturesMethod.class);
		pools.blocked(0, Policy.DISCARD).execute(task);
		assertThat((Future<?>) task).isDone();
	}

	@Test
	void oneWhoseFieldsCannotBeReadIsNeverDropped() throws Exception {
		Runnable task = newTask(InAField.class);
		assertThatExceptionOfType(RejectedExecutionException.class)
			.isThrownBy(() -> pools.blocked(0, Policy.DISCARD).execute(task));
	}

	private Runnable newTask(Class<?> type) throws ClassNotFoundException {
		return (Runnable) BeanUtils.instantiateClass(withoutLibrary.loadClass(type.getName()));
	}

	static class Library {

	}

	public static class InAMethod implements Runnable {

		public void use(Library library) {
		}

		@Override
		public void run() {
		}

	}

	public static class InAField implements Runnable {

		Library library;

		@Override
		public void run() {
		}

	}

	public static class InAFuturesMethod extends FutureTask<Object> {

		InAFuturesMethod() {
			super(Object::new);
		}

		public void use(Library library) {
		}

	}

}
