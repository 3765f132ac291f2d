package io.github.governedpool.sample;

import java.util.concurrent.CompletableFuture;

import org.springframework.core.task.TaskRejectedException;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Takes orders. The request's thread is free while a pool does the work. */
@RestController
class OrderController {

	private final OrderService orders;

	OrderController(OrderService orders) {
		this.orders = orders;
	}

	@PostMapping("/orders")
	@ResponseStatus(HttpStatus.CREATED)
	CompletableFuture<Order> place(@RequestParam(defaultValue = "guest") String customer,
			@RequestParam(defaultValue = "1000") long cents) {
		if (customer.length() > 100 || cents <= 0) {
			throw new ResponseStatusException(HttpStatus.BAD_REQUEST,
					"An order needs a positive amount, and a customer of at most 100 characters");
		}
		return orders.place(customer, cents);
	}

	@ExceptionHandler
	ProblemDetail busy(TaskRejectedException rejection) {
		return ProblemDetail.forStatusAndDetail(HttpStatus.SERVICE_UNAVAILABLE, rejection.getMessage());
	}

}
