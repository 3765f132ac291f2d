package io.github.governedpool.internal.alert.channel;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;

import com.google.common.primitives.Longs;
import io.github.governedpool.AlertChannel;
import io.github.governedpool.PoolAlert;
import io.github.governedpool.internal.text.Formats;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gets alerts to one channel: in order, within its rate limits, with a few retries, and
 * dropping the oldest if too many wait.
 */
public final class Delivery {

	static final int ATTEMPTS = 3;

	private static final Logger logger = LoggerFactory.getLogger(Delivery.class);

	private static final int BACKLOG = 100;

	private static final Duration BACKOFF = Duration.ofSeconds(1);

	private static final Duration LONGEST_PAUSE = Duration.ofMinutes(10);

	/**
	 * Waiting out a rate limit uses no attempt, but is given up after this many times.
	 */
	private static final int MAX_THROTTLED = 15;

	private final Time time;

	private final String name;

	private final AlertChannel channel;

	private final RateLimits limits;

	private final int attempts;

	private final ThreadPoolExecutor executor;

	private final LongAdder sent = new LongAdder();

	private final LongAdder failed = new LongAdder();

	private final LongAdder dropped = new LongAdder();

	/**
	 * Until when the service asked for nothing more, of this alert or the next. The
	 * delivering thread's alone.
	 */
	private long unwelcomeUntil;

	Delivery(String name, AlertChannel channel, List<RateLimits.Limit> limits, int attempts, ThreadFactory threads,
			Time time) {
		this.time = time;
		this.unwelcomeUntil = time.nanos();
		this.name = name;
		this.channel = channel;
		this.limits = new RateLimits(limits);
		this.attempts = attempts;
		this.executor = new ThreadPoolExecutor(1, 1, 1, TimeUnit.MINUTES, new ArrayBlockingQueue<>(BACKLOG), threads,
				(alert, full) -> {
					dropped.increment();
					new ThreadPoolExecutor.DiscardOldestPolicy().rejectedExecution(alert, full);
				});
		executor.allowCoreThreadTimeOut(true);
	}

	public String name() {
		return name;
	}

	/**
	 * Returns how many alerts were {@code sent} and {@code dropped}, and how many
	 * attempts {@code failed}.
	 */
	public Map<String, LongSupplier> counts() {
		return Map.of("sent", sent::sum, "failed", failed::sum, "dropped", dropped::sum);
	}

	void offer(PoolAlert alert) {
		executor.execute(() -> deliver(alert));
	}

	private void deliver(PoolAlert alert) {
		try {
			int attempt = 1;
			for (int throttled = 0; attempt <= attempts && throttled < MAX_THROTTLED;) {
				time.sleep(Math.max(limits.waitAt(time.nanos()), unwelcomeUntil - time.nanos()));
				Result result = tryOnce(alert, attempt);
				limits.used(time.nanos());
				if (result == Result.SENT) {
					sent.increment();
					return;
				}
				failed.increment();
				if (result == Result.THROTTLED) {
					time.sleep(BACKOFF.toNanos() * ++throttled);
				}
				else if (attempt++ < attempts) {
					time.sleep(BACKOFF.toNanos() * (attempt - 1));
				}
			}
		}
		catch (InterruptedException closing) {
			Thread.currentThread().interrupt();
		}
		dropped.increment();
	}

	private Result tryOnce(PoolAlert alert, int attempt) throws InterruptedException {
		try {
			channel.send(alert);
			return Result.SENT;
		}
		catch (InterruptedException ex) {
			throw ex;
		}
		catch (Undelivered ex) {
			logger.warn("Alert channel '{}' failed, {}: {}", name, ex.throttled
					? "and will wait out the service's rate limit" : "on attempt " + attempt + " of " + attempts,
					ex.getMessage());
			unwelcomeUntil = time.nanos()
					+ Longs.constrainToRange(TimeUnit.NANOSECONDS.convert(ex.retryAfter), 0, LONGEST_PAUSE.toNanos());
			return ex.throttled ? Result.THROTTLED : Result.FAILED;
		}
		catch (Throwable ex) {
			logger.warn("Alert channel '{}' failed, on attempt {} of {}", name, attempt, attempts, ex);
			return Result.FAILED;
		}
	}

	void close(Duration patience) {
		executor.shutdown();
		// An interrupt left on the closing thread must not cost the last alerts.
		boolean interrupted = Thread.interrupted();
		try {
			executor.awaitTermination(patience.toNanos(), TimeUnit.NANOSECONDS);
		}
		catch (InterruptedException ex) {
			interrupted = true;
		}
		if (interrupted) {
			Thread.currentThread().interrupt();
		}
		long unsent = (long) executor.getActiveCount() + executor.shutdownNow().size();
		if (unsent > 0) {
			logger.warn("Alert channel '{}' was still busy at shutdown, and left {} unsent", name,
					Formats.count(unsent, "alert"));
		}
	}

	private enum Result {

		SENT, FAILED, THROTTLED

	}

	/** A clock that can be waited on. */
	interface Time {

		Time SYSTEM = new Time() {
		};

		default long nanos() {
			return System.nanoTime();
		}

		default void sleep(long nanos) throws InterruptedException {
			TimeUnit.NANOSECONDS.sleep(nanos);
		}

	}

}
