// Starts the inspector, and redraws each panel when what it shows has changed.
import { renderBitMap } from './bit_map.js';
import { renderCosts, setUpCosts } from './costs.js';
import { byId, fill, inputById, span } from './dom.js';
import { renderDrill } from './drill.js';
import { renderGraph, setUpGraph } from './graph.js';
import { isLost, readMatch } from './match.js';
import { renderResults } from './search.js';
import { renderTimeline, setUpTimeline, zoom } from './timeline.js';
import { changedView, firstView } from './view.js';

const tabs = ['graph', 'costs', 'results'];

/** @type {{tab?: string, shows: (keyof View)[], render: (app: App) => void}[]} */
const panels = [
    { shows: ['tick', 'tab', 'query'], render: renderControls },
    { shows: ['from', 'to', 'tick', 'lane'], render: renderTimeline },
    { shows: ['tick', 'lane', 'packet', 'bunch', 'block'], render: renderDrill },
    { shows: ['bunch', 'block'], render: renderBitMap },
    { tab: 'graph', shows: ['tab', 'tick', 'lane', 'focus'], render: renderGraph },
    {
        tab: 'graph',
        shows: ['focus'],
        render: () => document.querySelector('.focused')?.scrollIntoView({ block: 'center' }),
    },
    { tab: 'costs', shows: ['tab', 'from', 'to', 'lane'], render: renderCosts },
    { tab: 'results', shows: ['tab', 'from', 'to', 'query'], render: renderResults },
];

/** @param {App} app */
function renderControls({ view }) {
    inputById('tick').value = String(view.tick);
    inputById('search').value = view.query;
    for (const tab of tabs) {
        byId(tab).hidden = tab !== view.tab;
        byId(`${tab}-tab`).setAttribute('aria-selected', String(tab === view.tab));
    }
}

/** @param {App} app */
function goToNextLoss({ view, update }) {
    const losses = view.lane.packets.filter(isLost);
    const here = view.packet ? losses.indexOf(view.packet) : -1;
    const packet = (here >= 0 ? losses[here + 1] : losses.find((loss) => loss.tick >= view.tick)) ?? losses[0];
    if (packet) update({ tick: packet.tick, packet });
}

/** @param {App} app */
function setUpControls(app) {
    const { view, update } = app;
    const [tick, search] = [inputById('tick'), inputById('search')];
    const back = () => update({ tick: view.tick - 1 });
    const forward = () => update({ tick: view.tick + 1 });
    byId('back').addEventListener('click', back);
    byId('forward').addEventListener('click', forward);
    byId('next-loss').addEventListener('click', () => goToNextLoss(app));
    tick.addEventListener('change', () => {
        update({ tick: /^\d+$/.test(tick.value.trim()) ? Number(tick.value) : view.tick });
        renderControls(app);
    });
    search.addEventListener('input', () => update({ query: search.value, tab: 'results' }));
    for (const tab of tabs) byId(`${tab}-tab`).addEventListener('click', () => update({ tab }));

    const keys = new Map([
        ['ArrowLeft', back],
        ['ArrowRight', forward],
        ['+', () => zoom(app, 0.5)],
        ['-', () => zoom(app, 2)],
        ['l', () => goToNextLoss(app)],
        ['/', () => search.select()],
    ]);
    addEventListener('keydown', (event) => {
        const action = keys.get(event.key);
        const isTyping = event.target instanceof Element && event.target.matches('input:not([type=checkbox]), select');
        if (!action || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
        event.preventDefault();
        action();
    });
}

function start() {
    const sources = [...document.querySelectorAll('script[type="application/jsonl"]')];
    const match = readMatch(sources.map((source) => source.textContent ?? ''));
    for (const source of sources) source.remove();

    /** @type {App} */
    const app = {
        match,
        view: firstView(match),
        update(changes) {
            const before = { ...app.view };
            Object.assign(app.view, changedView(match, before, changes));
            render((name) => app.view[name] !== before[name]);
        },
    };
    /** @param {(name: keyof View) => boolean} hasChanged */
    const render = (hasChanged) => {
        for (const panel of panels) {
            if ((!panel.tab || panel.tab === app.view.tab) && panel.shows.some(hasChanged)) panel.render(app);
        }
    };
    fill(
        'files',
        match.traces.map((trace) => span('file', trace.file, trace.isPartial && span('differing', ' partial'))),
    );
    for (const setUp of [setUpControls, setUpTimeline, setUpGraph, setUpCosts]) setUp(app);
    render(() => true);
}

try {
    start();
} catch (error) {
    fill('files', [span('lost', `This page cannot show its traces: ${error}`)]);
    throw error;
}
