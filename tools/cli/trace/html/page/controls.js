// The controls around the panels: the tick's box, the search box, the tabs and the keys.
import { byId, element, fill, inputById, span } from './dom.js';
import { focusList } from './lists.js';
import { isLost } from './match.js';
import { zoom } from './timeline.js';
import { parseRange } from './view.js';

/** The name of each tab is the id of its panel. */
function tabNames() {
    return [...byId('tabs').children].map((tab) => tab.id.replace(/-tab$/, ''));
}

/**
 * Returns the new tab's panel.
 * @param {App} app
 * @param {string} name
 * @param {string} title
 */
export function addTab(app, name, title) {
    const tab = Object.assign(element('button', '', title), { id: `${name}-tab`, role: 'tab' });
    const panel = Object.assign(element('div', ''), { id: name, role: 'tabpanel', hidden: true });
    tab.addEventListener('click', () => app.update({ tab: name }));
    byId('tabs').append(tab);
    byId('why').before(panel);
    return panel;
}

/** @param {App} app */
export function renderFiles({ match }) {
    fill(
        'files',
        match.traces.map((trace) => {
            const isPartial = trace.periods.some((period) => period.from > 0 || period.filter);
            return span('file', trace.file, isPartial && span('differing', ' partial'));
        }),
    );
}

/**
 * @param {App} app
 * @param {Changed} changed
 */
export function renderControls({ view }, changed) {
    const tick = inputById('tick');
    // New data must not overwrite what is being typed.
    if (changed('tick') && !(tick === document.activeElement && tick.dataset.typed)) showTick(view);
    for (const [id, text] of [
        ['search', view.query],
        ['graph-filter', view.filter],
        ['cost-grouping', view.grouping],
    ]) {
        if (inputById(id).value !== text) inputById(id).value = text;
    }
    inputById('only-differences').checked = view.onlyDifferences;
    inputById('show-defaults').checked = view.showsDefaults;
    inputById('cost-one-lane').checked = view.oneLane;
    for (const tab of tabNames()) {
        byId(tab).hidden = tab !== view.tab;
        byId(`${tab}-tab`).setAttribute('aria-selected', String(tab === view.tab));
    }
}

/** @param {View} view */
function showTick(view) {
    inputById('tick').value = String(view.tick);
    delete byId('tick').dataset.typed;
    fill('tick-error', []);
}

/**
 * Zooms to a range, and moves the chosen tick into it.
 * @param {App} app
 * @param {{from: number, to: number}} range
 */
export function showRange({ view, update }, { from, to }) {
    update({ from, to, tick: view.tick >= from && view.tick < to ? view.tick : Math.floor(from) });
}

/** @param {App} app */
function goToTypedTick(app) {
    const { match, view } = app;
    const text = inputById('tick').value.trim();
    const range = parseRange(match, text);
    if (range) showRange(app, range);
    else if (/^\d+$/.test(text)) app.update({ tick: Number(text) });
    showTick(view);
    if (!range && text && Number(text) !== view.tick) {
        fill('tick-error', [`Type a tick or a range within ${match.first}..${match.last}`]);
    }
}

/**
 * @param {App} app
 * @param {boolean} isForward
 * @param {string} [gesture]
 */
function goToLoss({ view, update }, isForward, gesture) {
    const losses = view.lane.packets.filter(isLost);
    if (!isForward) losses.reverse();
    const here = view.packet ? losses.indexOf(view.packet) : -1;
    const ahead = losses.find((loss) => (isForward ? loss.tick >= view.tick : loss.tick <= view.tick));
    const packet = (here >= 0 ? losses[here + 1] : ahead) ?? losses[0];
    if (packet) update({ tick: packet.tick, packet }, gesture);
}

/**
 * @param {App} app
 * @returns {Map<string, (gesture?: string) => void>}
 */
function shortcutsOf(app) {
    const { match, view, update } = app;
    /** @param {number} step */
    const stepLane = (step) => {
        const { lanes } = match;
        update({ lane: lanes[(lanes.indexOf(view.lane) + step + lanes.length) % lanes.length] });
    };
    /** @param {string} tab */
    const openTab = (tab) => {
        update({ tab });
        focusList(byId(tab));
    };
    /** @type {[string, (gesture?: string) => void][]} */
    const shortcuts = [
        ['ArrowLeft', () => update({ tick: view.tick - 1 }, 'step')],
        ['ArrowRight', () => update({ tick: view.tick + 1 }, 'step')],
        ['[', () => stepLane(-1)],
        [']', () => stepLane(1)],
        ['+', () => zoom(app, 0.5)],
        ['=', () => zoom(app, 0.5)],
        ['-', () => zoom(app, 2)],
        ['l', (gesture) => goToLoss(app, true, gesture)],
        ['L', (gesture) => goToLoss(app, false, gesture)],
        ['r', () => /** @type {HTMLElement | null} */ (document.querySelector('button.repair'))?.click()],
        ['t', () => inputById('tick').select()],
        ['/', () => inputById('search').select()],
        ['p', () => focusList(byId('packets'))],
        ['b', () => focusList(byId('bunches'))],
        ['g', () => openTab('graph')],
        ['c', () => openTab('costs')],
        ['s', () => openTab('results')],
        [
            'f',
            () => {
                update({ tab: 'graph' });
                inputById('graph-filter').select();
            },
        ],
        ['?', () => byId('keys').togglePopover()],
    ];
    return new Map(shortcuts);
}

/** @param {App} app */
export function setUpControls(app) {
    const { view, update } = app;
    const [tick, search] = [inputById('tick'), inputById('search')];
    byId('back').addEventListener('click', () => update({ tick: view.tick - 1 }, 'step'));
    byId('forward').addEventListener('click', () => update({ tick: view.tick + 1 }, 'step'));
    byId('next-loss').addEventListener('click', () => goToLoss(app, true));
    tick.addEventListener('input', () => (tick.dataset.typed = 'yes'));
    tick.addEventListener('change', () => goToTypedTick(app));
    search.addEventListener('input', () => update({ query: search.value, tab: 'results' }, 'search'));
    search.addEventListener('keydown', (event) => {
        if (event.key !== 'Enter' && event.key !== 'ArrowDown') return;
        event.preventDefault();
        update({ tab: 'results' });
        focusList(byId('results'));
    });
    for (const tab of tabNames()) byId(`${tab}-tab`).addEventListener('click', () => update({ tab }));

    const shortcuts = shortcutsOf(app);
    addEventListener('keydown', (event) => {
        if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
        const { target } = event;
        if (target instanceof HTMLElement && target.matches('input:not([type=checkbox]), select')) {
            if (event.key !== 'Escape') return;
            // The text stays, where a search box would clear it, and the keys work again.
            event.preventDefault();
            focusList(byId(target === tick ? 'lanes' : view.tab));
            return;
        }
        const action = shortcuts.get(event.key);
        if (!action) return;
        event.preventDefault();
        action(event.repeat ? event.key : undefined);
    });
}
