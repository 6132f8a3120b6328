// Reads one trace, as `sheaf-trace html` wrote it into the page.

/**
 * @param {Trace} trace
 * @param {number} conn
 */
function presenceOn(trace, conn) {
    const presence = trace.connections.get(conn) ?? { name: '', players: [], away: [] };
    trace.connections.set(conn, presence);
    return presence;
}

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
        presenceOn(trace, record.conn);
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
    return {
        conn,
        down,
        number,
        tick,
        bytes: 0,
        overhead: undefined,
        filtered: 0,
        bunches: [],
        status: '',
        read: false,
    };
}

/**
 * Notes for the search what an edit says of its object, and when that exists.
 * @param {Trace} trace
 * @param {Edit & {layer: string, conn: number}} edit
 */
function indexObject(trace, { layer, conn, tick, kind, facts, values, key: ownKey }) {
    const key = layer === 'own' && !trace.isServer ? `client ${ownKey}` : ownKey;
    // Where the server describes its objects, its bunches tell nothing more of them.
    if (layer === 'why' || layer === 'local' || (layer === 'wire' && trace.isServer && trace.layers.has('own 0')))
        return;
    const known = trace.objects.get(key) ?? { path: '', class: '', isLocal: false, properties: new Set(), lives: [] };
    trace.objects.set(key, known);
    if (facts?.path !== undefined) {
        Object.assign(known, {
            path: String(facts.path),
            class: facts.class ?? '',
            isLocal: facts.replicates === false,
        });
    }
    for (const name of Object.keys(values ?? {})) known.properties.add(name);
    const life = known.lives.findLast((each) => each.conn === conn && each.to === Infinity);
    if (kind !== 'remove' && !life) known.lives.push({ conn, from: tick, to: Infinity });
    else if (kind === 'remove' && life) life.to = tick;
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
    indexObject(trace, edit);
    trace.last = Math.max(trace.last, edit.tick);
    const guid = Number(edit.key);
    if (guid && edit.facts?.path && (edit.layer === 'own' || !names.has(guid))) {
        names.set(guid, { path: String(edit.facts.path), class: edit.facts.class ?? '' });
    }
}

/**
 * @param {Trace} trace
 * @param {any} record
 */
function takeConnection(trace, { conn, name, state, tick, earlier }) {
    const presence = presenceOn(trace, conn);
    presence.name = String(name ?? '');
    if (state === 'left') presence.left = tick;
    else if (state === 'joined' && !earlier) presence.joined ??= tick;
}

/**
 * @param {Trace} trace
 * @param {any} record
 */
function takeEvent(trace, record) {
    const packet = trace.packets.get(packetKey(record.conn, trace.isServer, record.packet));
    if (record.event === 'packet_lost' || record.event === 'packet_acked') {
        if (packet) packet.status = record.event === 'packet_lost' ? 'lost' : 'acked';
        return;
    }
    if (!record.earlier) trace.events.push(record);
    if (record.event === 'player_joined') presenceOn(trace, record.conn).players.push(String(record.name));
    if (record.event !== 'player_away' && record.event !== 'player_back') return;
    const { away } = presenceOn(trace, record.conn);
    const open = away.find((ticks) => ticks.to === Infinity);
    if (record.event === 'player_away' && !open) away.push({ from: record.tick, to: Infinity });
    else if (record.event === 'player_back' && open) open.to = record.tick;
}

/**
 * @param {Trace} trace
 * @param {any} header
 */
function takeHeader(trace, header) {
    const [from, filter] = [Number(header.began_at) || 0, String(header.filter ?? '')];
    trace.isServer = header.role === 'authority';
    trace.client = header.client ?? '';
    trace.rate = Number(header.tick_rate) || 0;
    trace.periods = [...(from > 0 ? [{ from: 0, isOn: false, filter }] : []), { from, isOn: true, filter }];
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
            trace.bunches.push({ packet, bunch: record });
            if (packet.overhead === undefined) packet.bytes += record.bits / 8;
            break;
        }
        case 'packet':
            Object.assign(packetOf(trace, record), {
                bytes: Number(record.bytes) || 0,
                overhead: Number(record.overhead) || 0,
                filtered: Number(record.filtered) || 0,
            });
            break;
        case 'edit':
            takeEdit(trace, names, record);
            break;
        case 'event':
            takeEvent(trace, record);
            break;
        case 'purpose':
            trace.purposes.push(record);
            break;
        case 'repair':
            trace.repairs.set(packetKey(record.conn, record.down, record.packet), record.changes);
            break;
        case 'name':
            if (!names.has(record.guid)) names.set(record.guid, record);
            break;
        case 'connection':
            takeConnection(trace, record);
            break;
        case 'start':
            trace.first = Math.min(trace.first, record.tick);
            break;
        case 'end':
            trace.last = Math.max(trace.last, record.tick);
            break;
        case 'tracing':
            trace.periods.push({
                from: record.tick,
                isOn: record.state === 'on',
                filter: String(record.filter ?? ''),
                reason: record.reason,
            });
            break;
        case 'header':
            takeHeader(trace, record);
            break;
        case 'file':
            trace.file = record.name;
            break;
    }
}

/**
 * @param {Trace} trace
 * @param {Names} names Learns the trace's GUIDs.
 * @param {string} text The lines that follow those that it has.
 */
export function extendTrace(trace, names, text) {
    for (const line of text.split('\n')) {
        if (line) takeRecord(trace, names, JSON.parse(line));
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
        periods: [{ from: 0, isOn: true, filter: '' }],
        first: Infinity,
        last: 0,
        packets: new Map(),
        connections: new Map(),
        layers: new Map(),
        objects: new Map(),
        bunches: [],
        purposes: [],
        repairs: new Map(),
        events: [],
    };
    extendTrace(trace, names, text);
    return trace;
}
