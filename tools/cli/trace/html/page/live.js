// Makes the page follow a running match, when `sheaf-server --inspect` has served it.
import { button, byId, element, fill, inputById, span } from './dom.js';
import { forgetProfile, hasProfile, renderProfile, setUpProfile, takeProfile } from './live_profile.js';
import { fetchPiece, fetchStatus, fetchWhy, ServerRefusal, ServerUnreachable } from './live_server.js';
import { counted } from './text.js';

/** @import {ServerStatus} from './live_server.js' */
/** @typedef {{until: number, tick?: number}} PastTicks With `tick` the view moves there and shows all of them. */

const pollMilliseconds = 400;
const followedSeconds = 10;
/** Enough to show what became of a linked tick's packets. */
const ticksAfterLink = 15;

const live = {
    isFollowing: true,
    /** Nothing is known of the server until it has answered. @type {ServerStatus | undefined} */
    status: undefined,
    /** The process whose match the page holds. */
    server: '',
    isGone: false,
    /** What the server last refused, in its own words. */
    problem: '',
    /** Whether the ticks that the user last asked for had left the buffer. */
    wasTooOld: false,
    /** Names the place in the server's stream. Empty asks for a whole trace. */
    after: '',
    /** The one connection whose packets the page holds, if it holds only one's. @type {number | undefined} */
    conn: undefined,
    /** Ticks that the user has asked for, and that have yet to arrive. @type {PastTicks | undefined} */
    past: undefined,
    /** How many ticks the timeline shows while it follows. Zero until the user has zoomed. */
    length: 0,
    /** Ends the wait for the next poll. */
    wake: () => {},
};

/** Whether another process answers at the address now. Its match replaces this one only when the user says so. */
function isReplaced() {
    return live.status !== undefined && live.status.server !== live.server;
}

/**
 * @param {App} app
 * @returns {[string, string, string]} A class, a word and a sentence.
 */
function liveState({ match }) {
    const { status } = live;
    if (live.isGone) return ['gone', 'Gone', `The server has gone. This is the match up to tick ${match.last}.`];
    if (!status) return ['paused', 'Connecting', ''];
    if (isReplaced()) return ['gone', 'Gone', 'The server has gone. Follow shows a new one.'];
    if (live.problem) return ['gone', 'No data', live.problem];
    if (status.stalled) return ['gone', 'Stalled', `The server is stuck in tick ${status.tick}.`];
    if (live.wasTooOld) return ['paused', 'Paused', `The buffer no longer has the ticks before ${match.first}.`];
    const state = status.state === 'waiting' ? 'waiting for clients' : status.state;
    // The data is asked for after the status, so it may be newer.
    const facts = [
        `tick ${Math.max(status.tick, match.last)}`,
        state !== 'running' && state,
        counted(status.clients, 'client'),
    ];
    const text = `${facts.filter(Boolean).join(', ')}; the buffer starts at tick ${status.first_tick}`;
    if (live.past) return ['paused', 'Loading', text];
    return live.isFollowing ? ['following', 'Live', text] : ['paused', 'Paused', text];
}

/** @param {App} app */
function renderLive(app) {
    const [kind, word, text] = liveState(app);
    byId('live').className = `grow ${kind}`;
    // A screen reader announces each change of this one.
    if (byId('live-state').textContent !== word) fill('live-state', [word]);
    fill('live-text', [text]);
    byId('live-text').title = text;
    const action = live.isFollowing && !isReplaced() ? 'Pause' : 'Follow';
    if (byId('live-follow').textContent !== action) fill('live-follow', [action]);
    const status = live.isGone || isReplaced() ? undefined : live.status;
    inputById('live-follow').disabled = live.isGone;
    inputById('live-one-lane').disabled = !status;
    inputById('live-earlier').disabled = !status || app.match.first <= status.first_tick;
    inputById('live-later').disabled = !status || live.isFollowing || app.match.last + 1 >= status.tick;
    document.title = `${word} · Sheaf inspector`;
}

/**
 * @param {Match} match
 * @returns {Partial<View>}
 */
function newestTicks(match) {
    const length = live.length || followedSeconds * (match.rate || 30);
    return { tick: match.last, from: Math.max(match.first, match.last + 1 - length), to: match.last + 1 };
}

/** @param {App} app */
function chosenConnection({ view }) {
    return inputById('live-one-lane').checked && view.lane.conn > 0 ? view.lane.conn : undefined;
}

/** @param {App} app */
async function loadNewest(app) {
    const conn = chosenConnection(app);
    const piece = await fetchPiece({ after: live.after, conn });
    // The user may have paused meanwhile, to look at something that this piece would replace.
    if (piece.whole && !live.isFollowing) return;
    Object.assign(live, { after: piece.next, conn });
    const follow = live.isFollowing ? newestTicks : undefined;
    if (piece.whole) app.replaceTraces([piece.data], follow);
    else app.extendTrace(piece.data, follow);
}

/**
 * @param {App} app
 * @param {PastTicks} past
 */
async function loadPast(app, past) {
    const conn = chosenConnection(app);
    try {
        const piece = await fetchPiece({ until: past.until, conn });
        if (live.past !== past) return;
        Object.assign(live, { after: '', conn, wasTooOld: past.until < (live.status?.first_tick ?? 0) });
        const { tick } = past;
        app.replaceTraces([piece.data], (match) =>
            tick === undefined ? {} : { tick, from: match.first, to: match.last + 1 },
        );
    } finally {
        if (live.past === past) live.past = undefined;
    }
}

/** @param {App} app */
async function pollServer(app) {
    const wantsProfile = app.view.tab === 'managers' && (live.isFollowing || !hasProfile());
    live.status = await fetchStatus(wantsProfile);
    live.isGone = false;
    live.server ||= live.status.server;
    if (isReplaced()) return;
    takeProfile(live.status);
    if (wantsProfile && !live.isFollowing) renderProfile(app);
    if (live.past) await loadPast(app, live.past);
    else if (live.isFollowing) await loadNewest(app);
    live.problem = '';
}

/**
 * Makes one request at a time, so a slow browser or a slow server only gets fewer and larger pieces.
 * @param {App} app
 */
async function keepPolling(app) {
    for (;;) {
        let isWoken = false;
        live.wake = () => (isWoken = true);
        try {
            if (!document.hidden || !live.status) await pollServer(app);
        } catch (error) {
            if (error instanceof ServerUnreachable) live.isGone = true;
            else if (!(error instanceof ServerRefusal)) reportError(error);
            else if (!error.isBusy) live.problem = error.message;
        }
        renderLive(app);
        if (isWoken) continue;
        await new Promise((resolve) => {
            live.wake = () => resolve(undefined);
            setTimeout(resolve, live.isGone ? 5 * pollMilliseconds : pollMilliseconds);
        });
    }
}

/**
 * @param {App} app
 * @param {boolean} isFollowing
 * @param {PastTicks} [past]
 */
function setFollowing(app, isFollowing, past) {
    Object.assign(live, { isFollowing, past, wasTooOld: false });
    history.replaceState(null, '', `${location.pathname}${isFollowing ? '' : '?paused'}${location.hash}`);
    renderLive(app);
    live.wake();
}

/** @param {App} app */
function toggleFollowing(app) {
    if (live.isGone) return;
    const isNewMatch = isReplaced();
    if (isNewMatch) {
        Object.assign(live, { server: live.status?.server, after: '' });
        inputById('live-one-lane').checked = false;
        forgetProfile();
    }
    setFollowing(app, isNewMatch || !live.isFollowing);
}

/**
 * Loads the same ticks again, for another choice of connections.
 * @param {App} app
 */
function reloadTicks(app) {
    if (live.isFollowing) live.wake();
    else setFollowing(app, false, { until: app.match.last });
}

/** @param {App} app */
function addLiveControls(app) {
    /** @type {(id: string, made: HTMLElement, title?: string) => HTMLElement} */
    const named = (id, made, title = '') => Object.assign(made, { id, title });
    const { match, view } = app;
    const earlier = () => setFollowing(app, false, { until: match.first - 1, tick: match.first - 1 });
    const later = () =>
        setFollowing(app, false, { until: match.last + Math.ceil(view.to - view.from), tick: match.last + 1 });
    const oneLane = Object.assign(document.createElement('input'), { id: 'live-one-lane', type: 'checkbox' });
    oneLane.addEventListener('input', () => reloadTicks(app));
    const state = named('live-state', span(''));
    state.role = 'status';
    const bar = element(
        'div',
        'grow',
        state,
        named('live-text', span('grow')),
        named(
            'live-lane',
            element('label', '', oneLane, ' One connection'),
            "Load only the chosen connection's packets",
        ),
        span(
            'group',
            named('live-earlier', button('control', earlier, 'Earlier'), 'Load the ticks before these'),
            named('live-later', button('control', later, 'Later'), 'Load the ticks after these'),
        ),
        named(
            'live-follow',
            button('control', () => toggleFollowing(app)),
            'Pause, or follow what happens now (n). The match goes on',
        ),
    );
    byId('keys').prepend(element('dt', '', 'n'), element('dd', '', 'Pause, or follow what happens now'));
    byId('files').hidden = true;
    byId('files').after(named('live', bar));
    addEventListener('keydown', (event) => {
        const isTyping = event.target instanceof Element && event.target.matches('input:not([type=checkbox]), select');
        if (event.key === 'n' && !isTyping && !event.ctrlKey && !event.metaKey && !event.altKey) toggleFollowing(app);
    });
}

/**
 * Choosing a tick, a packet or a place on the timeline pauses. Zooming only changes how much is followed.
 * @param {App} app
 */
function listenToUser(app) {
    const { view } = app;
    let length = view.to - view.from;
    app.listeners.push((changed, isUser) => {
        const isZoomed = Math.abs(view.to - view.from - length) > 1e-6;
        length = view.to - view.from;
        if (!isUser) return;
        if (isZoomed) live.length = length >= app.match.last + 1 - app.match.first ? Infinity : length;
        const hasChosen = !changed('lane') && (changed('packet') || changed('bunch') || changed('block'));
        if (live.isFollowing && (changed('tick') || hasChosen || (changed('from') && !isZoomed)))
            setFollowing(app, false);
        if (changed('lane') && chosenConnection(app) !== live.conn) reloadTicks(app);
        if (changed('tab')) live.wake();
    });
}

/** @param {App} app */
export function setUpLive(app) {
    if (!document.querySelector('meta[name="sheaf-live"]')) return;
    app.answerWhy = fetchWhy;
    setUpProfile(app);
    addLiveControls(app);
    listenToUser(app);
    // The address of a paused page leads back to its tick, for as long as the buffer has that.
    const tick = Number(new URLSearchParams(location.hash.slice(1)).get('tick') ?? NaN);
    if (location.search === '?paused' && Number.isSafeInteger(tick) && tick >= 0)
        Object.assign(live, { isFollowing: false, past: { until: tick + ticksAfterLink } });
    renderLive(app);
    document.addEventListener('visibilitychange', () => live.wake());
    keepPolling(app);
}
