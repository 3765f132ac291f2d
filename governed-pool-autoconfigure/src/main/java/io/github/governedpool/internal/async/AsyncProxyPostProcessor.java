package io.github.governedpool.internal.async;

import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

import org.aopalliance.intercept.MethodInterceptor;

import org.springframework.aop.Advisor;
import org.springframework.aop.MethodMatcher;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.interceptor.AsyncExecutionAspectSupport;
import org.springframework.aop.interceptor.AsyncExecutionInterceptor;
import org.springframework.aop.support.ComposablePointcut;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.MethodMatchers;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.scheduling.config.TaskManagementConfigUtils;

/**
 * Wraps the {@code @Async} advice of each proxy in ours. It takes that advice's place in
 * the chain, so the order of the rest is untouched. Having no order, it runs after
 * Spring's post-processor, which has one.
 */
public final class AsyncProxyPostProcessor implements BeanPostProcessor {

	private final AsyncRouting routing;

	private final ReplayableMethods replayables;

	public AsyncProxyPostProcessor(AsyncRouting routing, ReplayableMethods replayables) {
		this.routing = routing;
		this.replayables = replayables;
		routing.apply();
		routing.passOverFrameworkClasses();
	}

	@Override
	public Object postProcessAfterInitialization(Object bean, String beanName) {
		if (beanName.equals(TaskManagementConfigUtils.ASYNC_EXECUTION_ASPECT_BEAN_NAME)
				&& bean instanceof AsyncExecutionAspectSupport woven) {
			routing.apply(woven);
		}
		Class<?> beanClass = AopProxyUtils.ultimateTargetClass(bean);
		List<AsyncAdvice> found = adviceOf(bean);
		if (found.isEmpty()) {
			replayables.checkUnproxied(beanClass);
			return bean;
		}
		AsyncAdvice first = found.get(0);
		if (found.size() == 1 || !routing.isAddedByStarter(first.advisor())) {
			wrap(first, first.advisor().getPointcut(), beanName, beanClass);
			return bean;
		}
		// The application has an advisor of its own, and a call must not be submitted
		// twice.
		AsyncAdvice own = found.get(1);
		MethodMatcher covered = own.advisor().getPointcut().getMethodMatcher();
		if (AsyncMethod.in(beanClass).stream().allMatch((async) -> covered.matches(async.method(), beanClass))) {
			first.proxy().removeAdvisor(first.advisor());
			wrap(own, own.advisor().getPointcut(), beanName, beanClass);
		}
		else {
			wrap(first,
					new ComposablePointcut(first.advisor().getPointcut()).intersection(MethodMatchers.negate(covered)),
					beanName, beanClass);
		}
		return bean;
	}

	/** Returns the advice that makes a bean's calls asynchronous, outermost first. */
	private static List<AsyncAdvice> adviceOf(Object bean) {
		List<AsyncAdvice> found = new ArrayList<>();
		for (Object layer = bean; layer instanceof Advised proxy; layer = AopProxyUtils.getSingletonTarget(layer)) {
			for (Advisor advisor : proxy.getAdvisors()) {
				if (advisor instanceof PointcutAdvisor pointcut && !proxy.isFrozen()
						&& pointcut.getAdvice() instanceof AsyncExecutionInterceptor interceptor) {
					found.add(new AsyncAdvice(proxy, pointcut, interceptor));
				}
			}
		}
		return found;
	}

	private void wrap(AsyncAdvice advice, Pointcut pointcut, String beanName, Class<?> beanClass) {
		boolean springs = routing.isSprings(advice.advisor());
		MethodInterceptor labelling = new LabellingInterceptor(advice.interceptor(), beanClass,
				applicationsType(beanClass, advice.proxy()), () -> !springs || routing.hasOwnExceptionHandler());
		advice.proxy()
			.replaceAdvisor(advice.advisor(),
					new DefaultPointcutAdvisor(pointcut, replayables.intercept(beanName, beanClass, labelling)));
	}

	/** A bean that a library implements, such as a repository, goes by its interface. */
	private static Class<?> applicationsType(Class<?> beanClass, Advised proxy) {
		if (!FrameworkClasses.contain(beanClass) && !Proxy.isProxyClass(beanClass)) {
			return beanClass;
		}
		return Stream.of(proxy.getProxiedInterfaces())
			.filter((type) -> !FrameworkClasses.contain(type))
			.findFirst()
			.orElse(beanClass);
	}

	private record AsyncAdvice(Advised proxy, PointcutAdvisor advisor, AsyncExecutionInterceptor interceptor) {
	}

}
