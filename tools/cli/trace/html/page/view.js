// Keeps what the user has chosen consistent: a block is in the bunch, the bunch in the packet, and so on up.
import { packetsBetween } from './match.js';

/**
 * @param {Match} match
 * @returns {View}
 */
export function firstView(match) {
    const lane = match.lanes[0];
    const tick = lane.packets.find((packet) => packet.down && packet.bunches.length > 0)?.tick ?? match.first;
    const nothing = { packet: undefined, bunch: undefined, block: undefined };
    const view = { from: match.first, to: match.last + 1, tick, lane, ...nothing, tab: 'graph', query: '', focus: '' };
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
    if (changes.tick !== undefined && (next.tick + 1 <= next.from || next.tick >= next.to)) {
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
