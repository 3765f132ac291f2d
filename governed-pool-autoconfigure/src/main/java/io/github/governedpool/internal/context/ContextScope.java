package io.github.governedpool.internal.context;

/** Closing it puts the thread's own context back, and never throws. */
@FunctionalInterface
public interface ContextScope extends AutoCloseable {

	ContextScope NONE = () -> {
	};

	@Override
	void close();

}
