package io.github.governedpool;

import java.util.List;
import java.util.Optional;

/** All of the application's governed pools. Inject it as a bean. */
public interface GovernedPools {

	/** Returns the current figures of every pool, in order of name. */
	List<PoolSnapshot> snapshots();

	/**
	 * Returns the current figures of one pool. Case, dashes and underscores in the name
	 * are ignored.
	 */
	Optional<PoolSnapshot> snapshot(String pool);

}
