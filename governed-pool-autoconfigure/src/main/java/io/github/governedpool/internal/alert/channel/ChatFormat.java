package io.github.governedpool.internal.alert.channel;

import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableMap;
import com.google.common.hash.Hashing;
import io.github.governedpool.PoolAlert;
import io.github.governedpool.internal.alert.channel.RateLimits.Limit;
import io.github.governedpool.internal.config.ChannelSettings;

import org.springframework.boot.json.JsonParseException;
import org.springframework.boot.json.JsonParserFactory;
import org.springframework.boot.json.JsonWriter;

/** What each service wants to be sent, and how it says no. */
enum ChatFormat {

	WEBHOOK(List.of()) {
		@Override
		Request request(Message message) {
			PoolAlert alert = message.alert();
			String body = JSON.writeToString(ImmutableMap.<String, Object>builder()
				.put("application", message.application())
				.put("pool", alert.pool())
				.put("type", alert.type().label())
				.put("message", cut(message.text(UnaryOperator.identity()), 16_000))
				.put("count", alert.count())
				.put("time", alert.time().toString())
				.put("drill", alert.drill())
				.build());
			String seconds = Long.toString(message.now().getEpochSecond());
			return new Request(message.url(), message.secret().isEmpty() ? Map.of() : Map.of("X-Governed-Timestamp",
					seconds, "X-Governed-Signature", sign(message.secret(), seconds + "." + body)), body);
		}

		@Override
		Optional<String> error(String reply) {
			return Optional.empty();
		}
	},

	SLACK(List.of(new Limit(1, Duration.ofSeconds(1)))) {
		@Override
		Request request(Message message) {
			String text = message
				.text((raw) -> withoutMentions(raw.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")));
			return Request.of(message.url(), Map.of("text", cut(text, 4000)));
		}

		@Override
		Optional<String> error(String reply) {
			// Workflow webhooks answer in JSON.
			return (reply.strip().equals("ok") || field(reply, "ok").equals(Optional.of("true"))) ? Optional.empty()
					: Optional.of("a reply other than ok");
		}
	},

	DINGTALK(List.of(new Limit(20, Duration.ofMinutes(1)))) {
		@Override
		Request request(Message message) {
			long millis = message.now().toEpochMilli();
			String signature = message.secret().isEmpty() ? ""
					: (message.url().contains("?") ? "&" : "?") + "timestamp=" + millis + "&sign=" + URLEncoder
						.encode(sign(message.secret(), millis + "\n" + message.secret()), StandardCharsets.UTF_8);
			return Request.of(message.url() + signature, textMessage(message, HALF_OF_20_KB));
		}

		@Override
		Optional<String> error(String reply) {
			return code(reply, "errcode");
		}
	},

	WECOM(List.of(new Limit(20, Duration.ofMinutes(1)))) {
		@Override
		Request request(Message message) {
			return Request.of(message.url(), textMessage(message, 2048));
		}

		@Override
		Optional<String> error(String reply) {
			return code(reply, "errcode");
		}
	},

	FEISHU(List.of(new Limit(100, Duration.ofMinutes(1)), new Limit(5, Duration.ofSeconds(1)))) {
		@Override
		Request request(Message message) {
			Map<String, Object> body = new LinkedHashMap<>();
			if (!message.secret().isEmpty()) {
				body.put("timestamp", Long.toString(message.now().getEpochSecond()));
				body.put("sign", sign(message.now().getEpochSecond() + "\n" + message.secret(), ""));
			}
			body.put("msg_type", "text");
			body.put("content", Map.of("text", cut(message.text(ChatFormat::withoutMentions), HALF_OF_20_KB)));
			return Request.of(message.url(), body);
		}

		@Override
		Optional<String> error(String reply) {
			// The older form has no code when it succeeds.
			return code(reply, field(reply, "code").filter("null"::equals).isPresent() ? "StatusCode" : "code");
		}
	};

	/** The limit is on the whole body, and escaping for JSON may double the text. */
	private static final int HALF_OF_20_KB = 9000;

	private static final JsonWriter<Object> JSON = JsonWriter.standard();

	@SuppressWarnings("ImmutableEnumChecker")
	final List<Limit> limits;

	ChatFormat(List<Limit> limits) {
		this.limits = limits;
	}

	abstract Request request(Message message);

	/** Returns what a reply's body says is wrong, in words of our own. */
	abstract Optional<String> error(String reply);

	private static Map<String, Object> textMessage(Message message, int maxBytes) {
		return ImmutableMap.of("msgtype", "text", "text",
				Map.of("content", cut(message.text(ChatFormat::withoutMentions), maxBytes)));
	}

	/**
	 * These services document no escape, so the characters that start a mention give way
	 * to their full-width twins.
	 */
	private static String withoutMentions(String text) {
		return text.replace('<', '＜').replace('@', '＠');
	}

	/** Cuts to a number of UTF-8 bytes, between characters. */
	private static String cut(String text, int maxBytes) {
		CharBuffer characters = CharBuffer.wrap(text);
		StandardCharsets.UTF_8.newEncoder()
			.onMalformedInput(CodingErrorAction.REPLACE)
			.encode(characters, ByteBuffer.allocate(maxBytes), true);
		return text.substring(0, characters.position());
	}

	private static String sign(String key, String text) {
		return Base64.getEncoder()
			.encodeToString(Hashing.hmacSha256(key.getBytes(StandardCharsets.UTF_8))
				.hashString(text, StandardCharsets.UTF_8)
				.asBytes());
	}

	private static Optional<String> code(String reply, String field) {
		String code = field(reply, field).orElse(null);
		if (code == null) {
			return Optional.of("a reply that is not JSON");
		}
		return code.equals("0") ? Optional.empty()
				: Optional.of(code.matches("-?\\d{1,9}") ? "error code " + code : "a reply with no code");
	}

	/** Returns a field as text, or nothing if the reply is not JSON. */
	private static Optional<String> field(String reply, String name) {
		try {
			Object value = JsonParserFactory.getJsonParser().parseMap(reply).get(name);
			// Gson reads every number as a double.
			return Optional.of(String.valueOf((value instanceof Number number) ? number.longValue() : value));
		}
		catch (JsonParseException ex) {
			return Optional.empty();
		}
	}

	/** One attempt to send an alert. */
	record Message(PoolAlert alert, String application, ChannelSettings channel, Instant now) {

		String url() {
			return channel.url();
		}

		String secret() {
			return channel.secret();
		}

		/**
		 * The prefix is the operator's own, and stays as it is: it may be a keyword that
		 * the service demands.
		 */
		String text(UnaryOperator<String> escape) {
			String own = CharMatcher.javaIsoControl().replaceFrom("[" + application + "] " + alert.message(), ' ');
			return (channel.prefix().isEmpty() ? "" : channel.prefix() + " ") + escape.apply(own);
		}

	}

	record Request(String url, Map<String, String> headers, String body) {

		static Request of(String url, Map<String, Object> body) {
			return new Request(url, Map.of(), JSON.writeToString(body));
		}

	}

}
