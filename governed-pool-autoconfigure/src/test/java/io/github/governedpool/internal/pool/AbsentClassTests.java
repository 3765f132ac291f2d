package io.github.governedpool.internal.pool;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;

import io.github.governedpool.internal.executor.GovernedExecutor;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.beans.BeanUtils;
import org.springframework.core.OverridingClassLoader;

import static org.assertj.core.api.Assertions.assertThat;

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
		Runnable task = (Runnable) BeanUtils.instantiateClass(withoutLibrary.loadClass(type.getName()));
		pool.execute(task);
		pool.submit(task).get();
		CompletableFuture.runAsync(task, pool).get();
		assertThat(pools.atRest(pool).completed()).isEqualTo(3);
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
