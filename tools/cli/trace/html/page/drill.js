// The three columns that lead from a tick to its packets, a packet's bunches, and a bunch's blocks.
import { button, element, fill, span } from './dom.js';
import { isLost, packetsBetween } from './match.js';
import { brief, bunchVerb, callText, counted, nameOf, sizeText, valueText } from './text.js';

/** @param {boolean} isSelected */
function rowClasses(isSelected) {
    return isSelected ? 'row selected' : 'row';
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
    if (packet.status === 'lost' && packet.read) row.title += '. It arrived, but the sender had given it up';
    return row;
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
    return button(
        rowClasses(bunch === view.bunch),
        () => update({ bunch }),
        span(`tag verb ${verb}`, verb),
        span('grow', nameOf(match.names, bunch.actor), span('faint', ` ${remarks.filter(Boolean).join(', ')}`)),
        span('size', `${bunch.bits} b`),
    );
}

/**
 * @param {string} name
 * @param {string} text
 */
function detailLine(name, text) {
    return element('div', 'detail', span('faint', `${name} `), brief(text));
}

/** @param {Call} call */
function callKind(call) {
    if (call.request !== undefined) return `request ${call.request}`;
    return call.reliable ? 'reliable rpc' : 'rpc';
}

/** @param {Record<string, unknown> | undefined} values */
function valueLines(values) {
    return Object.entries(values ?? {}).map(([name, value]) => detailLine(name, valueText(value)));
}

/**
 * @param {App} app
 * @param {Block} block
 */
function blockRows({ match, view, update }, block) {
    const verb = block.created ? 'create' : block.deleted ? 'delete' : block.bound && 'bind';
    const isSelected = block === view.block;
    const choose = () => update({ block: isSelected ? undefined : block, focus: isSelected ? '' : String(block.guid) });
    const outer = block.actor_is_outer
        ? 'the actor'
        : block.outer && `#${block.outer} ${nameOf(match.names, block.outer)}`;
    return [
        button(
            rowClasses(isSelected),
            choose,
            verb && span(`tag ${verb}`, block.hidden ? 'take away' : verb),
            span('grow', nameOf(match.names, block.guid), span('guid', ` #${block.guid}`)),
            span('size', `${block.bits ?? 0} b`),
        ),
        ...(outer ? [detailLine('outer', outer)] : []),
        ...valueLines(block.guid === view.bunch?.actor ? view.bunch.spawn : undefined),
        ...valueLines(block.properties),
        ...(block.rpcs ?? []).map((call) => detailLine(callKind(call), callText(call))),
    ];
}

/** @param {App} app */
export function renderDrill(app) {
    const { match, view } = app;
    const { lane, packet, bunch } = view;
    const refusals = (match.server?.refusals ?? [])
        .filter((refusal) => refusal.tick === view.tick && refusal.conn === lane.conn)
        .map((refusal) => element('p', 'empty lost', `The server refused ${refusal.rpc}: ${refusal.reason}`));
    const packets = packetsBetween(lane, view.tick, view.tick + 1).map((each) => packetRow(app, each));
    fill('packets-of', [`${lane.name}, tick ${view.tick}`]);
    fill('packets', [...packets, ...refusals], 'No packet in this tick.');

    const overhead = packet?.overhead === undefined ? '' : `, ${counted(packet.overhead, 'bit')} of overhead`;
    const whyNone =
        packet?.status === 'missing'
            ? "It never arrived. The sender's trace has its content."
            : 'No bunch in this packet.';
    fill('bunches-of', packet ? [`packet ${packet.number}${overhead}`] : []);
    fill('bunches', packet?.bunches.map((each) => bunchRow(app, each)) ?? [], packet && whyNone);

    const traits = [bunch?.channel !== undefined && `channel ${bunch.channel}`, bunch?.reliable && 'reliable'];
    const blocks = bunch?.blocks.flatMap((block) => blockRows(app, block)) ?? [];
    const exports = bunch?.exports.map(({ guid, name }) => detailLine('export', `#${guid} ${name}`)) ?? [];
    fill('blocks-of', [traits.filter(Boolean).join(', ')]);
    fill('blocks', [...blocks, ...exports], bunch && 'No block in this bunch.');
}
