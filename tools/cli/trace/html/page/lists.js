// Lists of rows. Each is one stop for Tab, the arrows move within it, and a long one is shown a page at a time.
import { button, byId, element, itemsIn, makeTabStop, span, withId } from './dom.js';
import { numberText } from './text.js';

/** @type {Map<string, number>} The page that each long list shows. */
const listPages = new Map();

/**
 * Gives the focus to the row that Tab would reach in a panel.
 * @param {HTMLElement} panel
 */
export function focusList(panel) {
    const row = itemsIn(panel).find((item) => item.tabIndex === 0 && !item.closest('[hidden]'));
    if (!row) panel.tabIndex = -1;
    (row ?? panel).focus();
}

/**
 * If a redraw has hidden the element with the focus, the tab that now shows takes it.
 * @param {Element | null} focused
 * @param {string} tab
 */
export function keepFocusInSight(focused, tab) {
    if (focused?.closest('[hidden]')) focusList(byId(tab));
}

/**
 * The rows of one page of a list, between two bars that lead to the other pages.
 * @template T
 * @param {object} list
 * @param {string} list.name
 * @param {T[]} list.items
 * @param {number} list.size The rows on a page.
 * @param {number} [list.reveal] The index of an item whose page to turn to. Without it the page stays.
 * @param {(item: T) => HTMLElement} list.row
 * @param {() => void} list.redraw
 */
export function pageOfRows({ name, items, size, reveal, row, redraw }) {
    const last = Math.max(0, Math.ceil(items.length / size) - 1);
    const wanted = reveal === undefined ? (listPages.get(name) ?? 0) : Math.floor(Math.max(0, reveal) / size);
    const page = Math.min(wanted, last);
    listPages.set(name, page);
    const rows = items.slice(page * size, (page + 1) * size).map((item) => row(item));
    if (last === 0) return rows;

    /** @type {(label: string, to: number) => HTMLElement} */
    const turn = (label, to) => {
        const go = () => {
            listPages.set(name, Math.max(0, Math.min(to, last)));
            redraw();
            document.querySelector(`[data-id="${name} ${label}"]`)?.scrollIntoView({ block: 'nearest' });
        };
        const made = withId(`${name} ${label}`, button('control item', go, label));
        made.ariaDisabled = String(to < 0 || to > last || to === page);
        return made;
    };
    const shown = `${numberText(page * size + 1)} to ${numberText(page * size + rows.length)}`;
    const bar = () =>
        element(
            'div',
            'pager',
            span('grow faint', `${shown} of ${numberText(items.length)}`),
            turn('First', 0),
            turn('Previous', page - 1),
            turn('Next', page + 1),
            turn('Last', last),
        );
    return [bar(), ...rows, bar()];
}

/**
 * The buttons of `app.rowActions` for one row.
 * @param {App} app
 * @param {string} question The row's object and member, as `sheaf-trace why` takes them.
 * @param {number} [tick] The tick to ask about, if it is not the chosen one.
 */
export function actionsFor({ rowActions, view }, question, tick = view.tick) {
    const buttons = rowActions.map(({ label, key, title, run }) => {
        const made = button('action', () => run({ question, client: view.lane.name, tick }), label);
        Object.assign(made, { tabIndex: -1, title: key ? `${title} (${key})` : title }).dataset.shortcut = key;
        return made;
    });
    return span('actions', ...buttons);
}

/**
 * @param {KeyboardEvent} event
 * @param {HTMLElement} row
 */
function takeKeyInList(event, row) {
    const rows = itemsIn(row.closest('.list') ?? row);
    const at = rows.indexOf(row);
    const moves = { ArrowDown: at + 1, ArrowUp: at - 1, PageDown: at + 10, PageUp: at - 10, Home: 0, End: rows.length };
    const to = new Map(Object.entries(moves)).get(event.key);
    const action = [...row.querySelectorAll('button')].find((each) => each.dataset.shortcut === event.key);
    if (to !== undefined) rows[Math.max(0, Math.min(to, rows.length - 1))].focus();
    else if (action) action.click();
    else if ((event.key === 'Enter' || event.key === ' ') && !row.matches('button')) row.click();
    else return;
    event.preventDefault();
}

export function setUpLists() {
    document.addEventListener('keydown', (event) => {
        const row = event.target instanceof Element && event.target.closest('.item');
        if (row instanceof HTMLElement && !event.ctrlKey && !event.metaKey && !event.altKey) takeKeyInList(event, row);
    });
    document.addEventListener('focusin', ({ target }) => {
        const list = target instanceof HTMLElement && target.matches('.item') && target.closest('.list');
        if (list) makeTabStop(list, target);
    });
}
