package io.github.governedpool;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Names the kind of an {@code @Async} method, or of a task class. Figures, reserves and
 * the settings under {@code kinds} are per kind, and tasks with one name are one kind.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ ElementType.METHOD, ElementType.TYPE })
public @interface TaskKind {

	/** The kind's name. Use a constant: a pool keeps only so many kinds apart. */
	String value();

}
