package io.github.governedpool.internal.alert.channel;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.FutureTask;

import com.icegreen.greenmail.util.GreenMail;
import com.icegreen.greenmail.util.ServerSetupTest;
import io.github.governedpool.PoolAlert;
import io.github.governedpool.internal.config.ChannelSettings;
import jakarta.mail.Authenticator;
import jakarta.mail.PasswordAuthentication;
import jakarta.mail.Session;
import jakarta.mail.URLName;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import org.springframework.beans.factory.support.StaticListableBeanFactory;
import org.springframework.mail.MailSendException;
import org.springframework.mail.SimpleMailMessage;
import org.springframework.mail.javamail.JavaMailSenderImpl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

class EmailChannelTests {

	private static final PoolAlert ALERT = new PoolAlert("orders", PoolAlert.Type.STALL, "It has stalled.", 1,
			Instant.EPOCH, false);

	private final GreenMail server = new GreenMail(ServerSetupTest.SMTP.dynamicPort());

	private final JavaMailSenderImpl sender = new JavaMailSenderImpl();

	@BeforeEach
	void start() {
		server.start();
	}

	@AfterEach
	void stop() {
		server.stop();
	}

	@ParameterizedTest
	@CsvSource({ "robot@example.com, robot@example.com", "apikey, ops@example.com" })
	void withNoSenderItComesFromTheAccountThatLogsIn(String login, String from) throws Exception {
		server.setUser(login, login, "pw");
		sender.setHost("127.0.0.1");
		sender.setPort(server.getSmtp().getPort());
		sender.setUsername(login);
		sender.setPassword("pw");
		send(sender, "ops@example.com");
		assertThat(server.getReceivedMessages()[0].getFrom()[0]).hasToString(from);
	}

	@Test
	void itLogsInThroughTheApplicationsOwnSession() {
		server.setUser("robot@example.com", "robot", "pw");
		Properties properties = new Properties();
		properties.put("mail.smtp.auth", "true");
		sender.setSession(Session.getInstance(properties, new Authenticator() {
			@Override
			protected PasswordAuthentication getPasswordAuthentication() {
				return new PasswordAuthentication("robot", "pw");
			}
		}));
		sender.setHost("127.0.0.1");
		sender.setPort(server.getSmtp().getPort());
		send(sender, "ops@example.com");
		assertThat(server.getReceivedMessages()).hasSize(1);
	}

	@Test
	void orWithALoginThatIsStoredInThatSession() {
		server.setUser("robot@example.com", "robot", "pw");
		sender.getJavaMailProperties().putAll(Map.of("mail.smtp.auth", "true", "mail.smtp.user", "robot"));
		EmailChannel channel = channel(sender, "ops@example.com");
		sender.setHost("127.0.0.1");
		sender.setPort(server.getSmtp().getPort());
		sender.getSession()
			.setPasswordAuthentication(new URLName("smtp", "127.0.0.1", sender.getPort(), null, "robot", null),
					new PasswordAuthentication("robot", "pw"));
		channel.send(ALERT);
		assertThat(server.getReceivedMessages()).hasSize(1);
	}

	@Test
	void aSubclassOfSpringsSenderIsNotPassedBy() {
		List<SimpleMailMessage> caught = new ArrayList<>();
		JavaMailSenderImpl own = new JavaMailSenderImpl() {
			@Override
			public void send(SimpleMailMessage... mail) {
				caught.addAll(List.of(mail));
			}
		};
		own.setHost("127.0.0.1");
		own.setPort(server.getSmtp().getPort());
		send(own, "ops@example.com");
		assertThat(caught).hasSize(1);
	}

	@Test
	void itGivesUpOnASilentServerThatOnlyTheSessionNames() throws IOException {
		try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
			sender.getJavaMailProperties()
				.putAll(Map.of("mail.smtp.host", "127.0.0.1", "mail.smtp.port", "" + silent.getLocalPort()));
			assertThatExceptionOfType(MailSendException.class).isThrownBy(() -> send(sender, "ops@example.com"))
				.withMessageContaining("timed out");
		}
	}

	@Test
	void aRecipientWhoHasLeftCostsTheOthersNothing() throws IOException {
		try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
			FutureTask<List<String>> heard = new FutureTask<>(() -> refuseOnly("left@example.com", socket));
			new Thread(heard).start();
			sender.setHost("127.0.0.1");
			sender.setPort(socket.getLocalPort());
			send(sender, "left@example.com", "ops@example.com");
			assertThat(heard).succeedsWithin(Duration.ofSeconds(30)).asString().contains("It has stalled.");
		}
	}

	/** Serves one SMTP connection, and returns the lines of the mail. */
	private static List<String> refuseOnly(String recipient, ServerSocket socket) throws IOException {
		try (Socket client = socket.accept()) {
			BufferedReader in = new BufferedReader(
					new InputStreamReader(client.getInputStream(), StandardCharsets.US_ASCII));
			PrintStream out = new PrintStream(client.getOutputStream(), true, StandardCharsets.US_ASCII);
			List<String> mail = new ArrayList<>();
			out.print("220 ready\r\n");
			for (String command = in.readLine(); command != null; command = in.readLine()) {
				if (command.equals("DATA")) {
					out.print("354 go on\r\n");
					in.lines().takeWhile((line) -> !line.equals(".")).forEach(mail::add);
				}
				out.print(command.equals("RCPT TO:<" + recipient + ">") ? "550 unknown\r\n" : "250 ok\r\n");
			}
			return mail;
		}
	}

	private static void send(JavaMailSenderImpl sender, String... to) {
		channel(sender, to).send(ALERT);
	}

	private static EmailChannel channel(JavaMailSenderImpl sender, String... to) {
		return new EmailChannel(new StaticListableBeanFactory(Map.of("mail", sender)),
				new ChannelSettings("ops", ChannelSettings.Type.EMAIL, "", "", "", List.of(to), ""), "shop");
	}

}
