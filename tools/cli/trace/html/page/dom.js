// Every text in the page is made here, as a text node, so nothing from a trace can become markup.

const unprintable = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/**
 * Shows as escapes the characters that could break a line or reorder its neighbours.
 * @param {string} text
 */
function printable(text) {
    return text.replace(unprintable, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/**
 * @param {string} tag
 * @param {string} classes
 * @param {...(Node | string | false | undefined)} children
 */
export function element(tag, classes, ...children) {
    const made = document.createElement(tag);
    if (classes) made.className = classes;
    for (const child of children) {
        if (child) made.append(child instanceof Node ? child : printable(String(child)));
    }
    return made;
}

/**
 * @param {string} classes
 * @param {...(Node | string | false | undefined)} children
 */
export function span(classes, ...children) {
    return element('span', classes, ...children);
}

/**
 * @param {string} classes
 * @param {() => void} action
 * @param {...(Node | string | false | undefined)} children
 */
export function button(classes, action, ...children) {
    const made = element('button', classes, ...children);
    made.addEventListener('click', action);
    return made;
}

/** @param {string} id */
export function byId(id) {
    const found = document.getElementById(id);
    if (!found) throw new Error(`the page has no #${id}`);
    return found;
}

/** @param {string} id */
export function inputById(id) {
    return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * Replaces an element's children. If there are none, it shows `otherwise`.
 * @param {string} id
 * @param {(Node | string)[]} children
 * @param {string} [otherwise]
 */
export function fill(id, children, otherwise) {
    const parent = byId(id);
    const focused = [...parent.children].findIndex((child) => child === document.activeElement);
    parent.replaceChildren();
    for (const child of children) parent.append(child instanceof Node ? child : printable(child));
    if (children.length === 0 && otherwise) parent.append(element('p', 'empty', otherwise));
    const successor = parent.children[focused];
    if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
}

/**
 * @param {MouseEvent} event
 * @param {string[]} lines The first is the heading.
 */
export function showTip(event, lines) {
    const tip = byId('tip');
    fill(
        'tip',
        lines.filter(Boolean).map((line) => element('div', '', line)),
    );
    tip.hidden = false;
    const below = event.clientY + 16;
    tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 8))}px`;
    tip.style.top = `${below + tip.offsetHeight > innerHeight ? event.clientY - tip.offsetHeight - 10 : below}px`;
}

export function hideTip() {
    byId('tip').hidden = true;
}
