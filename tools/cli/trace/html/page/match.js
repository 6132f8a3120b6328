// Joins the traces into one match, with a lane for each connection.
import { gapsOf, periodAt } from './coverage.js';
import { incidentsOf } from './incidents.js';
import { newPacket, packetKey, readTrace } from './trace.js';

/** A wider gap in a receiver's packet numbers is a hole in the trace, and no loss. */
const widestLoss = 256;

/**
 * A receiver learns of a loss only by the gap that it leaves.
 * @param {Packet[]} received In one direction.
 * @param {Trace | undefined} receiver
 */
function missingPackets(received, receiver) {
    const sorted = received.filter((packet) => packet.overhead !== undefined).sort((a, b) => a.number - b.number);
    return sorted.slice(1).flatMap((packet, index) => {
        const count = packet.number - sorted[index].number - 1;
        const wasLooking = periodAt(receiver, sorted[index].tick) === periodAt(receiver, packet.tick);
        return Array.from({ length: count <= widestLoss && wasLooking ? count : 0 }, (_, offset) => {
            const tick = Math.max(sorted[index].tick, packet.tick - 1 - offset);
            const missing = newPacket(packet.conn, packet.down, packet.number - 1 - offset, tick);
            missing.status = 'missing';
            return missing;
        });
    });
}

/**
 * Each packet in one direction as its sender wrote it, or else as its receiver read it.
 * @param {Packet[]} fromSender
 * @param {Packet[]} fromReceiver
 * @param {Trace | undefined} sender
 * @param {Trace | undefined} receiver
 */
function joinPackets(fromSender, fromReceiver, sender, receiver) {
    const joined = [...fromSender];
    for (const packet of fromReceiver) {
        const sent = sender?.packets.get(packetKey(packet.conn, packet.down, packet.number));
        (sent ?? packet).read = true;
        if (!sent) joined.push(packet);
    }
    // The sender's trace may have ended, or have gaps.
    const missing = missingPackets(fromReceiver, receiver);
    return joined.concat(
        missing.filter(({ conn, down, number }) => !sender?.packets.has(packetKey(conn, down, number))),
    );
}

/** @param {Trace | undefined} trace */
function packetsByConnection(trace) {
    /** @type {Map<number, Packet[]>} */
    const groups = new Map();
    for (const packet of trace?.packets.values() ?? []) {
        const group = groups.get(packet.conn) ?? [];
        groups.set(packet.conn, group);
        group.push(packet);
    }
    return groups;
}

/**
 * @param {number} conn
 * @param {string} name
 * @returns {Lane}
 */
function newLane(conn, name) {
    return { conn, name, players: [], packets: [], gaps: [], incidents: [] };
}

/**
 * @param {Trace | undefined} server
 * @param {Trace[]} clients
 * @param {Names} names
 */
function makeLanes(server, clients, names) {
    /** @type {Lane[]} */
    const lanes = [...(server?.connections ?? [])].map(([conn, { name, players, joined, left }]) =>
        Object.assign(newLane(conn, name), { players, joined, left }),
    );
    for (const client of clients) {
        for (const [conn, known] of client.connections) {
            let lane = lanes.find((other) => other.conn === conn && !other.client);
            if (!lane) lanes.push((lane = newLane(conn, '')));
            lane.client = client;
            lane.name ||= client.client || known.name;
            // A client learns the tick from the server's first packet.
            if (!server) lane.joined = [...client.packets.values()].find((packet) => packet.down)?.tick;
        }
    }
    if (lanes.length === 0) return [newLane(0, 'no client')];
    const serverPackets = packetsByConnection(server);
    for (const lane of lanes) {
        const here = serverPackets.get(lane.conn) ?? [];
        const there = packetsByConnection(lane.client).get(lane.conn) ?? [];
        const down = joinPackets(
            here.filter((p) => p.down),
            there.filter((p) => p.down),
            server,
            lane.client,
        );
        const up = joinPackets(
            there.filter((p) => !p.down),
            here.filter((p) => !p.down),
            lane.client,
            server,
        );
        lane.packets = down.concat(up).sort((a, b) => a.tick - b.tick || +b.down - +a.down || a.number - b.number);
        lane.name ||= `connection ${lane.conn}`;
        lane.gaps = gapsOf(lane, server);
        lane.incidents = incidentsOf(lane, server, names);
    }
    return lanes.sort((a, b) => a.conn - b.conn);
}

/**
 * @param {Trace[]} traces
 * @param {Names} names
 * @returns {Match}
 */
export function joinTraces(traces, names) {
    const server = traces.find((trace) => trace.isServer);
    const clients = traces.filter((trace) => trace !== server);
    const last = Math.max(0, ...traces.map((trace) => trace.last));
    return {
        traces,
        server,
        lanes: makeLanes(server, clients, names),
        names,
        first: Math.min(last, ...traces.map((trace) => trace.first)),
        last,
        rate: traces.find((trace) => trace.rate > 0)?.rate ?? 0,
    };
}

/** @param {string[]} texts */
export function readMatch(texts) {
    /** @type {Names} */
    const names = new Map();
    return joinTraces(
        texts.map((text) => readTrace(text, names)),
        names,
    );
}

/**
 * Where the page shows a bunch of some trace. That is as its sender wrote it, if the sender's trace is there.
 * @param {Match} match
 * @param {Carried} carried
 * @returns {Place | undefined}
 */
export function placeOfBunch(match, { packet, bunch }) {
    const lane = match.lanes.find((each) => each.conn === packet.conn);
    const sender = packet.down ? match.server : lane?.client;
    const shown = sender?.packets.get(packetKey(packet.conn, packet.down, packet.number)) ?? packet;
    const same =
        shown.bunches.find((each) => each === bunch) ??
        shown.bunches.find((each) => each.hex === bunch.hex) ??
        shown.bunches[0];
    return lane && same && { lane, packet: shown, bunch: same };
}

/**
 * The index of a lane's first packet at or after a tick.
 * @param {Lane} lane
 * @param {number} tick
 */
export function packetIndex(lane, tick) {
    let [low, high] = [0, lane.packets.length];
    while (low < high) {
        const middle = (low + high) >> 1;
        if (lane.packets[middle].tick < tick) low = middle + 1;
        else high = middle;
    }
    return low;
}

/**
 * @param {Lane} lane
 * @param {number} from
 * @param {number} to Not included.
 */
export function packetsBetween(lane, from, to) {
    return lane.packets.slice(packetIndex(lane, Math.floor(from)), packetIndex(lane, to));
}

/** @param {Packet} packet */
export function isLost(packet) {
    return packet.status === 'lost' || packet.status === 'missing';
}
