package io.github.governedpool.internal.context;

import org.jspecify.annotations.Nullable;

/**
 * Carries a context class loader that extends the application's, such as the web
 * server's, by which JNDI finds its names. Any other might not see the application's
 * classes, so the task gets the application's own.
 */
public final class ClassLoaderCarrier extends Carrier {

	/** Stands for a thread that had no context class loader. */
	private static final Object NONE = new Object();

	private final @Nullable ClassLoader application;

	public ClassLoaderCarrier(@Nullable ClassLoader application) {
		this.application = application;
	}

	@Override
	public @Nullable Object capture() {
		ClassLoader own = Thread.currentThread().getContextClassLoader();
		for (ClassLoader loader = own; loader != null; loader = loader.getParent()) {
			if (loader == application) {
				return (own != application) ? own : null;
			}
		}
		return null;
	}

	@Override
	public @Nullable Object enter(@Nullable Object value) {
		ClassLoader previous = Thread.currentThread().getContextClassLoader();
		use(value);
		return (previous == application) ? null : (previous != null) ? previous : NONE;
	}

	@Override
	public void exit(@Nullable Object value, @Nullable Object undo) {
		use(undo);
	}

	private void use(@Nullable Object token) {
		ClassLoader loader = (token == null) ? application : (token != NONE) ? (ClassLoader) token : null;
		Thread thread = Thread.currentThread();
		if (thread.getContextClassLoader() != loader) {
			thread.setContextClassLoader(loader);
		}
	}

}
