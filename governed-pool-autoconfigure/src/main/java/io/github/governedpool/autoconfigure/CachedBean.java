package io.github.governedpool.autoconfigure;

import java.util.function.Supplier;

import org.jspecify.annotations.Nullable;

/**
 * A singleton that is looked up on first use, and is then still known once its context
 * has closed. It holds no lock, since the look-up may wait for the thread that makes
 * beans.
 *
 * @param <T> the bean's type
 */
final class CachedBean<T> implements Supplier<T> {

	private final Supplier<T> lookUp;

	private volatile @Nullable T bean;

	CachedBean(Supplier<T> lookUp) {
		this.lookUp = lookUp;
	}

	@Override
	public T get() {
		T known = bean;
		if (known == null) {
			known = lookUp.get();
			bean = known;
		}
		return known;
	}

}
