package io.github.governedpool.internal.replay.codec;

import java.io.IOException;
import java.io.StreamCorruptedException;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Type;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.Module;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.exc.InvalidDefinitionException;
import com.fasterxml.jackson.databind.exc.ValueInstantiationException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.BeanPropertyWriter;
import com.fasterxml.jackson.databind.ser.BeanSerializerModifier;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.BeanFactory;

/** {@link Json} on Jackson 2. */
@SuppressWarnings("JavaLangClash")
public final class Jackson2Json implements Json {

	private final JsonMapper plain = JsonMapper.builder()
		.enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
		.build();

	private final JsonMapper mapper;

	private Jackson2Json(JsonMapper mapper) {
		this.mapper = mapper;
	}

	/** Takes the modules on the class path, and any that are beans. */
	public Jackson2Json(BeanFactory beans) {
		mapper = JsonMapper.builder()
			.findAndAddModules()
			.addModule(new SimpleModule("governed-keep-order").addAbstractTypeMapping(Set.class, LinkedHashSet.class))
			.addModules(beans.getBeanProvider(Module.class).orderedStream().toList())
			.visibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
			.visibility(PropertyAccessor.GETTER, JsonAutoDetect.Visibility.NONE)
			.visibility(PropertyAccessor.IS_GETTER, JsonAutoDetect.Visibility.NONE)
			.visibility(PropertyAccessor.SETTER, JsonAutoDetect.Visibility.NONE)
			.enable(JsonWriteFeature.ESCAPE_NON_ASCII)
			.enable(SerializationFeature.WRITE_DATES_WITH_ZONE_ID)
			.disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS, SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS,
					SerializationFeature.FAIL_ON_EMPTY_BEANS)
			.disable(DeserializationFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE,
					DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
			.disable(MapperFeature.USE_GETTERS_AS_SETTERS)
			.build();
	}

	@Override
	public Json withoutComputed() {
		SimpleModule module = new SimpleModule("governed-without-computed")
			.setSerializerModifier(new BeanSerializerModifier() {
				@Override
				public List<BeanPropertyWriter> changeProperties(SerializationConfig config, BeanDescription bean,
						List<BeanPropertyWriter> written) {
					bean.findProperties()
						.stream()
						.filter((property) -> !property.couldDeserialize())
						.forEach((computed) -> written.removeIf((each) -> each.getName().equals(computed.getName())));
					return written;
				}
			});
		return new Jackson2Json((JsonMapper) mapper.copy().registerModule(module));
	}

	@Override
	public String writeAs(Type type, @Nullable Object value) throws IOException {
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
	public String write(Object value) throws IOException {
		return mapper.writeValueAsString(value);
	}

	@Override
	public <T> T read(String json, Class<T> type) throws IOException {
		return mapper.readValue(json, type);
	}

	@Override
	public Object readPlain(String json) throws IOException {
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
		catch (IOException | RuntimeException ex) {
			return Probe.ofMismatch(ex);
		}
	}

}
