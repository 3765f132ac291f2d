package io.github.governedpool.internal.replay.codec;

import java.io.IOException;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.sql.Timestamp;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.Month;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Date;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import com.fasterxml.jackson.annotation.JsonBackReference;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonManagedReference;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.ImmutableSortedSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

import org.springframework.beans.factory.support.StaticListableBeanFactory;
import org.springframework.core.ResolvableType;
import org.springframework.util.LinkedCaseInsensitiveMap;
import org.springframework.util.LinkedMultiValueMap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * What a task receives equals what was passed, or is refused. {@code -Dseed} picks other
 * values.
 */
class ArgumentCodecTests {

	private static final List<String> OWN = List.of(ArgumentCodecTests.class.getPackageName());

	private static final List<ArgumentCodec> BOTH = List.of(
			new ArgumentCodec(new Jackson2Json(new StaticListableBeanFactory()), OWN),
			new ArgumentCodec(new Jackson3Json(new StaticListableBeanFactory()), OWN));

	@Test
	void randomValuesOfTheJdksTypesAreAcceptedAndArriveEqualUnderEitherJackson() throws IOException {
		RandomValues random = new RandomValues(Long.getLong("seed", 1));
		for (int i = 0; i < 3000; i++) {
			RandomValues.Source source = random.source(2);
			Object[] passed = { source.values().get() };
			List<Type> types = List.of(source.type().getType());
			for (ArgumentCodec writer : BOTH) {
				String stored = writer.write(passed, types);
				assertThat(writer.objectionTo(types.get(0))).as("%s", types).isEmpty();
				assertThat(writer.difference(passed, stored, types)).as("%s %s", types, stored).isEmpty();
				for (ArgumentCodec reader : BOTH) {
					assertThatNoException().as("%s %s", types, stored)
						.isThrownBy(
								() -> assertThat(inOrder(reader.read(stored, types)[0])).isEqualTo(inOrder(passed[0])));
				}
			}
		}
	}

	/** Makes order count, which a set's or a map's {@code equals} ignores. */
	private static Object inOrder(Object value) {
		if (value instanceof Collection<?> elements) {
			return elements.stream().map(ArgumentCodecTests::inOrder).toList();
		}
		if (value instanceof Map<?, ?> entries) {
			return entries.entrySet()
				.stream()
				.map((entry) -> List.of(entry.getKey(), inOrder(entry.getValue())))
				.toList();
		}
		return (value instanceof Optional<?> optional) ? optional.map(ArgumentCodecTests::inOrder) : value;
	}

	static Stream<Arguments> wouldChange() {
		SortedSet<String> ignoringCase = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
		ignoringCase.add("private");
		Map<String, String> byIdentity = new IdentityHashMap<>(Map.of("k", "private"));
		byIdentity.put(new String("k"), "private");
		Page page = new Page();
		page.total = 7;
		Map<String, String> row = new LinkedCaseInsensitiveMap<>();
		row.put("ID", "private");
		Steps steps = new Steps();
		steps.next = 1;
		Batch batch = new Batch();
		batch.owner = "private";
		return Stream.of(Arguments.of(batch, Batch.class),
				Arguments.of(ignoringCase, of(SortedSet.class, String.class)),
				Arguments.of(row, of(Map.class, String.class, String.class)), Arguments.of(steps, Steps.class),
				Arguments.of(Collections.unmodifiableSet(ignoringCase), of(Set.class, String.class)),
				Arguments.of(ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN), ByteBuffer.class),
				Arguments.of(ignoringCase, of(Set.class, String.class)),
				Arguments.of(new TreeMap<String, String>(Comparator.reverseOrder()),
						of(Map.class, String.class, String.class)),
				Arguments.of(new PriorityQueue<String>(Comparator.reverseOrder()), of(Queue.class, String.class)),
				Arguments.of(new LinkedHashSet<>(List.of("b", "a")), of(HashSet.class, String.class)),
				Arguments.of(byIdentity, of(Map.class, String.class, String.class)),
				Arguments.of(Pattern.compile("private", Pattern.CASE_INSENSITIVE), Pattern.class),
				Arguments.of(Path.of("private/relative"), Path.class),
				Arguments.of(Timestamp.from(Instant.ofEpochSecond(1, 1)), Date.class), Arguments.of(page, Page.class),
				Arguments.of(new Masked("private"), Masked.class), Arguments.of(Map.of("k", List.of(new Entity() {
				})), ResolvableType
					.forClassWithGenerics(Map.class, ResolvableType.forClass(String.class),
							ResolvableType.forClassWithGenerics(List.class, Entity.class))
					.getType()),
				Arguments.of(new Entity[] { null, new Entity() {
				} }, Entity[].class));
	}

	@ParameterizedTest
	@MethodSource("wouldChange")
	void aValueThatWouldArriveChangedIsRefusedWithoutBeingShown(Object value, Type type) throws IOException {
		for (ArgumentCodec codec : BOTH) {
			assertThat(difference(codec, value, type))
				.hasValueSatisfying((why) -> assertThat(why).doesNotContain("private"));
		}
	}

	static Stream<Arguments> harmless() {
		Entity parent = new Entity();
		parent.cache = "x";
		parent.secret = "x";
		parent.children = List.of(new Child());
		parent.children.get(0).parent = parent;
		Batch batch = new Batch();
		batch.items = new String[9];
		batch.add("a");
		Map<String, String> row = new LinkedCaseInsensitiveMap<>(Locale.ROOT);
		row.put("ID", "a");
		return Stream.of(Arguments.of(parent, Entity.class), Arguments.of(new Timestamp(1234), Date.class),
				Arguments.of(Map.of("a", 1, "A", 2, "b", 3), of(Map.class, String.class, Integer.class)),
				Arguments.of(ImmutableSortedSet.of("b", "a"), of(SortedSet.class, String.class)),
				Arguments.of(new HashSet<>(IntStream.range(0, 500).map((i) -> i * 7919).boxed().toList()),
						of(HashSet.class, Integer.class)),
				Arguments.of(new Copying(Set.of("a", "b", "c", "d")), Copying.class), Arguments.of(batch, Batch.class),
				Arguments.of(new LinkedMultiValueMap<>(Map.of("k", List.of("a", "b"))),
						of(LinkedMultiValueMap.class, String.class, String.class)),
				Arguments.of(row, of(LinkedCaseInsensitiveMap.class, String.class)),
				Arguments.of(EnumSet.of(Month.MAY), of(EnumSet.class, Month.class)),
				Arguments.of(new int[][] { { 1 } }, int[][].class), Arguments.of(new AtomicLong(1), AtomicLong.class),
				Arguments.of(Path.of("a").toAbsolutePath(), Path.class));
	}

	@ParameterizedTest
	@MethodSource("harmless")
	void aValueThatOnlyChangesItsClassOrLosesHiddenFieldsIsAccepted(Object value, Type type) throws IOException {
		for (ArgumentCodec codec : BOTH) {
			assertThat(difference(codec, value, type)).isEmpty();
			assertThat(codec.read(codec.write(new Object[] { value }, List.of(type)), List.of(type))).hasSize(1);
		}
	}

	static Stream<Arguments> changedDeclarations() {
		return Stream.of(Arguments.of("12.99", int.class), Arguments.of("{\"cents\":12.99}", Price.class),
				Arguments.of("null", long.class), Arguments.of("9007199254740993", double.class),
				Arguments.of("0.123456789012", float.class), Arguments.of("200", byte.class),
				Arguments.of("\"007\"", int.class), Arguments.of("2", boolean.class),
				Arguments.of("1", DayOfWeek.class), Arguments.of("1700000000000", Instant.class),
				Arguments.of("\"\"", Long.class), Arguments.of("\"2024-02-29T23:00:00Z\"", LocalDate.class),
				Arguments.of("[1,1]", of(Set.class, Integer.class)));
	}

	@ParameterizedTest
	@MethodSource("changedDeclarations")
	void aStoredValueThatANewDeclarationWouldChangeIsRefused(String stored, Type type) {
		BOTH.forEach((codec) -> assertThatThrownBy(() -> codec.read("[" + stored + "]", List.of(type)))
			.isInstanceOf(Exception.class));
	}

	@Test
	void aWiderTypeOrARecordWithOtherFieldsStillFits() throws IOException {
		for (ArgumentCodec codec : BOTH) {
			assertThat(codec.read("[12,12,12,{\"dropped\":1}]",
					List.of(long.class, double.class, String.class, Price.class)))
				.containsExactly(12L, 12.0, "12", new Price(0));
		}
	}

	@Test
	void whatAGetterComputesMayHaveChangedButNoFieldBesideIt() throws IOException {
		for (ArgumentCodec codec : BOTH) {
			assertThat(codec.read("[{\"cents\":1,\"expired\":false}]", List.of(Offer.class)))
				.containsExactly(new Offer(1));
			assertThatThrownBy(() -> codec.read("[{\"cents\":1.5,\"expired\":false}]", List.of(Offer.class)))
				.isInstanceOf(IOException.class);
		}
	}

	private static Optional<String> difference(ArgumentCodec codec, Object value, Type type) throws IOException {
		Object[] passed = { value };
		return codec.difference(passed, codec.write(passed, List.of(type)), List.of(type));
	}

	private static Type of(Class<?> raw, Class<?>... generics) {
		return ResolvableType.forClassWithGenerics(raw, generics).getType();
	}

	record Price(int cents) {
	}

	record Offer(int cents) {

		@JsonProperty("expired")
		boolean hasExpired() {
			return true;
		}

	}

	static class Steps extends LinkedList<String> {

		int next;

	}

	record Copying(Set<String> tags) {

		Copying {
			tags = Set.copyOf(tags);
		}

	}

	static class Masked {

		String card;

		Masked() {
		}

		Masked(String card) {
			this.card = card;
		}

		@JsonProperty("card")
		String shown() {
			return "****";
		}

	}

	static class Page extends ArrayList<String> {

		long total;

	}

	static class Batch extends AbstractList<String> {

		private String[] items = new String[4];

		private int size;

		String owner;

		@Override
		public void add(int index, String item) {
			items[size++] = item;
		}

		@Override
		public String get(int index) {
			return items[index];
		}

		@Override
		public int size() {
			return size;
		}

	}

	static class Entity {

		transient String cache;

		@JsonIgnore
		String secret;

		@JsonManagedReference
		List<Child> children;

	}

	static class Child {

		@JsonBackReference
		Entity parent;

	}

}
