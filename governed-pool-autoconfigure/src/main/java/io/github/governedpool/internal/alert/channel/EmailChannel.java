package io.github.governedpool.internal.alert.channel;

import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;

import com.google.common.collect.Iterables;
import io.github.governedpool.AlertChannel;
import io.github.governedpool.PoolAlert;
import io.github.governedpool.internal.config.ChannelSettings;
import jakarta.mail.Authenticator;
import jakarta.mail.PasswordAuthentication;
import jakarta.mail.SendFailedException;
import jakarta.mail.Session;
import jakarta.mail.URLName;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.beans.BeanUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.mail.MailSendException;
import org.springframework.mail.MailSender;
import org.springframework.mail.SimpleMailMessage;
import org.springframework.mail.javamail.JavaMailSenderImpl;
import org.springframework.util.ClassUtils;
import org.springframework.util.ObjectUtils;

/** Mails alerts as plain text, through the application's mail server. */
public final class EmailChannel implements AlertChannel {

	private static final Logger logger = LoggerFactory.getLogger(EmailChannel.class);

	private static final String TIMEOUT_MILLIS = "5000";

	private final MailSender sender;

	private final ChannelSettings settings;

	private final String application;

	public EmailChannel(BeanFactory beans, ChannelSettings settings, String application) {
		this.sender = beans.getBean(MailSender.class);
		this.settings = settings;
		this.application = application;
	}

	/** Most servers take mail only from the address that has logged in. */
	private static Optional<String> ownAddress(MailSender sender) {
		if (!(sender instanceof JavaMailSenderImpl boots)) {
			return Optional.empty();
		}
		Properties properties = boots.getSession().getProperties();
		return Stream
			.of(properties.getProperty("mail.from"), properties.getProperty("mail.smtp.from"), boots.getUsername())
			.filter((address) -> address != null && address.contains("@"))
			.findFirst();
	}

	/**
	 * By default Jakarta Mail waits for ever, and sends to nobody if one recipient is
	 * refused. The application may change its sender, so each mail gets a new copy.
	 */
	private static MailSender withSafeDefaults(MailSender sender) {
		if (!(sender instanceof JavaMailSenderImpl original)
				|| ClassUtils.getUserClass(sender) != JavaMailSenderImpl.class) {
			return sender;
		}
		Session session = original.getSession();
		Properties properties = new Properties(session.getProperties());
		for (String protocol : List.of("mail.smtp.", "mail.smtps.")) {
			Stream.of("connectiontimeout", "timeout", "writetimeout")
				.forEach((name) -> properties.put(protocol + name, TIMEOUT_MILLIS));
			properties.put(protocol + "sendpartial", "true");
		}
		properties.putAll(session.getProperties());
		JavaMailSenderImpl copy = new JavaMailSenderImpl();
		BeanUtils.copyProperties(original, copy, "session", "javaMailProperties");
		copy.setSession(Session.getInstance(properties, new SameLogin(session)));
		return copy;
	}

	@Override
	public void send(PoolAlert alert) {
		SimpleMailMessage mail = new SimpleMailMessage();
		mail.setTo(settings.to().toArray(String[]::new));
		mail.setFrom(settings.from().isEmpty() ? ownAddress(sender).orElse(settings.to().get(0)) : settings.from());
		// No text of a task's goes in a header.
		mail.setSubject((settings.prefix() + (alert.drill() ? " [DRILL]" : "") + " [" + application + "] "
				+ alert.type().label() + " " + alert.pool())
			.strip());
		mail.setText(alert.message());
		try {
			withSafeDefaults(sender).send(mail);
		}
		catch (MailSendException ex) {
			// Another attempt would send a second copy to those who have one.
			if (!(Iterables.getFirst(ex.getFailedMessages().values(), null) instanceof SendFailedException partly)
					|| ObjectUtils.isEmpty(partly.getValidSentAddresses())) {
				throw ex;
			}
			logger.warn("Alert channel '{}' reached only {}", settings.name(), List.of(partly.getValidSentAddresses()),
					ex);
		}
	}

	/** Logs in as the application's own session would. */
	private static final class SameLogin extends Authenticator {

		private final Session session;

		SameLogin(Session session) {
			this.session = session;
		}

		@Override
		protected @Nullable PasswordAuthentication getPasswordAuthentication() {
			InetAddress site = getRequestingSite();
			PasswordAuthentication stored = (site == null) ? null
					: session.getPasswordAuthentication(new URLName(getRequestingProtocol(), site.getHostAddress(),
							getRequestingPort(), null, getDefaultUserName(), null));
			return (stored != null) ? stored : session.requestPasswordAuthentication(getRequestingSite(),
					getRequestingPort(), getRequestingProtocol(), getRequestingPrompt(), getDefaultUserName());
		}

	}

}
