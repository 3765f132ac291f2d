package io.github.governedpool.sample;

import java.time.Duration;
import java.util.Map;

import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Lets a visitor slow the risk service down. */
@RestController
@RequestMapping("/risk/latency")
class RiskController {

	private static final long MAX_MILLIS = 60_000;

	private final RiskServer server;

	RiskController(RiskServer server) {
		this.server = server;
	}

	@GetMapping
	Map<String, Long> latency() {
		return Map.of("millis", server.latency().toMillis());
	}

	@PutMapping
	Map<String, Long> change(@RequestParam long millis) {
		if (millis < 0 || millis > MAX_MILLIS) {
			throw new ResponseStatusException(HttpStatus.BAD_REQUEST,
					"The latency must be from 0 to " + MAX_MILLIS + " ms");
		}
		server.latency(Duration.ofMillis(millis));
		return latency();
	}

}
