// The Managers tab of a live page: time and bytes by Manager and subsystem, divided as by the console's `profile`.
import { spansOf } from './bit_map.js';
import { element, fill, span } from './dom.js';
import { counted, lastName, sizeText } from './text.js';

/** @import {ProfileEntry, ServerStatus} from './live_server.js' */
/** @typedef {{name: string, micros: number, bytes: number}} ProfileCost For the mean tick. */

/** The times are the difference between the first and the last of so many samples. */
const profileSampleCount = 10;
/** @type {{ticks: number, entries: ProfileEntry[]}[]} */
const profileSamples = [];
/** @type {'micros' | 'bytes'} */
let profileOrder = 'micros';

export function forgetProfile() {
    profileSamples.length = 0;
}

export function hasProfile() {
    return profileSamples.length > 1;
}

/** @param {ServerStatus} status */
export function takeProfile({ profile: entries, profile_ticks: ticks }) {
    if (entries === undefined || ticks === undefined || ticks === profileSamples.at(-1)?.ticks) return;
    // The console has reset the profile.
    if (ticks < (profileSamples.at(-1)?.ticks ?? 0)) forgetProfile();
    profileSamples.push({ ticks, entries });
    if (profileSamples.length > profileSampleCount) profileSamples.shift();
}

/**
 * Returns the classes of the Manager and the subsystem that pay for an object: the nearest of the two around it, and
 * else its actor.
 * @param {Match} match
 * @returns {(guid: number) => [string, string] | undefined}
 */
function payersIn({ server, names }) {
    /** @type {Map<string, Facts>} */
    const byPath = new Map();
    for (const { facts } of server?.layers.get('own 0')?.edits ?? []) if (facts?.path) byPath.set(facts.path, facts);
    /** @param {string} path */
    const outerOf = (path) => path.slice(0, Math.max(0, path.lastIndexOf('/')));
    const managers = new Set([...byPath].flatMap(([path, { kind }]) => (kind === 'subsystem' ? [outerOf(path)] : [])));
    const timed = profileSamples.at(-1)?.entries ?? [];
    return (guid) => {
        for (let path = names.get(guid)?.path ?? ''; path; path = outerOf(path)) {
            const { kind, class: name = '' } = byPath.get(path) ?? {};
            if (kind === 'actor' || (kind !== 'subsystem' && managers.has(path) && name)) return [name, ''];
            if (kind !== 'subsystem') continue;
            // The trace does not describe the world or the game instance.
            const outer = byPath.get(outerOf(path))?.class ?? timed.find((each) => each.subsystem === name)?.manager;
            return [outer ?? lastName(outerOf(path)), name];
        }
        return undefined;
    };
}

/**
 * The bits of values and calls that went to clients in the ticks shown, by GUID.
 * @param {App} app
 */
function bitsByObject({ match, view }) {
    /** @type {Map<number, number>} */
    const sums = new Map();
    /** @type {(guid: number, bits: number) => unknown} */
    const add = (guid, bits) => sums.set(guid, (sums.get(guid) ?? 0) + bits);
    for (const { packet, bunch } of match.server?.bunches ?? []) {
        if (!packet.down || packet.tick < Math.floor(view.from) || packet.tick >= view.to) continue;
        for (const block of bunch.blocks) add(block.guid, block.bits ?? 0);
        if (!bunch.spawn) continue;
        for (const run of spansOf(bunch.body ?? bunch))
            if (run.what === 'spawn' && run.name) add(bunch.actor, run.bits);
    }
    return sums;
}

/**
 * Each Manager's cost, which includes its subsystems', and each of those.
 * @param {App} app
 */
function managerCosts(app) {
    /** @type {Map<string, ProfileCost & {subsystems: Map<string, ProfileCost>}>} */
    const managers = new Map();
    /** @type {(payer: string[], unit: 'micros' | 'bytes', amount: number) => void} */
    const charge = ([name, subsystem], unit, amount) => {
        const manager = managers.get(name) ?? { name, micros: 0, bytes: 0, subsystems: new Map() };
        managers.set(name, manager);
        manager[unit] += amount;
        if (!subsystem) return;
        const member = manager.subsystems.get(subsystem) ?? { name: subsystem, micros: 0, bytes: 0 };
        manager.subsystems.set(subsystem, member);
        member[unit] += amount;
    };

    const [first, last] = [profileSamples.at(0), profileSamples.at(-1)];
    const timedTicks = first && last ? last.ticks - first.ticks : 0;
    const earlier = new Map(first?.entries.map((each) => [`${each.manager}/${each.subsystem}`, each.seconds]));
    for (const { manager, subsystem, seconds } of last?.entries ?? []) {
        const spent = Math.max(0, seconds - (earlier.get(`${manager}/${subsystem}`) ?? 0));
        charge([manager, subsystem], 'micros', timedTicks > 0 ? (spent * 1e6) / timedTicks : 0);
    }
    const payerOf = payersIn(app.match);
    const shownTicks = Math.ceil(app.view.to) - Math.floor(app.view.from);
    for (const [guid, bits] of bitsByObject(app))
        charge(payerOf(guid) ?? ['(unknown)'], 'bytes', bits / 8 / shownTicks);
    return { timedTicks, shownTicks, managers: [...managers.values()] };
}

/**
 * @param {string} classes
 * @param {string} text
 * @param {number} share
 */
function profileCell(classes, text, share) {
    const bar = element('div', 'bar');
    bar.style.width = `${100 * share || 0}%`;
    return span(`figure ${classes}`, span('size', text), element('div', 'track', bar));
}

/**
 * @param {string} classes
 * @param {string} key
 * @param {ProfileCost} cost
 * @param {{micros: number, bytes: number}} total
 */
function profileRow(classes, key, { name, micros, bytes }, total) {
    const row = element(
        'div',
        `profile-row ${classes}`,
        span('name', name),
        profileCell('time', hasProfile() ? `${micros.toFixed(1)} µs` : '…', micros / total.micros),
        profileCell('bytes', sizeText(bytes), bytes / total.bytes),
    );
    row.dataset.key = key;
    return row;
}

/** @param {App} app */
export function renderProfile(app) {
    const { timedTicks, shownTicks, managers } = managerCosts(app);
    const total = { micros: 0, bytes: 0 };
    for (const manager of managers) {
        total.micros += manager.micros;
        total.bytes += manager.bytes;
    }
    /** @type {(a: ProfileCost, b: ProfileCost) => number} */
    const byCost = (a, b) => b[profileOrder] - a[profileOrder] || b.bytes - a.bytes || a.name.localeCompare(b.name);
    const time = hasProfile() ? `Time in the last ${counted(timedTicks, 'tick')}` : 'Time is being measured';
    fill('profile-summary', [`${time}, bytes in the ${shownTicks} shown`]);
    const rows = managers
        .sort(byCost)
        .flatMap((manager) => [
            profileRow('manager', manager.name, manager, total),
            ...[...manager.subsystems.values()]
                .sort(byCost)
                .map((each) => profileRow('member', `${manager.name}/${each.name}`, each, total)),
        ]);
    fill('profile-rows', [profileRow('manager total', 'all', { name: 'All', ...total }, total), ...rows]);
}

/** @param {App} app */
export function setUpProfile(app) {
    const panel = app.addTab('managers', 'Managers', renderProfile);
    const order = document.createElement('select');
    order.id = 'profile-order';
    order.ariaLabel = 'Sort the Managers';
    order.append(new Option('By time', 'micros'), new Option('By bytes', 'bytes'));
    order.addEventListener('input', () => {
        profileOrder = order.value === 'bytes' ? 'bytes' : 'micros';
        renderProfile(app);
    });
    const [summary, rows] = [span('grow'), element('div', 'scroll')];
    summary.id = 'profile-summary';
    rows.id = 'profile-rows';
    const headings = ['Manager, and its subsystems', 'Time a tick', 'Sent to clients a tick'].map((text) =>
        span('', text),
    );
    panel.append(element('div', 'options', order, summary), element('div', 'profile-row heading', ...headings), rows);
}
