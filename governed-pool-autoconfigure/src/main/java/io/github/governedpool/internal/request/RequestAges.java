package io.github.governedpool.internal.request;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

import io.github.governedpool.internal.isolation.Limiter;

/**
 * What one route's requests are doing. A request that is sending its response, such as a
 * download or an event stream, is never late. Nor is one that is computing or reading its
 * body, until it has done so for a very long time: on a saturated processor every route
 * is slow, and an upload goes at its client's pace.
 *
 * @param earlierStreams how many are sending, if few have begun to lately. Those say
 * nothing of the rest
 * @param active how many are sending, receiving or computing
 * @param overdue how many are blocked, and older than they should be
 * @param hung how many are blocked, and far older than that
 */
record RequestAges(int running, int earlierStreams, int active, int overdue, int hung) {

	/** For a route that need not be looked at. */
	static final RequestAges NONE = new RequestAges(0, 0, 0, 0, 0);

	private static final int SAMPLED_THREADS = 16;

	private static final int LATEST_STREAMS = 10;

	/** Past this, it is an endless loop or a client that holds threads to no purpose. */
	private static final double WORKING_SECONDS = 30;

	/** Where a thread waits for a request's body, on Tomcat and on Jetty. */
	private static final Pattern BODY_READER = Pattern
		.compile("org\\.apache\\.catalina\\.connector\\.InputBuffer|org\\.eclipse\\.jetty\\..*\\.HttpInput");

	private static final int BODY_READER_DEPTH = 24;

	/**
	 * Looks at requests.
	 * @param requests oldest first
	 */
	static RequestAges of(Collection<Request> requests, RouteHealth.Patience patience) {
		List<Request> silent = requests.stream().filter((request) -> !request.isSending()).toList();
		if (silent.isEmpty() || (silent.get(0).ageSeconds() < WORKING_SECONDS && areWorking(silent, patience))) {
			return new RequestAges(requests.size(), 0, requests.size(), 0, 0);
		}
		List<Request> streams = requests.stream().filter((request) -> request.sendingSeconds() > 0).toList();
		int sending = requests.size() - silent.size();
		return new RequestAges(requests.size(), keepBeginning(streams, silent, patience) ? 0 : sending, sending,
				olderThan(patience.overdueSeconds(), silent), olderThan(patience.hungSeconds(), silent));
	}

	/**
	 * Whether the silent requests may yet begin their responses. They may if most of the
	 * latest streams waited about as long. While streams still begin, it is enough that
	 * one did, or that new streams are half as many as they. The oldest tenth are left
	 * out, so that a few that hang decide nothing.
	 */
	private static boolean keepBeginning(List<Request> streams, List<Request> silent, RouteHealth.Patience patience) {
		double waited = silent.get(silent.size() / 10).ageSeconds();
		long alike = streams.stream()
			.sorted(Comparator.comparingDouble(Request::sendingSeconds))
			.limit(LATEST_STREAMS)
			.filter((stream) -> waited <= 1.5 * (stream.ageSeconds() - stream.sendingSeconds()))
			.count();
		return 2 * alike > LATEST_STREAMS || (begunWithin(patience.hungSeconds(), streams) > 0
				&& (alike > 0 || 2 * begunWithin(waited, streams) >= silent.size()));
	}

	private static long begunWithin(double seconds, List<Request> streams) {
		return streams.stream().filter((stream) -> stream.sendingSeconds() <= seconds).count();
	}

	private static int olderThan(double seconds, List<Request> requests) {
		return (int) requests.stream().filter((request) -> request.ageSeconds() >= seconds).count();
	}

	/**
	 * Requests that have only just begun say nothing, since they have had no time to
	 * block. Reading stacks pauses the JVM, so that is put off until one is overdue.
	 */
	@SuppressWarnings("deprecation")
	private static boolean areWorking(List<Request> requests, RouteHealth.Patience patience) {
		List<Thread> threads = requests.stream()
			.limit(SAMPLED_THREADS)
			.filter((request) -> request.ageSeconds() >= Limiter.TICK_NANOS / 1e9)
			.map(Request::thread)
			.toList();
		int depth = (requests.get(0).ageSeconds() >= patience.overdueSeconds()) ? BODY_READER_DEPTH : 0;
		ThreadInfo[] infos = ManagementFactory.getThreadMXBean()
			.getThreadInfo(threads.stream().mapToLong(Thread::getId).toArray(), depth);
		long working = IntStream.range(0, infos.length)
			.filter((i) -> (infos[i] != null) ? isWorking(infos[i]) : isWorking(threads.get(i), depth > 0))
			.count();
		return 2 * working > infos.length;
	}

	private static boolean isWorking(ThreadInfo thread) {
		return (thread.getThreadState() == Thread.State.RUNNABLE && !thread.isInNative())
				|| readsBody(thread.getStackTrace());
	}

	/**
	 * A virtual thread has no {@link ThreadInfo}, and is not runnable while it waits for
	 * a socket.
	 */
	private static boolean isWorking(Thread virtual, boolean withStack) {
		return virtual.getState() == Thread.State.RUNNABLE || (withStack && readsBody(virtual.getStackTrace()));
	}

	private static boolean readsBody(StackTraceElement[] stack) {
		return Arrays.stream(stack).anyMatch((frame) -> BODY_READER.matcher(frame.getClassName()).matches());
	}

}
