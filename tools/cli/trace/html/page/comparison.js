// Sets the server's objects beside a client's at one tick, and says why they differ where the trace knows.
import { coversTick, gapAt, periodAt } from './coverage.js';
import { entriesAt } from './layer.js';
import { brief, counted, valueText } from './text.js';

/**
 * @typedef {object} Sides What is known of one object.
 * @property {Entry | undefined} server
 * @property {Entry | undefined} sent As the server's bunches to this client have it.
 * @property {Entry | undefined} client
 * @property {Entry | undefined} decisions
 * @property {Entry | undefined} actorDecisions
 * @property {Entry | undefined} clientDecisions
 * @property {Entry | undefined} local What the client itself wrote.
 * @property {Sight} sight
 */

/**
 * @typedef {object} Sight How much of the connection the traces saw.
 * @property {boolean} hasClient Whether the client's column comes from the client's own trace.
 * @property {number} since The trace behind the client's column has all its bunches from this tick on.
 * @property {boolean} isFiltered Whether that trace has a filter.
 * @property {number} serverSince
 * @property {boolean} isServerFiltered
 */

const unseenNote = 'not in the trace';
/** Every actor has these. A trace that began in mid-match cannot tell that they were never sent, yet they are noise. */
const actorDefaults = new Map([
    ['location', '[0, 0, 0]'],
    ['owner', '0'],
    ['rotation', '[0, 0, 0]'],
    ['scale', '[1, 1, 1]'],
    ['velocity', '[0, 0, 0]'],
]);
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
    if (state === 'untouched') return 'untouched since the level loaded';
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
 * Whether a value may have reached the client, or changed on the server, while a trace was not looking.
 * @param {string} name
 * @param {Sides} sides
 */
function isValueUnseen(name, { server, sent, client, sight }) {
    const [own, written, held] = [server, sent, client].map((entry) => entry?.values.get(name));
    const isAsDescribed = own !== undefined && own.tick <= (server?.tick ?? 0);
    if (sight.isServerFiltered && isAsDescribed && held) return true;
    if (sight.isFiltered && !held && (written || !isAsDescribed || !sight.hasClient)) return true;
    if (sight.since === 0) return false;
    const isOlder = sight.hasClient ? (sent?.tick ?? 0) < sight.since : server?.facts.earlier === true;
    if (!isOlder) return false;
    if (held?.value instanceof Map && held.wholeAt < sight.since) return true;
    return sight.hasClient ? (written?.tick ?? own?.tick ?? 0) < sight.since : isAsDescribed;
}

/**
 * @param {string} name
 * @param {Sides} sides
 * @returns {PropertyRow}
 */
function compareProperty(name, sides) {
    const [own, sent, held] = [sides.server, sides.sent, sides.client].map((entry) => entry?.values.get(name));
    const hasMissedEdits = sent?.value instanceof Map && sent.wholeAt < sides.sight.serverSince;
    const server = own ? serverText(own.value, hasMissedEdits ? undefined : sent?.value, held?.value) : '';
    const client = held ? valueText(held.value) : '';
    /** @type {(verdict: Verdict, note?: string) => PropertyRow} */
    const row = (verdict, note = '') => ({ name, server, client, verdict, note });
    const local = sides.local?.values.get(name);
    const write = /** @type {{value?: unknown, received?: unknown}} */ (local?.value ?? {});
    if (local && 'value' in write) {
        const over = 'received' in write ? `, over ${brief(valueText(write.received), 60)}` : '';
        const text = valueText(write.value);
        const note = `local write at tick ${local.tick}${over}`;
        return { name, server, client: text, verdict: text === server || !sides.server ? 'same' : 'differs', note };
    }
    const pending = obstacle(sides.clientDecisions, 'reference', name) || obstacle(sides.decisions, 'reference', name);
    if (!sides.server || !sides.client || server === client) return row('same', pending);

    const hidden = obstacle(sides.decisions, 'visibility', name);
    if (hidden) return row('withheld', hidden);
    if (
        !held &&
        !sent &&
        actorDefaults.get(name) === server &&
        own &&
        own.tick <= sides.server.tick &&
        sides.sight.since > 0
    )
        return row('default');
    if (isValueUnseen(name, sides))
        return sides.sight.hasClient ? row('unknown', unseenNote) : { ...row('unknown', pending), client: server };
    // A value that has not changed since the client got the object, and was never sent, is the default.
    // A trace that resumes describes the object again, which is no change.
    const describedAt = sides.server.facts.earlier ? sides.server.tick : 0;
    if (own && !held && !sent && own.tick <= Math.max(sides.client.tick, describedAt)) return row('default');
    if (sent !== undefined && valueText(sent.value) === server) return row('differs', 'in flight or lost');
    // An actor that is no longer relevant stays as it was until the client reads its close.
    const cause = obstacle(sides.actorDecisions, 'relevance') || pending || obstacle(sides.actorDecisions, 'schedule');
    return row('differs', cause || 'not sent yet');
}

/**
 * Why only one side has an object.
 * @param {Facts} facts
 * @param {Sides} sides
 * @returns {[Verdict, string]}
 */
function explainAbsence(facts, sides) {
    if (facts.replicates === false) return ['withheld', reasonTexts.get(facts.reason ?? '') ?? 'does not replicate'];
    const { since, hasClient, isFiltered } = sides.sight;
    if (!sides.server) {
        const isUnseen = (sides.client?.tick ?? 0) < since;
        return isUnseen ? ['unknown', unseenNote] : ['differs', 'gone from the server'];
    }
    const withheld = obstacle(sides.actorDecisions, 'relevance') || obstacle(sides.decisions, 'visibility');
    if (withheld) return ['withheld', withheld];
    if (isFiltered || (hasClient && (sides.sent?.tick ?? sides.server.tick) < since)) return ['unknown', unseenNote];
    return ['differs', sides.sent ? 'in flight or lost' : obstacle(sides.actorDecisions, 'schedule') || 'not sent yet'];
}

/**
 * Whether the server sent an object before its trace began, when only that trace tells what the client has.
 * @param {Facts} facts
 * @param {Sides} sides
 */
function wasSentEarlier(facts, { sight, decisions, actorDecisions }) {
    if (sight.hasClient || sight.since === 0 || !facts.earlier || facts.replicates === false) return false;
    const first = /** @type {{state?: string} | undefined} */ (actorDecisions?.values.get('relevance:')?.first);
    const wasRelevant = (first?.state ?? 'relevant') === 'relevant';
    return wasRelevant && !obstacle(actorDecisions, 'relevance') && !obstacle(decisions, 'visibility');
}

/**
 * The players on the connection that owns an object's actor.
 * @param {Map<string, Entry>[]} decisions Those of each lane.
 * @param {Lane[]} lanes
 * @param {Facts} facts
 */
function ownersOf(decisions, lanes, facts) {
    const owner = lanes.find((_, index) => {
        const relevance = decisions[index].get(String(facts.actor))?.values.get('relevance:')?.value;
        return /** @type {{owned?: boolean} | undefined} */ (relevance)?.owned;
    });
    return owner ? [owner.name, ...owner.players] : [];
}

/**
 * @param {string} key
 * @param {Facts} facts
 * @param {Sides} sides
 * @param {boolean} hasBothSides
 * @returns {Omit<GraphNode, 'owners'>}
 */
function compareObject(key, facts, sides, hasBothSides) {
    const [onServer, onClient] = [sides.server !== undefined, sides.client !== undefined];
    const names = new Set(
        [sides.server, sides.client, sides.local].flatMap((entry) => [...(entry?.values.keys() ?? [])]),
    );
    const properties = [...names].sort().map((name) => compareProperty(name, sides));
    /** @type {[Verdict, string]} */
    const [verdict, note] = hasBothSides && onServer !== onClient ? explainAbsence(facts, sides) : ['same', ''];
    return { key, facts, onServer, onClient, verdict, note, properties, children: [] };
}

/**
 * Every object that either side has. Without the client's trace, its side is what the server has sent it. In a gap of
 * the lane only one side is given, as the other's last state would differ for no reason.
 * @param {Match} match
 * @param {Lane} lane
 * @param {number} tick
 * @returns {GraphNode[]}
 */
export function compareSides(match, lane, tick) {
    const gap = gapAt(lane, tick);
    const hasServer = coversTick(match.server, tick);
    const hasClient = !gap || (!hasServer && !gap.isAbsence && coversTick(lane.client, tick));
    const serverTrace = hasServer ? match.server : undefined;
    const sent = entriesAt(serverTrace, 'wire', lane.conn, tick);
    const server = serverTrace?.layers.has('own 0') ? entriesAt(serverTrace, 'own', 0, tick) : sent;
    const received = lane.client ? entriesAt(lane.client, 'wire', lane.conn, tick) : sent;
    const spawned = [...entriesAt(lane.client, 'own', 0, tick)].map(
        ([key, entry]) => /** @type {const} */ ([`client ${key}`, entry]),
    );
    const client = new Map(hasClient ? [...received, ...spawned] : []);
    const allDecisions = match.lanes.map((each) => entriesAt(serverTrace, 'why', each.conn, tick));
    const decisions = gap ? new Map() : allDecisions[match.lanes.indexOf(lane)];
    const clientDecisions = entriesAt(hasClient ? lane.client : undefined, 'why', lane.conn, tick);
    const written = entriesAt(hasClient ? lane.client : undefined, 'local', 0, tick);
    const period = periodAt(lane.client ?? match.server, tick);
    const sight = {
        hasClient: lane.client !== undefined,
        since: period.from,
        isFiltered: period.filter !== '',
        serverSince: periodAt(match.server, tick).from,
        isServerFiltered: periodAt(match.server, tick).filter !== '',
    };
    const hasBothSides = hasServer && !gap && lane.conn !== 0;

    return [...new Set([...server.keys(), ...client.keys()])].map((key) => {
        const facts = { ...client.get(key)?.facts, ...server.get(key)?.facts };
        /** @type {Sides} */
        const sides = {
            server: server.get(key),
            sent: sent.get(key),
            client: client.get(key),
            decisions: decisions.get(key),
            actorDecisions: decisions.get(String(facts.actor)),
            clientDecisions: clientDecisions.get(key),
            local: written.get(key) ?? written.get(`/${facts.path}`),
            sight,
        };
        if (hasBothSides && !sides.client && !sight.isFiltered && wasSentEarlier(facts, sides))
            sides.client = { tick: 0, facts, values: new Map() };
        return {
            ...compareObject(key, facts, sides, hasBothSides),
            owners: ownersOf(allDecisions, match.lanes, facts),
        };
    });
}
