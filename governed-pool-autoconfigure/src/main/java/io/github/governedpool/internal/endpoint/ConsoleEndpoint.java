package io.github.governedpool.internal.endpoint;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;

import com.google.common.collect.ImmutableMap;
import io.github.governedpool.TaskCounts;
import io.github.governedpool.internal.diagnostics.ChartPoint;
import io.github.governedpool.internal.replay.Replay;

import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.OperationType;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.web.WebEndpointsSupplier;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.lang.Nullable;
import org.springframework.util.function.SingletonSupplier;

import static java.util.Objects.requireNonNullElse;

/**
 * {@code /actuator/governedconsole}: the page, and what it shows. It changes nothing
 * itself. The page sends changes to the other two endpoints, so their access rules are
 * the only ones.
 */
@WebEndpoint(id = "governedconsole", defaultAccess = Access.READ_ONLY)
public class ConsoleEndpoint {

	private final Supplier<String> page = SingletonSupplier.of(ConsolePage::assemble);

	private final Overview overview;

	private final Replay replay;

	private final Supplier<WebEndpointsSupplier> exposed;

	private final String application;

	public ConsoleEndpoint(Overview overview, Replay replay, Supplier<WebEndpointsSupplier> exposed,
			String application) {
		this.overview = overview;
		this.replay = replay;
		this.exposed = exposed;
		this.application = application;
	}

	/** The same for every application and caller, so it may be served to anyone. */
	@ReadOperation(produces = "text/html;charset=UTF-8")
	public String page() {
		return page.get();
	}

	/**
	 * Answers the page's address with a trailing slash, which no other selector matches.
	 */
	@ReadOperation(produces = "text/html;charset=UTF-8")
	public @Nullable String pageWithSlash(@Selector(match = Selector.Match.ALL_REMAINING) String[] rest) {
		return String.join("", rest).isEmpty() ? page() : null;
	}

	/**
	 * Answers {@code /data}. Threads are sampled in the pool that the page has open, or
	 * else in those that are in trouble.
	 */
	@ReadOperation
	public @Nullable Map<String, Object> data(@Selector String resource, @Nullable String pool) {
		if (!resource.equals("data")) {
			return null;
		}
		Map<String, Object> view = overview.all();
		view.put("application", application);
		view.put("endpoints", endpoints());
		view.put("drillsEnabled", overview.drillsEnabled());
		view.put("store", StoreViews.withNames(replay));
		overview.find(requireNonNullElse(pool, "")).ifPresentOrElse((history) -> {
			Map<String, Object> open = overview.inDepth(history);
			open.put("history", history.points().stream().map(ConsoleEndpoint::point).toList());
			view.put("open", open);
		}, () -> view.put("diagnoses", overview.diagnosesOfTrouble()));
		return OperationResponseBody.of(view);
	}

	/** Says where each of our endpoints is, and whether it takes changes. */
	private Map<String, Object> endpoints() {
		return exposed.get()
			.getEndpoints()
			.stream()
			.filter((endpoint) -> endpoint.getEndpointId().toString().startsWith("governed"))
			.collect(Collectors.toMap((endpoint) -> endpoint.getEndpointId().toString(),
					(endpoint) -> Map.of("path", endpoint.getRootPath(), "writable",
							endpoint.getOperations()
								.stream()
								.anyMatch((operation) -> operation.getType() != OperationType.READ))));
	}

	private static Map<String, Object> point(ChartPoint point) {
		Map<String, Object> view = new LinkedHashMap<>();
		view.put("time", point.time().toEpochMilli());
		view.put("running", point.running());
		view.put("queued", point.queued());
		view.putAll(Overview.known(ImmutableMap.<String, Double>builder()
			.put("submitted", point.perSecond(TaskCounts::submitted))
			.put("completed", point.perSecond(TaskCounts::completed))
			.put("failed", point.perSecond((tasks) -> tasks.failed() + tasks.timedOut()))
			.put("rejected", point.perSecond(TaskCounts::rejected))
			.put("wait50", point.waitMillis(0.5))
			.put("wait99", point.waitMillis(0.99))
			.put("run50", point.runMillis(0.5))
			.put("run99", point.runMillis(0.99))
			.build()));
		return view;
	}

}
