// Talking to the actuator. Every address is relative to this page's, so ports, proxies and base paths need no settings.

const here = location.origin + location.pathname.replace(/\/+$/, '');

function addressOf(endpoints, id, ...segments) {
	const base = here.split('/').slice(0, -endpoints.governedconsole.path.split('/').length);
	return [...base, endpoints[id].path, ...segments.map(encodeURIComponent)].join('/');
}

async function request(address, { headers, ...options } = {}) {
	const response = await fetch(address, {
		...options,
		headers: { Accept: 'application/json', 'X-Requested-With': 'XMLHttpRequest', ...headers },
		redirect: 'manual',
		signal: AbortSignal.timeout(8000),
	});
	const body = await response.json().catch(() => null);
	if (response.ok && body) {
		return body;
	}
	const signedOut = response.status === 401 || response.type === 'opaqueredirect';
	const reason = signedOut ? 'You are signed out. Reload the page to sign in.' : body?.error ?? `HTTP ${response.status}`;
	throw Object.assign(new Error(reason), { status: response.status });
}

async function change(method, address, body = {}) {
	const csrf = await request(`${here}/csrf/token`);
	const send = (token) => request(address, {
		method,
		headers: { 'Content-Type': 'application/json', ...(token && { [csrf.header]: token }) },
		body: method === 'DELETE' ? undefined : JSON.stringify(body),
	});
	try {
		return await send(csrf.token);
	} catch (error) {
		// Spring Security's set-up for single-page applications wants the cookie's value, and not the masked one.
		const plain = document.cookie.match(/(?:^|; )XSRF-TOKEN=([^;]+)/)?.[1];
		if (error.status === 403 && csrf.header && plain) {
			return send(plain);
		}
		throw error;
	}
}
