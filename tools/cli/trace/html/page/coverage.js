// The ticks at which a client cannot be compared with the server: the player is not there, or a trace is not.

/**
 * The period of a trace that holds a tick.
 * @param {Trace | undefined} trace
 * @param {number} tick
 * @returns {Period}
 */
export function periodAt(trace, tick) {
    return trace?.periods.findLast((period) => period.from <= tick) ?? { from: 0, isOn: true, filter: '' };
}

/**
 * @param {Trace | undefined} trace
 * @param {string} owner Whose trace it is, as the start of a sentence.
 * @returns {Gap[]}
 */
function gapsIn(trace, owner) {
    if (!trace) return [];
    return trace.periods.flatMap(({ from, isOn, reason }, index) => {
        if (isOn) return [];
        const to = trace.periods[index + 1]?.from ?? Infinity;
        const ticks = to === Infinity ? `from tick ${from} on` : `ticks ${from} to ${to - 1}`;
        const cause = reason === 'behind' ? 'its writer fell behind' : 'it was switched off';
        const text = index === 0 ? `${owner} trace begins at tick ${to}.` : `${owner} trace lacks ${ticks}: ${cause}.`;
        return [{ from, to, label: 'not traced', text }];
    });
}

/**
 * The first tick at which a client's last traced state may be out of date. A client knows only the ticks that it hears
 * of, so its state holds past the end of its trace, until the server sends it something more.
 * @param {Lane} lane
 * @param {Trace} client
 * @param {Trace | undefined} server
 */
function staleFrom({ packets }, client, server) {
    if (!server) return client.last + 1;
    const unread = packets.find((packet) => packet.down && packet.tick > client.last && packet.bunches.length > 0);
    return unread?.tick ?? Math.max(client.last, server.last) + 1;
}

/**
 * @param {Lane} lane
 * @param {Trace | undefined} server
 */
function absencesOf({ name, joined, left, conn, client }, server) {
    /** @type {Gap[]} */
    const gaps = [];
    if (joined !== undefined) {
        const text = `${name} is not there yet, and joins at tick ${joined}.`;
        gaps.push({ from: 0, to: joined, label: 'not joined', text });
    }
    if (left !== undefined) {
        // The server hears of it later than the client does it.
        const text = `${name} is not there, having left at tick ${client?.connections.get(conn)?.left ?? left}.`;
        // All leave at the end of a match, and its last tick is still worth comparing.
        gaps.push({ from: left < (server?.last ?? 0) ? left : left + 1, to: Infinity, label: 'left', text });
    }
    for (const { from, to } of server?.connections.get(conn)?.away ?? []) {
        const until = to === Infinity ? '' : `, and is back at tick ${to}`;
        gaps.push({ from, to, label: 'away', text: `${name} has been away since tick ${from}${until}.` });
    }
    return gaps.map((gap) => ({ ...gap, isAbsence: true }));
}

/**
 * A lane's gaps. Where several hold a tick, the first tells the most.
 * @param {Lane} lane
 * @param {Trace | undefined} server
 */
export function gapsOf(lane, server) {
    const { client, name, conn } = lane;
    /** @type {Gap[]} */
    const gaps = [...absencesOf(lane, server), ...gapsIn(server, "The server's"), ...gapsIn(client, `${name}'s`)];
    if (server) {
        const text = `The server's trace has ended, at tick ${server.last}.`;
        gaps.push({ from: server.last + 1, to: Infinity, label: 'trace ended', text });
    }
    if (client) {
        const { left } = client.connections.get(conn) ?? {};
        const isAbsence = left !== undefined;
        const text = isAbsence
            ? `${name} is not there, having left at tick ${left}.`
            : `${name}'s trace has ended, at tick ${client.last}.`;
        const label = isAbsence ? 'left' : 'trace ended';
        gaps.push({ from: staleFrom(lane, client, server), to: Infinity, label, text, isAbsence });
    }
    return gaps.filter((gap) => gap.from < gap.to);
}

/**
 * @param {Lane} lane
 * @param {number} tick
 */
export function gapAt(lane, tick) {
    return lane.gaps.find((gap) => gap.from <= tick && tick < gap.to);
}

/**
 * Whether a trace has its side's state at a tick.
 * @param {Trace | undefined} trace
 * @param {number} tick
 */
export function coversTick(trace, tick) {
    return trace !== undefined && tick <= trace.last && periodAt(trace, tick).isOn;
}
