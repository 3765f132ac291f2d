package io.github.governedpool.internal.stats;

/**
 * The writing side of {@link KindStats}. It may have only one writer at a time. Meters
 * read it without the writer's lock, and so may be a few tasks behind.
 */
public final class KindLedger implements KindStats {

	private final String name;

	private final long[] ended = new long[Outcome.values().length];

	private final Histogram waits = new Histogram();

	private final Histogram runs = new Histogram();

	private long submitted;

	private int queued;

	private int running;

	private volatile boolean cutOff;

	public KindLedger(String name) {
		this.name = name;
	}

	public void countSubmitted() {
		submitted++;
	}

	public void addQueued(int change) {
		queued += change;
	}

	public void addRunning(int change) {
		running += change;
	}

	public void countEnded(Outcome outcome) {
		ended[outcome.ordinal()]++;
	}

	public void recordWait(long nanos) {
		waits.record(nanos);
	}

	public void recordRun(long nanos) {
		runs.record(nanos);
	}

	public void setCutOff(boolean value) {
		cutOff = value;
	}

	@Override
	public boolean isCutOff() {
		return cutOff;
	}

	/** Adds all the figures of another kind to this one's. */
	public void add(KindStats other) {
		submitted += other.submitted();
		queued += other.queued();
		running += other.running();
		for (Outcome outcome : Outcome.values()) {
			ended[outcome.ordinal()] += other.ended(outcome);
		}
		waits.add(other.waits());
		runs.add(other.runs());
	}

	@Override
	public String name() {
		return name;
	}

	@Override
	public long submitted() {
		return submitted;
	}

	@Override
	public int queued() {
		return queued;
	}

	@Override
	public int running() {
		return running;
	}

	@Override
	public long ended(Outcome outcome) {
		return ended[outcome.ordinal()];
	}

	@Override
	public Histogram waits() {
		return waits;
	}

	@Override
	public Histogram runs() {
		return runs;
	}

}
