package io.github.governedpool.autoconfigure;

import java.util.List;
import java.util.function.Supplier;

import io.github.governedpool.PoolAlert;
import io.github.governedpool.internal.alert.Alerts;
import io.github.governedpool.internal.async.ReplayableMethods;
import io.github.governedpool.internal.context.ApplicationPackages;
import io.github.governedpool.internal.context.Propagation;
import io.github.governedpool.internal.context.ThreadSource;
import io.github.governedpool.internal.metrics.StoreMeters;
import io.github.governedpool.internal.replay.Replay;
import io.github.governedpool.internal.replay.ReplayClock;
import io.github.governedpool.internal.replay.ReplaySettings;
import io.github.governedpool.internal.replay.StoreOperations;
import io.github.governedpool.internal.replay.TaskCodec;
import io.github.governedpool.internal.replay.codec.ArgumentCodec;
import io.github.governedpool.internal.replay.codec.ContextCodec;
import io.github.governedpool.internal.replay.codec.Jackson2Json;
import io.github.governedpool.internal.replay.codec.Jackson3Json;
import io.github.governedpool.internal.replay.codec.Json;
import io.github.governedpool.internal.replay.startup.Deployment;
import io.github.governedpool.internal.replay.startup.ReplayCatalog;
import io.github.governedpool.internal.replay.startup.ReplayStarter;
import io.github.governedpool.internal.replay.startup.StoreOpener;
import io.github.governedpool.internal.runtime.PoolRegistry;
import io.github.governedpool.internal.settings.GovernedProperties;
import io.github.governedpool.internal.settings.InvalidSettingsException;
import io.github.governedpool.internal.settings.Problem;
import io.github.governedpool.internal.settings.Settings;
import io.github.governedpool.store.DeadTasks;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Replayable tasks. An application that declares none opens no store and starts no
 * thread.
 */
@Configuration(proxyBeanMethods = false)
class ReplayConfiguration {

	static final String REPLAY = Replay.BEAN_NAME;

	private static final String OPENER = "governedStoreOpener";

	/**
	 * Lazy, and after Flyway or Liquibase, which may own the schema and refuse one that
	 * they find is not empty.
	 */
	@Bean(OPENER)
	@Lazy
	@DependsOnDatabaseInitialization
	StoreOpener governedStoreOpener(ConfigurableListableBeanFactory beans, Deployment deployment, Settings settings,
			Alerts alerts) {
		// So that the store is closed after its users.
		beans.registerDependentBean(OPENER, REPLAY);
		return new StoreOpener(beans, deployment, settings,
				(repair) -> alerts.report("", PoolAlert.Type.STORE_TROUBLE, "", repair));
	}

	@Bean
	@Lazy(false)
	Deployment governedDeployment(Environment environment, BeanFactory beans) {
		return Deployment.detect(environment, beans);
	}

	@Bean
	@Lazy
	DeadTasks governedDeadTasks(Replay replay) {
		return new StoreOperations(replay);
	}

	@Bean
	ReplayCatalog governedReplayCatalog(ConfigurableListableBeanFactory beans, ReplayableMethods methods,
			PoolRegistry pools) {
		return new ReplayCatalog(beans, methods, pools);
	}

	@Bean
	TaskCodec governedTaskCodec(ConfigurableListableBeanFactory beans, ObjectProvider<Propagation> propagation,
			Settings settings, ThreadSource threads) {
		Supplier<Json> json = SingletonSupplier.of(() -> json(beans));
		return new TaskCodec(SingletonSupplier.of(() -> new ArgumentCodec(json.get(), ApplicationPackages.of(beans))),
				SingletonSupplier
					.of(() -> new ContextCodec(json.get(), propagation.getObject(), threads.daemons("context"))),
				settings.properties().store().maxPayload().toBytes());
	}

	/**
	 * The Jackson whose annotations the application's classes are likely to carry: Boot
	 * 4's own if it is there.
	 */
	private static Json json(BeanFactory beans) {
		if (ClassUtils.isPresent("org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration", null)) {
			return new Jackson3Json(beans);
		}
		if (ClassUtils.isPresent("com.fasterxml.jackson.databind.ObjectMapper", null)) {
			return new Jackson2Json(beans);
		}
		throw new InvalidSettingsException(List.of(new Problem("@Replayable", null,
				"Replayable tasks are stored as JSON, and Jackson has been left out", "Add spring-boot-starter-json")));
	}

	@Bean(REPLAY)
	Replay governedReplay(ObjectProvider<StoreOpener> opener, ReplayCatalog catalog, TaskCodec codec, Settings settings,
			Alerts alerts, ThreadSource threads) {
		GovernedProperties.Store store = settings.properties().store();
		GovernedProperties.Replay replay = settings.properties().replay();
		Replay made = new Replay(
				() -> opener.getObject().open(), catalog, codec, new ReplaySettings(store.maxTasks(),
						store.writeTimeout(), replay.lease(), replay.maxAttempts(), replay.backoff()),
				alerts::report, threads.daemons("store"), ReplayClock.SYSTEM);
		alerts.watchStore(() -> made.status().trouble() != null);
		return made;
	}

	@Bean
	@Lazy(false)
	ReplayStarter governedReplayStarter(ApplicationContext context, Replay replay, ReplayCatalog catalog,
			TaskCodec codec, ObjectProvider<StoreMeters> meters) {
		return new ReplayStarter(context, replay, () -> catalog.complete(codec), () -> meters.getObject().refresh());
	}

}
