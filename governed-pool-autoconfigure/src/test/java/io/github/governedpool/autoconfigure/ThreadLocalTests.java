package io.github.governedpool.autoconfigure;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.Stream;

import cn.dev33.satoken.context.SaTokenContextForThreadLocalStaff;
import cn.dev33.satoken.context.mock.SaTokenContextMockUtil;
import com.baomidou.dynamic.datasource.toolkit.DynamicDataSourceContextHolder;
import com.baomidou.mybatisplus.core.plugins.IgnoreStrategy;
import com.baomidou.mybatisplus.core.plugins.InterceptorIgnoreHelper;
import com.github.pagehelper.PageHelper;
import io.github.governedpool.Gate;
import io.github.governedpool.GovernedTask;
import io.github.governedpool.shop.app.Shop;
import io.github.governedpool.shop.shared.Region;
import io.micrometer.context.ContextRegistry;
import org.apache.shiro.util.ThreadContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;

import org.springframework.aop.support.AopUtils;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

class ThreadLocalTests {

	private final ApplicationContextRunner runner = Apps
		.runner("governed.pools.one.core-size=1", "governed.pools.one.max-size=1", "governed.pools.full.core-size=1",
				"governed.pools.full.queue-capacity=0", "governed.pools.full.rejection=caller-runs")
		.withUserConfiguration(Shop.class);

	@AfterEach
	void clear() {
		Stream
			.of(Shop.Users.PLAIN, Shop.Users.TRANSMITTED, Shop.Inherited.USER, Shop.Inherited.ATTRIBUTES,
					Shop.Inherited.COPIED)
			.forEach(ThreadLocal::remove);
		ContextRegistry.getInstance().removeThreadLocalAccessor("user");
		RequestContextHolder.resetRequestAttributes();
	}

	@Test
	@SuppressWarnings("unchecked")
	void aTaskSeesNothingThatTheTaskBeforeLeftInTheApplicationsThreadLocals() {
		runner.run((context) -> {
			assertCleared(context, () -> Shop.Users.PLAIN);
			assertCleared(context, () -> Shop.Users.NAMED);
			assertCleared(context, () -> Shop.Users.TRANSMITTED);
			assertCleared(context, () -> Shop.Inherited.USER);
			assertCleared(context, () -> Shop.Subclassed.USER);
			assertCleared(context, () -> Shop.Singleton.INSTANCE.user);
			assertCleared(context, () -> Region.CURRENT);
			assertCleared(context, () -> context.getBean("channel", ThreadLocal.class));
			Shop.Users.assignedLater = new ThreadLocal<>();
			assertCleared(context, () -> Shop.Users.assignedLater);
			call(context, () -> Shop.Users.ATTRIBUTES.get().put("user", "ann"));
			assertThat(call(context, Shop.Users.ATTRIBUTES::get)).isEmpty();
		});
	}

	@Test
	void aFieldOfAProxiedBeanThatATaskCausesToBeMadeIsCleared() {
		runner.run((context) -> {
			assertThat(context.getBeanFactory().containsSingleton("basket")).isFalse();
			assertCleared(context, () -> context.getBean(Shop.Basket.class).owner());
			assertThat(AopUtils.isAopProxy(context.getBean("basket"))).isTrue();
		});
	}

	@Test
	void aClassIsLeftUninitialisedAndIsClearedFromItsFirstUse() {
		runner.run((context) -> {
			assertCleared(context, () -> Shop.Users.PLAIN);
			assertThat(Shop.INITIALISED).doesNotContain("late");
			assertCleared(context, () -> Shop.Late.USER);
			assertThat(Shop.INITIALISED).contains("late");
		});
	}

	@Test
	void aFailingInitialiserFailsOnlyItsUserAndWithItsOwnCause() {
		runner.run((context) -> {
			assertCleared(context, () -> Shop.Users.PLAIN);
			assertThatThrownBy(() -> call(context, () -> Shop.Broken.USER))
				.hasCauseInstanceOf(ExceptionInInitializerError.class)
				.hasRootCauseMessage("not configured");
			assertCleared(context, () -> Shop.Users.PLAIN);
		});
	}

	@Test
	void aThreadLocalThatRefusesToBeClearedDoesNotStopTheOthers() {
		runner.run((context) -> {
			call(context, () -> Shop.Stubborn.USER.get());
			assertCleared(context, () -> context.getBean(Shop.Basket.class).owner());
		});
	}

	@Test
	void aStageInheritsFromWhoeverAddedItAndNotFromTheCompletingThread() {
		runner.run((context) -> {
			Gate gate = new Gate();
			Shop.Inherited.USER.set("ann");
			CompletableFuture<Void> shared = Apps.pool(context, "one").submitCompletable(gate);
			Supplier<CompletableFuture<String>> addStage = () -> shared
				.thenApplyAsync((done) -> Shop.Inherited.USER.get(), Apps.pool(context, "one"));
			CompletableFuture<String> callback = shared.thenApply((done) -> Shop.Inherited.USER.get());
			Shop.Inherited.USER.set("bob");
			CompletableFuture<String> bobs = addStage.get();
			Shop.Inherited.USER.remove();
			CompletableFuture<String> nobodys = addStage.get();
			gate.open();
			assertThat(Stream.of(bobs, nobodys, callback).map(CompletableFuture::join)).containsExactly("bob", null,
					"ann");
		});
	}

	@Test
	void whatAFuturesCallbackLeavesIsCleared() {
		runner.run((context) -> {
			Gate gate = new Gate();
			CompletableFuture<Thread> callback = Apps.pool(context, "one").submitCompletable(gate).thenApply((done) -> {
				Shop.Users.PLAIN.set("ann");
				return Thread.currentThread();
			});
			gate.open();
			await().until(callback::isDone);
			assertThat(call(context, Thread::currentThread)).isSameAs(callback.get());
			assertThat(call(context, Shop.Users.PLAIN::get)).isNull();
		});
	}

	/** There are more fallbacks than helper threads, so some thread runs several. */
	@Test
	void aFallbackSeesNothingThatAnotherLeftOnAHelperThread() {
		runner.withPropertyValues("governed.pools.one.queue-capacity=600", "governed.pools.one.queue-timeout=50ms")
			.run((context) -> {
				List<String> seen = new CopyOnWriteArrayList<>();
				List<Thread> threads = new CopyOnWriteArrayList<>();
				try (Gate busy = new Gate(); Gate slow = new Gate()) {
					Apps.pool(context, "one").execute(busy);
					busy.awaitEntered(1);
					for (int i = 0; i < 300; i++) {
						Apps.pool(context, "one").execute(GovernedTask.of("late", Thread::onSpinWait).fallback(() -> {
							threads.add(Thread.currentThread());
							seen.add(String.valueOf(Shop.Users.PLAIN.get()));
							Shop.Users.PLAIN.set("ann");
							slow.run();
						}));
					}
					await().until(() -> Apps.snapshot(context, "one").tasks().queued() == 0);
					slow.open();
					await().until(() -> seen.size() == 300);
				}
				assertThat(threads.stream().distinct().count()).isLessThan(300);
				assertThat(seen).containsOnly("null");
			});
	}

	@Test
	void aSubmitterThatRunsItsOwnTaskKeepsItsThreadLocals() {
		runner.run((context) -> {
			try (Gate gate = new Gate()) {
				Apps.pool(context, "full").execute(gate);
				Callable<String> submitter = () -> {
					Shop.Users.PLAIN.set("ann");
					Shop.Inherited.USER.set("bob");
					Supplier<String> both = () -> Shop.Users.PLAIN.get() + " " + Shop.Inherited.USER.get();
					return Apps.pool(context, "full").submit(both::get).get() + ", " + both.get();
				};
				assertThat(submitter.call()).isEqualTo("ann bob, ann bob");
				assertThat(call(context, submitter)).isEqualTo("ann bob, ann bob");
			}
		});
	}

	@Test
	void anInheritableValueThatATaskSetsDoesNotStayOnItsSubmitter() {
		runner.run((context) -> {
			try (Gate gate = new Gate()) {
				Apps.pool(context, "full").execute(gate);
				Apps.pool(context, "full").execute(() -> Shop.Inherited.USER.set("ann"));
				assertThat(Shop.Inherited.USER.get()).isNull();
			}
		});
	}

	@Test
	void aDisplacedTasksCallbackNeitherSeesNorChangesWhatTheNextSubmitterHas() {
		Supplier<String> both = () -> Shop.Users.PLAIN.get() + " " + Shop.Inherited.USER.get();
		runner.withPropertyValues("governed.pools.one.queue-capacity=1", "governed.pools.one.rejection=discard-oldest")
			.run((context) -> {
				try (Gate gate = new Gate()) {
					Apps.pool(context, "one").execute(gate);
					Shop.Inherited.USER.set("ann");
					CompletableFuture<String> seen = Apps.pool(context, "one")
						.submitCompletable(() -> "ran")
						.exceptionally((dropped) -> both.get())
						.whenComplete((text, never) -> Shop.Users.PLAIN.set("ann"));
					Shop.Users.PLAIN.set("bob");
					Shop.Inherited.USER.set("bob");
					Apps.pool(context, "one").execute(gate);
					assertThat(seen).isCompletedWithValue("null ann");
					assertThat(both.get()).isEqualTo("bob bob");
				}
			});
	}

	@Test
	void perThreadResourcesAreKept() {
		runner.run((context) -> {
			for (ThreadLocal<?> resource : List.of(Shop.Resources.FORMAT, Shop.Resources.FORMATS, Shop.Resources.BUFFER,
					Shop.Resources.RANDOM, Shop.Resources.CONNECTION, Shop.Resources.DIGEST)) {
				assertThat((Object) call(context, resource::get)).isSameAs(call(context, resource::get));
			}
		});
	}

	@Test
	void theThreadLocalsOfListedClassesAreKept() {
		runner
			.withPropertyValues("governed.context.keep[0]=" + Shop.Subclassed.class.getCanonicalName(),
					"governed.context.keep[1]=" + Shop.Basket.class.getName(), "governed.context.keep[2]=java.util.Map")
			.run((context) -> {
				for (ThreadLocal<String> local : List.of(Shop.Subclassed.USER,
						context.getBean(Shop.Basket.class).owner())) {
					call(context, Executors.callable(() -> local.set("cached")));
					assertThat(call(context, local::get)).isEqualTo("cached");
				}
				assertThat(call(context, Shop.Users.ATTRIBUTES::get))
					.isSameAs(call(context, Shop.Users.ATTRIBUTES::get));
				assertCleared(context, () -> Shop.Users.PLAIN);
			});
	}

	@Test
	void listingAClassThatDoesNotExistStopsStartUp() {
		runner.withPropertyValues("governed.context.keep=shop.Typo")
			.run((context) -> assertThat(context).getFailure().hasStackTraceContaining("There is no class shop.Typo"));
	}

	@Test
	void aPlainThreadLocalTravelsOnlyWithAnAccessor() {
		runner.run((context) -> {
			Shop.Users.PLAIN.set("ann");
			Shop.Users.TRANSMITTED.set("bob");
			assertThat(call(context, Shop.Users.PLAIN::get)).isNull();
			ContextRegistry.getInstance().registerThreadLocalAccessor("user", Shop.Users.PLAIN);
			for (int i = 0; i < 2; i++) {
				assertThat(call(context, Shop.Users.PLAIN::get)).isEqualTo("ann");
				assertThat(call(context, Shop.Users.TRANSMITTED::get)).isEqualTo("bob");
			}
		});
	}

	@Test
	void anInheritableThreadLocalHasTheValueOfEachTasksOwnSubmitter() {
		runner.run((context) -> {
			for (String user : List.of("ann", "bob")) {
				Shop.Inherited.USER.set(user);
				Shop.Inherited.ATTRIBUTES.get().put("user", user);
				assertThat(call(context, Shop.Inherited.USER::get)).isEqualTo(user);
				assertThat(call(context, Shop.Inherited.ATTRIBUTES::get)).containsEntry("user", user);
			}
			clear();
			assertThat(call(context, Shop.Inherited.USER::get)).isNull();
		});
	}

	@Test
	void soHasOneThatIsAssignedAfterStartUp() {
		Shop.Configured.user = null;
		runner.run((context) -> {
			Shop.Configured.user = new InheritableThreadLocal<>();
			Shop.Configured.user.set("ann");
			assertThat(call(context, Shop.Configured.user::get)).isEqualTo("ann");
		});
	}

	@Test
	void aThreadFromTheApplicationsOwnFactoryKeepsNothingOfItsCreator() {
		runner.run((context) -> {
			ThreadPoolTaskExecutor pool = Apps.pool(context, "one");
			pool.setThreadFactory(Executors.defaultThreadFactory());
			Shop.Inherited.USER.set("ann");
			pool.setPrestartAllCoreThreads(true);
			Shop.Inherited.USER.set("bob");
			assertThat(call(context, Shop.Inherited.USER::get)).isEqualTo("bob");
		});
	}

	@Test
	void tasksDoNotShareAnInheritableInitialValue() {
		runner.run((context) -> {
			call(context, () -> Shop.Inherited.ATTRIBUTES.get().put("user", "ann"));
			assertThat(call(context, Shop.Inherited.ATTRIBUTES::get)).isEmpty();
			assertThat(Shop.Inherited.ATTRIBUTES.get()).isEmpty();
		});
	}

	@Test
	void childValueIsHonouredAndNeverGivenANullOfOurMaking() {
		runner.run((context) -> {
			assertThat(call(context, Shop.Inherited.COPIED::get)).isNull();
			assertThat(new Thread(Thread::onSpinWait)).isNotNull();
			Map<String, String> own = new HashMap<>(Map.of("user", "ann"));
			Shop.Inherited.COPIED.set(own);
			assertThat(call(context, Shop.Inherited.COPIED::get)).isEqualTo(own).isNotSameAs(own);
		});
	}

	@Test
	void theHoldersOfWellKnownLibrariesAreCleared() {
		runner.run((context) -> {
			call(context, () -> {
				RequestContextHolder.setRequestAttributes(new ServletRequestAttributes(new MockHttpServletRequest()));
				ThreadContext.put("subject", "ann");
				DynamicDataSourceContextHolder.push("replica");
				SaTokenContextMockUtil.setMockContext();
				InterceptorIgnoreHelper.handle(IgnoreStrategy.builder().tenantLine(true).build());
				return PageHelper.startPage(2, 10);
			});
			assertThat(call(context, SaTokenContextForThreadLocalStaff::getModelBoxOrNull)).isNull();
			assertThat(call(context, () -> InterceptorIgnoreHelper.willIgnoreTenantLine("Orders.find"))).isFalse();
			assertThat(call(context, RequestContextHolder::getRequestAttributes)).isNull();
			assertThat(call(context, () -> ThreadContext.get("subject"))).isNull();
			assertThat(call(context, DynamicDataSourceContextHolder::peek)).isNull();
			assertThat(call(context, () -> PageHelper.getLocalPage() == null)).isTrue();
		});
	}

	@Test
	void theLoggingLibrariesStacksAreCleared() {
		runner.run((context) -> {
			assertThat(call(context, () -> {
				MDC.pushByKey("user", "ann");
				org.apache.logging.log4j.ThreadContext.push("ann");
				return org.apache.logging.log4j.ThreadContext.peek();
			})).isEqualTo("ann");
			assertThat(call(context, () -> MDC.popByKey("user"))).isNull();
			assertThat(call(context, org.apache.logging.log4j.ThreadContext::getDepth)).isZero();
		});
	}

	@Test
	void requestAttributesTravelOnlyIfTheApplicationMadeThemInheritable() {
		runner.run((context) -> {
			RequestAttributes request = new ServletRequestAttributes(new MockHttpServletRequest());
			RequestContextHolder.setRequestAttributes(request);
			assertThat(call(context, RequestContextHolder::getRequestAttributes)).isNull();
			RequestContextHolder.setRequestAttributes(request, true);
			assertThat(call(context, RequestContextHolder::getRequestAttributes)).isSameAs(request);
			clear();
			assertThat(call(context, RequestContextHolder::getRequestAttributes)).isNull();
		});
	}

	/** The thread-local is first touched inside the task. */
	private static void assertCleared(ApplicationContext context, Supplier<ThreadLocal<String>> local)
			throws Exception {
		Thread worker = call(context, () -> {
			local.get().set("ann");
			return Thread.currentThread();
		});
		assertThat(call(context, () -> Thread.currentThread().getName() + " " + local.get().get()))
			.isEqualTo(worker.getName() + " null");
	}

	private static <T> T call(ApplicationContext context, Callable<T> task) throws Exception {
		return Apps.pool(context, "one").submit(task).get();
	}

}
