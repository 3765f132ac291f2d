package io.github.governedpool.autoconfigure;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

import io.github.governedpool.GovernedTask;
import io.github.governedpool.internal.metrics.PoolMeters;
import io.github.governedpool.internal.runtime.WorkRegistry;
import io.micrometer.core.instrument.MockClock;
import io.micrometer.registry.otlp.OtlpConfig;
import io.micrometer.registry.otlp.OtlpMeterRegistry;
import io.opentelemetry.proto.collector.metrics.v1.ExportMetricsServiceRequest;
import io.opentelemetry.proto.metrics.v1.HistogramDataPoint;
import io.opentelemetry.proto.metrics.v1.Metric;
import io.opentelemetry.proto.metrics.v1.NumberDataPoint;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import org.springframework.context.ApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

/** The names and units that an OTLP collector would be sent. */
class OtlpTests {

	@ParameterizedTest
	@CsvSource({ "cumulative, MILLISECONDS", "delta, MILLISECONDS", "cumulative, SECONDS" })
	void metersKeepTheirNamesAndTimesAreInTheBaseUnit(String temporality, TimeUnit unit) {
		Apps.runner("governed.pools.work.core-size=1").run((context) -> {
			for (int i = 0; i < 3; i++) {
				Apps.pool(context, "work").submit(GovernedTask.ofCallable("nap", OtlpTests::nap)).get();
			}
			Map<String, Metric> sent = export(context,
					Map.of("otlp.aggregationTemporality", temporality, "otlp.baseTimeUnit", unit.name())::get);

			assertThat(sent).containsKeys("governed.pool.tasks", "governed.pool.rejections", "governed.pool.queued",
					"governed.pool.running", "governed.pool.task.wait", "governed.pool.task.wait.histogram");
			assertThat(sent.get("governed.pool.submitted").getUnit()).isEmpty();
			assertThat(sent.get("governed.pool.submitted").getSum().getDataPoints(0).getAsDouble()).isEqualTo(3);

			Metric runs = sent.get("governed.pool.task.run");
			HistogramDataPoint times = runs.getHistogram().getDataPoints(0);
			double nanos = 3.0 * Apps.snapshot(context, "work").kinds().get(0).meanRun().toNanos();
			assertThat(runs.getUnit()).isEqualToIgnoringCase(unit.name());
			assertThat(times.getCount()).isEqualTo(3);
			assertThat(times.getSum()).isCloseTo(nanos / unit.toNanos(1), withinPercentage(0.01));

			assertThat(sent.get("governed.pool.task.run.histogram").getSum().getDataPointsList())
				.filteredOn((point) -> tagsOf(point).get("pool").equals("work"))
				.extracting((point) -> tagsOf(point).get("le") + " " + point.getAsDouble())
				.contains("0.001 0.0", "60 3.0", "+Inf 3.0");
		});
	}

	private static int nap() throws InterruptedException {
		Thread.sleep(5);
		return 0;
	}

	private static Map<String, Metric> export(ApplicationContext context, OtlpConfig config) {
		Map<String, Metric> sent = new HashMap<>();
		OtlpMeterRegistry registry = OtlpMeterRegistry.builder(config)
			.clock(new MockClock())
			.metricsSender((request) -> ExportMetricsServiceRequest.parseFrom(request.getMetricsData())
				.getResourceMetrics(0)
				.getScopeMetrics(0)
				.getMetricsList()
				.forEach((metric) -> sent.put(metric.getName(), metric)))
			.build();
		try (PoolMeters meters = new PoolMeters(context.getBean(WorkRegistry.class), false, Thread::new)) {
			meters.bindTo(registry);
			registry.close();
		}
		return sent;
	}

	private static Map<String, String> tagsOf(NumberDataPoint point) {
		Map<String, String> tags = new HashMap<>();
		point.getAttributesList().forEach((tag) -> tags.put(tag.getKey(), tag.getValue().getStringValue()));
		return tags;
	}

}
