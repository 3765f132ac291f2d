package io.github.governedpool.internal.alert.channel;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

import com.google.common.base.Utf8;
import com.google.common.collect.Maps;
import com.google.common.hash.Hashing;
import com.jayway.jsonpath.JsonPath;
import io.github.governedpool.Gate;
import io.github.governedpool.MockWebhook;
import io.github.governedpool.PoolAlert;
import io.github.governedpool.internal.config.ChannelSettings;
import io.github.governedpool.internal.config.ChannelSettings.Type;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

@ExtendWith(OutputCaptureExtension.class)
class ChannelTests {

	private static final String HOSTILE = "\"},\"at\":{\"isAtAll\":true} <!channel> <@U1> <at user_id=\"all\"></at> @all \\\0\n"
			+ "通😀\"".repeat(10_000);

	@Test
	void signaturesMatchThePublishedRules() throws IOException {
		assertThat(request(Type.DINGTALK, "SECexample", Instant.ofEpochMilli(1_700_000_000_002L), "x").url())
			.endsWith("?token=t&timestamp=1700000000002&sign=YT7%2FFZACkFUlBiZXsLLxEy2viBHwqjxxCGDe%2B4v2PGc%3D");
		assertThat(request(Type.FEISHU, "demo", Instant.ofEpochSecond(1_599_360_473), "x").body())
			.startsWith("{\"timestamp\":\"1599360473\",\"sign\":\"l1N0gAcBjdwBvGm1xMjOF0XSyaLRpR7tuO5dHfhAYc8=\"");
		ChatFormat.Request webhook = request(Type.WEBHOOK, "key", Instant.ofEpochSecond(7), "x");
		assertThat(Base64.getDecoder().decode(webhook.headers().get("X-Governed-Signature")))
			.isEqualTo(Hashing.hmacSha256("key".getBytes(StandardCharsets.UTF_8))
				.hashString("7." + webhook.body(), StandardCharsets.UTF_8)
				.asBytes());
	}

	@ParameterizedTest
	@CsvSource({ "SLACK, $.text, 4000", "DINGTALK, $.text.content, 20000", "WECOM, $.text.content, 2048",
			"FEISHU, $.content.text, 20000" })
	void aTasksTextMentionsNobodyAndFitsTheLimit(Type type, String path, int maxBytes) throws IOException {
		String body = request(type, "", Instant.EPOCH, HOSTILE).body();
		String text = JsonPath.read(body, path);
		assertThat(text).startsWith("keyword [shop] \"},\"at\"").doesNotContain("<", "@", "\0");
		assertThat(Utf8.encodedLength(text)).isBetween(Math.min(maxBytes, 9000) - 4, maxBytes);
		assertThat(Utf8.encodedLength(body)).isLessThan(20_000);
		assertThat(JsonPath.<Map<String, Object>>read(body, "$")).doesNotContainKey("at");
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			SLACK    | ok              | 429 | rate_limited /secret-path
			SLACK    | {"ok":true}     | 200 | {"ok":false}
			DINGTALK | {"errcode":"0"} | 200 | {"errcode":310000,"errmsg":"secret-query"}
			WECOM    | {"errcode":0}   | 200 | {"errcode":93000}
			FEISHU   | {"code":0}      | 200 | <html>/secret-path</html>
			FEISHU   | {"StatusCode":0}| 400 | {"StatusCode":0,"code":9499,"msg":"Bad Request"}
			WECOM    | {"errcode":0.0} | 200 | {"errcode":93000.0}
			WEBHOOK  | thanks          | 302 | moved
			""")
	void aRefusalIsCountedAndRetriedAndTheLogShowsNothingOfTheUrl(Type type, String success, int status, String refusal,
			CapturedOutput log) throws IOException {
		try (MockWebhook server = new MockWebhook(success); Deliveries deliveries = new Deliveries(Thread::new)) {
			server.replies.add(new MockWebhook.Reply(status, refusal));
			deliveries.add("ops", new ChatChannel(settings(type, server.url(), ""), "shop"));
			deliveries.offer(alert("x"));
			await().untilAsserted(
					() -> assertThat(counts(deliveries)).isEqualTo(Map.of("sent", 1L, "failed", 1L, "dropped", 0L)));
			assertThat(log).contains("Alert channel 'ops' failed", "HTTP " + status).doesNotContain("secret-");
		}
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			DINGTALK | {"errcode":130101}                     | 300
			WECOM    | {"errcode":45009}                      | 300
			FEISHU   | {"code":9499,"msg":"too many request"} | 15
			""")
	void aRateLimitIsWaitedOutAndUsesNoAttempt(Type type, String refusal, int seconds) throws IOException {
		try (MockWebhook server = new MockWebhook("{\"errcode\":0,\"code\":0}")) {
			IntStream.range(0, 5).forEach((i) -> server.replies.add(new MockWebhook.Reply(200, refusal)));
			AtomicLong now = new AtomicLong();
			Delivery delivery = new Delivery("ops", new ChatChannel(settings(type, server.url(), ""), "shop"),
					List.of(), Delivery.ATTEMPTS, Thread::new, new Delivery.Time() {
						@Override
						public long nanos() {
							return now.get();
						}

						@Override
						public void sleep(long nanos) {
							now.addAndGet(Math.max(0, nanos));
						}
					});
			delivery.offer(alert("x"));
			await().until(() -> delivery.counts().get("sent").getAsLong() == 1);
			assertThat(Duration.ofNanos(now.get())).isEqualTo(Duration.ofSeconds(seconds));
			delivery.close(Duration.ZERO);
		}
	}

	@Test
	void aUserAndPasswordInTheUrlAreSentAsBasicAuthentication() throws Exception {
		try (MockWebhook server = new MockWebhook("")) {
			new ChatChannel(settings(Type.WEBHOOK, server.url().replace("//", "//ops:p%40ss@"), ""), "shop")
				.send(alert("x"));
			assertThat(server.posts.get(0).headers().get("Authorization")).containsExactly("Basic b3BzOnBAc3M=");
		}
	}

	@Test
	void retryAfterMayBeSecondsOrADate() {
		String date = DateTimeFormatter.RFC_1123_DATE_TIME
			.format(Instant.now().plusSeconds(3600).atZone(ZoneOffset.UTC));
		assertThat(ChatChannel.pauseIn("8")).hasSeconds(8);
		assertThat(ChatChannel.pauseIn(date)).isBetween(Duration.ofMinutes(50), Duration.ofHours(1));
		assertThat(ChatChannel.pauseIn("soon")).isZero();
	}

	@Test
	void anAlertAtShutdownWaitsOutSlacksRateLimit() throws IOException {
		try (MockWebhook server = new MockWebhook("ok")) {
			try (Deliveries deliveries = new Deliveries(Thread::new)) {
				deliveries.add("ops", new ChatChannel(settings(Type.SLACK, server.url(), ""), "shop"));
				deliveries.offer(alert("first"));
				deliveries.offer(alert("second"));
			}
			assertThat(server.posts).hasSize(2);
		}
	}

	@Test
	void aServiceThatAsksForAPauseIsNotSentTheNextAlertEither() {
		AtomicInteger attempts = new AtomicInteger();
		Delivery delivery = new Delivery("ops", (alert) -> {
			attempts.incrementAndGet();
			throw new Undelivered("HTTP 429", Duration.ofMinutes(5), false);
		}, List.of(), 1, Thread::new, Delivery.Time.SYSTEM);
		delivery.offer(alert("first"));
		delivery.offer(alert("second"));
		await().during(Duration.ofMillis(300)).until(() -> attempts.get() == 1);
		delivery.close(Duration.ZERO);
	}

	@Test
	void aChannelThatHangsKeepsOnlyTheLatestAlertsAndHoldsUpNoOther() {
		try (Deliveries deliveries = new Deliveries(Thread::new); Gate hang = new Gate()) {
			Queue<String> heard = new ConcurrentLinkedQueue<>();
			deliveries.add("stuck", (alert) -> hang.run());
			deliveries.add("fine", (alert) -> heard.add(alert.message()));
			IntStream.range(0, 500).forEach((i) -> deliveries.offer(alert("n" + i)));
			await().until(() -> heard.contains("n499"));
			assertThat(counts(deliveries)).containsEntry("dropped", 399L);
		}
	}

	@Test
	void noWindowHoldsMoreAttemptsThanItsLimit() {
		RateLimits limits = new RateLimits(ChatFormat.FEISHU.limits);
		long[] times = new long[250];
		for (int i = 1; i < times.length; i++) {
			limits.used(times[i - 1]);
			times[i] = times[i - 1] + limits.waitAt(times[i - 1]);
		}
		assertThat(IntStream.of(4, 5, 99, 100, 200).mapToLong((i) -> TimeUnit.NANOSECONDS.toSeconds(times[i])))
			.containsExactly(0L, 1L, 19L, 60L, 120L);
	}

	private static Map<String, Long> counts(Deliveries deliveries) {
		return Map.copyOf(Maps.transformValues(deliveries.all().get(0).counts(), LongSupplier::getAsLong));
	}

	private static ChatFormat.Request request(Type type, String secret, Instant now, String message)
			throws IOException {
		return ChatFormat.valueOf(type.name())
			.request(new ChatFormat.Message(alert(message), "shop",
					settings(type, "http://127.0.0.1/hook?token=t", secret), now));
	}

	private static ChannelSettings settings(Type type, String url, String secret) {
		return new ChannelSettings("ops", type, url, secret, "keyword", List.of(), "");
	}

	private static PoolAlert alert(String message) {
		return new PoolAlert("orders", PoolAlert.Type.STALL, message, 1, Instant.EPOCH, false);
	}

}
