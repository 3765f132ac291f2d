package io.github.governedpool.internal.alert.channel;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

import com.google.common.primitives.Longs;
import io.github.governedpool.AlertChannel;
import io.github.governedpool.PoolAlert;
import io.github.governedpool.internal.config.ChannelSettings;

import static java.util.Objects.requireNonNullElse;

/**
 * Posts alerts to a webhook. Each attempt is signed afresh, follows no redirect, and has
 * one time limit for the whole exchange.
 */
public final class ChatChannel implements AlertChannel {

	private static final Duration TIMEOUT = Duration.ofSeconds(5);

	/**
	 * The services' answers to too many messages, and how long each means to wait:
	 * DingTalk's two, WeCom's and Feishu's.
	 */
	private static final Map<String, Duration> TOO_FREQUENT = Map.of("error code 410100", Duration.ofMinutes(10),
			"error code 130101", Duration.ofMinutes(1), "error code 45009", Duration.ofMinutes(1), "error code 11232",
			Duration.ofMinutes(1));

	private static final int TOO_MANY_REQUESTS = 429;

	private final HttpClient http = HttpClient.newBuilder()
		.version(HttpClient.Version.HTTP_1_1)
		.connectTimeout(TIMEOUT)
		.build();

	private final ChannelSettings settings;

	private final ChatFormat format;

	private final String application;

	public ChatChannel(ChannelSettings settings, String application) {
		this.settings = settings;
		this.format = ChatFormat.valueOf(settings.type().name());
		this.application = application;
	}

	List<RateLimits.Limit> limits() {
		return format.limits;
	}

	@Override
	public void send(PoolAlert alert) throws Exception {
		HttpResponse<String> reply = post(
				format.request(new ChatFormat.Message(alert, application, settings, Instant.now())));
		Optional<String> error = format.error(reply.body());
		boolean accepted = reply.statusCode() / 100 == 2 || format == ChatFormat.FEISHU;
		if (!accepted || error.isPresent()) {
			Optional<Duration> pause = error.map(TOO_FREQUENT::get);
			Duration asked = reply.headers().firstValue("Retry-After").map(ChatChannel::pauseIn).orElse(Duration.ZERO);
			throw new Undelivered("HTTP " + reply.statusCode() + error.map((text) -> ", with " + text).orElse(""),
					pause.orElse(asked), pause.isPresent() || isThrottled(reply));
		}
	}

	/** At its limit for a second, Feishu gives the code of any bad request. */
	private static boolean isThrottled(HttpResponse<String> reply) {
		return reply.statusCode() == TOO_MANY_REQUESTS || reply.body().contains("too many request");
	}

	/** The header holds a number of seconds, or a date. */
	static Duration pauseIn(String retryAfter) {
		try {
			Long seconds = Longs.tryParse(retryAfter);
			return (seconds != null) ? Duration.ofSeconds(seconds) : Duration.between(Instant.now(),
					DateTimeFormatter.RFC_1123_DATE_TIME.parse(retryAfter, Instant::from));
		}
		catch (DateTimeParseException neither) {
			return Duration.ZERO;
		}
	}

	private HttpResponse<String> post(ChatFormat.Request request) throws Undelivered, InterruptedException {
		URI url = URI.create(request.url());
		HttpRequest.Builder builder = HttpRequest.newBuilder(url)
			.header("Content-Type", "application/json; charset=utf-8")
			.POST(HttpRequest.BodyPublishers.ofString(request.body()));
		if (url.getUserInfo() != null) {
			// The JDK's client ignores a user and password in the URL.
			String credentials = url.getUserInfo() + (url.getRawUserInfo().contains(":") ? "" : ":");
			builder.header("Authorization",
					"Basic " + Base64.getEncoder().encodeToString(credentials.getBytes(StandardCharsets.UTF_8)));
		}
		request.headers().forEach(builder::header);
		Future<HttpResponse<String>> exchange = http.sendAsync(builder.build(), HttpResponse.BodyHandlers.ofString());
		try {
			return exchange.get(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
		}
		catch (TimeoutException ex) {
			throw new Undelivered("no answer within " + TIMEOUT.toSeconds() + " s");
		}
		catch (ExecutionException ex) {
			throw new Undelivered(requireNonNullElse(ex.getCause(), ex).getClass().getSimpleName());
		}
		finally {
			exchange.cancel(true);
		}
	}

}
