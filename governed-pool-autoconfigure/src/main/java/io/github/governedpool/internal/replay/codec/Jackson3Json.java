package io.github.governedpool.internal.replay.codec;

import java.io.IOException;
import java.io.StreamCorruptedException;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Type;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.exc.InvalidDefinitionException;
import tools.jackson.databind.exc.ValueInstantiationException;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.ser.BeanPropertyWriter;
import tools.jackson.databind.ser.ValueSerializerModifier;

import org.springframework.beans.factory.BeanFactory;

/** {@link Json} on Jackson 3, set to read what Jackson 2 writes. */
public final class Jackson3Json implements Json {

	private final JsonMapper plain = JsonMapper.builder()
		.enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
		.build();

	private final JsonMapper mapper;

	private Jackson3Json(JsonMapper mapper) {
		this.mapper = mapper;
	}

	/** Takes the modules on the class path, and any that are beans. */
	public Jackson3Json(BeanFactory beans) {
		mapper = JsonMapper.builder()
			.findAndAddModules()
			.addModule(new SimpleModule("governed-keep-order").addAbstractTypeMapping(Set.class, LinkedHashSet.class)
				.addAbstractTypeMapping(Map.class, LinkedHashMap.class))
			.addModules(beans.getBeanProvider(JacksonModule.class).orderedStream().toList())
			.changeDefaultVisibility((visible) -> visible.withFieldVisibility(JsonAutoDetect.Visibility.ANY)
				.withGetterVisibility(JsonAutoDetect.Visibility.NONE)
				.withIsGetterVisibility(JsonAutoDetect.Visibility.NONE)
				.withSetterVisibility(JsonAutoDetect.Visibility.NONE))
			.enable(JsonWriteFeature.ESCAPE_NON_ASCII)
			.enable(MapperFeature.ALLOW_FINAL_FIELDS_AS_MUTATORS)
			.enable(DateTimeFeature.WRITE_DATES_WITH_ZONE_ID)
			.disable(DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE, DateTimeFeature.ONE_BASED_MONTHS)
			.disable(EnumFeature.READ_ENUMS_USING_TO_STRING, EnumFeature.WRITE_ENUMS_USING_TO_STRING)
			.disable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS, DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
			.build();
	}

	@Override
	public Json withoutComputed() {
		SimpleModule module = new SimpleModule("governed-without-computed")
			.setSerializerModifier(new ValueSerializerModifier() {
				@Override
				public List<BeanPropertyWriter> changeProperties(SerializationConfig config,
						BeanDescription.Supplier bean, List<BeanPropertyWriter> written) {
					bean.get()
						.findProperties()
						.stream()
						.filter((property) -> !property.couldDeserialize())
						.forEach((computed) -> written.removeIf((each) -> each.getName().equals(computed.getName())));
					return written;
				}
			});
		return new Jackson3Json(mapper.rebuild().addModule(module).build());
	}

	@Override
	public String writeAs(Type type, @Nullable Object value) {
		return mapper.writerFor(mapper.constructType(type)).writeValueAsString(value);
	}

	@Override
	public @Nullable Object[] readAll(String array, List<Type> types) throws IOException {
		try (JsonParser parser = mapper.createParser(array)) {
			@Nullable Object[] values = new Object[types.size()];
			int count = 0;
			boolean isArray = parser.nextToken() == JsonToken.START_ARRAY;
			while (isArray && parser.nextToken() != JsonToken.END_ARRAY && count < values.length) {
				values[count] = mapper.readValue(parser, mapper.constructType(types.get(count)));
				count++;
			}
			if (count < values.length || !parser.hasToken(JsonToken.END_ARRAY)) {
				throw new StreamCorruptedException();
			}
			return values;
		}
	}

	@Override
	public String write(Object value) {
		return mapper.writeValueAsString(value);
	}

	@Override
	public <T> T read(String json, Class<T> type) {
		return mapper.readValue(json, type);
	}

	@Override
	public Object readPlain(String json) {
		return plain.readValue(json, Object.class);
	}

	@Override
	public Probe probe(Type type) {
		try {
			mapper.readValue("{}", mapper.constructType(type));
			return Probe.OBJECT;
		}
		catch (ValueInstantiationException ex) {
			return Probe.OBJECT;
		}
		catch (InvalidDefinitionException | InaccessibleObjectException ex) {
			return Probe.IMPOSSIBLE;
		}
		catch (RuntimeException ex) {
			return Probe.ofMismatch(ex);
		}
	}

}
