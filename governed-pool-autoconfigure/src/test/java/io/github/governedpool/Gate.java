package io.github.governedpool;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

import com.google.common.util.concurrent.Uninterruptibles;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/** A task that holds its thread until the gate is opened. */
public final class Gate implements Runnable, AutoCloseable {

	private final CountDownLatch open = new CountDownLatch(1);

	private final AtomicInteger entered = new AtomicInteger();

	private final AtomicInteger interrupted = new AtomicInteger();

	@Override
	public void run() {
		entered.incrementAndGet();
		try {
			open.await();
		}
		catch (InterruptedException ex) {
			interrupted.incrementAndGet();
		}
	}

	/** The same, but deaf to interrupts, as a socket read is. */
	public void runUninterruptibly() {
		entered.incrementAndGet();
		Uninterruptibles.awaitUninterruptibly(open);
	}

	public void awaitEntered(int count) {
		await().untilAsserted(() -> assertThat(entered).hasValue(count));
	}

	public void awaitInterrupted(int count) {
		await().untilAsserted(() -> assertThat(interrupted).hasValue(count));
	}

	public void open() {
		open.countDown();
	}

	@Override
	public void close() {
		open();
	}

}
