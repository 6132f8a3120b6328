// Joins the traces into one match, with a lane for each connection.
import { newPacket, packetKey, readTrace } from './trace.js';

/** A wider gap in a receiver's packet numbers is a hole in the trace, and no loss. */
const widestLoss = 256;

/**
 * A receiver learns of a loss only by the gap that it leaves.
 * @param {Packet[]} received In one direction.
 */
function missingPackets(received) {
    const sorted = received.filter((packet) => packet.overhead !== undefined).sort((a, b) => a.number - b.number);
    return sorted.slice(1).flatMap((packet, index) => {
        const count = packet.number - sorted[index].number - 1;
        return Array.from({ length: count <= widestLoss ? count : 0 }, (_, offset) => {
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
 */
function joinPackets(fromSender, fromReceiver, sender) {
    const joined = [...fromSender];
    for (const packet of fromReceiver) {
        const sent = sender?.packets.get(packetKey(packet.conn, packet.down, packet.number));
        (sent ?? packet).read = true;
        if (!sent) joined.push(packet);
    }
    return sender ? joined : joined.concat(missingPackets(fromReceiver));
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
 * @param {Trace | undefined} server
 * @param {Trace[]} clients
 */
function makeLanes(server, clients) {
    /** @type {Lane[]} */
    const lanes = [...(server?.connections ?? [])].map(([conn, known]) => ({ conn, ...known, packets: [] }));
    for (const client of clients) {
        for (const [conn, known] of client.connections) {
            const name = client.client || known.name;
            const lane = lanes.find((other) => other.conn === conn && !other.client);
            if (lane) Object.assign(lane, { client, name: lane.name || name });
            else lanes.push({ conn, ...known, name, client, packets: [] });
        }
    }
    const serverPackets = packetsByConnection(server);
    for (const lane of lanes) {
        const here = serverPackets.get(lane.conn) ?? [];
        const there = packetsByConnection(lane.client).get(lane.conn) ?? [];
        const down = joinPackets(
            here.filter((p) => p.down),
            there.filter((p) => p.down),
            server,
        );
        const up = joinPackets(
            there.filter((p) => !p.down),
            here.filter((p) => !p.down),
            lane.client,
        );
        lane.packets = down.concat(up).sort((a, b) => a.tick - b.tick || +b.down - +a.down || a.number - b.number);
        lane.name ||= `connection ${lane.conn}`;
    }
    return lanes.length > 0 ? lanes.sort((a, b) => a.conn - b.conn) : [{ conn: 0, name: 'no client', packets: [] }];
}

/**
 * @param {string[]} texts
 * @returns {Match}
 */
export function readMatch(texts) {
    /** @type {Names} */
    const names = new Map();
    const traces = texts.map((text) => readTrace(text, names));
    const server = traces.find((trace) => trace.isServer);
    return {
        traces,
        server,
        lanes: makeLanes(
            server,
            traces.filter((trace) => trace !== server),
        ),
        names,
        first: Math.min(...traces.map((trace) => trace.first)),
        last: Math.max(...traces.map((trace) => trace.last)),
        rate: traces.find((trace) => trace.rate > 0)?.rate ?? 0,
    };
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
