// Sets the server's objects beside a client's at one tick, and says why they differ where the trace knows.
import { entriesAt } from './layer.js';
import { counted, valueText } from './text.js';

/**
 * @typedef {object} Sides What is known of one object.
 * @property {Entry | undefined} server
 * @property {Entry | undefined} sent As the server's bunches to this client have it.
 * @property {Entry | undefined} client
 * @property {Entry | undefined} decisions
 * @property {Entry | undefined} actorDecisions
 * @property {Entry | undefined} clientDecisions
 */

const unremarkableStates = ['relevant', 'visible', 'clear', 'resolved'];
const reasonTexts = new Map([
    ['class', 'its class does not replicate'],
    ['outer', 'an outer does not replicate'],
    ['server_only', 'server only'],
    ['client_spawned', 'spawned by the client'],
]);

/**
 * The decision in force, in words. Empty unless it holds something back.
 * @param {Entry | undefined} decisions
 * @param {string} about
 * @param {string} [property]
 */
function obstacle(decisions, about, property = '') {
    const decision = /** @type {Record<string, unknown>} */ (
        decisions?.values.get(`${about}:${property}`)?.value ?? {}
    );
    const { state, ...details } = decision;
    if (typeof state !== 'string' || unremarkableStates.includes(state)) return '';
    const words = Object.entries(details).map(([name, value]) => {
        if (typeof value === 'object') return `${name} ${valueText(value)}`;
        const text = typeof value === 'number' ? String(Number(value.toFixed(2))) : String(value);
        return name === 'condition' ? text : `${name} ${text}`;
    });
    return [state, words.join(', ')].filter(Boolean).join(': ').replaceAll('_', ' ');
}

/**
 * The server traces a container's size, and its elements only as it sends them.
 * @param {unknown} value
 * @param {unknown} sent
 * @param {unknown} held
 */
function serverText(value, sent, held) {
    const size = /** @type {{size?: unknown} | null} */ (value)?.size;
    const elements = sent ?? held;
    if (value instanceof Map || typeof size !== 'number' || Object.keys(value ?? {}).length !== 1)
        return valueText(value);
    if (elements !== undefined && !(elements instanceof Map)) return valueText(value);
    if (size === 0) return '[]';
    return elements?.size === size ? valueText(elements) : counted(size, 'element');
}

/**
 * @param {string} name
 * @param {Sides} sides
 * @returns {PropertyRow}
 */
function compareProperty(name, sides) {
    const [own, sent, held] = [sides.server, sides.sent, sides.client].map((entry) => entry?.values.get(name));
    const server = own ? serverText(own.value, sent?.value, held?.value) : '';
    const client = held ? valueText(held.value) : '';
    /** @type {(verdict: Verdict, note?: string) => PropertyRow} */
    const row = (verdict, note = '') => ({ name, server, client, verdict, note });
    const pending = obstacle(sides.clientDecisions, 'reference', name) || obstacle(sides.decisions, 'reference', name);
    if (!sides.server || !sides.client || server === client) return row('same', pending);

    const hidden = obstacle(sides.decisions, 'visibility', name);
    if (hidden) return row('withheld', hidden);
    // A value that has not changed since the client got the object, and was never sent, is the default.
    if (own && !held && !sent && own.tick <= sides.client.tick) return row('default');
    const isSent = sent !== undefined && valueText(sent.value) === server;
    return row(
        'differs',
        isSent ? 'in flight or lost' : pending || obstacle(sides.actorDecisions, 'schedule') || 'not sent yet',
    );
}

/**
 * Why only one side has an object.
 * @param {Facts} facts
 * @param {Sides} sides
 * @returns {[Verdict, string]}
 */
function explainAbsence(facts, sides) {
    if (facts.replicates === false) return ['withheld', reasonTexts.get(facts.reason ?? '') ?? 'does not replicate'];
    if (!sides.server) return ['differs', 'gone from the server'];
    const withheld = obstacle(sides.actorDecisions, 'relevance') || obstacle(sides.decisions, 'visibility');
    if (withheld) return ['withheld', withheld];
    return ['differs', sides.sent ? 'in flight or lost' : obstacle(sides.actorDecisions, 'schedule') || 'not sent yet'];
}

/**
 * @param {string} key
 * @param {Facts} facts
 * @param {Sides} sides
 * @param {boolean} hasBothSides
 * @returns {GraphNode}
 */
function compareObject(key, facts, sides, hasBothSides) {
    const [onServer, onClient] = [sides.server !== undefined, sides.client !== undefined];
    const names = new Set([...(sides.server?.values.keys() ?? []), ...(sides.client?.values.keys() ?? [])]);
    const properties = [...names].sort().map((name) => compareProperty(name, sides));
    /** @type {[Verdict, string]} */
    const [verdict, note] = hasBothSides && onServer !== onClient ? explainAbsence(facts, sides) : ['same', ''];
    return { key, facts, onServer, onClient, verdict, note, properties, children: [] };
}

/**
 * Every object that either side has. Without the client's trace, its side is what the server has sent it.
 * @param {Match} match
 * @param {Lane} lane
 * @param {number} tick
 */
export function compareSides(match, lane, tick) {
    const sent = entriesAt(match.server, 'wire', lane.conn, tick);
    const server = match.server?.layers.has('own 0') ? entriesAt(match.server, 'own', 0, tick) : sent;
    const received = lane.client ? entriesAt(lane.client, 'wire', lane.conn, tick) : sent;
    const spawned = [...entriesAt(lane.client, 'own', 0, tick)];
    const client = new Map([
        ...received,
        ...spawned.map(([key, entry]) => /** @type {const} */ ([`client ${key}`, entry])),
    ]);
    const decisions = entriesAt(match.server, 'why', lane.conn, tick);
    const clientDecisions = entriesAt(lane.client, 'why', lane.conn, tick);

    return [...new Set([...server.keys(), ...client.keys()])].map((key) => {
        const facts = { ...client.get(key)?.facts, ...server.get(key)?.facts };
        const sides = {
            server: server.get(key),
            sent: sent.get(key),
            client: client.get(key),
            decisions: decisions.get(key),
            actorDecisions: decisions.get(String(facts.actor)),
            clientDecisions: clientDecisions.get(key),
        };
        return compareObject(key, facts, sides, match.server !== undefined && lane.conn !== 0);
    });
}
