package io.github.governedpool.internal.pool;

/** A pool's threads, as far as scheduling is concerned. */
interface Crew {

	int size();

	/** Adds a thread. If it cannot be had, nothing changes. */
	boolean start();

}
