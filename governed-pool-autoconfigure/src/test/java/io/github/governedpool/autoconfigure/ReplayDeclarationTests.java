package io.github.governedpool.autoconfigure;

import java.io.InputStream;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Stream;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.github.governedpool.Replayable;
import io.github.governedpool.ReplayableTask;
import io.github.governedpool.internal.replay.Replay;
import io.github.governedpool.store.StoredTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

import static io.github.governedpool.autoconfigure.ReplayApp.stored;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;

class ReplayDeclarationTests extends ReplayFixture {

	@Test
	void withNoReplayableTheStoreIsNotOpened() {
		bare().run((context) -> assertThat(directory).isEmptyDirectory());
	}

	@Test
	void aLazyBeansTasksAreKnownFromTheStart() {
		bare().withBean(Renamed.class, () -> new Renamed(List.of()), (definition) -> definition.setLazyInit(true))
			.run((context) -> assertThat(context.getBean(Replay.class).knows("invoice")).isTrue());
	}

	@Test
	void onACloudPlatformTheEmbeddedStoreNeedsAPath() {
		runner("spring.main.cloud-platform=kubernetes", "governed.store.path=")
			.run((context) -> assertThat(context.getStartupFailure()).hasMessageContaining("persistent volume"));
	}

	@Test
	void whatCannotWorkStopsStartUpWithTheReason() {
		runner().withBean(Wrong.class)
			.withBean("plain", ThreadPoolTaskExecutor.class)
			.run((context) -> assertThat(context.getStartupFailure()).hasMessageContainingAll("5 problems",
					"returns a value", "has the same name", "not a governed pool", "cannot be read back",
					"not an @Async method"));
	}

	@Test
	void soDoesABeanThatCouldNotBeProxied() {
		Stream
			.of(bare().withInitializer((context) -> context.getBeanFactory().registerSingleton("heir", new Heir(body))),
					bare().withBean(Heir.class, body).withBean(NeedsItEarly.class))
			.forEach((application) -> application
				.run((context) -> assertThat(context).getFailure().hasMessageContaining("too early to be proxied")));
	}

	@Test
	void aMockOrAProxyMayBeRegisteredAsAnObject() {
		runner().withInitializer((context) -> context.getBeanFactory().registerSingleton("heir", mock(Heir.class)))
			.withBean(SecondName.class)
			.run((context) -> {
				context.getBean("second", ReplayApp.Mail.class).send("x");
				body.awaitRan("x");
			});
	}

	@Test
	void aPrototypeWhoseClassIsKnownOnlyOnceItIsMadeIsRefusedThen() {
		bare().withBean(Sender.class, () -> new Heir(body), (definition) -> definition.setScope("prototype"))
			.run((context) -> assertThatThrownBy(() -> context.getBean(Sender.class))
				.hasMessageContaining("not a singleton"));
	}

	@Test
	void aTaskThatIsNotABeanOrIsGivenAFutureIsRefused() {
		runner().run((context) -> {
			Runnable call = ReplayableTask.of("stray", String.class, body::run).with("x");
			assertThatThrownBy(() -> Apps.pool(context, "mail").execute(call)).hasMessageContaining("is not a bean");
			assertThatThrownBy(() -> Apps.pool(context, "mail").submit(call)).hasMessageContaining("Use execute()");
		});
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void anInheritedMethodIsReplayableBehindEitherSortOfProxy(boolean subclassProxy) {
		bare().withPropertyValues("spring.aop.proxy-target-class=" + subclassProxy)
			.withBean(Heir.class, body)
			.run((context) -> {
				fill(context);
				context.getBean(Sender.class).send("inherited");
				assertThat(stored(context)).extracting(StoredTask::name).containsExactly("inherited");
				gate.open();
				body.awaitRan("inherited");
			});
	}

	@Test
	void aValueThatWouldNotBeReadBackAsItIsIsRefusedAtTheCall() {
		ReplayableTask<Parcel> ship = ReplayableTask.of("ship", Parcel.class,
				(parcel) -> body.ran.add(parcel.tags().toString()));
		bare().withBean(ReplayableTask.class, () -> ship).run((context) -> {
			Executor pool = Apps.pool(context, "mail");
			assertThatThrownBy(() -> pool.execute(ship.with(new Parcel(List.of(new FragileItem()), null, Set.of()))))
				.hasMessageContaining("without some of its fields");
			assertThatThrownBy(() -> pool.execute(ship.with(new Parcel(List.of(), new Unlisted(), Set.of()))))
				.hasMessageContaining("could not be read back");
			assertThat(stored(context)).isEmpty();
			pool.execute(ship.with(new Parcel(List.of(new Item()), null, new LinkedHashSet<>(List.of("b", "a")))));
			body.awaitRan("[b, a]");
		});
	}

	record NeedsItEarly(Sender sender) implements BeanPostProcessor {
	}

	static class SecondName {

		SecondName(ConfigurableListableBeanFactory beans, ReplayApp.Mail mail) {
			beans.registerSingleton("second", mail);
		}

	}

	record Parcel(List<Item> items, Carrier carrier, Set<String> tags) {
	}

	static class Item {

		int weight = 1;

	}

	static class FragileItem extends Item {

		boolean padded = true;

	}

	@JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
	interface Carrier {

	}

	record Unlisted() implements Carrier {
	}

	public interface Sender {

		void send(String text);

	}

	abstract static class Ancestor implements Sender {

		abstract ReplayApp.Body body();

		@Override
		@Async("mail")
		@Replayable("inherited")
		public void send(String text) {
			body().ran.add(text);
		}

	}

	public static class Heir extends Ancestor {

		private final ReplayApp.Body body;

		Heir(ReplayApp.Body body) {
			this.body = body;
		}

		@Override
		ReplayApp.Body body() {
			return body;
		}

	}

	static class Wrong {

		@Async
		@Replayable("a")
		CompletableFuture<String> returns() {
			return null;
		}

		@Async("mail")
		@Replayable("sms")
		void duplicate() {
		}

		@Async("plain")
		@Replayable("b")
		void ungoverned() {
		}

		@Async("mail")
		@Replayable("c")
		void unreadable(InputStream stream) {
		}

		@Replayable("d")
		void synchronous() {
		}

	}

}
