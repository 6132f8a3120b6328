// Starts the inspector, and redraws each panel when what it shows has changed.
import { keepAddress, viewInAddress } from './address.js';
import { renderBitMap } from './bit_map.js';
import { addTab, renderControls, renderFiles, setUpControls } from './controls.js';
import { renderCosts, setUpCosts } from './costs.js';
import { fill, setUpTips, span } from './dom.js';
import { renderDrill } from './drill.js';
import { renderGraph, setUpGraph } from './graph.js';
import { keepFocusInSight, setUpLists } from './lists.js';
import { setUpLive } from './live.js';
import { joinTraces, readMatch } from './match.js';
import { renderResults } from './search.js';
import { renderTimeline, setUpTimeline } from './timeline.js';
import { extendTrace } from './trace.js';
import { changedView, placeOf, viewAt } from './view.js';
import { setUpWhy } from './why.js';

/** @type {((app: App) => void)[]} */
const setUps = [setUpTips, setUpLists, setUpControls, setUpTimeline, setUpGraph, setUpCosts, setUpWhy, setUpLive];

/** @type {Panel[]} */
const panels = [
    { shows: [], render: renderFiles },
    { render: renderControls },
    { shows: ['from', 'tick', 'lane'], render: renderTimeline },
    { shows: ['tick', 'lane', 'packet', 'bunch', 'block'], render: renderDrill },
    { shows: ['lane', 'packet', 'bunch', 'block'], render: renderBitMap },
    {
        tab: 'graph',
        shows: ['tab', 'tick', 'lane', 'focus', 'filter', 'onlyDifferences', 'showsDefaults'],
        render: renderGraph,
    },
    {
        tab: 'costs',
        shows: ['tab', 'from', 'lane', 'grouping', 'oneLane', 'cost', 'packet', 'bunch'],
        render: renderCosts,
    },
    { tab: 'results', shows: ['tab', 'from', 'query', 'lane', 'tick', 'packet', 'bunch'], render: renderResults },
];

/**
 * @param {App} app
 * @param {Changed} changed
 * @param {boolean} hasNewData
 */
function redraw(app, changed, hasNewData) {
    if (!panels.some((panel) => panel.tab === app.view.tab)) app.view.tab = 'graph';
    const focused = document.activeElement;
    for (const { tab, shows, render } of panels) {
        if ((!tab || tab === app.view.tab) && (hasNewData || !shows || shows.some(changed))) render(app, changed);
    }
    keepFocusInSight(focused, app.view.tab);
}

/**
 * Returns a function that runs a job at once, or after the click that is under way. A click is lost if its element is
 * replaced between the press and the release.
 * @returns {(job: () => void) => void}
 */
function betweenClicks() {
    /** @type {(() => void)[]} */
    const jobs = [];
    let isPressed = false;
    const release = () => {
        isPressed = false;
        for (const job of jobs.splice(0)) job();
    };
    // A menu keeps the release to itself.
    addEventListener('pointerdown', (event) => {
        isPressed = event.button === 0 && !(event.target instanceof HTMLSelectElement);
    });
    for (const type of ['pointerup', 'pointercancel', 'blur']) addEventListener(type, () => setTimeout(release));
    return (job) => (isPressed ? void jobs.push(job) : job());
}

/** @param {Match} match */
function makeApp(match) {
    /**
     * @param {() => View} choose
     * @param {string | undefined} gesture
     * @param {boolean} hasNewData
     */
    const show = (choose, gesture, hasNewData) => {
        const wasEmpty = match.traces.length === 0;
        const before = placeOf(match, app.view);
        Object.assign(app.view, choose());
        const after = placeOf(match, app.view);
        /** @type {Changed} */
        const changed = (name) =>
            wasEmpty || before[name === 'to' ? 'from' : name] !== after[name === 'to' ? 'from' : name];
        redraw(app, changed, hasNewData);
        record(gesture);
        for (const listener of app.listeners) listener(changed, gesture !== 'quiet');
    };
    const whenFree = betweenClicks();
    /** @type {(read: () => Match, follow?: Follow) => void} */
    const take = (read, follow) => {
        const choose = () => {
            const address = match.traces.length > 0 ? Object.values(placeOf(match, app.view)).join('&') : undefined;
            Object.assign(match, read());
            const view = address === undefined ? viewInAddress(match) : viewAt(match, address);
            return changedView(match, view, follow?.(match) ?? {});
        };
        whenFree(() => show(choose, 'quiet', true));
    };

    /** @type {App} */
    const app = {
        match,
        view: viewInAddress(match),
        listeners: [],
        rowActions: [],
        update: (changes, gesture) => show(() => changedView(match, app.view, changes), gesture, false),
        replaceTraces: (texts, follow) => take(() => readMatch(texts), follow),
        extendTrace: (text, follow) =>
            take(() => {
                extendTrace(match.traces[0], match.names, text);
                return joinTraces(match.traces, match.names);
            }, follow),
        addTab(tab, title, render) {
            panels.push({ tab, shows: ['tab', 'tick', 'from', 'lane'], render });
            return addTab(app, tab, title);
        },
    };
    const record = keepAddress(app);
    return app;
}

function start() {
    const sources = [...document.querySelectorAll('script[type="application/jsonl"]')];
    const app = makeApp(readMatch(sources.map((source) => source.textContent ?? '')));
    for (const source of sources) source.remove();
    for (const setUp of setUps) setUp(app);
    redraw(app, () => true, true);
}

try {
    start();
} catch (error) {
    fill('files', [span('lost', `This page cannot show its traces: ${error}`)]);
    throw error;
}
