package io.github.governedpool.internal.async;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

import io.github.governedpool.internal.kind.NamedCall;
import io.github.governedpool.internal.stats.ReportedFailure;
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

	private final Function<Method, String> naming;

	private final BooleanSupplier hasHandler;

	private final Map<Method, String> kinds = new ConcurrentHashMap<>();

	/**
	 * Makes the interceptor of one bean.
	 * @param hasHandler whether the application handles the exceptions of void methods
	 * itself
	 */
	LabellingInterceptor(MethodInterceptor springs, Class<?> beanClass, BooleanSupplier hasHandler) {
		this.springs = springs;
		this.naming = (method) -> AsyncMethod.declaredKind(beanClass, method)
			.orElse(AsyncMethod.nameOf(beanClass, method));
		this.hasHandler = hasHandler;
	}

	@Override
	public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
		return springs.invoke(new Call(invocation));
	}

	private final class Call implements MethodInvocation, NamedCall {

		private final MethodInvocation invocation;

		private @Nullable Throwable failure;

		private boolean onPool;

		Call(MethodInvocation invocation) {
			this.invocation = invocation;
		}

		@Override
		public String kind() {
			String known = kinds.get(getMethod());
			return (known != null) ? known : kinds.computeIfAbsent(getMethod(), naming);
		}

		@Override
		public boolean mayCatchFailure() {
			Class<?> result = getMethod().getReturnType();
			return result == void.class || !Future.class.isAssignableFrom(result);
		}

		@Override
		public void startingOnPool() {
			onPool = true;
		}

		@Override
		public @Nullable Throwable caughtFailure() {
			return failure;
		}

		@Override
		public @Nullable Object proceed() throws Throwable {
			failure = null;
			try {
				return invocation.proceed();
			}
			catch (Throwable ex) {
				if (!mayCatchFailure()) {
					throw ex;
				}
				if (onPool && !hasHandler.getAsBoolean()) {
					// Spring would only log it, and unlike the pool, without limit.
					failure = ex;
					return null;
				}
				failure = new ReportedFailure(ex);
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
