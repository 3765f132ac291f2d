package io.github.governedpool.internal.stats;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.ToDoubleFunction;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import org.jspecify.annotations.Nullable;

/**
 * Adds up the figures of the kinds that share a meter. A kind that gives up its place
 * leaves its counts behind, since a counter that fell would look like a restart.
 * Thread-safe.
 */
public final class KindSum {

	@GuardedBy("this")
	private final List<KindStats> kinds = new ArrayList<>(1);

	@GuardedBy("this")
	private @Nullable KindLedger retired;

	public synchronized void add(KindStats kind) {
		if (!kinds.contains(kind)) {
			kinds.add(kind);
		}
	}

	/** Returns whether any kind is left. */
	public synchronized boolean retire(KindStats kind) {
		if (kinds.remove(kind)) {
			retired = (retired != null) ? retired : new KindLedger("retired");
			retired.add(kind);
		}
		return !kinds.isEmpty();
	}

	public synchronized void setKinds(Collection<KindStats> current) {
		Set<KindStats> added = new HashSet<>(current);
		for (KindStats kind : List.copyOf(kinds)) {
			if (!added.remove(kind)) {
				retire(kind);
			}
		}
		kinds.addAll(added);
	}

	public synchronized double of(ToDoubleFunction<KindStats> figure) {
		double sum = (retired != null) ? figure.applyAsDouble(retired) : 0;
		for (KindStats kind : kinds) {
			sum += figure.applyAsDouble(kind);
		}
		return sum;
	}

}
