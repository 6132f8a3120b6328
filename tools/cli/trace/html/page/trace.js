// Reads one trace, as `sheaf-trace html` wrote it into the page.

/**
 * @param {Trace} trace
 * @param {{dir: string, conn: number, packet: number, tick: number}} record
 */
function packetOf(trace, record) {
    const down = (record.dir === 'send') === trace.isServer;
    const key = packetKey(record.conn, down, record.packet);
    let packet = trace.packets.get(key);
    if (!packet) {
        packet = newPacket(record.conn, down, record.packet, Number(record.tick));
        trace.packets.set(key, packet);
        trace.first = Math.min(trace.first, packet.tick);
        trace.last = Math.max(trace.last, packet.tick);
        if (!trace.connections.has(record.conn)) trace.connections.set(record.conn, { name: '' });
    }
    return packet;
}

/**
 * @param {number} conn
 * @param {boolean} down
 * @param {number} number
 */
export function packetKey(conn, down, number) {
    return `${conn}${down ? 'd' : 'u'}${number}`;
}

/**
 * @param {number} conn
 * @param {boolean} down
 * @param {number} number
 * @param {number} tick
 * @returns {Packet}
 */
export function newPacket(conn, down, number, tick) {
    return { conn, down, number, tick, bytes: 0, overhead: undefined, bunches: [], status: '', read: false };
}

/**
 * @param {Trace} trace
 * @param {Names} names
 * @param {Edit & {layer: string, conn: number}} edit
 */
function takeEdit(trace, names, edit) {
    const name = `${edit.layer} ${edit.conn}`;
    /** @type {Layer} */
    const layer = trace.layers.get(name) ?? { edits: [], applied: 0, tick: 0, entries: new Map() };
    trace.layers.set(name, layer);
    layer.edits.push(edit);
    trace.last = Math.max(trace.last, edit.tick);
    const guid = Number(edit.key);
    if (guid && edit.facts?.path && (edit.layer === 'own' || !names.has(guid))) {
        names.set(guid, { path: String(edit.facts.path), class: edit.facts.class ?? '' });
    }
}

/**
 * @param {Trace} trace
 * @param {Names} names
 * @param {any} record
 */
function takeRecord(trace, names, record) {
    switch (record.type) {
        case 'bunch': {
            const packet = packetOf(trace, record);
            record.exports ??= [];
            record.blocks ??= [];
            packet.bunches.push(record);
            if (packet.overhead === undefined) packet.bytes += record.bits / 8;
            break;
        }
        case 'packet':
            Object.assign(packetOf(trace, record), {
                bytes: Number(record.bytes) || 0,
                overhead: Number(record.overhead) || 0,
            });
            break;
        case 'edit':
            takeEdit(trace, names, record);
            break;
        case 'event': {
            const packet = trace.packets.get(packetKey(record.conn, trace.isServer, record.packet));
            if (record.event === 'rpc_refused') trace.refusals.push(record);
            else if (packet && record.event === 'packet_lost') packet.status = 'lost';
            else if (packet && record.event === 'packet_acked') packet.status = 'acked';
            break;
        }
        case 'name':
            if (!names.has(record.guid)) names.set(record.guid, record);
            break;
        case 'connection':
            trace.connections.set(record.conn, {
                name: String(record.name ?? ''),
                left: record.state === 'left' ? record.tick : undefined,
            });
            break;
        case 'start':
            trace.first = Math.min(trace.first, record.tick);
            trace.last = Math.max(trace.last, record.tick);
            break;
        case 'tracing':
            trace.isPartial = true;
            break;
        case 'header':
            trace.isServer = record.role === 'authority';
            trace.client = record.client ?? '';
            trace.rate = Number(record.tick_rate) || 0;
            trace.isPartial = record.filter !== undefined || record.began_at !== undefined;
            break;
        case 'file':
            trace.file = record.name;
            break;
    }
}

/**
 * @param {string} text
 * @param {Names} names Learns the trace's GUIDs.
 */
export function readTrace(text, names) {
    /** @type {Trace} */
    const trace = {
        file: '',
        isServer: false,
        client: '',
        rate: 0,
        isPartial: false,
        first: Infinity,
        last: 0,
        packets: new Map(),
        connections: new Map(),
        layers: new Map(),
        refusals: [],
    };
    for (const line of text.split('\n')) {
        if (line) takeRecord(trace, names, JSON.parse(line));
    }
    return trace;
}
