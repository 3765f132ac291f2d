package io.github.governedpool;

/**
 * Somewhere to send alerts. Every bean of this type gets every alert, on a thread of its
 * own.
 */
@FunctionalInterface
public interface AlertChannel {

	/**
	 * Delivers one alert. If this throws, the failure is counted and it is tried twice
	 * more.
	 */
	void send(PoolAlert alert) throws Exception;

}
