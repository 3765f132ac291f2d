package io.github.governedpool;

/**
 * One task's rejection.
 *
 * @param pool the pool's name
 * @param kind the task's kind
 * @param reason why there was no place for it
 * @param message the same in a sentence, with the pool's figures at that moment
 */
public record Rejection(String pool, String kind, RejectionReason reason, String message) {
}
