// Keeps what the user has chosen consistent: a block is in the bunch, the bunch in the packet, and so on up.
import { packetsBetween } from './match.js';

export const fewestTicksShown = 8;
const costGroupings = ['property', 'rpc', 'class', 'actor', 'kind'];

/**
 * The ticks of `100..200`, `100..` or `..200`, as a timeline's edges.
 * @param {Match} match
 * @param {string} text
 */
export function parseRange(match, text) {
    const [, first, last] = /^\s*(\d+(?:\.\d+)?)?\s*\.\.\s*(\d+(?:\.\d+)?)?\s*$/.exec(text) ?? [];
    if (first === undefined && last === undefined) return undefined;
    const [from, to] = [Number(first ?? match.first), Number(last ?? match.last) + 1];
    return from < to && from <= match.last && to > match.first
        ? { from: Math.max(from, match.first), to: Math.min(to, match.last + 1) }
        : undefined;
}

/**
 * Each member of a view as a part of the page's address. It is empty where the member is as the page starts.
 * @param {Match} match
 * @param {View} view
 * @returns {Record<keyof View, string>}
 */
export function placeOf(match, view) {
    const { lane, packet, bunch } = view;
    /** @type {(name: string, value: string | number | false | undefined) => string} */
    const part = (name, value) => (value || value === 0 ? String(new URLSearchParams({ [name]: String(value) })) : '');
    const hasNamesake = match.lanes.some((other) => other.name === lane.name && other.conn !== lane.conn);
    const isWhole = view.from <= match.first && view.to > match.last;
    return {
        lane: [part('client', lane.name), part('conn', hasNamesake && lane.conn)].filter(Boolean).join('&'),
        tick: part('tick', view.tick),
        packet: part('packet', packet && `${packet.down ? 'down' : 'up'}-${packet.number}`),
        bunch: part('bunch', bunch && packet?.bunches.indexOf(bunch)),
        block: part('block', view.block && bunch?.blocks.indexOf(view.block)),
        from: part('zoom', !isWhole && `${Number(view.from.toFixed(2))}..${Number((view.to - 1).toFixed(2))}`),
        to: '',
        tab: part('tab', view.tab !== 'graph' && view.tab),
        query: part('search', view.query),
        focus: part('row', view.focus),
        filter: part('filter', view.filter),
        onlyDifferences: part('differences', view.onlyDifferences && 'only'),
        showsDefaults: part('unsent', view.showsDefaults && 'shown'),
        grouping: part('by', view.grouping !== 'property' && view.grouping),
        oneLane: part('costs', view.oneLane && 'client'),
        cost: part('cost', view.cost),
    };
}

/**
 * The reverse of `placeOf`.
 * @param {Match} match
 * @param {string} address Its parts, joined by `&`.
 * @returns {View}
 */
export function viewAt(match, address) {
    const parts = new URLSearchParams(address);
    /** @param {string} name */
    const text = (name) => parts.get(name) ?? '';
    /** @param {string} name */
    const number = (name) => (/^\d+$/.test(text(name)) ? Number(text(name)) : NaN);
    const lane =
        match.lanes.find((each) => each.conn === number('conn')) ??
        match.lanes.find((each) => each.name === text('client')) ??
        match.lanes[0];
    const packet = lane.packets.find((each) => `${each.down ? 'down' : 'up'}-${each.number}` === text('packet'));
    const bunch = packet?.bunches[number('bunch')];
    const range = parseRange(match, text('zoom')) ?? { from: match.first, to: match.last + 1 };
    const opening = packetsBetween(lane, range.from, range.to).find((each) => each.down && each.bunches.length > 0);
    const view = {
        ...range,
        lane,
        tick: number('tick') >= 0 ? number('tick') : (packet?.tick ?? opening?.tick ?? Math.floor(range.from)),
        packet,
        bunch,
        block: bunch?.blocks[number('block')],
        tab: text('tab') || 'graph',
        query: text('search'),
        focus: text('row'),
        filter: text('filter'),
        onlyDifferences: parts.has('differences'),
        showsDefaults: parts.has('unsent'),
        grouping: costGroupings.includes(text('by')) ? text('by') : 'property',
        oneLane: parts.has('costs'),
        cost: text('cost'),
    };
    return changedView(match, view, {});
}

/**
 * @param {Match} match
 * @param {View} view
 * @param {Partial<View>} changes
 */
export function changedView(match, view, changes) {
    const next = { ...view, ...changes };
    next.tick = Math.max(match.first, Math.min(next.tick, match.last));
    const isOutOfSight = next.tick + 1 <= next.from || next.tick >= next.to;
    if (changes.tick !== undefined && changes.from === undefined && isOutOfSight) {
        const length = next.to - next.from;
        next.from = Math.max(match.first, Math.min(next.tick - length / 2, match.last + 1 - length));
        next.to = next.from + length;
    }
    const packets = packetsBetween(next.lane, next.tick, next.tick + 1);
    if (!next.packet || !packets.includes(next.packet)) {
        next.packet = packets.find((packet) => packet.bunches.length > 0) ?? packets[0];
    }
    const bunches = next.packet?.bunches ?? [];
    if (!next.bunch || !bunches.includes(next.bunch)) {
        // Stepping through ticks follows one actor while it can.
        next.bunch = bunches.find((bunch) => bunch.actor === view.bunch?.actor) ?? bunches[0];
    }
    if (next.block && !next.bunch?.blocks.includes(next.block)) next.block = undefined;
    return next;
}
