package io.github.governedpool.internal.async;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;

import io.github.governedpool.internal.pool.CallLabels;
import io.github.governedpool.internal.pool.ReportedFailure;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/**
 * Stands around Spring's own {@code @Async} interceptor, which still chooses the executor
 * and calls the exception handler. It adds the two things that a pool could not otherwise
 * know: which method a task is, and that a void one threw.
 */
final class LabellingInterceptor implements MethodInterceptor {

	private final MethodInterceptor springs;

	private final Class<?> beanClass;

	private final CallLabels labels;

	private final Map<Method, String> kinds = new ConcurrentHashMap<>();

	LabellingInterceptor(MethodInterceptor springs, Class<?> beanClass, CallLabels labels) {
		this.springs = springs;
		this.beanClass = beanClass;
		this.labels = labels;
	}

	@Override
	public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
		Call call = new Call(invocation);
		labels.put(call);
		try {
			return springs.invoke(call);
		}
		finally {
			labels.take();
		}
	}

	private final class Call implements MethodInvocation, CallLabels.Label {

		private final MethodInvocation invocation;

		private @Nullable Throwable failure;

		Call(MethodInvocation invocation) {
			this.invocation = invocation;
		}

		@Override
		public String kind() {
			return kinds.computeIfAbsent(getMethod(), (method) -> AsyncMethod.declaredKind(beanClass, method)
				.orElse(AsyncMethod.nameOf(beanClass, method)));
		}

		@Override
		public <T> Callable<T> around(Callable<T> submitted) {
			return () -> {
				T result = submitted.call();
				if (failure != null) {
					// Spring returned normally, so it gave the exception to the handler.
					throw new ReportedFailure(failure);
				}
				return result;
			};
		}

		@Override
		public @Nullable Object proceed() throws Throwable {
			// An executor that is not ours may be running this on the calling thread,
			// label and all.
			labels.take();
			failure = null;
			try {
				return invocation.proceed();
			}
			catch (Throwable ex) {
				failure = ex;
				throw ex;
			}
		}

		@Override
		public Method getMethod() {
			return invocation.getMethod();
		}

		@Override
		public Object[] getArguments() {
			return invocation.getArguments();
		}

		@Override
		public @Nullable Object getThis() {
			return invocation.getThis();
		}

		@Override
		public AccessibleObject getStaticPart() {
			return invocation.getStaticPart();
		}

	}

}
