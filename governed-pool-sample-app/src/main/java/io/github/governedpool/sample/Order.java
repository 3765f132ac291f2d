package io.github.governedpool.sample;

/** An order that has been saved. */
record Order(long id, String customer, long cents, Status status) {

	enum Status {

		APPROVED, HELD_FOR_REVIEW

	}

}
