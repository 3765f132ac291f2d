package io.github.governedpool.internal.context;

import java.util.Map;

/**
 * The part of a context that can be stored.
 *
 * @param mdc the MDC
 * @param locals the thread-locals that hold strings, by their accessors' keys
 */
public record TextContext(Map<String, String> mdc, Map<String, String> locals) {
}
