package io.github.governedpool.shop.app;

import java.io.StringWriter;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.text.SimpleDateFormat;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

import com.alibaba.ttl.TransmittableThreadLocal;

import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ComponentScan;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.NamedThreadLocal;
import org.springframework.scheduling.annotation.Async;

/** An application that keeps thread-locals in all the usual places. */
@Configuration(proxyBeanMethods = false)
@AutoConfigurationPackage
@ComponentScan("io.github.governedpool.shop.shared")
public class Shop {

	/** The holders that record their initialisation. */
	public static final Set<String> INITIALISED = ConcurrentHashMap.newKeySet();

	@Bean
	@Lazy
	Basket basket() {
		return new Basket();
	}

	@Bean
	ThreadLocal<String> channel() {
		return new ThreadLocal<>();
	}

	/** Proxied, because of its method. */
	public static class Basket {

		private final ThreadLocal<String> owner = new ThreadLocal<>();

		public ThreadLocal<String> owner() {
			return owner;
		}

		@Async
		public void checkOut() {
		}

	}

	public static final class Users {

		public static final ThreadLocal<String> PLAIN = new ThreadLocal<>();

		public static final NamedThreadLocal<String> NAMED = new NamedThreadLocal<>("user");

		public static final ThreadLocal<String> TRANSMITTED = new TransmittableThreadLocal<>();

		public static final ThreadLocal<Map<String, String>> ATTRIBUTES = ThreadLocal.withInitial(HashMap::new);

		public static ThreadLocal<String> assignedLater;

	}

	/** Its class file does not show that its thread-local is inheritable. */
	public static final class Configured {

		public static ThreadLocal<String> user;

	}

	public static final class Current extends ThreadLocal<String> {

	}

	public static final class Subclassed {

		public static final Current USER = new Current();

	}

	public enum Singleton {

		INSTANCE;

		public final ThreadLocal<String> user = new ThreadLocal<>();

	}

	public static final class Inherited {

		public static final ThreadLocal<String> USER = new InheritableThreadLocal<>();

		public static final ThreadLocal<Map<String, String>> ATTRIBUTES = new InheritableThreadLocal<>() {
			@Override
			protected Map<String, String> initialValue() {
				return new HashMap<>();
			}
		};

		public static final ThreadLocal<Map<String, String>> COPIED = new InheritableThreadLocal<>() {
			@Override
			protected Map<String, String> childValue(Map<String, String> parent) {
				return new HashMap<>(parent);
			}
		};

	}

	public static final class Resources {

		public static final ThreadLocal<SimpleDateFormat> FORMAT = ThreadLocal.withInitial(SimpleDateFormat::new);

		public static final ThreadLocal<Map<String, SimpleDateFormat>> FORMATS = ThreadLocal.withInitial(HashMap::new);

		public static final ThreadLocal<byte[]> BUFFER = ThreadLocal.withInitial(() -> new byte[8]);

		public static final ThreadLocal<Random> RANDOM = ThreadLocal.withInitial(Random::new);

		public static final ThreadLocal<AutoCloseable> CONNECTION = ThreadLocal.withInitial(StringWriter::new);

		public static final ThreadLocal<MessageDigest> DIGEST = ThreadLocal.withInitial(() -> {
			try {
				return MessageDigest.getInstance("SHA-256");
			}
			catch (NoSuchAlgorithmException ex) {
				throw new IllegalStateException(ex);
			}
		});

	}

	public static final class Late {

		public static final ThreadLocal<String> USER = new ThreadLocal<>();

		static {
			INITIALISED.add("late");
		}

	}

	public static final class Broken {

		public static final ThreadLocal<String> USER = new ThreadLocal<>();

		static {
			if (INITIALISED.add("broken")) {
				throw new IllegalStateException("not configured");
			}
		}

	}

	public static final class Stubborn {

		public static final ThreadLocal<String> USER = new ThreadLocal<>() {
			@Override
			public void remove() {
				throw new UnsupportedOperationException();
			}
		};

	}

}
