package io.github.governedpool.internal.context;

import java.util.Locale;
import java.util.Objects;
import java.util.TimeZone;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.context.i18n.LocaleContext;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.context.i18n.TimeZoneAwareLocaleContext;

/**
 * Carries the locale and time zone of {@link LocaleContextHolder}. It copies them,
 * because Spring MVC's context reads them from a request that may end before the task
 * starts.
 */
public final class LocaleCarrier extends Carrier {

	private static final Logger logger = LoggerFactory.getLogger(LocaleCarrier.class);

	@Override
	public @Nullable Object capture() {
		return copyOf(LocaleContextHolder.getLocaleContext());
	}

	@Override
	public @Nullable Object enter(@Nullable Object value) {
		LocaleContext previous = LocaleContextHolder.getLocaleContext();
		// A submitter that runs its own task keeps its context, which may be inheritable.
		if (!Objects.equals(copyOf(previous), value)) {
			LocaleContextHolder.setLocaleContext((LocaleContext) value);
		}
		return previous;
	}

	@Override
	public void exit(@Nullable Object value, @Nullable Object undo) {
		if (LocaleContextHolder.getLocaleContext() != undo) {
			LocaleContextHolder.setLocaleContext((LocaleContext) undo);
		}
	}

	private static @Nullable Copy copyOf(@Nullable LocaleContext context) {
		if (context == null) {
			return null;
		}
		try {
			return new Copy(context.getLocale(),
					(context instanceof TimeZoneAwareLocaleContext zoned) ? zoned.getTimeZone() : null);
		}
		catch (RuntimeException ex) {
			logger.debug("The submitter's locale cannot be read, so the task has the default one", ex);
			return null;
		}
	}

	private record Copy(@Nullable Locale getLocale,
			@Nullable TimeZone getTimeZone) implements TimeZoneAwareLocaleContext {
	}

}
