package io.github.governedpool.internal.context;

import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;

import org.jspecify.annotations.Nullable;

import org.springframework.util.CustomizableThreadCreator;

/**
 * Makes threads that inherit nothing from whichever thread happens to need them: no
 * thread-locals, class loader, group, priority or daemon flag.
 */
public final class ThreadSource {

	private final ThreadGroup group = Thread.currentThread().getThreadGroup();

	private final @Nullable ClassLoader classLoader;

	public ThreadSource(@Nullable ClassLoader classLoader) {
		this.classLoader = classLoader;
	}

	/** Returns a factory for a pool's workers. */
	public ThreadFactory workers(String prefix, boolean virtual) {
		return named(prefix, virtual ? virtualThreads() : platformThreads(false));
	}

	/**
	 * Returns a factory for the library's own threads, which never keep an application
	 * alive.
	 */
	public ThreadFactory daemons(String role) {
		return named("governed-" + role + "-", platformThreads(true));
	}

	/**
	 * Returns a platform thread with the group, priority and daemon flag that code set.
	 */
	@SuppressWarnings("ThreadPriorityCheck")
	public Thread shapedBy(CustomizableThreadCreator code, Runnable work) {
		Thread thread = new Thread(code.getThreadGroup(), work, "", 0, false);
		thread.setContextClassLoader(classLoader);
		thread.setPriority(code.getThreadPriority());
		thread.setDaemon(code.isDaemon());
		return thread;
	}

	public ThreadGroup group() {
		return group;
	}

	/** With virtual threads this runs for each task, so it uses no format string. */
	private ThreadFactory named(String prefix, ThreadFactory factory) {
		AtomicLong made = new AtomicLong();
		return (work) -> {
			Thread thread = factory.newThread(work);
			thread.setName(prefix + made.getAndIncrement());
			thread.setContextClassLoader(classLoader);
			return thread;
		};
	}

	@SuppressWarnings("ThreadPriorityCheck")
	private ThreadFactory platformThreads(boolean daemon) {
		return (work) -> {
			Thread thread = new Thread(group, work, "", 0, false);
			thread.setDaemon(daemon);
			thread.setPriority(Thread.NORM_PRIORITY);
			return thread;
		};
	}

	/**
	 * By reflection, because this is Java 17 bytecode. Spring's own factory would inherit
	 * thread-locals.
	 */
	private static ThreadFactory virtualThreads() {
		try {
			Class<?> type = Class.forName("java.lang.Thread$Builder");
			Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
			type.getMethod("inheritInheritableThreadLocals", boolean.class).invoke(builder, false);
			return (ThreadFactory) type.getMethod("factory").invoke(builder);
		}
		catch (ReflectiveOperationException ex) {
			throw new IllegalStateException("Virtual threads need Java 21 or later", ex);
		}
	}

}
