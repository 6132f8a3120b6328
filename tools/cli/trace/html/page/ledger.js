// Adds up bits as `sheaf-trace stats` does. `sheaf-trace html` has itemised each bunch with the code of `stats`.
import { spansOf } from './bit_map.js';
import { nameOf } from './text.js';

/**
 * @typedef {object} Cost
 * @property {string} name In brackets if it is what the table does not itemise.
 * @property {number} down Bits to the client.
 * @property {number} up
 * @property {number} count
 * @property {Carried[]} bunches
 */
/** @typedef {(name: string, bits: number) => void} Charge */

/**
 * The traces whose traffic counts: the server's, as it has every connection, or else the clients'.
 * @param {Match} match
 */
export function countedTraces(match) {
    return match.server ? [match.server] : match.traces;
}

/**
 * @param {string} grouping
 * @param {string} name
 */
function overheadRow(grouping, name) {
    return grouping === 'rpc' ? '(overhead)' : `(${name})`;
}

/**
 * @param {Trace} trace
 * @param {string} grouping
 * @param {Bunch} bunch
 * @param {{bits: number}} loose The bits of its channel's parts that no whole bunch has explained yet.
 * @param {Charge} charge
 */
function chargePurposes(trace, grouping, { costs }, loose, charge) {
    /** @param {number[]} pairs */
    const chargeAll = (pairs) => {
        for (let at = 0; at < pairs.length; at += 2) charge(trace.purposes[pairs[at]][grouping], pairs[at + 1]);
    };
    chargeAll(costs.wire);
    loose.bits += costs.part_bits ?? 0;
    // One copy of the parts is charged to what they carry. The ticks shown may lack some, and then none is.
    if (!costs.body || loose.bits < (costs.body_bits ?? 0)) return;
    loose.bits -= costs.body_bits ?? 0;
    chargeAll(costs.body);
}

/**
 * What the ticks shown were spent on, largest first and overhead last. The rows add up to all the packets.
 * @param {Match} match
 * @param {View} view
 */
export function rankCosts(match, { from, to, grouping, oneLane, lane }) {
    /** @type {Map<string, Cost>} */
    const costs = new Map();
    /** @type {(name: string, down: boolean, bits: number, carried?: Carried) => void} */
    const add = (name, down, bits, carried) => {
        if (!(bits > 0)) return;
        const cost = costs.get(name) ?? { name, down: 0, up: 0, count: 0, bunches: [] };
        costs.set(name, cost);
        cost[down ? 'down' : 'up'] += bits;
        cost.count += 1;
        if (carried && cost.bunches.at(-1) !== carried) cost.bunches.push(carried);
    };
    /** @type {(tick: number, conn: number) => boolean} */
    const counts = (tick, conn) => tick >= Math.floor(from) && tick < to && (!oneLane || conn === lane.conn);

    for (const trace of countedTraces(match)) {
        /** @type {Map<string, {down: boolean, bits: number}>} By connection, direction and channel. */
        const loose = new Map();
        /** @type {Map<string, {down: boolean, bits: number}>} By connection and direction. */
        const missing = new Map();
        /** @type {(sums: typeof loose, packet: Packet, channel?: number) => {bits: number}} */
        const sumIn = (sums, { conn, down }, channel = 0) => {
            const key = `${conn} ${down} ${channel}`;
            const sum = sums.get(key) ?? { down, bits: 0 };
            sums.set(key, sum);
            return sum;
        };
        for (const packet of trace.packets.values()) {
            if (packet.overhead === undefined || !counts(packet.tick, packet.conn)) continue;
            add(overheadRow(grouping, 'packet headers and acks'), packet.down, packet.overhead);
            add(overheadRow(grouping, 'filtered out at the source'), packet.down, packet.filtered);
            sumIn(missing, packet).bits += packet.bytes * 8 - packet.overhead - packet.filtered;
        }
        for (const carried of trace.bunches) {
            const { packet, bunch } = carried;
            if (!counts(bunch.tick, packet.conn)) continue;
            /** @type {Charge} */
            const charge = (name, bits) => add(name, packet.down, bits, carried);
            sumIn(missing, packet).bits -= bunch.bits;
            if (grouping === 'actor') charge(`${nameOf(match.names, bunch.actor)} #${bunch.actor}`, bunch.bits);
            else if (grouping !== 'kind')
                chargePurposes(trace, grouping, bunch, sumIn(loose, packet, bunch.channel), charge);
            else if (spansOf(bunch).length === 0) charge('(not itemised)', bunch.bits);
            else for (const run of spansOf(bunch)) charge(run.what, run.bits);
        }
        for (const { down, bits } of loose.values())
            add(overheadRow(grouping, 'resent or unfinished parts'), down, bits);
        for (const { down, bits } of missing.values())
            add(overheadRow(grouping, 'bunches missing from the trace'), down, bits);
    }
    return [...costs.values()].sort(
        (a, b) => +isOverhead(a) - +isOverhead(b) || b.down + b.up - a.down - a.up || (a.name < b.name ? -1 : 1),
    );
}

/** @param {Cost} cost */
export function isOverhead(cost) {
    return cost.name.startsWith('(');
}
