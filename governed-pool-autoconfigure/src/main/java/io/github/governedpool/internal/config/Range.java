package io.github.governedpool.internal.config;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * The values that a number may have. On a duration they are in milliseconds.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface Range {

	int min() default 0;

	int max() default Integer.MAX_VALUE;

	/** Whether the number is a limit that {@code none} lifts. */
	boolean orNone() default false;

}
