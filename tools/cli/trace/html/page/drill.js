// The three columns that lead from a tick to its packets, a packet's bunches, and a bunch's blocks.
import { gapAt } from './coverage.js';
import { button, byId, element, fill, span, withId } from './dom.js';
import { actionsFor } from './lists.js';
import { isLost, packetsBetween } from './match.js';
import { repairRows } from './repairs.js';
import { brief, bunchVerb, callText, counted, nameOf, sizeText, valueText } from './text.js';
import { questionAbout } from './why.js';

const storySeconds = 2;

/** @param {boolean} isSelected */
function rowClasses(isSelected) {
    return isSelected ? 'row item selected' : 'row item';
}

/**
 * @param {App} app
 * @param {Packet} packet
 */
function packetRow({ view, update }, packet) {
    const status = packet.status || (packet.read ? 'read' : 'sent');
    const row = button(
        rowClasses(packet === view.packet),
        () => update({ packet }),
        span(packet.down ? 'down' : 'up', packet.down ? '↓' : '↑'),
        span('grow mono', String(packet.number)),
        span(`tag ${isLost(packet) ? 'lost' : 'faint'}`, status),
        span('size', packet.status === 'missing' ? '' : sizeText(Math.ceil(packet.bytes))),
    );
    row.title = packet.down ? 'From the server' : 'From the client';
    return withId(`${packet.down} ${packet.number}`, row);
}

/**
 * @param {App} app
 * @param {Bunch} bunch
 */
function bunchRow({ match, view, update }, bunch) {
    const verb = bunchVerb(bunch);
    const remarks = [
        bunch.close,
        bunch.part && `part ${bunch.part.index + 1}/${bunch.part.count}`,
        bunch.joint && `${bunch.joint.applied ? 'applied with' : 'in'} joint ${bunch.joint.id}`,
        bunch.superseded && 'superseded',
    ];
    const row = button(
        rowClasses(bunch === view.bunch),
        () => update({ bunch }),
        span(`tag verb ${verb}`, verb),
        span('grow', nameOf(match.names, bunch.actor), span('faint', ` ${remarks.filter(Boolean).join(', ')}`)),
        span('size', `${bunch.bits} b`),
    );
    return withId(`${view.packet?.number} ${view.packet?.bunches.indexOf(bunch)}`, row);
}

/**
 * @param {string} name
 * @param {string} text
 * @param {HTMLElement} [actions]
 */
function detailLine(name, text, actions) {
    const line = element(
        'div',
        'detail item',
        element('div', 'cut', span('faint', `${name} `), brief(text, 4000)),
        actions,
    );
    return withId(`${name} ${text}`, line);
}

/**
 * What a bunch carries arrives, and runs, after the tick that sent it, so these ask about a little later.
 * @param {App} app
 * @param {number} guid
 * @param {string | undefined} member
 */
function actionsOnMember(app, guid, member) {
    const { names, last, rate } = app.match;
    const later = Math.min(last, app.view.tick + Math.ceil(storySeconds * (rate || 30)));
    return actionsFor(app, questionAbout(names.get(guid)?.path, guid, member), later);
}

/** @param {Call} call */
function callKind(call) {
    if (call.request !== undefined) return `request ${call.request}`;
    return call.reliable ? 'reliable rpc' : 'rpc';
}

/**
 * @param {App} app
 * @param {Block} block
 */
function blockRows(app, block) {
    const { match, view, update } = app;
    /** @param {Record<string, unknown> | undefined} values */
    const valueLines = (values) =>
        Object.entries(values ?? {}).map(([name, value]) =>
            detailLine(name, valueText(value), actionsOnMember(app, block.guid, name)),
        );
    const verb = block.created ? 'create' : block.deleted ? 'delete' : block.bound && 'bind';
    const isSelected = block === view.block;
    const choose = () => update({ block: isSelected ? undefined : block, focus: isSelected ? '' : String(block.guid) });
    const outer = block.actor_is_outer
        ? 'the actor'
        : block.outer && `#${block.outer} ${nameOf(match.names, block.outer)}`;
    return [
        withId(
            String(block.guid),
            button(
                rowClasses(isSelected),
                choose,
                verb && span(`tag ${verb}`, block.hidden ? 'take away' : verb),
                span('grow', nameOf(match.names, block.guid), span('guid', ` #${block.guid}`)),
                span('size', `${block.bits ?? 0} b`),
            ),
        ),
        ...(outer ? [detailLine('outer', outer)] : []),
        ...valueLines(block.guid === view.bunch?.actor ? view.bunch.spawn : undefined),
        ...valueLines(block.properties),
        ...(block.rpcs ?? []).map((call) =>
            detailLine(
                callKind(call),
                callText(call),
                actionsOnMember(app, block.guid, call.name.replace(/:answer$/, '')),
            ),
        ),
    ];
}

/**
 * @param {App} app
 * @param {Incident} incident
 */
function incidentRow(app, { kind, text, guid, member, row }) {
    const actions = guid ? actionsOnMember(app, guid, member) : undefined;
    const made = element(
        'div',
        `story incident item ${kind === 'refused' ? 'lost' : 'differing'}`,
        span('', brief(text)),
        actions,
    );
    if (row) made.addEventListener('click', () => app.update({ tab: 'graph', focus: row }));
    return withId(text, made);
}

/**
 * @param {App} app
 * @param {Changed} changed
 */
export function renderDrill(app, changed) {
    const { view } = app;
    const { lane, packet, bunch } = view;
    const incidents = lane.incidents.filter(({ tick }) => tick === view.tick).map((each) => incidentRow(app, each));
    const packets = packetsBetween(lane, view.tick, view.tick + 1).map((each) => packetRow(app, each));
    fill('packets-of', [`${lane.name}, tick ${view.tick}`]);
    fill('packets', [...packets, ...incidents], gapAt(lane, view.tick)?.text ?? 'No packet in this tick.');

    const overhead = packet?.overhead === undefined ? '' : `, ${counted(packet.overhead, 'bit')} of overhead`;
    const whyNone =
        packet?.status === 'missing'
            ? "It never arrived. The sender's trace has its content."
            : 'No bunch in this packet.';
    fill('bunches-of', packet ? [`packet ${packet.number}${overhead}`] : []);
    const bunches = packet ? [...repairRows(app, packet), ...packet.bunches.map((each) => bunchRow(app, each))] : [];
    fill('bunches', bunches, packet && whyNone);

    const traits = [bunch?.channel !== undefined && `channel ${bunch.channel}`, bunch?.reliable && 'reliable'];
    const blocks = bunch?.blocks.flatMap((block) => blockRows(app, block)) ?? [];
    const exports = bunch?.exports.map(({ guid, name }) => detailLine('export', `#${guid} ${name}`)) ?? [];
    fill('blocks-of', [traits.filter(Boolean).join(', ')]);
    fill('blocks', [...blocks, ...exports], bunch && 'No block in this bunch.');

    if (changed('packet')) byId('bunches').scrollTop = 0;
    if (!changed('packet') && !changed('bunch') && !changed('block')) return;
    for (const row of byId('drill').querySelectorAll('.selected')) row.scrollIntoView({ block: 'nearest' });
}
