// What happened on a connection beside its packets, in whole sentences.
import { brief, lastName, nameOf, valueText } from './text.js';

/**
 * The parts of a record's sentence.
 * @typedef {object} Words
 * @property {any} record
 * @property {boolean} isServer Whether the server wrote it.
 * @property {string} player
 * @property {string} object Empty if the record names none.
 * @property {string} reason With a colon before it, unless it is empty.
 */

/** @param {Words} words */
function sideOf({ isServer, player }) {
    return isServer ? 'The server' : `${player}'s client`;
}

/** @param {unknown} value */
function briefValue(value) {
    return brief(valueText(value), 80);
}

/** @param {Words} words */
function refusalText(words) {
    const { record, isServer, player, object, reason } = words;
    // The server cannot name a call whose object it no longer has.
    const call = record.rpc ? `the call ${record.rpc}` : 'a call';
    const isFromClient = isServer && (record.packet !== undefined || (record.conn && !record.rpc));
    return `${sideOf(words)} refused ${call}${isFromClient ? ` from ${player}` : ''}${object && ` to ${object}`}${reason}.`;
}

/** @param {Words} words */
function correctionText({ record, player, object }) {
    const distance = typeof record.distance === 'number' ? ` by ${Number(record.distance.toPrecision(3))}` : '';
    const values = `it predicted ${briefValue(record.predicted)}, and the server had ${briefValue(record.value)}`;
    return `${player}'s ${object}.${record.property} was corrected${distance} on input ${record.input}: ${values}.`;
}

const writeEndings = new Map([
    ['replaced', 'the server sent a new value'],
    ['undone', 'the client put the old value back'],
    ['gone', 'the object went'],
]);

/** @type {Record<string, [kind: string, word: (words: Words) => string]>} */
const incidentKinds = {
    rpc_refused: ['refused', refusalText],
    rpc_threw: ['exception', (w) => `${sideOf(w)} threw in the call ${w.record.rpc} on ${w.object}${w.reason}.`],
    local_write: [
        'local write',
        ({ record, player, object }) =>
            `${player}'s client wrote ${briefValue(record.value)} to ${object}.${record.property}, which only the server should write.`,
    ],
    local_write_ended: [
        'local write',
        ({ record, player, object }) =>
            `${player}'s write to ${object}.${record.property} ended: ${writeEndings.get(record.cause) ?? record.cause}.`,
    ],
    corrected: ['correction', correctionText],
    reloaded: ['reload', (w) => `${sideOf(w)} reloaded a module.`],
    player_joined: ['player', ({ record, player }) => `${record.name} joined on ${player}'s connection.`],
    player_left: ['player', ({ record, player }) => `${record.name} left ${player}'s connection.`],
    player_away: ['player', ({ player }) => `${player} is away: the server has lost the link.`],
    player_back: ['player', ({ player }) => `${player} is back.`],
    player_kicked: ['player', ({ player, reason }) => `${player} was kicked${reason}.`],
    player_dropped: ['player', ({ player, reason }) => `${player} was dropped${reason}.`],
};

/**
 * @param {any} record
 * @param {Trace} trace
 * @param {Lane} lane
 * @param {Names} names
 * @returns {Incident[]}
 */
function incidentsIn(record, trace, lane, names) {
    if (!Object.hasOwn(incidentKinds, record.event) || (record.conn && record.conn !== lane.conn)) return [];
    const { tick, guid, property } = record;
    const [kind, word] = incidentKinds[record.event];
    const object = guid ? nameOf(names, guid) : lastName(String(record.path ?? record.name ?? record.class ?? ''));
    const reason = record.reason ? `: ${String(record.reason).replace(/\.$/, '')}` : '';
    const text = word({ record, isServer: trace.isServer, player: lane.name, object, reason });
    const row = guid && property ? `${guid}.${property}` : undefined;
    return [{ tick, kind, text, guid, member: record.rpc || property, row }];
}

/**
 * A lane's incidents, by tick. What the server did to no connection in particular is in every lane.
 * @param {Lane} lane
 * @param {Trace | undefined} server
 * @param {Names} names
 */
export function incidentsOf(lane, server, names) {
    return [server, lane.client]
        .flatMap((trace) => trace?.events.flatMap((record) => incidentsIn(record, trace, lane, names)) ?? [])
        .sort((a, b) => a.tick - b.tick);
}
