package io.github.governedpool;

import java.time.Duration;

import org.awaitility.Awaitility;
import org.junit.jupiter.api.extension.Extension;

/**
 * Registered for every test: Awaitility looks often, and is patient on a busy machine.
 */
public final class FastPolling implements Extension {

	static {
		Awaitility.setDefaultPollDelay(Duration.ZERO);
		Awaitility.setDefaultPollInterval(Duration.ofMillis(2));
		Awaitility.setDefaultTimeout(Duration.ofSeconds(30));
		Awaitility.doNotCatchUncaughtExceptionsByDefault();
	}

}
