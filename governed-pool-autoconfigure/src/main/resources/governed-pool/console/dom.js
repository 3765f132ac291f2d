// Building and updating elements. Text only ever becomes a text node, so nothing from the server can be markup.

const byId = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function h(tag, attributes, ...children) {
	const element = document.createElement(tag);
	for (const [name, value] of Object.entries(attributes)) {
		if (value || value === 0) {
			element.setAttribute(name, value);
		}
	}
	element.append(...present(children));
	return element;
}

// Changes only what differs, so that focus, selection and a click in progress survive each refresh.
function render(id, ...children) {
	patchChildren(byId(id), h('div', {}, children));
}

function patchChildren(current, wanted) {
	const targets = [...wanted.childNodes];
	targets.forEach((target, i) => {
		const node = current.childNodes[i];
		if (!node) {
			current.append(target);
		} else if (node.nodeName !== target.nodeName || node.dataset?.key !== target.dataset?.key) {
			node.replaceWith(target);
		} else if (!node.isEqualNode(target)) {
			patch(node, target);
		}
	});
	while (current.childNodes.length > targets.length) {
		current.lastChild.remove();
	}
}

function patch(node, target) {
	if (node.nodeType === Node.TEXT_NODE) {
		node.data = target.data;
		return;
	}
	node.getAttributeNames().filter((name) => !target.hasAttribute(name)).forEach((name) => node.removeAttribute(name));
	target.getAttributeNames().forEach((name) => node.setAttribute(name, target.getAttribute(name)));
	patchChildren(node, target);
}

// A row that moves is rebuilt, so that a button never comes to mean something else under the user's finger.
function keepingFocus(update) {
	const key = document.activeElement?.dataset?.key;
	update();
	if (key && document.activeElement === document.body) {
		[...document.querySelectorAll('[data-key]')].find((element) => element.dataset.key === key)?.focus({ preventScroll: true });
	}
}
