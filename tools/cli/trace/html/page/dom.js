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
 * Names a row, so that it keeps the focus when its list is drawn again.
 * @param {string} id
 * @param {HTMLElement} row
 */
export function withId(id, row) {
    row.dataset.id = id;
    return row;
}

/**
 * The rows of a list that can take the focus.
 * @param {Element} list
 */
export function itemsIn(list) {
    return /** @type {HTMLElement[]} */ ([...list.querySelectorAll('.item')]);
}

/**
 * Tab stops at this row, and at no other of its list.
 * @param {Element} list
 * @param {HTMLElement | undefined} row
 */
export function makeTabStop(list, row) {
    for (const item of itemsIn(list)) item.tabIndex = item === row ? 0 : -1;
}

/**
 * Replaces an element's children. If there are none, it shows `otherwise`. If the focus was among them, it goes to the
 * row with the same id, or else to the chosen row, or else to the row in the same place.
 * @param {string} id
 * @param {(Node | string)[]} children
 * @param {string} [otherwise]
 */
export function fill(id, children, otherwise) {
    const parent = byId(id);
    const hadFocus = parent.contains(document.activeElement);
    const before = itemsIn(parent);
    const at = before.findIndex((row) => row.tabIndex === 0);
    const made = document.createDocumentFragment();
    for (const child of children) made.append(child instanceof Node ? child : printable(child));
    if (children.length === 0 && otherwise) made.append(element('p', 'empty', otherwise));
    parent.replaceChildren(made);

    const rows = itemsIn(parent);
    const same = rows.find((row) => row.dataset.id !== undefined && row.dataset.id === before[at]?.dataset.id);
    const chosen = rows.find((row) => row.matches('.selected, .focused')) ?? rows.find((row) => row.matches('.match'));
    const stop = hadFocus ? (same ?? chosen ?? rows[Math.min(at, rows.length - 1)]) : (chosen ?? same);
    makeTabStop(parent, stop ?? rows[0]);
    if (!hadFocus) return;
    if (rows.length === 0) parent.tabIndex = -1;
    (stop ?? rows[0] ?? parent).focus({ preventScroll: true });
}

/**
 * @param {{clientX: number, clientY: number}} point
 * @param {string[]} lines The first is the heading.
 */
export function showTip(point, lines) {
    const tip = byId('tip');
    fill(
        'tip',
        lines.filter(Boolean).map((line) => element('div', '', line)),
    );
    tip.hidden = false;
    const below = point.clientY + 16;
    tip.style.left = `${Math.max(0, Math.min(point.clientX + 14, innerWidth - tip.offsetWidth - 8))}px`;
    tip.style.top = `${below + tip.offsetHeight > innerHeight ? point.clientY - tip.offsetHeight - 26 : below}px`;
}

/**
 * Where to show the tip of an element that has the focus.
 * @param {Element} target
 */
export function pointAt(target) {
    const { left, bottom } = target.getBoundingClientRect();
    return { clientX: left, clientY: bottom - 12 };
}

/** @param {Element} box */
function isCut(box) {
    if (getComputedStyle(box).textOverflow !== 'ellipsis') return false;
    // Unlike scrollWidth, this also sees a text that is too wide by less than a pixel.
    const text = document.createRange();
    text.selectNodeContents(box);
    const room = box.getBoundingClientRect().right - parseFloat(getComputedStyle(box).paddingRight);
    return text.getBoundingClientRect().right > room + 0.01;
}

/** @param {Element} box */
function wholeText(box) {
    return box.matches('.object') ? (box.getAttribute('title') ?? '').split('\n')[0] : (box.textContent ?? '');
}

/** Text that is cut short shows in full under the pointer, and when the keyboard gives its row the focus. */
export function setUpTips() {
    document.addEventListener('pointerover', (event) => {
        let box = event.target instanceof Element ? event.target : null;
        if (box?.closest('.piece, canvas')) return;
        while (box && !isCut(box)) box = box.parentElement;
        if (box) showTip(event, [wholeText(box)]);
        else hideTip();
    });
    document.addEventListener('focusin', ({ target }) => {
        if (!(target instanceof Element) || target.matches('.piece')) return;
        const cut = target.matches('.item:focus-visible')
            ? [target, ...target.querySelectorAll('*')].filter(isCut)
            : [];
        if (cut.length === 0) hideTip();
        // The row has yet to be scrolled into sight.
        else requestAnimationFrame(() => target.matches(':focus') && showTip(pointAt(target), cut.map(wholeText)));
    });
    document.documentElement.addEventListener('pointerleave', hideTip);
}

export function hideTip() {
    byId('tip').hidden = true;
}
