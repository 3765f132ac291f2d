package io.github.governedpool.internal.context;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.PriorityOrdered;
import org.springframework.core.ResolvableType;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Knows the application's own thread-locals: those in static fields of its classes, in
 * its beans, and in the holders of well-known libraries. The JDK does not list a thread's
 * locals, so each has to be found in order to be cleared.
 * <p>
 * A static field is read only after the application has initialised its class. Until then
 * the class is checked after every task, so the very task that first uses it leaves
 * nothing behind.
 * <p>
 * The arrays are replaced under this object's lock, and read without it. A class leaves
 * {@link #uninitialized} only after its fields are in {@link #slots}, and readers look in
 * that order, so they cannot miss it. None of the application's code runs under the lock.
 */
public final class ApplicationThreadLocals implements BeanPostProcessor, SmartInitializingSingleton, PriorityOrdered {

	private static final Logger logger = LoggerFactory.getLogger(ApplicationThreadLocals.class);

	private static final String REQUEST_HOLDER = "org.springframework.web.context.request.RequestContextHolder";

	private static final String LOG4J_STACK = "org.apache.logging.log4j.spi.DefaultThreadContextStack";

	/**
	 * Present in most applications, and often unused. Initialising them has no effect on
	 * the application, and spares each task a check.
	 */
	private static final Set<String> INITIALIZED_AT_ONCE = Set.of(REQUEST_HOLDER, LOG4J_STACK);

	/** Libraries' classes that hold a caller's state, and whether it is inheritable. */
	private static final Map<String, Boolean> WELL_KNOWN = Map.of(REQUEST_HOLDER, true, LOG4J_STACK, false,
			"org.apache.shiro.util.ThreadContext", true, "com.github.pagehelper.page.PageMethod", false,
			"com.baomidou.dynamic.datasource.toolkit.DynamicDataSourceContextHolder", false,
			"com.baomidou.mybatisplus.core.plugins.InterceptorIgnoreHelper", false,
			"cn.dev33.satoken.context.SaTokenContextForThreadLocalStaff", true,
			"cn.dev33.satoken.context.SaTokenContextForThreadLocalStorage", true);

	/** Bounds a task's cost where a bean is made anew for each use. */
	private static final int MAX_INSTANCES = 64;

	private final List<String> packages;

	private final @Nullable ClassLoader loader;

	private final KeptResources kept;

	/** Waits for the search, the first time that it is asked. */
	private final Supplier<CopyOnWriteArrayList<StaticHolder>> uninitialized;

	private final Map<Class<?>, List<Field>> instanceFields = new ConcurrentHashMap<>();

	private final Set<Object> reported = ConcurrentHashMap.newKeySet();

	private volatile ThreadLocalSlot[] slots = {};

	private volatile ThreadLocalSlot[] inheritable = {};

	/**
	 * Starts the search of class files, which runs beside the rest of start-up.
	 * @param packages the application's packages
	 * @param keep the classes whose thread-locals are left alone
	 */
	public ApplicationThreadLocals(List<String> packages, Collection<String> keep, @Nullable ClassLoader loader,
			Executor searcher) {
		this.packages = List.copyOf(packages);
		this.loader = loader;
		this.kept = new KeptResources(keep);
		CompletableFuture<List<HolderScanner.Holder>> found = CompletableFuture
			.supplyAsync(() -> HolderScanner.scan(packages, loader), searcher);
		this.uninitialized = SingletonSupplier.of(() -> watch(found.join()));
		MdcCarrier.stacks().ifPresent((stacks) -> add(ThreadLocalSlot.of("of the MDC's stacks", stacks)));
	}

	@Override
	public int getOrder() {
		return HIGHEST_PRECEDENCE;
	}

	/** Sees each bean, whenever it is made, before any proxy hides its fields. */
	@Override
	public Object postProcessBeforeInitialization(Object bean, String name) {
		if (bean instanceof ThreadLocal<?> local && !kept.keeps(ResolvableType.forInstance(bean))) {
			add(ThreadLocalSlot.of(name, local));
		}
		addFieldsOf(bean);
		return bean;
	}

	/** Ends the search, so that no task has to wait for it once the application is up. */
	@Override
	public void afterSingletonsInstantiated() {
		addInitialized(false);
	}

	/** Removes the calling thread's value from each. Never throws. */
	void clear() {
		forEach(ThreadLocal::remove);
	}

	/** Removes the calling thread's values until the scope is closed. Never throws. */
	ContextScope hide() {
		IdentityHashMap<ThreadLocal<Object>, Object> hidden = new IdentityHashMap<>();
		forEach((local) -> hidden.computeIfAbsent(local, ThreadLocal::get));
		clear();
		return () -> {
			clear();
			hidden.forEach(ThreadLocal::set);
		};
	}

	@SuppressWarnings("unchecked")
	private void forEach(Consumer<ThreadLocal<Object>> action) {
		addInitialized(false);
		for (ThreadLocalSlot slot : slots) {
			try {
				ThreadLocal<?> local = slot.get();
				if (local != null) {
					action.accept((ThreadLocal<Object>) local);
				}
			}
			catch (Throwable ex) {
				report(slot.origin, ex);
			}
		}
	}

	/** Returns the slots that may hold an {@link InheritableThreadLocal}. */
	ThreadLocalSlot[] inheritable() {
		addInitialized(true);
		return inheritable;
	}

	/** Logs the first failure of each thread-local. */
	void report(Object origin, Throwable failure) {
		if (reported.add(origin)) {
			logger.error("Could not clear or carry the thread-local {}", origin, failure);
		}
	}

	private CopyOnWriteArrayList<StaticHolder> watch(List<HolderScanner.Holder> found) {
		List<StaticHolder> holders = new ArrayList<>();
		found.forEach((holder) -> load(holder.className(),
				(field) -> holder.fields().contains(field.getName()) && !kept.keeps(field), holder.mayBeInheritable(),
				holders));
		// These are never kept for their type: PageHelper's page is Closeable.
		WELL_KNOWN.forEach((name, inherits) -> load(name,
				(field) -> isThreadLocal(field) && !kept.isListed(field.getDeclaringClass()), inherits, holders));
		return new CopyOnWriteArrayList<>(holders);
	}

	private void load(String className, Predicate<Field> wanted, boolean inherits, List<StaticHolder> holders) {
		try {
			Class<?> type = Class.forName(className, INITIALIZED_AT_ONCE.contains(className), loader);
			List<Field> fields = Stream.of(type.getDeclaredFields())
				.filter((field) -> Modifier.isStatic(field.getModifiers()) && wanted.test(field))
				.toList();
			if (!fields.isEmpty()) {
				boolean assignable = fields.stream().anyMatch((field) -> !Modifier.isFinal(field.getModifiers()));
				holders.add(new StaticHolder(new ClassInitialization(type, fields), fields, inherits || assignable));
			}
		}
		catch (ReflectiveOperationException | LinkageError | RuntimeException ex) {
			logger.trace("{} is absent, or needs a class that is", className, ex);
		}
	}

	private void addInitialized(boolean inheritableOnly) {
		CopyOnWriteArrayList<StaticHolder> holders = uninitialized.get();
		if (holders.isEmpty()) {
			return;
		}
		for (StaticHolder holder : holders) {
			if ((holder.mayBeInheritable() || !inheritableOnly) && holder.initialization().isDone()) {
				holder.fields().forEach(this::addStatic);
				holders.remove(holder);
			}
		}
	}

	private void addStatic(Field field) {
		try {
			if (isThreadLocal(field)) {
				add(ThreadLocalSlot.of(field, field.getDeclaringClass()));
				return;
			}
			ReflectionUtils.makeAccessible(field);
			Object singleton = field.get(null);
			if (singleton != null) {
				addFieldsOf(singleton);
			}
		}
		catch (IllegalAccessException | LinkageError | RuntimeException ex) {
			report(field, ex);
		}
	}

	private void addFieldsOf(Object owner) {
		try {
			for (Field field : instanceFields.computeIfAbsent(owner.getClass(), this::findInstanceFields)) {
				add(ThreadLocalSlot.of(field, owner));
			}
		}
		catch (LinkageError | RuntimeException ex) {
			report(owner.getClass(), ex);
		}
	}

	/** Fields that a library's class declares are that library's business. */
	private List<Field> findInstanceFields(Class<?> type) {
		List<Field> fields = new ArrayList<>();
		for (Class<?> declarer = type; declarer != null; declarer = declarer.getSuperclass()) {
			if (ApplicationPackages.contain(packages, declarer.getName())) {
				for (Field field : declarer.getDeclaredFields()) {
					if (!Modifier.isStatic(field.getModifiers()) && isThreadLocal(field) && !kept.isListed(type)
							&& !kept.keeps(field)) {
						fields.add(field);
					}
				}
			}
		}
		return fields;
	}

	private synchronized void add(ThreadLocalSlot slot) {
		List<ThreadLocalSlot> live = new ArrayList<>(List.of(slots));
		live.removeIf(ThreadLocalSlot::isGone);
		if (live.stream().noneMatch(slot::isSameAs)
				&& live.stream().filter((other) -> other.origin.equals(slot.origin)).count() < MAX_INSTANCES) {
			live.add(slot);
		}
		slots = live.toArray(ThreadLocalSlot[]::new);
		inheritable = live.stream().filter(ThreadLocalSlot::mayBeInheritable).toArray(ThreadLocalSlot[]::new);
	}

	private static boolean isThreadLocal(Field field) {
		return ThreadLocal.class.isAssignableFrom(field.getType());
	}

	private record StaticHolder(ClassInitialization initialization, List<Field> fields, boolean mayBeInheritable) {
	}

}
