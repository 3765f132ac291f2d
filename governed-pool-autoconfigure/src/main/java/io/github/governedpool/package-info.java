/**
 * The public API. Pools themselves are plain
 * {@link org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor} beans; these
 * types are for watching them and for what Spring's executor has no word for.
 */
@NullMarked
package io.github.governedpool;

import org.jspecify.annotations.NullMarked;
