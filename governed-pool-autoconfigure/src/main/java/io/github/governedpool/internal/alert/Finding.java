package io.github.governedpool.internal.alert;

import java.util.function.LongFunction;

import io.github.governedpool.PoolAlert;

/**
 * Something that is wrong with a pool at this look.
 *
 * @param subject what tells it from others of its type, such as the kind
 * @param occurrences how many events it stands for since the last look; zero for a
 * condition that simply holds
 * @param text the sentence, given the number of events to report
 */
record Finding(PoolAlert.Type type, String subject, long occurrences, LongFunction<String> text) {

	static Finding condition(PoolAlert.Type type, String subject, String text) {
		return new Finding(type, subject, 0, (count) -> text);
	}

	boolean isCondition() {
		return occurrences == 0;
	}

}
