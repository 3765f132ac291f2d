package io.github.governedpool.internal.async;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;

import io.github.governedpool.internal.kind.KindNames;
import io.github.governedpool.internal.kind.NamedCall;
import io.github.governedpool.internal.stats.ReportedFailure;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.support.AopUtils;
import org.springframework.core.BridgeMethodResolver;
import org.springframework.scheduling.annotation.AnnotationAsyncExecutionInterceptor;

/**
 * Stands around Spring's own {@code @Async} interceptor, which still chooses the executor
 * and calls the exception handler. It adds the two things that a pool could not otherwise
 * know: which method a task is, and that a void one threw.
 */
final class LabellingInterceptor implements MethodInterceptor {

	private final MethodInterceptor springs;

	private final Class<?> beanClass;

	private final Class<?> namedFor;

	private final BooleanSupplier hasHandler;

	/**
	 * Spring's interceptor wants the target only to search its class for the method, on
	 * every call. It is given the method and no target, unless it has been subclassed.
	 */
	private final boolean hidesTarget;

	private final Map<Method, Label> labels = new ConcurrentHashMap<>();

	/**
	 * Makes the interceptor of one bean.
	 * @param namedFor the type whose name its kinds have
	 * @param hasHandler whether the application handles the exceptions of void methods
	 * itself
	 */
	LabellingInterceptor(MethodInterceptor springs, Class<?> beanClass, Class<?> namedFor, BooleanSupplier hasHandler) {
		this.namedFor = namedFor;
		this.springs = springs;
		this.beanClass = beanClass;
		this.hasHandler = hasHandler;
		this.hidesTarget = springs.getClass() == AnnotationAsyncExecutionInterceptor.class;
	}

	@Override
	public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
		Object target = invocation.getThis();
		Class<?> targetClass = (target != null) ? AopUtils.getTargetClass(target) : null;
		Method method = invocation.getMethod();
		Label label = labels.get(method);
		if (label == null || label.targetClass() != targetClass) {
			Optional<String> declared = AsyncMethod.declaredKind(beanClass, method);
			// Interned, so that the pool finds the kind without comparing its text.
			label = new Label(declared.orElse(KindNames.of(namedFor, method)).intern(), declared.isPresent(),
					targetClass, BridgeMethodResolver.getMostSpecificMethod(method, targetClass));
			labels.put(method, label);
		}
		return springs.invoke(new Call(invocation, label));
	}

	/**
	 * What is the same for every call of a method.
	 *
	 * @param onTarget the method as the target's class has it
	 */
	private record Label(String kind, boolean declared, @Nullable Class<?> targetClass, Method onTarget) {
	}

	private final class Call implements MethodInvocation, NamedCall {

		private final MethodInvocation invocation;

		private final Label label;

		private @Nullable Throwable failure;

		private boolean onPool;

		Call(MethodInvocation invocation, Label label) {
			this.invocation = invocation;
			this.label = label;
		}

		@Override
		public String kind() {
			return label.kind();
		}

		@Override
		public boolean isKindDeclared() {
			return label.declared();
		}

		@Override
		public boolean mayCatchFailure() {
			return !Future.class.isAssignableFrom(label.onTarget().getReturnType());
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
			return hidesTarget ? label.onTarget() : invocation.getMethod();
		}

		@Override
		public Object[] getArguments() {
			return invocation.getArguments();
		}

		@Override
		public @Nullable Object getThis() {
			return hidesTarget ? null : invocation.getThis();
		}

		@Override
		public AccessibleObject getStaticPart() {
			return getMethod();
		}

	}

}
