package io.github.governedpool.internal.pool;

import java.util.concurrent.atomic.AtomicLongArray;

/**
 * Numbers that are written under a pool's lock and may be read without it. With one
 * writer at a time, an update needs no atomic instruction.
 */
final class Counters {

	private final AtomicLongArray values;

	Counters(int size) {
		values = new AtomicLongArray(size);
	}

	void add(int index, long amount) {
		values.setOpaque(index, values.getPlain(index) + amount);
	}

	long get(int index) {
		return values.getOpaque(index);
	}

}
