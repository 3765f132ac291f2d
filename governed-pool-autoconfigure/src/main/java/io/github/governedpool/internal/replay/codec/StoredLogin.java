package io.github.governedpool.internal.replay.codec;

import java.security.Principal;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.Pattern;

import org.jspecify.annotations.Nullable;

import org.springframework.security.authentication.AnonymousAuthenticationToken;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.AuthenticatedPrincipal;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.GrantedAuthority;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetails;
import org.springframework.util.StringUtils;

/**
 * Who made a call. Credentials, details and the principal's other fields are never
 * stored.
 *
 * @param type what sort of principal the task gets
 */
record StoredLogin(String name, List<String> authorities, Type type) {

	/** The sorts of principal. */
	enum Type {

		NAME, USER_DETAILS, ANONYMOUS, UNAUTHENTICATED_NAME, UNAUTHENTICATED_USER_DETAILS

	}

	/** A class of its own, because Spring Security is optional. */
	static final class Security {

		/** A login of such a class commonly has the key itself for its principal. */
		private static final Pattern KEY_LOGIN = Pattern.compile("(?i)(api|access|app)_?key|secret");

		private Security() {
		}

		/** Returns null for a login that is neither authenticated nor a user's. */
		static @Nullable StoredLogin store(Object authentication) {
			Authentication login = (Authentication) authentication;
			boolean isUser = login.getPrincipal() instanceof UserDetails;
			if (!login.isAuthenticated()) {
				// Hand-written filters make one by leaving out the authorities.
				return (login instanceof UsernamePasswordAuthenticationToken && hasSafeName(login))
						? new StoredLogin(login.getName(), List.of(),
								isUser ? Type.UNAUTHENTICATED_USER_DETAILS : Type.UNAUTHENTICATED_NAME)
						: null;
			}
			if (!hasSafeName(login)) {
				throw new UnstorableContextException("its login has no name that is safe to store",
						"Make the principal a Principal or UserDetails, with a name that is no secret");
			}
			Type type = isUser ? Type.USER_DETAILS : Type.NAME;
			return new StoredLogin(login.getName(),
					login.getAuthorities()
						.stream()
						.map(GrantedAuthority::getAuthority)
						.filter(Objects::nonNull)
						.toList(),
					(login instanceof AnonymousAuthenticationToken) ? Type.ANONYMOUS : type);
		}

		/**
		 * For an unknown principal Spring gives its {@code toString}, which may show a
		 * token.
		 */
		private static boolean hasSafeName(Authentication login) {
			Object principal = login.getPrincipal();
			String name = login.getName();
			boolean isNamed = principal instanceof CharSequence || principal instanceof Number
					|| principal instanceof UUID || principal instanceof UserDetails || principal instanceof Principal
					|| principal instanceof AuthenticatedPrincipal;
			boolean isKey = principal instanceof CharSequence
					&& KEY_LOGIN.matcher(login.getClass().getSimpleName()).find();
			return StringUtils.hasText(name) && !isKey && (isNamed || !name.equals(String.valueOf(principal)))
					&& (principal instanceof UserDetails || !name.equals(login.getCredentials()));
		}

		static Object restore(StoredLogin stored) {
			List<GrantedAuthority> granted = AuthorityUtils.createAuthorityList(stored.authorities());
			return switch (stored.type()) {
				case NAME -> UsernamePasswordAuthenticationToken.authenticated(stored.name(), null, granted);
				case USER_DETAILS -> UsernamePasswordAuthenticationToken
					.authenticated(new User(stored.name(), "", granted), null, granted);
				case UNAUTHENTICATED_USER_DETAILS ->
					UsernamePasswordAuthenticationToken.unauthenticated(new User(stored.name(), "", granted), null);
				case UNAUTHENTICATED_NAME -> UsernamePasswordAuthenticationToken.unauthenticated(stored.name(), null);
				case ANONYMOUS -> new AnonymousAuthenticationToken("replay", stored.name(), granted);
			};
		}

	}

}
