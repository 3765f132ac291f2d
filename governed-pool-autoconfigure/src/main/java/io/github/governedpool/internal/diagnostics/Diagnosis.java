package io.github.governedpool.internal.diagnostics;

import java.util.List;
import java.util.Optional;

import io.github.governedpool.internal.runtime.Wording;
import io.github.governedpool.internal.text.Formats;

/**
 * What a pool's threads were doing at one moment.
 *
 * @param holders the kinds that hold threads, most first
 * @param cpuShare the part of the tasks' run time that was spent on a processor, or NaN
 * if that could not be measured
 * @param coresUsed how many processors' worth the pool's threads used
 */
public record Diagnosis(List<Holder> holders, double cpuShare, double coresUsed) {

	public Optional<Holder> of(String kind) {
		return holders.stream().filter((holder) -> holder.kind().equals(kind)).findAny();
	}

	/**
	 * One kind's threads.
	 *
	 * @param frame the application's own frame where most of them are
	 * @param call what that frame is calling
	 * @param waitsForOwnPool whether they wait for futures while tasks are queued behind
	 * them
	 */
	public record Holder(String kind, int threads, int ofThreads, double longestSeconds, boolean computing,
			String frame, String call, boolean waitsForOwnPool) {

		@Override
		public String toString() {
			return describe(Wording.POOL);
		}

		public String describe(Wording words) {
			return words.title(kind) + " holds " + threads + " of " + Formats.count(ofThreads, "thread")
					+ ", for up to " + Formats.time(longestSeconds) + ", " + (computing ? "computing" : "waiting")
					+ (frame.isEmpty() ? "" : " at " + frame) + (call.isEmpty() ? "" : ", in " + call) + "."
					+ (waitsForOwnPool
							? " They wait for futures while tasks are queued, so most likely they are waiting for their own pool: give the inner tasks another."
							: "");
		}

	}

}
